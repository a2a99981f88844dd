"""The Gradio app, and its pages that only read the board."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import gradio as gr
from gradio.components.navbar import Navbar

from leaderboard.board import Board
from leaderboard.pages import episode_views, forms, labels, views
from leaderboard.pages.forms import QUIET, fragment
from leaderboard.ranking import RankedTable, Row, Standings

_ALL = ("All categories", "")
_FIRST_CURVES = 5


def make_blocks(board: Board) -> gr.Blocks:
    blocks = gr.Blocks(
        title="irg-bench leaderboard", analytics_enabled=False, delete_cache=(600, 3600)
    )
    # With this set, the page would fetch a header and its fonts from other hosts.
    blocks.space_id = None
    with blocks:
        Navbar(main_page_name="Ranking")
        _by_table(blocks, board, _ranking)
    for name, build in {
        "Grid": _grid,
        "Curves": _curves,
        "Episodes": _episodes,
        "Compare": _compare,
        "Vote": forms.vote,
        "Submit": forms.submit,
        "About": _about,
    }.items():
        with blocks.route(name):
            Navbar(main_page_name="Ranking")
            build(blocks, board)
    blocks.queue(default_concurrency_limit=4, api_open=False)
    standings = board.standings()
    _ranking(standings, standings.table(None))  # so that the first visitor does not wait for it
    return blocks


@functools.lru_cache(2)  # The board makes new standings only when its store has changed.
def _ranking(standings: Standings, table: RankedTable | None) -> str:
    return views.ranking(standings, table) + views.unranked(standings)


def _grid(blocks: gr.Blocks, board: Board) -> None:
    _by_table(blocks, board, lambda standings, table: views.grid(table))


def _by_table(
    blocks: gr.Blocks, board: Board, view: Callable[[Standings, RankedTable | None], str]
) -> None:
    chooser = gr.Dropdown(label="Game and protocol", visible=False, interactive=True)
    shown = fragment()

    def show(key: str | None) -> str:
        standings = board.standings()
        return view(standings, standings.table(key))

    def load(request: gr.Request) -> tuple[Any, str]:
        tables = board.standings().tables
        names = [labels.table_name(table.conditions) for table in tables]
        choices = [
            (name if names.count(name) == 1 else _in_full(table), table.key)
            for name, table in zip(names, tables, strict=True)
        ]
        chosen = _first_of(choices, request.query_params.get("table"))
        return gr.update(**chosen, visible=len(choices) > 1), show(chosen["value"])

    blocks.load(load, None, [chooser, shown], **QUIET)
    chooser.input(show, chooser, shown, **QUIET)
    # So that a table can be linked to, and Back returns to it.
    chooser.input(None, chooser, js="(key) => history.replaceState(null, '', '?table=' + key)")


def _in_full(table: RankedTable) -> str:
    return f"{labels.judge(table.judge)}: {labels.conditions(table.conditions)}"


def _curves(blocks: gr.Blocks, board: Board) -> None:
    chooser = gr.Dropdown(
        label=f"Entries (up to {views.MOST_CURVES})",
        multiselect=True,
        max_choices=views.MOST_CURVES,
        interactive=True,
    )
    shown = fragment()

    def ranked() -> Sequence[Row]:
        standings = board.standings()
        return [row for table in standings.current or standings.tables[:1] for row in table.rows]

    def show(ids: list[str] | None) -> str:
        if ranked() and not ids:
            return forms.notice("Choose entries above to see their scores turn by turn.")
        chosen = [row for row in ranked() if row.entry.id in (ids or ())]
        by_table = itertools.groupby(chosen, lambda row: row.entry.conditions.key)
        return "".join(views.curves(list(rows)) for _, rows in by_table) or views.curves([])

    def load() -> tuple[Any, str]:
        choices = _choices(ranked())
        ids = [id for _, id in choices[:_FIRST_CURVES]]
        return gr.update(choices=choices, value=ids, visible=bool(ids)), show(ids)

    blocks.load(load, None, [chooser, shown], **QUIET)
    chooser.input(show, chooser, shown, **QUIET)


def _episodes(blocks: gr.Blocks, board: Board) -> None:
    with gr.Row() as controls:
        entry = gr.Dropdown(label="Entry", scale=3, min_width=280, interactive=True)
        category = _category_menu("Category")
        order = gr.Dropdown(episode_views.ORDERS, label="Show", min_width=130)

    def show(id: str | None, category: str, order: str, page: int) -> tuple[str, int]:
        if (row := _browsable(board).get(id or "")) is None:
            return views.render("empty.html", static=False), 1
        return episode_views.episodes(board, row, _category_of(row, category), order, page)

    outputs = _paged(show, [entry, category, order])
    _keep_categories(board, entry, category)

    def load(request: gr.Request) -> tuple[Any, ...]:
        rows, asked = _browsable(board), request.query_params
        chosen = _first_of(_choices(list(rows.values())), asked.get("entry"))
        first_order = episode_views.ORDERS[-1 if "copies" in asked else 0]
        return (
            gr.update(visible=bool(rows)),
            gr.update(**chosen),
            _categories(rows.get(chosen["value"])),
            first_order,
            *show(chosen["value"], "", first_order, 1),
        )

    blocks.load(load, None, [controls, entry, category, order, *outputs], **QUIET)


def _compare(blocks: gr.Blocks, board: Board) -> None:
    with gr.Row() as controls:
        a, b = (gr.Dropdown(label=n, scale=2, min_width=280, interactive=True) for n in "AB")
        category = _category_menu("Episodes from")

    def show(first: str | None, second: str | None, category: str, page: int) -> tuple[str, int]:
        rows = _browsable(board)
        if first not in rows or second not in rows or first == second:
            return forms.notice("Comparing takes two different entries that have been scored."), 1
        category = _category_of(rows[first], category)
        return episode_views.comparison(board, rows[first], rows[second], category, page)

    outputs = _paged(show, [a, b, category])
    _keep_categories(board, a, category)

    def load(request: gr.Request) -> tuple[Any, ...]:
        rows = _browsable(board)
        choices = _choices(list(rows.values()))
        first = _first_of(choices, request.query_params.get("a"))["value"]
        others = [choice for choice in choices if choice[1] != first]
        others.sort(key=lambda choice: _distance(rows[first], rows[choice[1]]))
        second = _first_of(others, request.query_params.get("b"))["value"]
        return (
            gr.update(visible=bool(others)),
            gr.update(choices=choices, value=first),
            gr.update(choices=choices, value=second),
            _categories(rows.get(first)),
            *show(first, second, "", 1),
        )

    blocks.load(load, None, [controls, a, b, category, *outputs], **QUIET)


def _about(blocks: gr.Blocks, board: Board) -> None:
    def load() -> str:
        return views.about(board.standings(), on_space=board.on_space)

    blocks.load(load, None, fragment(), **QUIET)


def _paged(show: Callable[..., tuple[str, int]], controls: list[gr.Dropdown]) -> list[Any]:
    """The place for `show(*controls, page)`, with buttons below it. Returns its outputs."""
    outputs = [fragment(), page := gr.State(1)]
    with gr.Row(elem_classes="irg-pager"):
        for label, step in (("← Previous", -1), ("Next →", 1)):

            def turn(*values: Any, step: int = step) -> tuple[str, int]:
                return show(*values[:-1], values[-1] + step)

            turned = gr.Button(label, min_width=100).click(
                turn, [*controls, page], outputs, **QUIET
            )
            turned.then(None, js="() => document.querySelector('.irg-page')?.scrollIntoView()")
    changes = [control.input for control in controls]
    gr.on(changes, lambda *values: show(*values, 1), controls, outputs, **QUIET)
    return outputs


def _browsable(board: Board) -> dict[str, Row]:
    rows = board.standings().rows
    return {id: row for id, row in rows.items() if row.status not in ("hidden", "queued")}


def _choices(rows: Sequence[Row]) -> list[tuple[str, str]]:
    tables = [labels.table_name(row.entry.conditions) for row in rows]
    several = len(set(tables)) > 1
    return [
        (f"{row.rank or row.status}. {row.entry.title} · {id[:6]}" + f" · {table}" * several, id)
        for row, table in zip(rows, tables, strict=True)
        for id in [row.entry.id]
    ]


def _first_of(choices: list[tuple[str, str]], wanted: str | None = None) -> dict[str, Any]:
    values = [value for _, value in choices]
    return {"choices": choices, "value": wanted if wanted in values else next(iter(values), None)}


def _distance(one: Row, other: Row) -> tuple[bool, bool]:
    ours, theirs = one.entry.conditions, other.entry.conditions
    return ours.game != theirs.game, ours.key != theirs.key


def _category_menu(label: str) -> gr.Dropdown:
    # Its old value may still be on its way to the server when its choices change.
    return gr.Dropdown([_ALL], value="", label=label, min_width=130, allow_custom_value=True)


def _keep_categories(board: Board, entry: gr.Dropdown, category: gr.Dropdown) -> None:
    """Each game has its own, so the menu follows the chosen entry."""

    def offer(id: str | None, chosen: str) -> Any:
        return _categories(_browsable(board).get(id or ""), chosen)

    entry.input(offer, [entry, category], category, **QUIET)


def _categories(row: Row | None, chosen: str = "") -> Any:
    names = row.summary["by_category"] if row else ()
    choices = [_ALL, *((labels.words(name), name) for name in names)]
    return gr.update(choices=choices, value=_category_of(row, chosen) if row else "")


def _category_of(row: Row, chosen: str | None) -> str:
    return chosen if chosen and chosen in row.summary["by_category"] else ""
