"""Means that weight categories equally, and every confidence interval that we report."""

import math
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


def percentile_interval(draws: Iterable[float | None]) -> tuple[float, float] | None:
    """Return the middle 95% of a statistic's resampled values.

    None if they all agree, as after three hits of three: that says nothing of the uncertainty.
    """
    known = [draw for draw in draws if draw is not None]
    low, high = np.percentile(known, [2.5, 97.5]).tolist() if known else (0, 0)
    return (low, high) if high - low > 1e-9 else None


def satterthwaite(variances: NDArray[np.float64], freedoms: NDArray[Any]) -> float:
    """The degrees of freedom of a sum of independent estimates of variance."""
    if variances.sum() < 1e-18:
        return float(freedoms.sum())
    return float(variances.sum() ** 2 / (variances**2 / freedoms).sum())


def student_interval(value: float, error: float, freedom: float) -> tuple[float, float]:
    """Student's 95% interval for an estimate with this standard error."""
    from scipy import special

    reach = float(special.stdtrit(freedom, 0.975)) * error
    return value - reach, value + reach


def vote_share_interval(
    share: float, targets: int, variances: Iterable[tuple[float, float]], confidence: float = 0.95
) -> tuple[float, float]:
    """Wilson's interval on the number of independent votes that would give this variance.

    `variances` holds each part of the share's variance with its degrees of freedom.
    """
    from scipy import special

    tail = (1 + confidence) / 2
    doubt = sum(float(special.stdtrit(freedom, tail)) ** 2 * part for part, freedom in variances)
    # Half a target's worth on top, so that a unanimous study does not claim certainty.
    doubt += float(special.ndtri(tail)) ** 2 * 0.5 / targets**2
    centre = (share * targets + 0.5) / (targets + 1)
    spread = doubt / (centre * (1 - centre))
    half = math.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = ((share + spread / 2 + sign * half) / (1 + spread) for sign in (-1, 1))
    return max(low, 0.0), min(high, 1.0)


def variance_share_interval(
    effects: NDArray[np.float64], covariance: NDArray[np.float64], freedom: float
) -> tuple[float, float]:
    """A 95% interval for the squared length of `effects`, a share of variance from 0 to 1.

    A squared length is skewed near zero, so this inverts a noncentral chi-square.
    """
    from scipy import optimize, special

    seen, noise = float(effects @ effects), float(covariance.trace())
    along = float(effects @ covariance @ effects) / seen if seen else 0.0
    across = float((covariance**2).sum())

    def chance_below(observed: float, share: float) -> float:
        # The scaled noncentral chi-square with the mean and variance of the squared length.
        scale = (across + 2 * share * along) / (noise + 2 * share)
        dimensions, distance = noise / scale, share / scale
        if distance < 1e4:
            return float(special.chndtr(observed / scale, dimensions, distance))
        # Far from zero the length is almost normal, and scipy's series is slow.
        return float(special.ndtr((math.sqrt(observed) - math.sqrt(share + noise)) / scale**0.5))

    def bound(observed: float, chance: float) -> float:
        def excess(share: float) -> float:
            return chance_below(observed, share) - chance

        if excess(0) <= 0 or excess(1) >= 0:
            return float(excess(0) > 0)
        return float(optimize.brentq(excess, 0, 1, xtol=1e-9))

    # The covariance is itself an estimate, so the tails are thinned as Student's t would.
    tail = float(special.ndtr(special.stdtrit(freedom, 0.025)))
    # Effects smaller than chance alone gives must not shrink the interval to nothing.
    return bound(seen, 1 - tail), bound(max(seen, noise), tail)
