"""From a step to its moves."""

from dataclasses import replace

from irg_bench.games.structures.baselines.site import (
    Site,
    Unclear,
    existing,
    fits,
    mention_of,
    name_of,
)
from irg_bench.games.structures.baselines.spots import is_legal, spot_for
from irg_bench.games.structures.baselines.steps import Mention, Place, Step
from irg_bench.games.structures.board import Board, Cell, Piece, at, stack
from irg_bench.games.structures.moves import Move


def moves_for(step: Step, site: Site) -> list[Move]:
    """For any step but undo and clear. Raises `Unclear`."""
    piece = step.piece or Mention()
    if step.verb == "doubt":
        raise Unclear("I cannot follow that. What is each step, with its row and column?")
    if step.verb in ("remove", "move", "change", "should"):
        return _on_existing(step, piece, site)
    there = existing(piece, step.place, site, step.level)
    if step.verb == "note":
        if there and (piece.shape or step.place.exact):
            site.attend(there[-1])
        site.cell = (step.place.rows[0], step.place.columns[0]) if step.place.exact else site.cell
        return []
    if step.verb is None:
        meant = existing(replace(piece, colour=None), step.place, site, step.level)
        if piece.known and step.colours and meant and not there:  # "the nut is green, not blue"
            return _altered(meant, Step("change", into=Mention(colour=piece.colour)), site)
        placed = step.place.exact or piece.known or not step.place
        if (there and placed) or (piece.known and not step.place and not piece.colour):
            if there:
                site.attend(there[-1])
            return []  # a remark on what is built
    return _added(step, piece, site)


def _on_existing(step: Step, piece: Mention, site: Site) -> list[Move]:
    held = site.focus if site.focus in site.lifted and site.focus not in site.board else None
    if held and fits(held, piece) and step.place.may_be(Place([held.row], [held.column])):
        # "Remove the nut and replace it with a screw" removes one piece.
        new = _become(held, step.into)
        if (
            piece.count == 1
            and step.verb in ("change", "move")
            and (new != mention_of(held) or step.to)
        ):
            return [_put(new, step.to or Place([held.row], [held.column]), site)]
    found = existing(piece, step.place, site, None if step.verb == "should" else step.level)
    if step.verb == "should" and not found:
        wanted = replace(piece, known=False, colour=piece.colour or step.into.colour)
        return moves_for(Step("put", wanted, step.to or step.place, step.level), site)
    if not found:
        if step.place.exact and step.verb == "remove":  # the game says what is wrong with it
            cell = step.place.rows[0], step.place.columns[0]
            return [Move("remove", cell, piece.shape, piece.colour)]
        raise Unclear(f"I cannot find the {name_of(piece)} on my board. Which piece do you mean?")
    if step.place.relation in ("on", "above") and step.place.others and not step.place.exact:
        bases = existing(step.place.others[0], Place(), site)[-1:]
        load = [one for base in bases for one in _with_load(base, site.board)[1:]]
        found = [one for one in load if one in found] or (found if piece.shape else [])
        if not found:
            raise Unclear(f"Which {name_of(piece)} do you mean? Give its row and column.")
    if piece.count in (2, 3) and len(found) > piece.count:
        named = [one for one in dict.fromkeys(site.named) if one in found]
        if len(named) != piece.count and not step.place.exact:
            raise Unclear("Which pieces do you mean? Give their rows and columns.")
        found = found[-piece.count :] if step.place.exact else named
    alike = piece.shape and piece.count == 1 and len({one.cell for one in found}) > 1
    if alike and step.verb != "should" and not step.place.exact and found[-1] != site.focus:
        raise Unclear(f"Which {name_of(piece)} do you mean? Give its row and column.")
    if step.verb == "remove":
        return [Move("remove", one.cell) for one in _top_first(found, piece, site)]
    if step.verb == "should" and step.level:
        level = [one for one in found if one.level == step.level]
        if not level and not step.to:
            raise Unclear(f"How do I get the {name_of(piece)} to level {step.level}?")
        found = level or found
    return _altered(found, step, site)


def _added(step: Step, piece: Mention, site: Site) -> list[Move]:
    place = step.place
    if piece.colour and set(step.colours) - {piece.colour}:
        raise Unclear(f"Which colour is the {piece.shape or 'piece'}?")
    if piece.count > 1 and piece.shape and place:
        raise Unclear(f"In which row and column does each {name_of(piece)} go?")
    lifted = [one for one in site.lifted if fits(one, piece)]
    if lifted and piece.known:  # "remove the nut and put it at …"
        piece = mention_of(lifted[-1])
    misplaced = existing(piece, Place(), site)
    if step.instead and piece.known and place and misplaced and site.board == site.start:
        return _moved(misplaced[-1:], place, site)
    if site.lifted and not place:  # "… and put a red one instead"
        old = (lifted or site.lifted)[-1]
        if not lifted and len({one.cell for one in site.lifted}) > 1:
            raise Unclear(f"In which row and column does the {name_of(piece)} go?")
        place = Place([old.row], [old.column])
    if place.relation == "under" and not place.exact:
        return _slid_under(piece, place, site)
    move = _put(piece, place, site, step.level)
    assert move.cell and move.shape
    held = stack(site.board, move.cell)
    earlier = [one for one in held if one in site.start]
    twins = [one for one in earlier if _like(one, one.cell) == move]
    legal = is_legal(site.board, move.shape, move.cell)
    if any(one.level == step.level or not (legal or step.level) for one in twins):
        site.focus = twins[-1]
        return []  # a step that was built is said again
    level = len(held) + 1
    taken = step.level and step.level <= len(earlier) and not place.relation
    if taken or (legal and step.level and step.level > level):
        raise Unclear(
            f"At {at(move.cell)} the {name_of(piece)} would land on level {level}, not "
            f"{step.level}. What should that cell hold, from the ground up?"
        )
    if legal and place.relation == "on" and place.others and not held:
        raise Unclear(
            f"There is nothing at {at(move.cell)} for the {name_of(piece)} to lie on. "
            "What goes there first?"
        )
    return [move]


def _slid_under(piece: Mention, place: Place, site: Site) -> list[Move]:
    found = existing(next(iter(place.others), Mention()), Place(), site)
    if not found or len(found[-1].cells) > 1 or piece.shape == "bridge":
        raise Unclear(f"In which row and column does the {name_of(piece)} go, and on which level?")
    upper = found[-1]
    moves = _rebuilt({upper: _like(upper, upper.cell)}, site.board)
    moves.insert(len(moves) // 2, _put(piece, Place([upper.row], [upper.column]), site))
    return moves


def height_of(step: Step, site: Site) -> int:
    """The level of the piece that a step speaks of, or 0."""
    found = existing(step.piece or Mention(), step.place, site, step.level)
    return found[-1].level if found else 0


def _put(piece: Mention, place: Place, site: Site, level: int | None = None) -> Move:
    if not piece.shape:
        raise Unclear("Which shape should I put: a washer, a nut, a screw or a bridge?")
    if not piece.colour:
        raise Unclear(f"What colour is the {piece.shape}?")
    if not place and level and level > 1:
        place = Place(relation="on")
    shape, cell = spot_for(piece, place, site, level)
    return Move("put", cell, shape, piece.colour)


def _altered(found: list[Piece], step: Step, site: Site) -> list[Move]:
    old, into = found[-1], step.into
    was = mention_of(old)
    new = _become(old, into)
    if step.to.relation == "under" and not step.to.exact:
        if len(_with_load(old, site.board)) > 1 and step.verb == "should":
            return []
        raise Unclear(f"To get the {old.name} underneath, what should I remove and put back?")
    if step.verb == "move" or (new == was and step.to):
        return _moved(found if step.piece and step.piece.count > 1 else [old], step.to, site)
    if step.piece and step.piece.count == 2 and len(found) > 1:
        if step.verb == "change" and into == Mention():  # "swap them"
            other = found[-2]
            return _rebuilt(
                {old: _like(other, old.cell), other: _like(old, other.cell)}, site.board
            )
        if new != was:
            raise Unclear("What should each of them become? Give its row and column.")
    if into.known and (others := existing(into, Place(), site)) and others[-1] != old:
        other = others[-1]  # "swap the nut and the washer"
        return _rebuilt({old: _like(other, old.cell), other: _like(old, other.cell)}, site.board)
    if new == was:
        if step.verb == "should":
            return []
        raise Unclear(f"What should the {old.name} become?")
    place = step.to if step.to.exact else Place([old.row], [old.column])
    return _rebuilt({old: _put(new, place, site)}, site.board)


def _become(old: Piece, into: Mention) -> Mention:
    was = mention_of(old)
    return Mention(
        into.shape or was.shape, into.colour or was.colour, into.direction or was.direction
    )


def _moved(pieces: list[Piece], to: Place, site: Site) -> list[Move]:
    """The place is that of the first of them, and the others keep their distance from it."""
    first = min(pieces)
    rest = Site(site.board - set(pieces), [p for p in site.order if p not in pieces], first)
    if to and not to.relation and not to.others:  # what is not said stays as it is
        to = replace(to, down=to.down or (None if to.rows else 0))
        to = replace(to, right=to.right or (None if to.columns else 0))
    row, column = spot_for(mention_of(first), to, rest)[1]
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
            raise Unclear(f"A {load[0].name} lies on the {one.name}. What should I do with it?")
    return chosen
