"""The score table in the terminal."""

from collections import Counter
from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table

from irg_bench.io.terminal import console, printable
from irg_bench.players.player import Player
from irg_bench.report import formatting
from irg_bench.runs.folder import RunFolder
from irg_bench.runs.plan import Plan

_PROBLEMS_SHOWN = 5


def print_scores(folder: RunFolder, summary: formatting.Summary) -> None:
    out = console()
    for label, value in formatting.setup(folder, summary):
        out.print(printable(f"{label + ':':<12}{value}"))
    rows = [
        [
            name,
            f"{part['episodes'] - part['unscored']}/{part['episodes']}",
            formatting.number(part["score"]),
            formatting.span(part["ci95"]),
        ]
        for name, part in [*summary["by_category"].items(), ("Overall", summary)]
    ]
    scores = table(("Category", "Scored", "Score", "95% interval"), rows[:-1])
    scores.add_section()
    scores.add_row(*rows[-1], style="bold")
    out.print(scores)
    if notice := formatting.provisional_notice(summary):
        out.print(notice, style="bold")
    turns = "  ".join(formatting.number(turn["score"]) for turn in summary["by_turn"])
    lines = [("By turn", turns or formatting.NONE), *formatting.measures(folder.game, summary)]
    width = max(len(label) for label, _ in lines) + 2
    for label, value in [*lines, ("Outcomes", formatting.outcomes(summary))]:
        out.print(f"{label + ':':<{max(width, 25)}}{value}")
    for _, headings, cells in formatting.breakdowns(folder.game, summary):
        out.print(table(headings, cells))
    out.print(table(formatting.USAGE_COLUMNS, formatting.usage_rows(summary)))
    for role, used in summary["usage"].items():
        if used["truncated"]:
            out.print(f"{used['truncated']} of the {role}'s replies stopped at its token cap.")
    _print_problems(summary)
    out.print(printable(f"Cite: {summary['cite']}"))


def print_plans(plans: Sequence[Plan]) -> None:
    out, first = console(), plans[0]
    settings = ", ".join(f"{name} {value}" for name, value in first.settings)
    what = f"{len(first.targets)} episodes from {first.dataset.name}"
    out.print(printable(f"{len(plans)} runs of {what}." if plans[1:] else f"{what}; {settings}."))
    usual: Counter[tuple[str, str]] = Counter()
    worst: Counter[tuple[str, str]] = Counter()
    for plan in plans:
        for role, (low, high) in plan.most_calls().items():
            key = (f"{role}: {plan.players[role].spec.name}", _price_note(plan.players[role]))
            usual[key] += low
            worst[key] += high
    if not worst.total():
        out.print("The game does not say how many calls it makes. Nothing was called or written.")
        return
    rows = [[key[0], f"{usual[key]:,}", f"{worst[key]:,}", key[1]] for key in usual]
    out.print(table(("Player", "Every turn played", "Every reply asked again", "Price"), rows))
    out.print(
        f"At most {worst.total()} calls, or {usual.total()} if every reply can be used. "
        "Attempts that bring no reply are not counted. Nothing was called or written."
    )


def _price_note(player: Player) -> str:
    return "unknown" if player.price is None else "free" if player.free else "known"


def table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    """Names on the left, figures on the right."""
    made = Table(box=box.HORIZONTALS, pad_edge=False)
    for index, name in enumerate(columns):
        made.add_column(name, justify="right" if index else "left", overflow="fold")
    for row in rows:
        made.add_row(*map(printable, row))
    return made


def _print_problems(summary: formatting.Summary) -> None:
    by_reason: dict[str, list[str]] = {}
    for problem in summary["problems"]:
        by_reason.setdefault(problem["reason"], []).append(problem["id"])
    for reason, ids in list(by_reason.items())[:_PROBLEMS_SHOWN]:
        others = f" and {len(ids) - 1} more" if ids[1:] else ""
        console().print(printable(f"{ids[0]}{others}: {reason}"))
    if len(by_reason) > _PROBLEMS_SHOWN:
        console().print(f"--json lists {len(by_reason) - _PROBLEMS_SHOWN} more reasons.")
