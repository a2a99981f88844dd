"""Which categories and difficulties are hardest?"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from irg_bench.compare.analysis.conditions import AlignedRuns, Unanswered, pooled
from irg_bench.compare.analysis.differences import corrected
from irg_bench.compare.analysis.estimates import Estimate, Spread, Values, count, known, welch


@dataclass(frozen=True)
class Group:
    name: str
    targets: int
    score: Estimate
    #: Its score minus the mean of the other groups'.
    against_others: Estimate
    p_corrected: float | None


@dataclass(frozen=True)
class Hardness:
    #: Hardest first, averaged over the conditions that are not controls.
    categories: list[Group]
    difficulties: list[Group]
    #: Difficulties are compared within these categories, which have them all.
    difficulties_within: list[str]
    #: Each condition's score in each category.
    by_condition: dict[str, dict[str, float | None]]


def hardness(aligned: AlignedRuns) -> Hardness | Unanswered:
    scores = pooled(condition.final for condition in aligned.dialogues)
    categories, difficulties = np.array(aligned.categories), np.array(aligned.difficulties)
    scored = ~np.isnan(scores)
    names = sorted(set(categories[scored].tolist()))
    rated = {n: frozenset(filter(None, difficulties[scored & (categories == n)])) for n in names}
    levels = _comparable(list(rated.values()))
    within = [name for name in names if levels and rated[name] >= levels]
    if len(names) < 2 and not within:
        return Unanswered("targets in two categories or of two difficulties, scored in every run")
    by_category = _groups({name: [scores[scored & (categories == name)]] for name in names})
    by_difficulty = _groups(
        {
            level: [scores[scored & (categories == n) & (difficulties == level)] for n in within]
            for level in sorted(levels)
        }
    )
    by_condition = {
        aligned.label(c): {g.name: _mean(c.final[categories == g.name]) for g in by_category}
        for c in aligned.conditions
    }
    return Hardness(by_category, by_difficulty, within, by_condition)


def _comparable(sets: Sequence[frozenset[str]]) -> frozenset[str]:
    """The difficulties that most categories share. Across categories they would be confounded."""
    cells = Counter({own: len(own) * sum(other >= own for other in sets) for own in sets})
    return next((own for own, _ in cells.most_common() if len(own) > 1), frozenset())


def _groups(cells: Mapping[str, list[Values]]) -> list[Group]:
    """Each group has one array of scores for each category that it spans."""
    everything = [cell for own in cells.values() for cell in own]
    lent = _spread_within(everything)
    others = max(len(cells) - 1, 1)
    contrasts = [
        welch(
            everything if len(cells) > 1 else [],
            [(1 if n == name else -1 / others) / len(own) for n, own in cells.items() for _ in own],
            lent,
        )
        for name in cells
    ]
    # Two groups make one comparison, seen from both sides.
    found = [contrast.p for contrast in contrasts]
    groups = [
        Group(
            name,
            sum(map(len, own)),
            welch(own, [1 / len(own)] * len(own), lent).cautious.within(0, 100),
            contrast.cautious.within(-100, 100),
            p,
        )
        for (name, own), contrast, p in zip(
            cells.items(), contrasts, corrected(found) if len(cells) > 2 else found, strict=True
        )
    ]
    return sorted(groups, key=lambda group: group.score.value or 0)


def _spread_within(cells: Sequence[Values]) -> Spread | None:
    """The cells' pooled variance and its degrees of freedom, if a cell needs them."""
    freedom = sum(len(cell) - 1 for cell in cells)
    if not freedom or all(len(cell) > 1 for cell in cells):
        return None
    return float(sum(len(cell) * cell.var() for cell in cells)) / freedom, freedom


def _mean(values: Values) -> float | None:
    return known(float(np.nanmean(values))) if count(values) else None
