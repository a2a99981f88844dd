"""The tables of scores by setting, and of a game's own measures."""

from typing import Any, TypeAlias

from irg_bench.compare.analysis.estimates import Estimate
from irg_bench.compare.analysis.exact import Crossed, Measures
from irg_bench.compare.answers import TESTED, Answer, tested
from irg_bench.compare.tables import CONDITION, Column, ResultTable
from irg_bench.games.game import Game
from irg_bench.games.tallies import Breakdown

#: A breakdown's rows, by condition.
_Tables: TypeAlias = dict[str, list[dict[str, Any]]]
_DASH = "A dash stands where there was no case to count."


def crossed(found: Crossed) -> Answer:
    first = found.rows[0]
    yield ResultTable(
        "settings",
        "Scores by setting and players",
        [
            *(Column(name.replace("_", " ").capitalize()) for name in first.settings),
            *(Column(players, "score") for players in first.scores),
        ],
        [[*row.settings.values(), *row.scores.values()] for row in found.rows],
    )
    yield ResultTable(
        "against-reference",
        "Each condition minus its reference",
        [CONDITION, Column("Reference"), *TESTED],
        [[change.label, change.reference, *tested(change.difference)] for change in found.changes],
        "The same players on the same targets.",
    )


def measures(found: Measures, game: Game[Any]) -> Answer:
    every = found.values.values()
    names = [
        n
        for n in game.presentation.measure_labels
        if any(own[n].value is not None for own in every)
    ]
    labels = game.presentation.measure_labels
    yield ResultTable(
        "measures",
        "Measures",
        [
            CONDITION,
            *(
                Column(labels[n], "fine share" if n.startswith("share_") else "score")
                for n in names
            ),
        ],
        [[condition, *(own[name] for name in names)] for condition, own in found.values.items()],
        _DASH,
    )
    for breakdown in game.presentation.breakdowns:
        lay_out = _long if breakdown.plot == "diagonal" else _wide
        yield lay_out(breakdown, found.breakdowns[breakdown.name])


def by_label(tables: _Tables) -> tuple[list[str], dict[str, list[Estimate]]]:
    """Every row's label, and each condition's estimates in that order."""
    labels = list(dict.fromkeys(row["label"] for rows in tables.values() for row in rows))
    known = {name: {row["label"]: _estimate(row) for row in rows} for name, rows in tables.items()}
    return labels, {
        name: [own.get(label, Estimate(None)) for label in labels] for name, own in known.items()
    }


def _wide(breakdown: Breakdown, tables: _Tables) -> ResultTable:
    labels, rows = by_label(tables)
    return ResultTable(
        breakdown.name.replace("_", "-"),
        f"{breakdown.title} ({breakdown.headings[1]})",
        [CONDITION, *(Column(label.capitalize(), "score") for label in labels)],
        [[condition, *own] for condition, own in rows.items()],
        breakdown.note + f" {_DASH}" * any(e.value is None for own in rows.values() for e in own),
    )


def _long(breakdown: Breakdown, tables: _Tables) -> ResultTable:
    label, value, count = breakdown.headings
    return ResultTable(
        breakdown.name.replace("_", "-"),
        breakdown.title,
        [CONDITION, Column(label), Column(value, "score"), Column(count, "count")],
        [
            [condition, row["label"], _estimate(row), row["count"]]
            for condition, rows in tables.items()
            for row in rows
        ],
        breakdown.note,
        detail=True,
    )


def _estimate(row: dict[str, Any]) -> Estimate:
    return Estimate(row["value"], tuple(row["ci95"]) if row["ci95"] else None)
