"""A game's own measures and tables, with intervals from resampling whole episodes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from irg_bench.games.game import Game, Measurement
from irg_bench.games.tallies import Totals
from irg_bench.intervals import (
    Groups,
    balanced_mean,
    grouped,
    interval,
    percentile_interval,
    score_interval,
)

#: Episodes' measurements, each with its category.
Measured: TypeAlias = Sequence[tuple[str, Measurement]]
Bounds: TypeAlias = tuple[float, float] | None

_RESAMPLES = 1000
_SEED = 0


def measures(game: Game[Any], measured: Measured) -> dict[str, float | None]:
    pooled = game.presentation.pooled(_totals(measured)[0])
    return {
        name: pooled[name] if name in pooled else balanced_mean(_groups(measured, name))
        for name in game.presentation.measure_labels
    }


def measure_intervals(game: Game[Any], measured: Measured) -> dict[str, Bounds]:
    whole, *drawn = map(game.presentation.pooled, _totals(measured, _RESAMPLES))
    found = {
        name: percentile_interval(sample[name] for sample in drawn)
        if name in whole
        else _mean_interval(_groups(measured, name), is_share=name.startswith("share_"))
        for name in game.presentation.measure_labels
    }
    return {name: own if own and own[0] < own[1] else None for name, own in found.items()}


def breakdowns(game: Game[Any], measured: Measured) -> dict[str, list[dict[str, Any]]]:
    whole, *drawn = _totals(measured, _RESAMPLES)
    tables = {}
    for breakdown in game.presentation.breakdowns:
        samples = [{row.label: row.value for row in breakdown.rows(totals)} for totals in drawn]
        tables[breakdown.name] = [
            {
                "label": row.label,
                "x": row.x,
                "value": row.value,
                "ci95": list(percentile_interval(sample.get(row.label) for sample in samples) or ())
                or None,
                "count": round(row.count),
            }
            for row in breakdown.rows(whole)
        ]
    return tables


def _mean_interval(groups: Groups, *, is_share: bool) -> Bounds:
    if not is_share:
        return interval(groups)
    bounds = score_interval([100 * group for group in groups])
    return bounds and (bounds[0] / 100, bounds[1] / 100)


def _groups(measured: Measured, name: str) -> Groups:
    return grouped((category, one.measures[name]) for category, one in measured)


def _totals(measured: Measured, resamples: int = 0) -> list[Totals]:
    """The sum of the counts, and then that of each resample. One episode has no resamples."""
    names = sorted({name for _, one in measured for name in one.counts})
    # Sorted, so that the episodes' order changes nothing.
    counts = sorted([one.counts.get(name, 0) for name in names] for _, one in measured)
    weights = np.ones((1, len(counts)))
    if resamples and len(counts) > 1:
        chances = np.full(len(counts), 1 / len(counts))
        drawn = np.random.default_rng(_SEED).multinomial(len(counts), chances, resamples)
        weights = np.vstack([weights, drawn])
    sums = weights @ np.array(counts, dtype=float).reshape(len(counts), len(names))
    return [defaultdict(float, zip(names, row, strict=True)) for row in sums.tolist()]
