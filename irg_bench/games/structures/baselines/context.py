"""Which of a message's steps are to be built, and in which order. The rest is context."""

import copy
import itertools
from dataclasses import replace

from irg_bench.games.structures.baselines.steps import Mention, Place, Step
from irg_bench.games.structures.board import LEVELS

_ORDERS = ("put", "remove", "move", "change", "undo", "clear")


def orders(said: list[Step], *, with_accounts: bool = False) -> list[Step]:
    """Beside orders, an account of a board builds nothing, unless they cannot do without it."""
    steps = copy.deepcopy(said)
    if not any(step.verb or step.place for step in steps):
        return steps  # an answer, such as "the nut is red"
    for step in steps:
        if step.verb == "put":
            _borrow(step, steps)
    for wish, step in itertools.pairwise(steps):  # "It belongs at (1, 2). Move it there."
        open_ended = step.to in (Place(), Place(down=0, right=0)) and step.into == Mention()
        if wish.verb == "should" and step.verb in ("move", "change") and open_ended:
            step.to = wish.to if wish.to.exact else step.to
            step.into = step.into if wish.into.known else wish.into
    ordered = not with_accounts and any(step.verb in _ORDERS for step in steps)
    kept = [
        Step("note", step.piece, step.place, step.level) if _is_context(n, steps, ordered) else step
        for n, step in enumerate(steps)
    ]
    return _ground_up(kept)


def _borrow(step: Step, steps: list[Step]) -> None:
    """In "place the nut", the nut takes its colour and place from what else is said of it."""
    piece = step.piece or Mention()
    if not piece.shape or piece.further or (piece.colour and step.place):
        return
    others = [
        other
        for other in steps
        if other is not step and other.verb in (None, "should") and _names(other, step)
    ]
    if len(others) == 1 and (piece.known or not step.place):
        piece.colour = others[0].into.colour or piece.colour
        step.complete(replace(others[0], place=Place(), to=Place()) if step.place else others[0])


def _is_context(index: int, steps: list[Step], ordered: bool) -> bool:
    step = steps[index]
    piece = step.piece or Mention()
    if step.verb == "put":  # "we will add a nut", before it is placed
        later = (other for other in steps[index + 1 :] if other.verb in (None, "put"))
        return not step.place and any(
            other.place and _names(other, step) and not (other.piece and other.piece.further)
            for other in later
            if not other.described
        )
    if step.verb not in (None, "should"):
        return False
    vague = not (piece.colour or step.colours) and not (step.place.exact and piece.count == 1)
    if (step.described and ordered) or (step.verb is None and vague and len(steps) > 1):
        return True
    return any(
        _settles(other, step, later=n > index) for n, other in enumerate(steps) if n != index
    )


def _settles(other: Step, statement: Step, *, later: bool) -> bool:
    """Whether another step already does what a statement speaks of."""
    piece = statement.piece or Mention()
    if other.verb in ("clear", "undo"):
        return later
    if other.verb in ("remove", "move", "change"):
        into = other.into.shape is not None and other.into.may_be(piece)
        same = (other.piece or Mention()).may_be(piece) and other.place.may_be(statement.place)
        return into or (same and (piece.known or other.verb == "move"))
    if piece.further or other.verb not in (None, "put"):
        return False
    if other.verb == "put":
        wanted = replace(piece, colour=statement.into.colour or piece.colour)
        return _names(other, Step(None, wanted, statement.to or statement.place, statement.level))
    # Of two statements the one that says more is built.
    fuller = (other.place.exact, bool(other.place), not other.described)
    own = (statement.place.exact, bool(statement.place), not statement.described)
    weak = statement.described or not statement.place or piece.count > 1
    return statement.verb is None and weak and fuller > own and _names(other, statement)


def _names(one: Step, other: Step) -> bool:
    shapes = {step.piece.shape if step.piece else None for step in (one, other)}
    return len(shapes) == 1 and None not in shapes and one.may_be(other)


def _ground_up(steps: list[Step]) -> list[Step]:
    kept: list[Step] = []
    for step in steps:
        upper = _lying_on(step, kept)
        kept.insert(kept.index(upper) if upper else len(kept), step)
    built = [step for step in kept if step.verb != "note"]
    if all(step.level and step.verb in (None, "put") for step in built):
        ascending = iter(sorted(built, key=lambda step: step.level or 0))
        return [step if step.verb == "note" else next(ascending) for step in kept]
    return kept


def _lying_on(step: Step, earlier: list[Step]) -> Step | None:
    """The step that this one's piece goes under. It then takes that step's place."""
    if step.verb not in (None, "put") or step.place.relation not in ("under", "below"):
        return None
    other = next(iter(step.place.others), Mention())
    for upper in reversed(earlier):
        piece = upper.piece
        if upper.verb not in (None, "put") or not (piece and piece.may_be(other)):
            continue
        lower = (upper.level or 0) > (step.level or LEVELS) and piece.shape != "bridge"
        if step.place.relation == "below" and not lower:  # the next row is meant
            return None
        if step.place.exact:
            step.place.relation = None
            return upper
        if not upper.place.exact:
            return None
        row, column = min(upper.place.rows), min(upper.place.columns)
        if piece.shape == "bridge" and step.piece and step.piece.shape != "bridge":
            half = {"left": 0, "upper": 0, "right": 1, "lower": 1}.get(other.part or "", other.nth)
            if half is None or not piece.direction:
                return None
            row, column = (
                (row + half, column) if piece.direction == "vertical" else (row, column + half)
            )
        step.place = Place([row], [column])
        return upper
    return None
