"""Is A better than B?"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from irg_bench.compare.analysis.conditions import (
    AlignedRuns,
    Condition,
    Level,
    Unanswered,
    matched,
    pooled,
)
from irg_bench.compare.analysis.differences import Difference, differences
from irg_bench.compare.analysis.estimates import Estimate, Values, average, count, extremes, split
from irg_bench.intervals import balanced_mean, score_interval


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
    #: `a` and `b` by what differs between them, and the other factors' levels that they share.
    names: tuple[str, str]
    shared: str


@dataclass(frozen=True)
class Effect:
    """Two levels of one factor, averaged over the pairs of conditions that differ in it alone."""

    factor: str
    a: Level
    b: Level
    pairs: int
    #: The smallest and the largest of those pairs' differences.
    range: tuple[float | None, float | None]
    #: `a` and `b` as a sentence names them.
    names: tuple[str, str]
    difference: Difference


@dataclass(frozen=True)
class Differences:
    pairs: list[Pair]
    effects: list[Effect]


def standings(aligned: AlignedRuns) -> list[Standing]:
    settings = [name for name in aligned.factors if name not in aligned.roles]
    rows = []
    for rivals in matched(aligned.conditions, *aligned.roles):
        scores = {condition: headline(condition.final, aligned) for condition in rivals}
        values = {condition: round(score.value or 0, 9) for condition, score in scores.items()}
        rows += [
            Standing(
                label=aligned.label(condition),
                players=aligned.describe(condition, aligned.roles),
                protocol=aligned.describe(condition, settings),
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


def compare_pairs(aligned: AlignedRuns) -> Differences | Unanswered:
    if len(aligned.conditions) < 2:
        return Unanswered("two runs that differ in a player or a setting, not only in the seed")
    pairs = planned_pairs(aligned)
    leads = [a.final - b.final for a, b in pairs]
    return Differences(tested_pairs(aligned, pairs, leads), _effects(aligned))


def tested_pairs(
    aligned: AlignedRuns, pairs: Sequence[tuple[Condition, Condition]], leads: Sequence[Values]
) -> list[Pair]:
    return [
        Pair(
            aligned.label(a),
            aligned.label(b),
            a.differs_in(b),
            difference,
            aligned.contrast(a, b),
            aligned.in_common([a, b]),
        )
        for (a, b), difference in zip(pairs, differences(leads, aligned.strata), strict=True)
    ]


def planned_pairs(aligned: AlignedRuns) -> list[tuple[Condition, Condition]]:
    """Players under one protocol, and the same players with one setting changed.

    Other pairs answer no question, and testing them would cost these their power.
    """
    every = list(itertools.combinations(aligned.conditions, 2))
    planned = {
        (a, b) for a, b in every if len(d := a.differs_in(b)) == 1 or set(d) <= set(aligned.roles)
    }
    partners = Counter(itertools.chain(*planned))
    return [
        (a, b) if (average(a.final - b.final, aligned.strata) or 0) >= 0 else (b, a)
        for a, b in every
        if (a, b) in planned or not partners[a] or not partners[b]
    ]


def _effects(aligned: AlignedRuns) -> list[Effect]:
    found, family, between, example = [], [], defaultdict(list), {}
    for one, other in itertools.permutations(aligned.dialogues, 2):
        if len(factors := one.differs_in(other)) == 1:
            key = factors[0], one.levels[factors[0]], other.levels[factors[0]]
            between[key].append(one.final - other.final)
            example[key] = one, other
    for factor in (name for name in aligned.factors if name != aligned.game.analyses.control):
        levels = dict.fromkeys(condition.levels[factor] for condition in aligned.dialogues)
        for a, b in itertools.combinations(levels, 2):
            each = between[factor, a, b]
            if not each or (overall := average(pooled(each), aligned.strata)) is None:
                continue
            if overall < 0:
                a, b, each = b, a, [-values for values in each]
            names = aligned.contrast(*example[factor, a, b])
            found.append((factor, a, b, len(each), extremes(each, aligned.strata), names))
            family.append(pooled(each))
    tested = differences(family, aligned.strata)
    return [Effect(*facts, difference) for facts, difference in zip(found, tested, strict=True)]


def headline(values: Values, aligned: AlignedRuns) -> Estimate:
    """By the very method of `irg score`."""
    groups = split(values, aligned.strata)
    for group in groups:
        group.sort()
    return Estimate(balanced_mean(groups), score_interval(groups))
