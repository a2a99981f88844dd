"""The comparison's main findings as sentences that name the systems."""

from collections.abc import Iterator, Sequence

from irg_bench.compare.analysis.differences import Difference
from irg_bench.compare.analysis.iteration import Course, Iteration
from irg_bench.compare.analysis.ranking import Differences, Pair
from irg_bench.compare.tables import shown

_MOST_NAMED = 4


def who_is_ahead(found: Differences) -> Iterator[str]:
    averaged = [effect for effect in found.effects if effect.pairs > 1]
    for effect in sorted(averaged, key=lambda effect: _order(effect.difference))[:_MOST_NAMED]:
        yield _ahead(*effect.names, effect.difference, f", averaged over {effect.pairs} pairs")
    pairs = sorted(found.pairs, key=lambda pair: _order(pair.difference))
    if len(pairs) > _MOST_NAMED:
        clear = [pair for pair in pairs if pair.difference.sign]
        yield f"{len(clear)} of the {len(pairs)} pairs of conditions differ clearly."
        pairs = clear[:_MOST_NAMED] or pairs[:1]
    yield from map(_pair, pairs)


def whether_refinement_helps(found: Iteration) -> Iterator[str]:
    courses = [course for course in found.courses if course.by_turn[1:]]
    courses.sort(key=lambda course: _order(course.gain))
    for sign, verdict in ((1, "helps"), (-1, "hurts"), (0, "makes no clear difference")):
        if own := [course for course in courses if course.refines and course.gain.sign == sign]:
            yield f"Refinement {verdict}. From the first turn to the last: {_gains(own)}."
    for row in (row for row in found.controls if row.measure == "final"):
        stands = {1: "is ahead of", 0: "is not clearly apart from", -1: "is behind"}
        yield (
            f"The dialogue {stands[row.difference.sign]} its {row.control} control: "
            f"the difference is {shown(row.difference.estimate)}."
        )


def _order(difference: Difference) -> tuple[bool, float]:
    """Clear differences first, and then the largest."""
    return not difference.sign, -abs(difference.estimate.value or 0)


def _pair(pair: Pair) -> str:
    return _ahead(*pair.names, pair.difference, f", both with {pair.shared}" if pair.shared else "")


def _ahead(a: str, b: str, difference: Difference, context: str) -> str:
    """`a` has the higher score."""
    lead = shown(difference.estimate)
    if difference.sign:
        return f"{a} is ahead of {b} by {lead}{context}."
    return f"{a} and {b} are not clearly apart: the difference is {lead}{context}."


def _gains(courses: Sequence[Course]) -> str:
    verbs = {1: "gains", 0: "changes by", -1: "changes by"}
    named = [
        f"{c.label} {verbs[c.gain.sign]} {shown(c.gain.estimate)}" for c in courses[:_MOST_NAMED]
    ]
    more = len(courses) - len(named)
    return "; ".join(named) + f"; and {more} more in the table" * bool(more)
