"""Estimates over targets, with categories weighted equally as in the headline.

Every array holds one value a target, and NaN where there is none.
"""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import special

from irg_bench.intervals import satterthwaite, student_interval

Values: TypeAlias = NDArray[np.float64]
Strata: TypeAlias = NDArray[np.intp]
#: A variance and its degrees of freedom.
Spread: TypeAlias = tuple[float, int]

ALPHA = 0.05


@dataclass(frozen=True)
class Estimate:
    value: float | None
    ci95: tuple[float, float] | None = None

    def within(self, low: float, high: float) -> "Estimate":
        """With its interval cut to what is possible."""
        bounds = self.ci95 and (max(low, self.ci95[0]), min(high, self.ci95[1]))
        return Estimate(self.value, bounds)


@dataclass(frozen=True)
class Welch:
    """A weighted sum of groups' means, with Welch's degrees of freedom."""

    value: float
    error: float
    freedom: float

    @functools.cached_property
    def estimate(self) -> Estimate:
        if math.isnan(self.value) or not self.freedom:
            return Estimate(known(self.value))
        return Estimate(self.value, student_interval(self.value, self.error, self.freedom))

    @property
    def cautious(self) -> Estimate:
        """With no interval where the values are all equal, which does not make them certain."""
        return self.estimate if self.error > 1e-9 else Estimate(self.estimate.value)

    @property
    def p(self) -> float | None:
        """Two-sided, against zero. Values with no spread give no test."""
        if not self.freedom or self.error < 1e-9:
            return None
        return float(2 * special.stdtr(self.freedom, -abs(self.value) / self.error))


def welch(groups: Sequence[Values], weights: Sequence[float], lent: Spread | None = None) -> Welch:
    """A group of one borrows `lent`, or as in the headline the spread of all groups."""
    if not groups:
        return Welch(math.nan, math.nan, 0)
    value = float(np.dot(weights, [group.mean() for group in groups]))
    everything = np.concatenate(groups)
    if lent is None and len(everything) < 2:
        return Welch(value, math.nan, 0)
    lent = lent or _spread(everything)
    variances, freedoms = np.array([_spread(g) if len(g) > 1 else lent for g in groups]).T
    shares = np.square(weights) * variances / [len(group) for group in groups]
    return Welch(value, math.sqrt(shares.sum()), min(satterthwaite(shares, freedoms), lent[1]))


def _spread(values: Values) -> Spread:
    return float(values.var(ddof=1)), len(values) - 1


def split(values: Values, strata: Strata) -> list[Values]:
    present = ~np.isnan(values)
    return [values[present & (strata == stratum)] for stratum in np.unique(strata[present])]


def weights(values: Values, strata: Strata) -> Values:
    """Each target's weight in the mean: 0 where it has no value."""
    present = ~np.isnan(values)
    sizes = np.bincount(strata, present)
    return np.asarray(present / np.maximum(sizes[strata] * np.count_nonzero(sizes), 1), float)


def average(values: Values, strata: Strata) -> float | None:
    weight = weights(values, strata)
    return float(np.nan_to_num(values) @ weight) if weight.any() else None


def extremes(arrays: Iterable[Values], strata: Strata) -> tuple[float | None, float | None]:
    """The smallest and the largest of their averages."""
    found = [value for values in arrays if (value := average(values, strata)) is not None]
    return min(found, default=None), max(found, default=None)


def stratified(values: Values, strata: Strata) -> Welch:
    groups = split(values, strata)
    return welch(groups, [1 / len(groups) for _ in groups])


def mean(values: Values, strata: Strata) -> Estimate:
    return stratified(values, strata).estimate


def ratio(counts: Values, totals: Values, strata: Strata) -> Estimate:
    """Such as turns that lost, of all turns. A target's turns are not independent trials."""
    above, below = average(counts, strata), average(totals, strata)
    if above is None or not below:
        return Estimate(None)
    value = above / below
    fit = stratified(value + (counts - value * totals) / below, strata)
    return Estimate(value, fit.cautious.ci95)


def count(values: Values) -> int:
    return int(np.count_nonzero(~np.isnan(values)))


def known(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None
