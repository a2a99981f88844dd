"""The one spot on the board that fits the words for a place."""

import contextlib
import itertools
from dataclasses import replace

from irg_bench.games.structures.baselines.site import LINES, Site, Unclear, existing, name_of
from irg_bench.games.structures.baselines.steps import Mention, Place
from irg_bench.games.structures.board import (
    BRIDGES,
    Board,
    Cell,
    Illegal,
    Piece,
    covered,
    landing,
    stack,
)

_HALVES = {"left": 0, "upper": 0, "right": -1, "lower": -1}


def spot_for(
    piece: Mention, place: Place, site: Site, level: int | None = None
) -> tuple[str, Cell]:
    """The full shape and its cell. Raises `Unclear`."""
    place = _settled(place, site)
    shapes = [str(piece.shape)]
    if piece.shape == "bridge":
        shapes = [shape for shape in BRIDGES if shape.startswith(piece.direction or "")]
    if place.exact:
        cell = min(place.rows), min(place.columns)
        spots = [(shape, cell) for shape in shapes]
        if piece.shape != "bridge":
            spots = [(shapes[0], (place.rows[0], place.columns[0]))]
        spots = [spot for spot in spots if _spans(covered(*spot), place)]
        sideways = place.relation in ("left", "right", "above")
        if sideways and not place.others and piece.shape == "bridge":
            spots = []  # "at (6, 3), reaching to the left"
        spots = [spot for spot in spots if _agrees(covered(*spot), place, site)]
    elif place:
        others = _others(place, site)
        cells = itertools.product(
            sorted(place.rows)[:1] or LINES, sorted(place.columns)[:1] or LINES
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
        spots = [spot for spot in spots if is_legal(site.board, *spot)] or spots
    if len(spots) > 1 and place.relation == "on" and place.others:
        # A bridge "on the bridge" covers all of it, if it can.
        under = {cell for group in _others(place, site) for cell in group}
        spots = [spot for spot in spots if set(covered(*spot)) == under] or spots
    if len(spots) == 1:
        return spots[0]
    if len({cell for _, cell in spots}) == 1:
        raise Unclear(f"Is the {name_of(piece)} horizontal or vertical?")
    raise Unclear(f"In which row and column does the {name_of(piece)} go?")


def _settled(place: Place, site: Site) -> Place:
    """Coordinates after another piece's name are the new piece's if that one is not there."""
    if place == Place(down=0, right=0) and site.cell:
        return Place([site.cell[0]], [site.cell[1]])
    if place.exact:
        return place
    rows, columns, others = list(place.rows), list(place.columns), []
    for other in place.others:
        said = Place(other.rows, other.columns)
        # "Next to the bridge in column 4" is said of the new piece more often than of the bridge.
        if said and not (existing(other, said, site) and (said.exact or place.relation == "on")):
            rows += [] if place.rows else other.rows
            columns += [] if place.columns else other.columns
            other = replace(other, rows=[], columns=[])
        others.append(other)
    return replace(place, rows=rows, columns=columns, others=others)


def _agrees(cells: tuple[Cell, ...], place: Place, site: Site) -> bool:
    """Whether cells that are given outright also lie as is said of them: "on the red nut"."""
    return all(
        any(_related(cells, place, [list(one.cells)]) for one in existing(other, Place(), site))
        for other in place.others
        if other.shape or len(cells) == 1  # a bridge also covers "the cell below it"
    )


def _spans(cells: tuple[Cell, ...], place: Place) -> bool:
    rows, columns = ({cell[axis] for cell in cells} for axis in (0, 1))
    return set(place.rows) <= rows and set(place.columns) <= columns


def _others(place: Place, site: Site) -> list[list[Cell]]:
    """The cells of each piece that the place is given by."""
    if not place.relative:
        return []
    groups = []
    for mention in place.others or [Mention()]:
        found = existing(mention, Place(mention.rows, mention.columns), site)
        if site.focus and site.focus not in site.board and mention == Mention():
            found = [site.focus]
        if not found:
            raise Unclear(
                f"I cannot find the {name_of(mention)} on my board. Which cell do you mean?"
            )
        if mention.counted and mention.count == 1 and len({one.cell for one in found}) > 1:
            raise Unclear(f"Which {name_of(mention)} do you mean? Give its row and column.")
        if mention.part and not mention.shape and mention.count == 1:
            found = [one for one in found if one.shape in BRIDGES] or found
            if mention.nth is None and found[-1].shape not in BRIDGES:  # "the left one"
                raise Unclear("Which piece do you mean? Give its row and column.")
        if mention.nth is not None:
            meant = {one.cell for one in found if mention.shape or one not in site.start}
            if len(meant) > 2 and found[-1].shape not in BRIDGES:
                raise Unclear("Which pieces do you mean? Give their rows and columns.")
            pair = found[-1].cells if found[-1].shape in BRIDGES else _pair(found)
            groups.append([pair[mention.nth]] if len(pair) == 2 else [])
            continue
        for one in found[-mention.count :]:
            half = _HALVES.get(mention.part or "")
            cells = list(one.cells) if half is None else [one.cells[half]]
            if mention.part == "other":
                cells = [cell for cell in cells if stack(site.board, cell)[-1] == one]
            groups.append(cells)
    if not all(groups):
        raise Unclear("Which cell do you mean? Give its row and column.")
    return groups


def _pair(pieces: list[Piece]) -> tuple[Cell, ...]:
    """The cells of the last two, leaving out what has just been put on one of them."""
    return tuple(sorted(list(dict.fromkeys(piece.cell for piece in reversed(pieces)))[:2]))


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
    fits = {
        **sides,
        "on": on,
        "under": False,
        "beside": any(sides.values()),
        "above": sides["above"] or on,
    }
    return fits.get(place.relation or "", True)


def is_legal(board: Board, shape: str, cell: Cell) -> bool:
    with contextlib.suppress(Illegal):
        return bool(landing(board, shape, "red", cell))
    return False
