"""The board in the terminal."""

from rich import box
from rich.table import Column, Table

from irg_bench.io.terminal import console, printable
from irg_bench.report.formatting import number, span
from leaderboard import labels
from leaderboard.ranking import Row, Standings
from leaderboard.results import why_not_ranked


def print_standings(standings: Standings) -> None:
    out = console()
    if not standings.rows:
        out.print(printable(f"Judge: {labels.judge(standings.judge)}"))
        out.print("No entries yet. Add one with: irg leaderboard add FILE.zip --store DIR")
    for table in standings.current:
        out.print(printable(labels.table_title(table, standings)), style="bold")
        out.print(printable(labels.conditions(table.conditions)))
        out.print(printable(f"Judge: {labels.judge(table.judge)}"))
        listed = Table(
            Column("Rank", no_wrap=True),
            Column("Entry", overflow="fold"),
            *(Column(name, no_wrap=True) for name in ("Score, 95%", "Id, trust")),
            box=box.HORIZONTALS,
            pad_edge=False,
        )
        for row in table.rows:
            listed.add_row(
                labels.rank(row),
                printable(f"{row.entry.title}\n{labels.all_options(row.entry)}".strip()),
                f"{number(row.summary['score'])}\n{span(row.summary['ci95'])}{_mean_turn(row)}",
                f"{row.entry.id}\n{row.trust}",
            )
        out.print(listed)
    for row in standings.rows.values():
        if row.status != "ranked":
            print_entry(row)


def _mean_turn(row: Row) -> str:
    mean = row.summary["measures"].get("mean_turn")
    return "" if mean is None else f"\nover turns {number(mean)}"


def print_entry(row: Row) -> None:
    lines = [f"{row.entry.id}  {row.entry.title}: {row.status}, {row.trust}"]
    if row.scores:
        lines.append(
            f"Score {number(row.summary['score'])} (95% interval {span(row.summary['ci95'])}) "
            f"by {labels.judge(row.scores.judge)}"
        )
    if notice := labels.provisional(row):
        lines.append(notice)
    if row.rerun:
        lines.append(labels.rerun(row.rerun))
    console().print(printable("\n  ".join([*lines, *why_not_ranked(row)])))
