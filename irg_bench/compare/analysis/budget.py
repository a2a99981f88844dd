"""What does the budget do to the first rendering, the final one and the gain?"""

from collections import defaultdict
from dataclasses import dataclass

from irg_bench.compare.analysis.conditions import (
    AlignedRuns,
    Condition,
    Level,
    Unanswered,
    flag,
    matched,
    on_same_targets,
    pooled,
)
from irg_bench.compare.analysis.differences import Difference, differences
from irg_bench.compare.analysis.estimates import Estimate, Values, mean

MEASURES = ("first", "final", "gain")


@dataclass(frozen=True)
class Series:
    """Conditions that differ in the budget alone, or the mean of several such sets."""

    label: str
    sets: int
    budgets: list[Level]
    #: For each measure, an estimate a budget.
    scores: dict[str, list[Estimate]]
    #: For each measure, the largest budget minus the smallest.
    changes: dict[str, Difference]


@dataclass(frozen=True)
class Budgets:
    #: Only sets with the same budgets are averaged, so no budget gets the better players.
    overall: list[Series]
    series: list[Series]


def budgets(aligned: AlignedRuns, setting: str) -> Budgets | Unanswered:
    sets = [own for own in matched(aligned.dialogues, setting) if len(own) > 1]
    if not sets:
        return Unanswered(f"two runs that differ in {flag(setting)} and in nothing else")
    alike = defaultdict(list)
    for own in sets:
        alike[tuple(condition.levels[setting] for condition in own)].append(own)
    return Budgets(
        _series(aligned, setting, list(alike.values())),
        _series(aligned, setting, [[own] for own in sets]),
    )


def _series(
    aligned: AlignedRuns, setting: str, groups: list[list[list[Condition]]]
) -> list[Series]:
    curves = [{measure: _curve(sets, measure) for measure in MEASURES} for sets in groups]
    ends = [curve[-1] - curve[0] for own in curves for curve in own.values()]
    changes = iter(differences(ends, aligned.strata))
    return [
        Series(
            label=aligned.in_common([condition for own in sets for condition in own]),
            sets=len(sets),
            budgets=[condition.levels[setting] for condition in sets[0]],
            scores={
                name: [
                    mean(v, aligned.strata).within(-100 if name == "gain" else 0, 100)
                    for v in curve
                ]
                for name, curve in own.items()
            },
            changes={name: next(changes) for name in own},
        )
        for sets, own in zip(groups, curves, strict=True)
    ]


def _curve(sets: list[list[Condition]], measure: str) -> list[Values]:
    at_each_budget = zip(*sets, strict=True)
    return on_same_targets([pooled(getattr(c, measure) for c in own) for own in at_each_budget])
