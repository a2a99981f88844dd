"""Turning the rated similarity of pairs into triplets."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping

# Smaller differences, as a share of the scale, are mostly noise.
_MARGIN = 0.2
# All pairs of 100 images imply over 100,000 triplets, which hold no more than the 4,950 ratings.
_KEPT_A_REFERENCE = 200
_TRIED_A_REFERENCE = 10_000


def comparisons(
    similarity: Mapping[tuple[str, str], float], scale: float, *, directed: bool = False
) -> Iterator[tuple[str, str, str]]:
    """(reference, closer, further) wherever two pairs share an image and clearly differ.

    `similarity` holds each pair once, in either order; `scale` is the width of the rating scale.
    If `directed`, only the first image of a pair is a reference.
    """
    partners: dict[str, dict[str, float]] = defaultdict(dict)
    for (x, y), value in similarity.items():
        if x != y:
            partners[x][y] = value
            if not directed:
                partners[y][x] = value
    for reference, rated in sorted(partners.items()):
        # Only `random()` is promised to give the same numbers in every Python.
        draw = random.Random(reference).random
        ranked = sorted(rated, key=lambda name: (-rated[name], name))
        count = len(ranked)
        if count * (count - 1) // 2 <= _TRIED_A_REFERENCE:
            tried = list(itertools.combinations(range(count), 2))
        else:
            drawn = [(int(draw() * count), int(draw() * count)) for _ in range(_TRIED_A_REFERENCE)]
            tried = sorted({(min(pair), max(pair)) for pair in drawn})
        clear = [
            (reference, ranked[i], ranked[j])
            for i, j in tried
            if rated[ranked[i]] - rated[ranked[j]] >= _MARGIN * scale * (1 - 1e-9) > 0
        ]
        yield from sorted(clear, key=lambda _: draw())[:_KEPT_A_REFERENCE]
