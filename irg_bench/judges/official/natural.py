"""Measures for photographs and paintings, whose fine detail no description can carry."""

import numpy as np

from irg_bench.judges.official.filters import Maps, blur, dilate, erode, halve, length, ramp, soften
from irg_bench.judges.official.maps import Drawing, opponents


def naturalness(drawing: Drawing) -> float:
    """1 for a photograph or a painting, and 0 for a figure, which has flat colour all over."""
    rough = np.abs(drawing.rgb - soften(drawing.rgb)).max(axis=0)
    flat = erode((rough < 0.001).astype(np.float32), 1)
    # As a share of what is not flat, so that an object on a plain backdrop counts.
    textured = (1 - dilate(flat, 3).mean()) / (1.1 - flat.mean())
    # Grainy white paper is no texture.
    inked = (drawing.rgb.min(axis=0) <= 0.9).mean() / (1.01 - flat.mean())
    return float(ramp(textured * min(inked, 1), 0.55, 0.65))


def compare(target: Drawing, rendering: Drawing) -> dict[str, float]:
    """Which colours there are, and roughly where."""
    pair = np.stack(
        [opponents(halve(d.rgb * d.paper[:, None, None], 3)) for d in (target, rendering)]
    )
    pair[:, 1:] *= 2
    cells = halve(pair).reshape(2, 3, -1)
    gaps = length(cells[0][:, :, None] - cells[1][:, None, :])
    rows, columns = np.indices((16, 16)).reshape(2, -1)
    apart = np.hypot(rows[:, None] - rows, columns[:, None] - columns)
    moved = gaps + 0.03 * apart
    near = float(moved.min(axis=0).mean() + moved.min(axis=1).mean()) / 2
    spread = np.abs(np.sort(cells[0]) - np.sort(cells[1])).mean(axis=1)
    smooth = blur(pair, 1.5)
    centred = smooth - smooth.mean(axis=(2, 3), keepdims=True)
    middle = blur(pair, 1) - blur(pair, 5)
    return {
        "palette": float(length(spread)),
        "colours_nearby": near,
        "colours_in_place": float(gaps.diagonal().mean() / (gaps.mean() + 0.02)),
        "masses": _unlike(centred),
        "colour_masses": _unlike(centred[:, 1:]),
        "forms": _unlike(middle),
    }


def _unlike(pair: Maps) -> float:
    """1 less the correlation. It stops at 0.9, so that unrelated pictures are equally far off."""
    ours, theirs = pair.reshape(2, -1).astype(np.float64)
    sizes = np.sqrt((ours**2).sum() * (theirs**2).sum())
    return float(np.clip(1 - ((ours * theirs).sum() + 0.01) / (sizes + 0.01), 0, 0.9))
