"""Means that weight categories equally, and their intervals."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 4000
_SEED = 0

Groups = Sequence[NDArray[np.float64]]


def grouped(values: Iterable[tuple[str, float | None]]) -> Groups:
    """The known values of each category, sorted, so that episodes' order changes nothing."""
    groups = defaultdict(list)
    for category, value in values:
        if value is not None:
            groups[category].append(value)
    return [np.sort(np.array(groups[name], dtype=float)) for name in sorted(groups)]


def balanced_mean(groups: Groups) -> float | None:
    return float(np.mean([group.mean() for group in groups])) if groups else None


def score_interval(groups: Groups) -> tuple[float, float] | None:
    """`interval`, for scores from 0 to 100.

    Where every episode is all or nothing, it is Wilson's: resampling 0 wins in 40 would claim
    that the rate is exactly 0.
    """
    mean = balanced_mean(groups)
    if mean is None or sum(map(len, groups)) < 2:
        return None
    if all(np.isin(group, (0, 100)).all() for group in groups):
        from statsmodels.stats.proportion import proportion_confint

        # As many episodes of equal weight as would be as precise.
        count = len(groups) ** 2 / sum(1 / len(group) for group in groups)
        shares = proportion_confint(count * mean / 100, count, method="wilson")
        low, high = (round(100 * float(share), 9) for share in shares)
    else:
        low, high = interval(groups) or (mean, mean)
    return max(0.0, min(low, mean)), min(100.0, max(high, mean))


def interval(groups: Groups) -> tuple[float, float] | None:
    """A seeded 95% interval for `balanced_mean`, resampling episodes within each category."""
    from scipy import stats

    mean, count = balanced_mean(groups), sum(map(len, groups))
    if mean is None or count < 2:
        return None
    # One episode shows no spread, so a category with only one borrows the spread of all episodes.
    everything = np.concatenate(groups)
    borrowed = (everything - everything.mean()) * np.sqrt(count)
    groups = [group if len(group) > 1 else group + borrowed for group in groups]
    shares = np.array([group.var(ddof=1) / len(group) for group in groups])
    if shares.sum() < 1e-18:
        return mean, mean
    # A plain percentile interval is too narrow on few episodes. Widen each sample to its unbiased
    # variance, and by Student's t over z with Welch's degrees of freedom.
    freedom = shares.sum() ** 2 / sum(
        s**2 / (len(g) - 1) for s, g in zip(shares, groups, strict=True)
    )
    student = stats.t.ppf(0.975, min(freedom, count - 1)) / stats.norm.ppf(0.975)
    widened = [g.mean() + (g - g.mean()) * student * np.sqrt(len(g) / (len(g) - 1)) for g in groups]
    low, high = stats.bootstrap(
        widened,
        _mean_of_means,
        n_resamples=_RESAMPLES,
        batch=500,
        method="percentile",
        rng=np.random.default_rng(_SEED),
    ).confidence_interval
    return float(low), float(high)


def _mean_of_means(*groups: NDArray[np.float64], axis: int) -> Any:
    return np.mean([group.mean(axis=axis) for group in groups], axis=0)
