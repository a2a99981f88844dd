"""The answers for a game that is scored exactly."""

from typing import Any

from irg_bench.analysis.estimates import Estimate
from irg_bench.analysis.exact import Crossed, Measures
from irg_bench.games.game import Game
from irg_bench.report.comparison.answers import TESTED, Answer, tested
from irg_bench.report.comparison.tables import Cell, Column, Table


def crossed(found: Crossed) -> Answer:
    first = found.rows[0]
    yield Table(
        "settings",
        "Scores by setting and players",
        [
            *(Column(name.replace("_", " ").capitalize()) for name in first.settings),
            *(Column(players, "score") for players in first.scores),
        ],
        [[*row.settings.values(), *row.scores.values()] for row in found.rows],
    )
    yield Table(
        "against-reference",
        "Each condition minus its reference",
        [Column("Condition"), Column("Reference"), *TESTED],
        [[change.label, change.reference, *tested(change.difference)] for change in found.changes],
        "The same players on the same targets.",
    )


def measures(found: Measures, game: Game[Any]) -> Answer:
    rows: list[list[Cell]] = [
        [label, condition, _in_points(name, own[name])]
        for name, label in game.measure_labels.items()
        for condition, own in found.values.items()
        if own[name].value is not None
        for label in [f"{label} (%)" if name.startswith("share_") else label]
    ]
    columns = [Column("Measure"), Column("Condition"), Column("Value", "score")]
    yield Table("measures", "Measures", columns, rows, "A measure with no cases is left out.")
    for breakdown in game.breakdowns:
        label, value, count = breakdown.headings
        yield Table(
            breakdown.name.replace("_", "-"),
            breakdown.title,
            [Column("Condition"), Column(label), Column(value, "score"), Column(count, "count")],
            [
                [condition, row["label"], estimate(row), row["count"]]
                for condition, own in found.breakdowns[breakdown.name].items()
                for row in own
            ],
            breakdown.note,
            detail=breakdown.plot == "diagonal",
        )


def estimate(row: dict[str, Any]) -> Estimate:
    return Estimate(row["value"], tuple(row["ci95"]) if row["ci95"] else None)


def _in_points(name: str, found: Estimate) -> Estimate:
    if not name.startswith("share_") or found.value is None:
        return found
    bounds = found.ci95 and (100 * found.ci95[0], 100 * found.ci95[1])
    return Estimate(100 * found.value, bounds).within(0, 100)
