"""The pages' HTML, the same in the app and in the static site. Every value is escaped."""

import base64
import functools
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from irg_bench.games.registry import get_game
from irg_bench.report import formatting as figures
from leaderboard import labels, limits, results
from leaderboard.pages.plots import plots
from leaderboard.ranking import RankedTable, Row, Standings

TEMPLATES = Path(__file__).parent / "templates"
STYLE = (TEMPLATES / "board.css").read_text(encoding="utf-8")
SCRIPT = (TEMPLATES / "board.js").read_text(encoding="utf-8")
VOTE_SCRIPT = (TEMPLATES / "vote.js").read_text(encoding="utf-8")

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
    labels=labels,
    limits=limits,
    game_of=lambda conditions: get_game(conditions.game),
    measures=figures.measures,
    breakdowns=figures.breakdowns,
    why_not_ranked=results.why_not_ranked,
    facets=results.facets,
    search_text=results.search_text,
    plots=plots,
)


def render(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)


def notice(text: str) -> str:
    return render("notice.html", text=text)


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def entry_link(id: str, static: bool) -> str:
    return f"submissions/{id}.html" if static else f"/submissions/{id}"


def ranking(standings: Standings, table: RankedTable | None, *, static: bool = False) -> str:
    return render("ranking.html", standings=standings, table=table, static=static, link=entry_link)


def unranked(rows: Sequence[Row], *, static: bool = False) -> str:
    return render("unranked.html", rows=rows, static=static, link=entry_link)


@functools.lru_cache(4)  # The board makes new standings only when its store has changed.
def ranking_page(standings: Standings, table: RankedTable | None) -> str:
    """A table, and below it the unranked entries of its game and track."""
    rows = standings.unranked
    if table:
        rows = [row for row in rows if row.entry.conditions.on_track is table.conditions.on_track]
    return ranking(standings, table) + unranked(rows)


def grid(table: RankedTable | None, *, static: bool = False) -> str:
    """The best entry of each pair of players. Rows come best first, so the first one found is."""
    if table is None:
        return render("empty.html", static=static)
    roles = list(table.rows[0].entry.names)
    if len(roles) < 2:
        return notice("This table has one role, so it has no grid. See its ranking.")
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
    return render("curves.html", rows=rows)


def entry(standings: Standings, row: Row, activity: str = "", *, static: bool = False) -> str:
    waiting = (id for id, other in standings.rows.items() if other.status == "queued")
    return render(
        "entry.html",
        row=row,
        history=standings.history(row.entry.id),
        judge=row.entry.conditions.scored_by(standings.judge),
        activity=activity,
        ahead=list(waiting).index(row.entry.id) if row.status == "queued" else 0,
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
