"""How often people prefer one system to another, with an interval over raters and targets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from irg_bench.intervals import vote_share_interval

MIN_RATERS = 3
MIN_TARGETS = 10


@dataclass(frozen=True)
class Preference:
    """The first system's share of votes, with a tie as a half and targets weighted equally."""

    share: float
    targets: int
    #: The parts of its variance, each with its degrees of freedom.
    variances: tuple[tuple[float, float], ...]

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        return vote_share_interval(self.share, self.targets, self.variances, confidence)


def estimate(asked: Sequence[Mapping[str, float]], settled: Sequence[float] = ()) -> Preference:
    """`asked` has each target's votes by rater: 1, 0.5 or 0. `settled` targets needed no votes.

    The variance between targets and the variance between raters are added. That counts chance
    within a vote twice, which errs on the wide side; a bootstrap errs on the narrow side with the
    handful of raters that most studies have.
    """
    voted = [votes for votes in asked if votes]
    # Targets with votes stand in for those still without, or the settled ones would dominate.
    weight = len(asked) / max(len(voted), 1) / (len(asked) + len(settled))
    means = np.array([*(sum(votes.values()) / len(votes) for votes in voted), *settled])
    weights = np.array([weight] * len(voted) + [1 / (len(asked) + len(settled))] * len(settled))
    share = float(weights @ means)
    by_target, freedom = _between(weights, means)

    loads: dict[str, list[float]] = {}
    for votes in voted:
        for rater, vote in votes.items():
            load = loads.setdefault(rater, [0.0, 0.0])
            load[0] += weight / len(votes)
            load[1] += weight / len(votes) * vote
    if not loads:
        return Preference(share, len(means), ((by_target, freedom),))
    held, won = np.array(list(loads.values())).T
    by_rater, rater_freedom = _between(held, won / held)
    # What rests on votes takes the smaller degrees of freedom. Satterthwaite's larger figure held
    # the truth in under 90% of some simulated three-rater studies.
    on_votes = float(held.sum())
    variances = (
        (by_target * on_votes + by_rater, min(freedom, rater_freedom)),
        (by_target * (1 - on_votes), freedom),
    )
    return Preference(share, len(means), variances)


def _between(weights: NDArray[np.float64], means: NDArray[np.float64]) -> tuple[float, float]:
    """The variance that these clusters add to a weighted sum, and its degrees of freedom."""
    if len(means) < 2:
        return float(weights.sum() ** 2 / 4), 1.0
    shares = weights / weights.sum()
    residuals = weights * (means - shares @ means)
    return float(np.sum(residuals**2 / (1 - shares))), max(1 / float(shares @ shares) - 1, 1.0)
