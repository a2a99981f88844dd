"""A figure of the seven tangram pieces, which touch and never overlap.

The attributes fix each piece's role and direction. Where exactly it lies is left to chance, so
two figures never differ in their attributes alone. The square's side is 1, and y points up.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Sequence

from dataset_builder.games.grounding.pieces import (
    Piece,
    Point,
    bounds,
    centred,
    middle,
    seams,
    slid,
    turned,
)
from irg_bench.games.grounding.rounds import Attributes

_ROOT = math.sqrt(2)
_SQUARE: Piece = ((0, 0), (1, 0), (1, 1), (0, 1))
_SMALL: Piece = ((0, 0), (1, 0), (0, 1))
_MEDIUM: Piece = ((-1, 0), (1, 0), (0, 1))
#: The parallelogram rising to the right, in both ways that leave no doubt of it.
_ARMS: tuple[Piece, ...] = (((0, 0), (1, 1), (1, 2), (0, 1)), ((0, 0), (1, 0), (2, 1), (1, 1)))
_HALVED: tuple[Piece, ...] = (((-1, -1), (1, -1), (1, 1)), ((-1, -1), (1, 1), (-1, 1)))
_PEAK: tuple[Piece, ...] = (((-2, -1), (0, -1), (0, 1)), ((0, -1), (2, -1), (0, 1)))
_HOURGLASS: tuple[Piece, ...] = tuple(((0, 0), (-_ROOT, y), (_ROOT, y)) for y in (_ROOT, -_ROOT))
#: The two large triangles, and the eighths of a turn that they may be given.
_BODIES = {
    "square": (_HALVED, (0, 2)),
    "diamond": (_HALVED, (1, 3)),
    "peak": (_PEAK, (0,)),
    "funnel": (_PEAK, (4,)),
    "hourglass": (_HOURGLASS, (0,)),
}
_BASES = {"up": 0, "left": 2, "down": 4, "right": 6}
_MARGIN = 10


class _NoRoom(Exception):
    pass


def draw(values: Attributes, rng: random.Random) -> str:
    pieces = assemble(values, rng)
    left, bottom, right, top = bounds(pieces)
    scale, (x, y) = (224 - 2 * _MARGIN) / max(right - left, top - bottom), middle(pieces)

    def path(points: Iterable[Point]) -> str:
        placed = ((112 + (a - x) * scale, 112 - (b - y) * scale) for a, b in points)
        return "M" + " ".join(f"{a:.1f},{b:.1f}" for a, b in placed)

    shapes = " ".join(f"{path(piece)}Z" for piece in pieces)
    joins = (seam for pair in itertools.combinations(pieces, 2) for seam in seams(*pair))
    # The outline joins pieces that meet in a point.
    return (
        f'<path d="{shapes}" stroke="black" stroke-width="2.5"/>'
        f'<path d="{" ".join(map(path, joins))}" stroke="#e4e4e4" stroke-width="1.8" '
        'stroke-linecap="butt"/>'
    )


def assemble(values: Attributes, rng: random.Random) -> list[Piece]:
    for _ in range(200):
        try:
            return _assembled(values, rng)
        except _NoRoom:
            continue
    raise RuntimeError(f"No figure has {values}.")


def _assembled(values: Attributes, rng: random.Random) -> list[Piece]:
    halves, turns = _BODIES[values["body"]]
    turn = rng.choice(turns)
    body = [turned(half, turn) for half in halves]
    pieces = list(body)

    def add(
        options: Iterable[Piece],
        way: Point,
        anchors: Sequence[Piece],
        fits: Callable[[Piece], bool] = lambda piece: True,
        flush: bool = True,
    ) -> Piece:
        """One of the options, pushed against an anchor: by choice along an edge, or at a point."""
        tried = list(options)
        rng.shuffle(tried)
        others = [piece for piece in pieces if piece not in anchors]
        touching = None
        for option in tried:
            if (piece := slid(option, way, anchors, others)) and fits(piece):
                touching = piece
                if any(any(seams(piece, anchor)) for anchor in anchors) == flush:
                    break
        if not touching:
            raise _NoRoom
        pieces.append(touching)
        return touching

    square = turned(_SQUARE, values["head"] == "diamond")
    head = add((centred(square, x, 0) for x in (-0.3, 0, 0.3)), (0, -1), body)
    medium = turned(_MEDIUM, _BASES[values["base"]])
    floor, reach = bounds(body)[1], bounds(body)[2]
    bases = (centred(medium, x, 0) for x in (-0.4, -0.2, 0, 0.2, 0.4))
    base = add(bases, (0, 1), body, lambda piece: bounds([piece])[1] < floor - 0.55)

    side, slope = (1 if word in ("right", "up") else -1 for word in values["arm"].split("_"))
    arms = [tuple((x * side, y * slope) for x, y in arm) for arm in _ARMS]
    heights = [slope * y for y in (-0.3, 0, 0.3, 0.6, 0.9, 1.2)]
    add(
        (centred(arm, 0, y) for arm in arms for y in heights),
        (-side, 0),
        body,
        lambda arm: max(x * side for x, _ in arm) > reach + 0.65,
    )

    smalls = [turned(_SMALL, eighths) for eighths in range(8)]
    if values["small_triangles"] == "fins":
        for ys in ((0.4, 0.55, 0.7), (-0.4, -0.55, -0.7)):
            fins = (centred(small, 0, y) for small in smalls for y in ys)
            add(fins, (side, 0), body)
    else:
        ears = values["small_triangles"] == "ears"
        anchor, outwards = (head, 1) if ears else (base, -1)
        heights = [middle([anchor])[1] + outwards * y for y in (0.15, 0.3, 0.45)]
        for way in (1, -1):
            beside = (centred(small, 0, y) for small in smalls for y in heights)
            # Flush with a slanting edge, they would hide which way that piece is turned.
            add(beside, (way, 0), [anchor], flush=ears and values["head"] == "square")
    return pieces
