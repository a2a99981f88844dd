"""Does the answer depend on the judge?"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import stats

from irg_bench.compare.analysis.conditions import AlignedRuns, Unanswered, on_same_targets
from irg_bench.compare.analysis.differences import differences
from irg_bench.compare.analysis.estimates import Estimate, Values, known
from irg_bench.compare.analysis.ranking import headline, planned_pairs


@dataclass(frozen=True)
class Placing:
    label: str
    scores: dict[str, Estimate]
    #: Over all conditions, whatever their protocol.
    ranks: dict[str, int]


@dataclass(frozen=True)
class Agreement:
    judges: tuple[str, str]
    #: Kendall's tau-b of the conditions' scores.
    kendall: float | None
    #: Spearman's rho of the scores of every condition on every target.
    spearman: float | None
    pairs: int
    #: The pairs that both judges tell apart, in the same order and in opposite orders.
    confirmed: int
    reversed: list[tuple[str, str]]


@dataclass(frozen=True)
class Judges:
    placings: list[Placing]
    agreements: list[Agreement]


def judge_agreement(
    aligned: AlignedRuns, finals: Mapping[str, list[Values]]
) -> Judges | Unanswered:
    """`finals` holds, for each judge, the final scores of each of the study's conditions."""
    if len(finals) < 2:
        return Unanswered("a second judge that scores these runs: give --judge twice or more")
    if len(aligned.conditions) < 2:
        return Unanswered("two runs that differ in a player or a setting")
    # Each judge is held to the episodes that all of them scored.
    shared = [on_same_targets(own) for own in zip(*finals.values(), strict=True)]
    scores = dict(zip(finals, np.array(shared).swapaxes(0, 1), strict=True))
    if np.isnan(shared).all(axis=(1, 2)).any():
        return Unanswered("an episode in every run that all the judges scored")
    means = {j: [headline(v, aligned) for v in own] for j, own in scores.items()}
    values = {judge: np.round([e.value or 0 for e in own], 9) for judge, own in means.items()}
    ranks = {judge: stats.rankdata(-own, method="min") for judge, own in values.items()}
    labels = [aligned.label(condition) for condition in aligned.conditions]
    placings = [
        Placing(label, {j: means[j][n] for j in finals}, {j: int(ranks[j][n]) for j in finals})
        for n, label in enumerate(labels)
    ]
    pairs = [tuple(map(aligned.conditions.index, pair)) for pair in planned_pairs(aligned)]
    signs = {
        judge: np.array(
            [d.sign for d in differences([v[a] - v[b] for a, b in pairs], aligned.strata)]
        )
        for judge, v in scores.items()
    }
    agreements = []
    for one, other in itertools.combinations(finals, 2):
        both, scored = signs[one] * signs[other], ~np.isnan(scores[one])
        agreements.append(
            Agreement(
                judges=(one, other),
                kendall=_correlation("kendalltau", values[one], values[other]),
                spearman=_correlation("spearmanr", scores[one][scored], scores[other][scored]),
                pairs=len(pairs),
                confirmed=int((both > 0).sum()),
                reversed=[(labels[a], labels[b]) for a, b in itertools.compress(pairs, both < 0)],
            )
        )
    return Judges(sorted(placings, key=lambda p: list(p.ranks.values())), agreements)


def _correlation(method: str, one: Values, other: Values) -> float | None:
    if not np.ptp(one) or not np.ptp(other):
        return None
    return known(getattr(stats, method)(one, other).statistic)
