"""The pages' HTML, the same in the app and in the static site. Every value is escaped."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from irg_bench.archive.submitting import FIRST_STAYS
from irg_bench.games.registry import get_game
from irg_bench.report import formatting as figures
from leaderboard import limits
from leaderboard.pages import labels
from leaderboard.ranking import RankedTable, Row, Standings
from leaderboard.results import why_not_ranked

TEMPLATES = Path(__file__).parent / "templates"
STYLE = (TEMPLATES / "board.css").read_text(encoding="utf-8")
SCRIPT = (TEMPLATES / "board.js").read_text(encoding="utf-8")

#: As many as there are colours in the style sheet.
MOST_CURVES = 8
_GRID_ROWS, _GRID_COLUMNS = 40, 15

_environment = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals.update(
    number=figures.number,
    span=figures.span,
    outcomes=figures.outcomes,
    wording=labels,
    first_stays=FIRST_STAYS,
    limits=limits,
    game_of=lambda conditions: get_game(conditions.game),
    measures=figures.measures,
    breakdowns=figures.breakdowns,
    why_not_ranked=why_not_ranked,
)


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def entry_link(id: str, static: bool) -> str:
    return f"submissions/{id}.html" if static else f"/submissions/{id}"


def ranking(standings: Standings, table: RankedTable | None, *, static: bool = False) -> str:
    return render("ranking.html", standings=standings, table=table, static=static, link=entry_link)


def unranked(standings: Standings, *, static: bool = False) -> str:
    rows = [row for row in standings.rows.values() if row.status not in ("ranked", "hidden")]
    return render("unranked.html", rows=rows[::-1], static=static, link=entry_link)


def grid(table: RankedTable | None, *, static: bool = False) -> str:
    """The best entry of each pair of players. Rows come best first, so the first one found is."""
    if table is None:
        return render("empty.html", static=static)
    roles = list(table.rows[0].entry.names)
    if len(roles) < 2:
        return render("notice.html", text="This table has one role, so its ranking says all.")
    first, second = roles[0], roles[-1]
    cells: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in table.rows:
        cells[row.entry.label(first), row.entry.label(second)].append(row)
    down, across = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    return render(
        "grid.html",
        table=table,
        roles=(first, second),
        down=down[:_GRID_ROWS],
        across=across[:_GRID_COLUMNS],
        cut=len(down) > _GRID_ROWS or len(across) > _GRID_COLUMNS,
        cells=cells,
        static=static,
        link=entry_link,
    )


def curves(rows: Sequence[Row], *, static: bool = False) -> str:
    if not rows:
        return render("empty.html", static=static)
    return render("curves.html", rows=rows, plot=plot_frame(rows))


def plot_frame(rows: Iterable[Row]) -> Mapping[str, int]:
    """The last turn, and a round top for the axis, so that low scores can be told apart."""
    turns = [turn for row in rows for turn in row.summary["by_turn"]]
    highest = max((t["ci95"][1] if t["ci95"] else t["score"] or 0 for t in turns), default=0)
    return {
        "turns": max((turn["turn"] for turn in turns), default=1),
        "top": next((top for top in (10, 25, 50) if highest <= 0.95 * top), 100),
    }


def entry(standings: Standings, row: Row, activity: str = "", *, static: bool = False) -> str:
    waiting = (id for id, other in standings.rows.items() if other.status == "queued")
    return render(
        "entry.html",
        row=row,
        history=standings.history(row.entry.id),
        judge=row.entry.conditions.scored_by(standings.judge),
        activity=activity,
        ahead=list(waiting).index(row.entry.id) if row.status == "queued" else 0,
        plot=plot_frame([row]) if row.scores else None,
        static=static,
    )


def about(standings: Standings, *, on_space: bool = False, static: bool = False) -> str:
    return render("about.html", judge=standings.judge, on_space=on_space, static=static)


def document(title: str, parts: Iterable[str], *, home: str = "", refresh: bool = False) -> str:
    """A whole page, outside the app, that needs nothing from the network."""
    return render(
        "document.html",
        title=title,
        parts=parts,
        home=home,
        refresh=refresh,
        style=STYLE,
        script=SCRIPT,
        script_hash=base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode(),
    )
