"""The pages that only read the board. Each is a function of the board and the address's query.

So Back, a reload and a copied link all give the same view, and the menus agree with it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from starlette.datastructures import QueryParams

from irg_bench.errors import InputError
from leaderboard import labels
from leaderboard.board import Board
from leaderboard.pages import episode_views, views
from leaderboard.ranking import RankedTable, Row, Standings

_FIRST_CURVES = 5
_UNRANKED = "unranked"


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    #: Each option's label and value.
    options: Sequence[tuple[str, str]]
    chosen: Sequence[str]
    #: Whether it is a list of check boxes.
    several: bool = False


@dataclass
class Page:
    board: Board
    query: QueryParams
    menus: list[Menu] = field(default_factory=list)
    #: Why the address cannot be followed, if so.
    missing: str = ""

    def choose(self, name: str, label: str, options: Sequence[tuple[str, str]]) -> str:
        """Add a menu and return its value: the one in the address, or else the first."""
        values = [value for _, value in options]
        value = asked if (asked := self.query.get(name)) in values else values[0]
        self.menus.append(Menu(name, label, options, [value]))
        return value

    def table(self, standings: Standings, *more: tuple[str, str]) -> RankedTable | None:
        asked = self.query.get("table")
        options = [*((labels.table_title(t, standings), t.key) for t in standings.tables), *more]
        if asked and asked not in [key for _, key in options]:
            self.missing = "This board has no such table. Choose one above."
            options.insert(0, ("Choose a table", asked))
        if len(options) > 1:
            self.choose("table", "Table", options)
        return standings.table(asked)

    def entry(self, name: str, label: str, rows: Sequence[Row]) -> Row | None:
        asked, options = self.query.get(name), labels.menu(rows)
        by_id = {row.entry.id: row for row in rows}
        if asked and asked not in by_id:
            self.missing = f"This board shows no scored entry {asked[:40]}. Choose one above."
            options.insert(0, ("Choose an entry", asked))
        return by_id.get(self.choose(name, label, options)) if options else None

    def category(self, label: str, row: Row | None) -> str:
        names = row.summary["by_category"] if row else ()
        options = [("All categories", ""), *((labels.words(name), name) for name in names)]
        return self.choose("category", label, options)

    @property
    def number(self) -> int:
        typed = self.query.get("page", "")[:6]
        return int(typed) if typed.isdecimal() else 1

    @property
    def scored_rows(self) -> list[Row]:
        rows = self.board.standings().rows.values()
        return [row for row in rows if row.status not in ("hidden", "queued")]


def render(board: Board, name: str, query: QueryParams) -> str:
    page = Page(board, query)
    body = VIEWS[name](page)
    shown = views.notice(page.missing) if page.missing else body
    return views.render("view.html", menus=page.menus, body=shown)


def _ranking(page: Page) -> str:
    standings = page.board.standings()
    table = page.table(
        standings, *[("Entries that are not ranked", _UNRANKED)] * bool(standings.unranked)
    )
    if page.query.get("table") == _UNRANKED:
        return views.unranked(standings.unranked)
    return views.ranking_page(standings, table)


def _grid(page: Page) -> str:
    return views.grid(page.table(page.board.standings()))


def _curves(page: Page) -> str:
    if (table := page.table(page.board.standings())) is None:
        return views.curves([])
    # The check boxes are sent with the key of their table, so that none checked differs from unset.
    asked = page.query.getlist("entry")
    chosen = [row for row in table.rows if row.entry.id in asked]
    if table.key not in asked and not chosen:
        chosen = list(table.rows[:_FIRST_CURVES])
    ids = [table.key, *(row.entry.id for row in chosen)]
    label = f"Entries (up to {views.MOST_CURVES} are drawn)"
    page.menus.append(Menu("entry", label, labels.menu(table.rows), ids, several=True))
    if not chosen:
        return views.notice("Choose entries above to see their scores turn by turn.")
    return views.curves(chosen[: views.MOST_CURVES])


def _episodes(page: Page) -> str:
    if not page.scored_rows:
        return views.render("empty.html", static=False)
    row = page.entry("entry", "Entry", page.scored_rows)
    category = page.category("Category", row)
    order = page.choose("show", "Show", episode_views.ORDERS)
    return episode_views.episodes(page.board, row, category, order, page.number) if row else ""


def _compare(page: Page) -> str:
    needs_two = views.notice("Comparing takes two different entries that have been scored.")
    if len(rows := page.scored_rows) < 2:
        return needs_two
    a = page.entry("a", "A", rows)
    b = page.entry("b", "B", sorted(rows, key=lambda row: _distance(a, row)) if a else rows)
    category = page.category("Episodes from", a)
    if not (a and b) or a is b:
        return needs_two
    return episode_views.comparison(page.board, a, b, category, page.number)


def _distance(one: Row, other: Row) -> tuple[bool, bool, bool]:
    """The best entry to compare with comes first."""
    ours, theirs = one.entry.conditions, other.entry.conditions
    return one is other, ours.game != theirs.game, ours.key != theirs.key


def _about(page: Page) -> str:
    return views.about(page.board.standings(), on_space=page.board.on_space)


def _receipt(page: Page) -> str:
    if not (id := page.query.get("receipt") or page.query.get("again")):
        return ""
    try:
        row = page.board.row(id)
    except InputError:
        return views.notice("This board has no such submission.")
    activity = page.board.activity.get(id, "")
    return views.render("receipt.html", row=row, duplicate="again" in page.query, activity=activity)


VIEWS: dict[str, Callable[[Page], str]] = {
    "ranking": _ranking,
    "grid": _grid,
    "curves": _curves,
    "episodes": _episodes,
    "compare": _compare,
    "about": _about,
    "receipt": _receipt,
}
