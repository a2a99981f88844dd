"""Scores by setting and players, and the game's own measures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from irg_bench.compare.analysis.conditions import AlignedRuns, Condition, Level, Unanswered, matched
from irg_bench.compare.analysis.differences import Difference, differences
from irg_bench.compare.analysis.estimates import Estimate
from irg_bench.compare.analysis.levels import level_order
from irg_bench.compare.analysis.ranking import headline
from irg_bench.games.game import Game, Measurement
from irg_bench.scoring import pooling
from irg_bench.scoring.summary import Scored


@dataclass(frozen=True)
class CrossedRow:
    settings: dict[str, Level]
    #: By players. A run that leaves a role out stands under every player of that role.
    scores: dict[str, Estimate | None]


@dataclass(frozen=True)
class Change:
    label: str
    reference: str
    difference: Difference


@dataclass(frozen=True)
class Crossed:
    rows: list[CrossedRow]
    #: Each condition minus the same players under the game's reference settings.
    changes: list[Change]


@dataclass(frozen=True)
class Measures:
    #: By condition, and then by measure.
    values: dict[str, dict[str, Estimate]]
    #: By table, and then by condition: rows as in `irg score --json`.
    breakdowns: dict[str, dict[str, list[dict[str, Any]]]]


def crossed(aligned: AlignedRuns, game: Game[Any]) -> Crossed | Unanswered:
    settings = [name for name in aligned.factors if name not in aligned.roles]
    if not settings:
        return Unanswered("runs that differ in a setting")
    columns: list[Condition] = []
    for condition in sorted(aligned.conditions, key=lambda condition: len(condition.idle)):
        if not any(_same_players(aligned, condition, other) for other in columns):
            columns.append(condition)
    rows = [
        CrossedRow(
            {name: rivals[0].levels[name] for name in settings},
            {
                aligned.describe(column, aligned.roles): next(
                    (
                        headline(c.final, aligned)
                        for c in rivals
                        if _same_players(aligned, c, column)
                    ),
                    None,
                )
                for column in columns
            },
        )
        for rivals in matched(aligned.conditions, *aligned.roles)
    ]
    rows.sort(key=lambda row: level_order(game, row.settings))
    return Crossed(rows, _changes(aligned, game))


def own_measures(aligned: AlignedRuns, game: Game[Any]) -> Measures:
    values: dict[str, dict[str, Estimate]] = {}
    tables: dict[str, dict[str, list[dict[str, Any]]]] = {
        b.name: {} for b in game.presentation.breakdowns
    }
    for condition in aligned.conditions:
        label = aligned.label(condition)
        targets = zip(aligned.categories, condition.episodes, strict=True)
        measured = [(category, _as_one(repeats)) for category, repeats in targets if repeats]
        bounds = pooling.measure_intervals(game, measured)
        values[label] = {
            name: Estimate(value, bounds[name]).within(*_range(name, measured))
            for name, value in pooling.measures(game, measured).items()
        }
        for name, rows in pooling.breakdowns(game, measured).items():
            if rows:
                tables[name][label] = rows
    return Measures(values, tables)


def _range(name: str, measured: Sequence[tuple[str, Measurement]]) -> tuple[float, float]:
    negative = any((measurement.measures.get(name) or 0) < 0 for _, measurement in measured)
    return -inf if negative else 0, 1 if name.startswith("share_") else inf


def _same_players(aligned: AlignedRuns, one: Condition, other: Condition) -> bool:
    return not set(one.differs_in(other)) & set(aligned.roles)


def _changes(aligned: AlignedRuns, game: Game[Any]) -> list[Change]:
    references = [
        c for c in aligned.conditions if game.analyses.reference.items() <= c.levels.items()
    ]
    pairs = [
        (condition, reference)
        for reference in references
        for condition in aligned.conditions
        if condition not in references
        and set(condition.differs_in(reference)) <= game.analyses.reference.keys()
    ]
    tested = differences([a.final - b.final for a, b in pairs], aligned.strata)
    return [
        Change(aligned.label(a), aligned.label(b), difference)
        for (a, b), difference in zip(pairs, tested, strict=True)
    ]


def _as_one(repeats: Sequence[Scored]) -> Measurement:
    """A target's repeats together, so that they never pass for more targets."""
    own = [scored.measurement for scored in repeats if scored.measurement]
    counts: Counter[str] = Counter()
    for measurement in own:
        counts.update(measurement.counts)
    known = {n: [v for m in own if (v := m.measures.get(n)) is not None] for n in own[0].measures}
    means = {name: sum(values) / len(values) if values else None for name, values in known.items()}
    return Measurement(None, (), means, counts)
