"""Paired differences: intervals, permutation tests, their correction, and the targets needed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats

from irg_bench.compare.analysis.estimates import (
    ALPHA,
    Estimate,
    Strata,
    Values,
    count,
    stratified,
    weights,
)

_POWER = 0.8
_RESAMPLES = 9999


@dataclass(frozen=True)
class Difference:
    estimate: Estimate
    #: How many targets have a score on both sides.
    targets: int
    p: float | None
    p_corrected: float | None
    targets_needed: int | None

    @property
    def sign(self) -> int:
        """1 or -1 if the difference is clear after correction, else 0."""
        return clear_sign(self.estimate, self.p_corrected)


def clear_sign(estimate: Estimate, p: float | None) -> int:
    """Skewed differences can pass the permutation test alone, so the interval must agree."""
    if p is None or p >= ALPHA or estimate.ci95 is None:
        return 0
    return int(estimate.ci95[0] > 0) - int(estimate.ci95[1] < 0)


def differences(family: Sequence[Values], strata: Strata) -> list[Difference]:
    """Tests each array of differences against zero, and corrects for the whole family."""
    if not family:
        return []
    sizes = [count(values) for values in family]
    found = [p if n > 1 else None for p, n in zip(_sign_flips(family, strata), sizes, strict=True)]
    results = []
    for values, size, p, adjusted in zip(family, sizes, found, corrected(found), strict=True):
        fit = stratified(values, strata)
        needed = targets_needed(fit.value, fit.error * math.sqrt(size), ALPHA / len(family))
        # Scores differ by 100 at most. Only two gains can differ by more.
        reach = 100 if np.abs(np.nan_to_num(values)).max(initial=0) <= 100 else 200
        results.append(Difference(fit.estimate.within(-reach, reach), size, p, adjusted, needed))
    return results


def corrected(found: Sequence[float | None]) -> list[float | None]:
    from statsmodels.stats.multitest import multipletests

    tested = [p for p in found if p is not None]
    with np.errstate(divide="ignore"):  # statsmodels takes the logarithm of 1 - p
        adjusted = iter(multipletests(tested, method="holm-sidak")[1] if tested[1:] else tested)
    return [None if p is None else float(next(adjusted)) for p in found]


def targets_needed(difference: float, spread: float, alpha: float = ALPHA) -> int | None:
    """For 80% power if the true difference is this one, by Guenther's formula for a t-test."""
    if not abs(difference) > 1e-9 or math.isnan(spread):
        return None
    level, power = special.ndtri([1 - alpha / 2, _POWER])
    by_power = ((level + power) * spread / difference) ** 2 + level**2 / 2
    # However plain the difference, n sign flips give no p-value below 2 / 2**n.
    return math.ceil(max(by_power, math.log2(2 / alpha)))


def _sign_flips(family: Sequence[Values], strata: Strata) -> list[float]:
    weighted = np.array([np.nan_to_num(v) * weights(v, strata) for v in family]).T
    if len(weighted) < 2:
        return [1.0] * len(family)

    # scipy flips the signs of a row of ones, so that one set of flips serves the whole family.
    def statistic(signs: Values, axis: int) -> Any:
        return np.abs(signs @ weighted).round(9)

    result = stats.permutation_test(
        (np.ones(len(weighted)),),
        statistic,
        permutation_type="samples",
        vectorized=True,
        # Enough that the smallest possible p-value survives the correction.
        n_resamples=max(_RESAMPLES, 100 * len(family)),
        batch=2000,
        alternative="greater",
        rng=np.random.default_rng(0),
    )
    return [float(p) for p in result.pvalue]
