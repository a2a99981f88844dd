"""Agreement beyond chance, for pictures so full that anything has a counterpart nearby."""

import numpy as np

from irg_bench.judges.official.filters import Maps, blur, dilate, halve, halve_keeping_peaks, ramp
from irg_bench.judges.official.maps import EDGES, FILL, HUES, STROKES

#: Displacements that keep a picture's texture and lose its content, in 64ths of the side.
_ASTRAY = ((4, 5), (-5, 4), (7, -3), (-3, -8))
_OF_COLOUR = ("dense_colours", "dense_pattern", "dense_areas")


def compare(pair: Maps) -> dict[str, float]:
    """From the aligned maps of the target and the rendering. Nothing for a sparse target."""
    edges = ramp(halve_keeping_peaks(pair[:, EDGES]), 0.006, 0.03)
    inked = edges[0].max(axis=0)
    # How much of the page is edge, near an edge.
    density = float(ramp((blur(inked, 5) * inked).sum() / (inked.sum() + 1), 0.38, 0.52))
    if not density:
        return {}
    strengths = halve(pair[:, EDGES])
    main = edges * ramp(strengths / (strengths.max(axis=1, keepdims=True) + 1e-6), 0.8, 1)
    hues = ramp(pair[:, HUES], 0.03, 0.15), ramp(pair[:, STROKES], 0.3, 0.7)
    colours, fill = halve_keeping_peaks(np.concatenate(hues, axis=1)), halve(pair[:, FILL])
    found = {
        "dense_edges": _against_chance(main, dilate(edges, 1)),
        "dense_fine_edges": _against_chance(main, edges),
        "dense_colours": _against_chance(colours, dilate(colours, 1)),
        "dense_pattern": _uncorrelated(np.tanh((blur(fill, 0.7) - blur(fill, 2)) / 0.015)),
        "dense_areas": _uncorrelated(np.tanh((blur(fill, 1.5) - blur(fill, 5)) / 0.03)),
    }
    if (
        colours[0].sum() < 30
    ):  # In black and white, the lines carry what the colours otherwise would.
        found |= dict.fromkeys(_OF_COLOUR, found["dense_fine_edges"])
    return {name: density * min(value, 1.0) for name, value in found.items()}


def _against_chance(own: Maps, nearby: Maps) -> float:
    """What finds no counterpart, as a share of what finds none once the other image is moved."""

    def lacking(shift: tuple[int, int]) -> float:
        return float(np.maximum(own - np.roll(nearby[::-1], shift, (-2, -1)), 0).sum())

    return lacking((0, 0)) / (float(np.mean([lacking(shift) for shift in _ASTRAY])) + 30)


def _uncorrelated(pair: Maps) -> float:
    return float(((pair[0] - pair[1]) ** 2).sum() / ((pair**2).sum() + 100))
