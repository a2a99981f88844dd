"""The Submit page: uploading an archive, and correcting one's own entry."""

import contextlib
import itertools
from pathlib import Path
from typing import Any, get_args

import gradio as gr

from irg_bench.archive import Refused
from irg_bench.archive.format import MAX_NAME, Statement
from irg_bench.errors import InputError
from irg_bench.games.registry import game_names, get_game
from leaderboard import labels
from leaderboard.board import Board
from leaderboard.pages import views
from leaderboard.pages.widgets import QUIET, Visitor, fragment, view
from leaderboard.store import NotStored

# The receipt is named in the address, so that it outlasts a reload.
_SHOW_RECEIPT = "(query) => { document.querySelector('irg-view').show(query); }"
_DROP_RECEIPT = "() => { document.querySelector('irg-view').show(''); }"
_STATEMENTS = {
    "trained_on_data": "Was any player trained or tuned on irg-bench's data?",
    "judge_used": "Was the judge used during play?",
}


def build(blocks: gr.Blocks, board: Board) -> None:
    fragment(views.render("submit.html", on_space=board.on_space))
    visitor = Visitor(board.on_space)
    file = gr.File(label="Archive (.zip)", height=170)
    button = gr.Button("Submit", variant="primary")
    answer, query = fragment(), gr.Textbox(visible=False)
    view("receipt")
    entries = _correction_form(board, visitor)

    def send(user: str, path: str | None) -> tuple[str, str]:
        try:
            if not user or not path:
                raise InputError("Choose an archive first." if user else visitor.missing)
            receipt = board.submit(Path(path), user)
        except (InputError, NotStored) as error:
            return _refusal("Not submitted.", error), ""
        return "", f"{'again' if receipt.duplicate else 'receipt'}={receipt.id}"

    def own_entries(user: str) -> Any:
        rows = []
        with contextlib.suppress(InputError):  # no name yet, or one that cannot have submitted
            rows = [row for row in board.standings().rows.values() if row.entry.is_by(user)]
        return gr.update(choices=labels.menu([row for row in rows if row.status != "hidden"]))

    visitor.on_name(blocks, own_entries, [], [entries])
    gr.on([file.upload, file.clear], lambda: "", None, answer, **QUIET)
    gr.on([file.upload, file.clear, button.click], None, js=_DROP_RECEIPT)
    checking = button.click(lambda: views.notice("Checking the archive…"), None, answer, **QUIET)
    sent = checking.then(visitor.calling(send), [*visitor.inputs, file], [answer, query], **QUIET)
    sent.then(None, query, js=_SHOW_RECEIPT)
    sent.then(visitor.calling(own_entries), visitor.inputs, entries, **QUIET)


def _correction_form(board: Board, visitor: Visitor) -> gr.Dropdown:
    """Returns the menu of entries, for the caller to fill."""
    most_roles = max(len(get_game(name).roles) for name in game_names())
    with gr.Accordion("Correct one of your entries", open=False):
        entries = gr.Dropdown(label="Your entry", interactive=True)
        with gr.Column(visible=False) as fields:
            names = [gr.Textbox(max_length=MAX_NAME) for _ in range(most_roles)]
            statements = [gr.Radio(get_args(Statement), label=q) for q in _STATEMENTS.values()]
            notes = gr.Textbox(label="Notes", lines=2)
            button = gr.Button("Save the correction")
        answer = fragment()
    inputs = [notes, *statements, *names]

    def fill(id: str | None) -> Any:
        if not id:
            return gr.skip()
        entry = board.row(id).entry
        boxes = [
            gr.update(label=f"The {role}'s name", value=entry.names.get(role), visible=bool(role))
            for role in itertools.islice([*entry.names, *[""] * most_roles], most_roles)
        ]
        stated = [getattr(entry, name) for name in _STATEMENTS]
        return gr.update(visible=True), "", entry.notes, *stated, *boxes

    def save(user: str, id: str, notes: str, *values: str) -> str:
        try:
            if not user:
                raise InputError(visitor.missing)
            stated = dict(zip(_STATEMENTS, values, strict=False))
            named = dict(zip(board.row(id).entry.names, values[len(stated) :], strict=False))
            board.correct(id, {**stated, "names": named, "notes": notes or ""}, user)
        except (InputError, NotStored) as error:
            return _refusal("Not saved.", error)
        return views.notice("Saved. The entry's page says that you corrected it.")

    entries.change(fill, entries, [fields, answer, *inputs], **QUIET)
    saved = button.click(
        visitor.calling(save), [*visitor.inputs, entries, *inputs], answer, **QUIET
    )
    saved.then(None, js="() => { document.querySelector('irg-view').load(); }")
    return entries


def _refusal(title: str, error: Exception) -> str:
    problems = error.problems if isinstance(error, Refused) else [str(error)]
    return views.render("refusal.html", title=title, problems=problems)
