"""How often a judge chooses as people did, and how far its confidence can be trusted."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from irg_bench.intervals import percentile_interval
from irg_bench.judges.calibration.triplets import Triplet

Values = NDArray[np.float64]
#: From two scores to the probability that a person prefers the first image.
Preference = Callable[[float, float], float]

_RESAMPLES = 2000
_BINS = 10


@dataclass(frozen=True)
class Judged:
    """A triplet with a judge's scores for `a` and `b`."""

    triplet: Triplet
    a: float
    b: float

    @property
    def share(self) -> float:
        """Of people who chose `a`, a tie counting half."""
        votes = self.triplet
        return (votes.votes_a + votes.ties / 2) / (votes.votes_a + votes.votes_b + votes.ties)

    @property
    def decided(self) -> bool:
        return self.triplet.votes_a != self.triplet.votes_b

    @property
    def choices(self) -> tuple[float, float]:
        """The majority's and the judge's: 1 for `a`, 0 for `b`, a half for equal scores."""
        return float(self.share > 0.5), (self.a > self.b) + (self.a == self.b) / 2

    @property
    def hit(self) -> float:
        people, judge = self.choices
        return 1 - abs(people - judge)


def agreement(judged: Sequence[Judged], preference: Preference) -> dict[str, Any]:
    """The figures for one set of triplets. Intervals resample its groups."""
    decided = [j for j in judged if j.decided]
    groups = [j.triplet.group for j in decided]
    rows = [(j.hit, *j.choices) for j in decided]
    return {
        "triplets": len(judged),
        "decided": len(decided),
        "groups": len(set(groups)),
        "accuracy": estimate(rows, groups, lambda means: means[0]),
        "single_vote_accuracy": _single_vote_accuracy(judged),
        "kappa": estimate(rows, groups, _kappa),
        "calibration_error": _calibration_error(judged, preference),
        "rater_agreement": _rater_agreement([j.triplet for j in judged]),
    }


def estimate(
    rows: Sequence[Sequence[float]], groups: Sequence[str], statistic: Callable[[Values], Values]
) -> dict[str, Any]:
    """A statistic of the columns' means with its 95% interval; None where there is none."""
    if not rows:
        return {"value": None, "ci95": None}
    value = float(statistic(np.mean(rows, axis=0)))
    draws = statistic(resampled_means(rows, groups))
    draws = draws[np.isfinite(draws)]
    known = len(set(groups)) > 1 and len(draws) > _RESAMPLES / 2
    bounds = percentile_interval(draws) if known else None
    return {"value": value if np.isfinite(value) else None, "ci95": bounds and list(bounds)}


def resampled_means(
    rows: Sequence[Sequence[float]], groups: Sequence[str], seed: int = 0
) -> Values:
    """Each column's mean in each of many resamples of whole groups."""
    names, member = np.unique(groups, return_inverse=True)
    sums = np.zeros((len(names), len(rows[0]) + 1))
    np.add.at(sums, member, np.column_stack([rows, np.ones(len(rows))]))
    rng = np.random.default_rng(seed)
    totals = np.array(
        [sums[rng.integers(len(names), size=len(names))].sum(axis=0) for _ in range(_RESAMPLES)]
    )
    means: Values = (totals[:, :-1] / totals[:, -1:]).T
    return means


def _kappa(means: Values) -> Values:
    observed, people, judge = means
    chance = people * judge + (1 - people) * (1 - judge)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray((observed - chance) / (1 - chance))


def _calibration_error(judged: Sequence[Judged], preference: Preference) -> float | None:
    """The mean gap, in ten bins, between the predicted and the real share for the favourite."""
    gaps: dict[int, float] = defaultdict(float)
    for j in judged:
        predicted, real = preference(j.a, j.b), j.share
        if predicted < 0.5:
            predicted, real = 1 - predicted, 1 - real
        gaps[min(int((predicted - 0.5) * 2 * _BINS), _BINS - 1)] += predicted - real
    return sum(map(abs, gaps.values())) / len(judged) if judged else None


def _single_vote_accuracy(judged: Sequence[Judged]) -> dict[str, Any]:
    """The share of all votes for either image that went to the judge's choice."""
    voted = [j for j in judged if not j.triplet.derived and j.triplet.votes_a + j.triplet.votes_b]
    counts = [(j.choices[1], j.triplet.votes_a, j.triplet.votes_b) for j in voted]
    rows = [(choice * a + (1 - choice) * b, a + b) for choice, a, b in counts]
    return estimate(rows, [j.triplet.group for j in voted], lambda means: means[0] / means[1])


def _rater_agreement(triplets: Sequence[Triplet]) -> dict[str, Any]:
    """How often two people who saw the same triplet gave the same answer."""
    rows, groups = [], []
    for triplet in triplets:
        counts = (triplet.votes_a, triplet.votes_b, triplet.ties)
        if not triplet.derived and (people := sum(counts)) > 1:
            rows.append([sum(n * (n - 1) for n in counts) / (people * (people - 1))])
            groups.append(triplet.group)
    return estimate(rows, groups, lambda means: means[0])


def best_preference(judged: Sequence[Judged]) -> Preference:
    """For a judge that states no probabilities: the logistic curve that suits these votes best.

    Sources count equally, as in the official judge's fit.
    """
    gaps, shares = np.array([j.a - j.b for j in judged]), np.array([j.share for j in judged])
    _, member, sizes = np.unique(
        [j.triplet.source for j in judged], return_inverse=True, return_counts=True
    )

    def misfit(log_slope: float) -> float:
        logits = gaps * np.exp(log_slope)
        return float(((np.logaddexp(0, logits) - shares * logits) / sizes[member]).sum())

    slope = np.exp(optimize.minimize_scalar(misfit, bounds=(-8, 5), method="bounded").x)
    return functools.partial(_logistic, slope)


def _logistic(slope: float, a: float, b: float) -> float:
    return float(special.expit(slope * (a - b)))
