"""From a step to its moves, by finding the one piece and the one place that fit its words."""

import contextlib
import itertools
from dataclasses import dataclass, replace

from irg_bench.games.structures.baselines.steps import Mention, Place, Step
from irg_bench.games.structures.board import (
    BRIDGES,
    SIZE,
    Board,
    Cell,
    Illegal,
    Piece,
    covered,
    landing,
    stack,
)
from irg_bench.games.structures.moves import Move, after, is_like

_LINES = range(1, SIZE + 1)


class Unclear(Exception):
    """The message is the question to ask."""


@dataclass
class Site:
    """The Robot's board while it works through an instruction."""

    board: Board
    #: Its pieces, the one placed last at the end: "it" and "the nut" mean the latest that fits.
    order: list[Piece]
    #: The piece that was last spoken of, even if it has since been removed.
    focus: Piece | None = None

    def make(self, move: Move) -> None:
        """Raises `Illegal`."""
        self.become(after(self.board, move))

    def become(self, board: Board) -> None:
        new, gone = sorted(board - self.board), sorted(self.board - board)
        self.board, self.order = board, [p for p in self.order if p in board] + new
        self.focus = (new or gone)[-1] if new or gone else self.focus


def moves_for(step: Step, site: Site) -> list[Move]:
    """For any step but undo and clear. Raises `Unclear`."""
    piece = step.piece or Mention()
    if step.verb in ("remove", "move", "change", "should"):
        found = _existing(piece, step.place, site, step.level)
        if step.verb == "should" and not found:
            described = replace(piece, known=False, colour=piece.colour or step.into.colour)
            return moves_for(Step("put", described, step.to or step.place), site)
        if not found:
            if step.place.exact and step.verb == "remove":  # the game says what is wrong with it
                cell = step.place.rows[0], step.place.columns[0]
                return [Move("remove", cell, piece.shape, piece.colour)]
            raise Unclear(f"I cannot find the {_name(piece)} on my board. Which piece do you mean?")
        if step.verb == "remove":
            return [Move("remove", one.cell) for one in _top_first(found, piece, site)]
        return _altered(found, step, site)
    if step.verb is None:
        there = _existing(piece, step.place, site, step.level)
        meant = _existing(replace(piece, colour=None), step.place, site, step.level)
        if piece.known and step.colours and meant and not there:  # "the nut is green, not blue"
            return _altered(meant, Step("change", into=Mention(colour=piece.colour)), site)
        if (there and (step.place.exact or piece.known)) or (piece.known and not step.place):
            site.focus = there[-1] if there else site.focus
            return []  # a remark on what is built
    if piece.known and site.focus and site.focus not in site.board and _fits(site.focus, piece):
        piece = _described(site.focus)  # "remove the nut and put it at …"
    return [_put(piece, step.place, site, step.level)]


def height_of(step: Step, site: Site) -> int:
    """The level of the piece that a step speaks of, or 0."""
    found = _existing(step.piece or Mention(), step.place, site, step.level)
    return found[-1].level if found else 0


def _put(piece: Mention, place: Place, site: Site, level: int | None = None) -> Move:
    if not piece.shape:
        raise Unclear("Which shape should I put: a washer, a nut, a screw or a bridge?")
    if not piece.colour:
        raise Unclear(f"What colour is the {piece.shape}?")
    if not place and level and level > 1:
        place = Place(relation="on")
    shape, cell = _spot(piece, place, site, level)
    return Move("put", cell, shape, piece.colour)


def _altered(found: list[Piece], step: Step, site: Site) -> list[Move]:
    old, into = found[-1], step.into
    was = _described(old)
    new = Mention(
        into.shape or was.shape, into.colour or was.colour, into.direction or was.direction
    )
    if step.verb == "move" or (new == was and step.to):
        return _moved(found if step.piece and step.piece.count > 1 else [old], step.to, site)
    if into.known and (others := _existing(into, Place(), site)) and others[-1] != old:
        other = others[-1]  # "swap the nut and the washer"
        return _rebuilt({old: _like(other, old.cell), other: _like(old, other.cell)}, site.board)
    if new == was:
        if step.verb == "should":
            return []
        raise Unclear(f"What should the {old.name} become?")
    place = step.to if step.to.exact else Place([old.row], [old.column])
    return _rebuilt({old: _put(new, place, site)}, site.board)


def _moved(pieces: list[Piece], to: Place, site: Site) -> list[Move]:
    """The place is that of the first of them, and the others keep their distance from it."""
    first = min(pieces)
    rest = Site(site.board - set(pieces), [p for p in site.order if p not in pieces], first)
    if to and not to.relation and not to.others:  # what is not said stays as it is
        to = replace(to, down=to.down or (None if to.rows else 0))
        to = replace(to, right=to.right or (None if to.columns else 0))
    row, column = _spot(_described(first), to, rest)[1]
    down, right = row - first.row, column - first.column
    if not (down or right):
        return []
    if len(pieces) == 1:
        return [Move("move", first.cell, to=(row, column))]
    return _rebuilt({p: _like(p, (p.row + down, p.column + right)) for p in pieces}, site.board)


def _rebuilt(changes: dict[Piece, Move], board: Board) -> list[Move]:
    """Lifts these pieces with all that rests on them, and puts it back with the changes."""
    lifted = sorted({one for piece in changes for one in _with_load(piece, board)})
    again = [changes.get(piece) or _like(piece, piece.cell) for piece in lifted]
    return [*(Move("remove", piece.cell) for piece in reversed(lifted)), *again]


def _like(piece: Piece, cell: Cell) -> Move:
    return Move("put", cell, piece.shape, piece.colour)


def _with_load(piece: Piece, board: Board) -> list[Piece]:
    lifted = [piece]
    for other in sorted(board):
        if any(other.level > one.level and set(other.cells) & set(one.cells) for one in lifted):
            lifted.append(other)
    return lifted


def _top_first(found: list[Piece], piece: Mention, site: Site) -> list[Piece]:
    chosen = sorted(found if piece.count > 1 else found[-1:], reverse=True)
    for one in chosen:
        if load := [other for other in _with_load(one, site.board) if other not in chosen]:
            raise Unclear(f"A {load[0].name} lies on the {one.name}. Should I remove that first?")
    return chosen


def _existing(piece: Mention, place: Place, site: Site, level: int | None = None) -> list[Piece]:
    """The pieces that fit, the likeliest last."""
    found = [
        one
        for one in site.order
        if _fits(one, piece)
        and any(
            row in (place.rows or _LINES) and column in (place.columns or _LINES)
            for row, column in one.cells
        )
        and level in (None, one.level)
    ]
    if place.exact:
        return sorted(found)
    return sorted(found, key=lambda one: one == site.focus)


def _fits(piece: Piece, mention: Mention) -> bool:
    return (
        is_like(piece.shape, mention.shape)
        and mention.colour in (None, piece.colour)
        and piece.shape.startswith(mention.direction or "")
    )


def _spot(piece: Mention, place: Place, site: Site, level: int | None = None) -> tuple[str, Cell]:
    shapes = [str(piece.shape)]
    if piece.shape == "bridge":
        shapes = [shape for shape in BRIDGES if shape.startswith(piece.direction or "")]
    if place.exact:
        cell = min(place.rows), min(place.columns)
        spots = [(shape, cell) for shape in shapes]
        if piece.shape != "bridge":
            spots = [(shapes[0], (place.rows[0], place.columns[0]))]
        spots = [spot for spot in spots if _spans(covered(*spot), place)] or spots
    elif place:
        others = _others(place, site)
        cells = itertools.product(
            sorted(place.rows)[:1] or _LINES, sorted(place.columns)[:1] or _LINES
        )
        spots = [
            (shape, cell)
            for cell in cells
            for shape in shapes
            if _spans(covered(shape, cell), place) and _related(covered(shape, cell), place, others)
        ]
    else:
        spots = []
    if level and len(spots) > 1:
        spots = [spot for spot in spots if len(stack(site.board, spot[1])) == level - 1]
    if len(spots) > 1 and (place.exact or place.relation):
        spots = [spot for spot in spots if _legal(site.board, *spot)] or spots
    if len(spots) == 1:
        return spots[0]
    if len({cell for _, cell in spots}) == 1:
        raise Unclear(f"Is the {_name(piece)} horizontal or vertical?")
    raise Unclear(f"In which row and column does the {_name(piece)} go?")


def _spans(cells: tuple[Cell, ...], place: Place) -> bool:
    rows, columns = ({cell[axis] for cell in cells} for axis in (0, 1))
    return set(place.rows) <= rows and set(place.columns) <= columns


def _others(place: Place, site: Site) -> list[list[Cell]]:
    """The cells of each piece that the place is given by."""
    if not (place.relation or place.down is not None or place.right is not None):
        return []
    groups = []
    for mention in place.others or [Mention()]:
        found = _existing(mention, Place(), site)
        if site.focus and site.focus not in site.board and mention == Mention():
            found = [site.focus]
        if not found:
            raise Unclear(
                f"I cannot find the {_name(mention)} on my board. Which cell do you mean?"
            )
        if mention.part and not mention.shape:
            found = [one for one in found if one.shape in BRIDGES] or found
        for one in found[-mention.count :]:
            half = {"left": 0, "upper": 0, "right": -1, "lower": -1}.get(mention.part or "")
            groups.append(list(one.cells) if half is None else [one.cells[half]])
    return groups


def _related(cells: tuple[Cell, ...], place: Place, others: list[list[Cell]]) -> bool:
    if not others:
        return True
    (top, left), (bottom, right) = cells[0], cells[-1]
    (first_row, first_column), (last_row, last_column) = others[0][0], others[0][-1]
    if place.down is not None or place.right is not None:
        down = place.down if place.down is not None or place.rows else 0
        across = place.right if place.right is not None or place.columns else 0
        # "In the same row" alone does not mean the same column too.
        if not (place.down or place.right) or place.relation:
            down, across = place.down, place.right
        if down not in (None, top - first_row) or across not in (None, left - first_column):
            return False
    in_row, in_column = first_row <= top <= last_row, first_column <= left <= last_column
    if place.columns and place.relation in ("above", "below"):
        in_column = True
    sides = {
        "left": in_row and right == first_column - 1,
        "right": in_row and left == last_column + 1,
        "above": in_column and bottom == first_row - 1,
        "below": in_column and top == last_row + 1,
    }
    on = all(set(group) & set(cells) for group in others)
    # "Above" is as often said of a level as of a row.
    fits = {**sides, "on": on, "beside": any(sides.values()), "above": sides["above"] or on}
    return fits.get(place.relation or "", True)


def _legal(board: Board, shape: str, cell: Cell) -> bool:
    with contextlib.suppress(Illegal):
        return bool(landing(board, shape, "red", cell))
    return False


def _described(piece: Piece) -> Mention:
    direction, _, shape = piece.shape.rpartition(" ")
    return Mention(shape, piece.colour, direction or None)


def _name(piece: Mention) -> str:
    return " ".join(filter(None, (piece.colour, piece.direction, piece.shape or "piece")))
