"""Is A better than B?"""

import itertools
from collections import Counter, defaultdict
from dataclasses import dataclass

from irg_bench.compare.analysis.differences import Difference, differences
from irg_bench.compare.analysis.estimates import Estimate, Values, average, count, extremes, split
from irg_bench.compare.analysis.study import (
    CONTROL,
    Condition,
    Level,
    Study,
    Unanswered,
    matched,
    pooled,
)
from irg_bench.scoring.intervals import balanced_mean, score_interval


@dataclass(frozen=True)
class Standing:
    label: str
    players: str
    #: The settings in which it differs from others.
    protocol: str
    #: Among the conditions with the same protocol.
    rank: int
    score: Estimate
    targets: int
    unscored: int
    levels: dict[str, Level]
    folders: tuple[str, ...]


@dataclass(frozen=True)
class Pair:
    #: The one with the higher score.
    a: str
    b: str
    differs_in: list[str]
    difference: Difference


@dataclass(frozen=True)
class Effect:
    """Two levels of one factor, averaged over the pairs of conditions that differ in it alone."""

    factor: str
    a: Level
    b: Level
    pairs: int
    #: The smallest and the largest of those pairs' differences.
    range: tuple[float | None, float | None]
    difference: Difference


@dataclass(frozen=True)
class Differences:
    pairs: list[Pair]
    effects: list[Effect]


def standings(study: Study) -> list[Standing]:
    settings = [name for name in study.factors if name not in study.roles]
    rows = []
    for rivals in matched(study.conditions, *study.roles):
        scores = {condition: headline(condition.final, study) for condition in rivals}
        values = {condition: round(score.value or 0, 9) for condition, score in scores.items()}
        rows += [
            Standing(
                label=study.label(condition),
                players=study.describe(condition, study.roles),
                protocol=study.describe(condition, settings),
                rank=1 + sum(value > values[condition] for value in values.values()),
                score=scores[condition],
                targets=count(condition.final),
                unscored=condition.unscored,
                levels=dict(condition.levels),
                folders=condition.folders,
            )
            for condition in sorted(rivals, key=lambda condition: -values[condition])
        ]
    return rows


def compare_pairs(study: Study) -> Differences | Unanswered:
    if len(study.conditions) < 2:
        return Unanswered("two runs that differ in a player or a setting, not only in the seed")
    pairs = planned_pairs(study)
    tested = differences([a.final - b.final for a, b in pairs], study.strata)
    return Differences(
        [
            Pair(study.label(a), study.label(b), a.differs_in(b), difference)
            for (a, b), difference in zip(pairs, tested, strict=True)
        ],
        _effects(study),
    )


def planned_pairs(study: Study) -> list[tuple[Condition, Condition]]:
    """Players under one protocol, and the same players with one setting changed.

    Other pairs answer no question, and testing them would cost these their power.
    """
    every = list(itertools.combinations(study.conditions, 2))
    planned = {
        (a, b) for a, b in every if len(d := a.differs_in(b)) == 1 or set(d) <= set(study.roles)
    }
    partners = Counter(itertools.chain(*planned))
    return [
        (a, b) if (average(a.final - b.final, study.strata) or 0) >= 0 else (b, a)
        for a, b in every
        if (a, b) in planned or not partners[a] or not partners[b]
    ]


def _effects(study: Study) -> list[Effect]:
    found, family, between = [], [], defaultdict(list)
    for one, other in itertools.permutations(study.dialogues, 2):
        if len(names := one.differs_in(other)) == 1:
            key = names[0], one.levels[names[0]], other.levels[names[0]]
            between[key].append(one.final - other.final)
    for factor in (name for name in study.factors if name != CONTROL):
        levels = dict.fromkeys(condition.levels[factor] for condition in study.dialogues)
        for a, b in itertools.combinations(levels, 2):
            each = between[factor, a, b]
            if not each or (overall := average(pooled(each), study.strata)) is None:
                continue
            if overall < 0:
                a, b, each = b, a, [-values for values in each]
            found.append((factor, a, b, len(each), extremes(each, study.strata)))
            family.append(pooled(each))
    tested = differences(family, study.strata)
    return [Effect(*facts, difference) for facts, difference in zip(found, tested, strict=True)]


def headline(values: Values, study: Study) -> Estimate:
    """By the very method of `irg score`."""
    groups = split(values, study.strata)
    for group in groups:
        group.sort()
    return Estimate(balanced_mean(groups), score_interval(groups))
