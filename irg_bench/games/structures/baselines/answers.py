"""What becomes of the waiting steps when the Robot's question is answered."""

import copy
from collections.abc import Callable

from irg_bench.games.structures.baselines.steps import Mention, Step


def amended(
    waiting: list[Step], stuck: Step | None, answer: list[Step], works: Callable[[list[Step]], bool]
) -> list[Step]:
    """An answer mends the step that was asked about, and the others stand; or it starts afresh."""
    given = [step for step in answer if step.verb != "note"]
    if not given and stuck and stuck.piece:
        given = [Step(place=step.place) for step in answer if step.place.exact][:1]
    if not given:
        return waiting
    if not stuck or not stuck.piece or any(step.verb in ("clear", "undo") for step in given):
        return answer
    index = waiting.index(stuck)
    before = [step for step in waiting[:index] if step.verb != "note"]
    mending = [step for step in given if _speaks_of(step, stuck)]
    if not mending and not any(_repeats(step, old) for step in given for old in before):
        head, tail = waiting[:index], _unrepeated(waiting[index + 1 :], given)
        # A bridge may have lacked a support, which is then given. Other pieces are replaced.
        plans = [[*head, *given, stuck, *tail]] if stuck.piece.shape == "bridge" else []
        plans += [[*head, *given, *tail]] if before else []
        return next(filter(works, plans), answer)
    restarts = before and any(
        _repeats(step, before[0]) for step in given if step not in mending[-1:]
    )
    other_plan = len(given) > 1 and not before and not any(s.may_be(stuck) for s in mending)
    if not mending or restarts or other_plan:
        return answer
    best = next((step for step in mending if step.may_be(stuck)), mending[0])
    mended = copy.deepcopy(stuck)
    mended.complete(best, overrule=True)
    assert mended.piece
    if len(given) > 1 and best.place:
        mended.place = best.place
    mended.piece.colour = next(iter(best.colours), mended.piece.colour)
    mended.piece.count, mended.level = 1, best.level or (None if best.place.exact else stuck.level)
    others = [step for step in given if step is not best]
    return [
        *_unrepeated(waiting[:index], others),
        *(mended if step is best else step for step in given),
        *_unrepeated(waiting[index + 1 :], others),
    ]


def _speaks_of(step: Step, stuck: Step) -> bool:
    piece, asked = step.piece or Mention(), stuck.piece or Mention()
    shapes = {piece.shape, asked.shape} - {None}
    return (
        len(shapes) < 2
        and step.verb in (None, "should", "put", stuck.verb)
        and (stuck.verb in (None, "put") or step.verb != "put")
    )


def _repeats(step: Step, earlier: Step) -> bool:
    same_verb = (step.verb or "put") == (earlier.verb or "put")
    return same_verb and bool(step.piece and step.piece.shape) and step.may_be(earlier)


def _unrepeated(steps: list[Step], answer: list[Step]) -> list[Step]:
    """Each step of the answer takes the place of at most one of these, wherever that was to go."""
    kept = list(steps)
    for step in answer:
        unplaced = Step(step.verb, step.piece)
        same = [s for s in kept if _repeats(step, s)] or [s for s in kept if _repeats(unplaced, s)]
        if same:
            kept.remove(same[0])
    return kept
