"""Which matters more? Each factor's share of the variance of an episode's final score.

A share is the squared length of a vector of effects, in units of the scores' spread. The jackknife
gives that vector's covariance, and the noncentral chi-square an interval that holds near zero.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from irg_bench.compare.analysis.conditions import AlignedRuns, Condition, Level, Unanswered, matched
from irg_bench.compare.analysis.estimates import (
    Estimate,
    Strata,
    Values,
    Welch,
)
from irg_bench.intervals import satterthwaite, variance_share_interval

INTERACTION, CATEGORY, SETTINGS = "interaction", "category", "other settings"
_MOST_LEVELS_SEARCHED = 10


@dataclass(frozen=True)
class Shares:
    #: The two crossed factors, and their levels that are used.
    factors: dict[str, list[Level]]
    conditions: int
    left_out: list[str]
    has_baseline: bool
    targets: int
    shares: dict[str, Estimate]
    #: Targets within a category, the other interactions, and chance.
    rest: float
    #: The first factor's share minus the second's.
    lead: Estimate


def variance_shares(aligned: AlignedRuns) -> Shares | Unanswered:
    first, second = aligned.roles[0], aligned.roles[-1]
    needs = f"two {first}s that each played with the same two {second}s under one protocol"
    # With one player in the second role, a setting that says how it works is crossed instead.
    seconds = [second, *(n for n in aligned.game.ranking.open_settings if n in aligned.factors)]
    grids = ((n, _largest_grid(aligned.dialogues, first, n)) for n in seconds if n != first)
    second, grid = next(((name, grid) for name, grid in grids if grid), (second, []))
    if not grid:
        return Unanswered(needs)
    cells = [cell for block in grid for row in block for cell in row]
    scores = np.array([cell.final for cell in cells]).T
    # Squares are taken before repeats are averaged, so that repeats do not change the shares.
    squares = np.mean([cell.values(lambda s: (s.score or 0) ** 2) for cell in cells], axis=0)
    usable = ~np.isnan(squares)
    usable &= np.bincount(aligned.strata, usable)[aligned.strata] > 1
    if not usable.any():
        return Unanswered("a category with two targets that are scored in every run")
    if np.ptp(scores[usable]) < 1e-6:
        return Unanswered("scores that vary")
    strata = np.unique(aligned.strata[usable], return_inverse=True)[1]
    table = scores[usable].reshape(-1, len(grid), len(grid[0]), len(grid[0][0]))
    names = [first, second, INTERACTION, CATEGORY, SETTINGS]
    effects = {
        name: vectors
        for name, vectors in zip(names, _effects(table, squares[usable], strata), strict=True)
        if vectors.shape[1] > 1
    }
    shares = {name: _share(vectors, strata) for name, vectors in effects.items()}
    leads = (effects[first] ** 2).sum(axis=1) - (effects[second] ** 2).sum(axis=1)
    spread, freedom = _jackknife(leads[1:, None], strata)
    lead = (shares[first].value or 0) - (shares[second].value or 0)
    return Shares(
        factors={f: list(dict.fromkeys(c.levels[f] for c in cells)) for f in (first, second)},
        conditions=len(cells),
        left_out=[aligned.label(c) for c in aligned.dialogues if c not in cells],
        has_baseline=any(cell.has_baseline for cell in cells),
        targets=int(usable.sum()),
        shares=shares,
        rest=max(0.0, 1 - sum(share.value or 0 for share in shares.values())),
        lead=Welch(lead, math.sqrt(spread[0, 0]), freedom).estimate.within(-1, 1),
    )


def _largest_grid(
    conditions: Sequence[Condition], first: str, second: str
) -> list[list[list[Condition]]]:
    """Protocols by `first` by `second`, with no cell missing: a gap would confound the factors."""
    blocks = [
        {(c.levels[first], c.levels[second]): c for c in block}
        for block in matched(conditions, first, second)
    ]
    all_rows = dict.fromkeys(c.levels[first] for c in conditions)
    common = Counter(c.levels[second] for c in conditions).most_common(_MOST_LEVELS_SEARCHED)
    all_columns = [level for level, _ in common]
    # Rows and columns that some protocol has whole, the commonest levels first.
    candidates = [
        ([row for row in all_rows if all((row, c) in block for c in columns)], columns)
        for size in range(2, len(all_columns) + 1)
        for columns in itertools.combinations(all_columns, size)
        for block in blocks
    ]
    grids = (
        [
            [[block[row, column] for column in columns] for row in rows]
            for block in blocks
            if all(cell in block for cell in itertools.product(rows, columns))
        ]
        for rows, columns in candidates
        if len(rows) > 1
    )
    return max(grids, key=lambda grid: len(grid) * len(grid[0]) * len(grid[0][0]), default=[])


def _effects(table: Values, squares: Values, strata: Strata) -> list[Values]:
    """Each source's effects. Row 0 uses all targets, and row 1 + n all but target n."""
    features = np.column_stack([table.reshape(len(table), -1), squares])
    sizes = np.bincount(strata)
    means = np.array([features[strata == stratum].mean(axis=0) for stratum in range(len(sizes))])
    shifts = (means[strata] - features) / (sizes[strata, None] - 1)
    overall = means.mean(axis=0) + np.vstack([np.zeros_like(shifts[0]), shifts]) / len(sizes)
    grand = overall[:, :-1].mean(axis=1, keepdims=True)
    total = np.maximum(overall[:, -1:] - grand**2, 1e-12)

    categories = np.tile(means[:, :-1].mean(axis=1), (len(overall), 1)) - grand
    categories[1 + np.arange(len(strata)), strata] += shifts[:, :-1].mean(axis=1)
    cells = (overall[:, :-1] - grand).reshape(-1, *table.shape[1:])
    pairs = cells.mean(axis=1)
    rows, columns = pairs.mean(axis=2), pairs.mean(axis=1)
    interaction = (pairs - rows[:, :, None] - columns[:, None, :]).reshape(len(pairs), -1)
    sources = [rows, columns, interaction, categories, cells.mean(axis=(2, 3))]
    return [effects / np.sqrt(effects.shape[1] * total) for effects in sources]


def _jackknife(left_out: Values, strata: Strata) -> tuple[Values, float]:
    """A covariance and its degrees of freedom, from the estimates that each lack one target."""
    sizes = np.bincount(strata)
    parts = []
    for stratum, size in enumerate(sizes):
        own = left_out[strata == stratum] - left_out[strata == stratum].mean(axis=0)
        parts.append(own.T @ own * (size - 1) / size)
    return np.sum(parts, axis=0), satterthwaite(np.array([p.trace() for p in parts]), sizes - 1)


def _share(vectors: Values, strata: Strata) -> Estimate:
    effects = vectors[0]
    covariance, freedom = _jackknife(vectors[1:], strata)
    seen, noise = float(effects @ effects), float(covariance.trace())
    value = min(1.0, max(0.0, seen - noise))
    if noise < 1e-9:
        return Estimate(value, (value, value))
    low, high = variance_share_interval(effects, covariance, freedom)
    return Estimate(value, (min(low, value), max(high, value)))
