"""Recognising a label by its pixels, where blur or compression has made it hard to read."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL.Image import Image

from irg_bench.judges.official.filters import Maps, blur, halve, ramp
from irg_bench.judges.official.text.boxes import Box, cut

#: How much each of the two strips is blurred, in 24ths of its height. One is always left sharp.
_BLURS = ((0.7, 0.7), *((s, 0.7)[::way] for s in (1.3, 2.0, 2.8) for way in (1, -1)))
#: How far the copy may lie from its expected place, in the same unit.
_REACH = 4
#: Between these shares of the ink, what differs in the worst place turns from noise into a letter.
_RESIDUES = (0.12, 0.24)


def difference(image: Image, box: Box, other: Image, there: Box) -> float:
    """0 if one strip is a copy of the other, however blurred, and 1 if it is not."""
    ours = _grey(cut(image, box))
    theirs = _grey(cut(other, there, size=(2 * ours.shape[1], 2 * ours.shape[0]), pad=2 * _REACH))
    least = np.inf
    for first, second in _BLURS:
        least = min(least, _residue(blur(ours, first), blur(theirs, second)))
        if least <= _RESIDUES[0]:
            break
    return float(ramp(np.array(least), *_RESIDUES))


def _grey(strip: Image) -> Maps:
    return halve(np.asarray(strip.convert("L"), float))


def _residue(ours: Maps, theirs: Maps) -> float:
    """The squared difference in the worst stretch of the line, as a share of the usual contrast."""
    ours = ours - ours.mean()
    fits = np.einsum("ijkl,kl->ij", sliding_window_view(theirs, ours.shape), ours)
    top, left = np.unravel_index(fits.argmax(), fits.shape)
    theirs = theirs[top : top + ours.shape[0], left : left + ours.shape[1]]
    if not 0.4 * ours.std() < theirs.std() < 2.5 * ours.std():
        return 1.0
    columns = ((ours / ours.std() - (theirs - theirs.mean()) / theirs.std()) ** 2).mean(axis=0)
    return float(np.convolve(columns, np.ones(10) / 10, "valid").max())
