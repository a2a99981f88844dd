"""The Submit page: uploading an archive, and correcting one's own entry."""

import itertools
from pathlib import Path
from typing import Any, get_args

import gradio as gr

from irg_bench.archive import Refused
from irg_bench.archive.format import MAX_NAME, Statement
from irg_bench.errors import InputError
from irg_bench.games.registry import game_names, get_game
from leaderboard import labels
from leaderboard.board import ANONYMOUS, Board
from leaderboard.pages import views
from leaderboard.pages.widgets import QUIET, Visitor, fragment, view
from leaderboard.records import Entry
from leaderboard.store import NotStored

# The receipt is named in the address, so that it outlasts a reload.
_SHOW_RECEIPT = "(query) => { document.querySelector('irg-view').show(query); }"
_DROP_RECEIPT = "() => { document.querySelector('irg-view').show(''); }"
_STATEMENTS = {
    "trained_on_data": "Was any player trained or tuned on irg-bench's data?",
    "judge_used": "Was the judge used during play?",
}
_WHOSE = (
    "This lists the entries submitted under the name above. It also lists those that came from "
    f"the command line with no name, as “{ANONYMOUS}”."
)
# Gradio would check the chosen entry against a menu that it forgets on a restart.
_UNCHECKED: dict[str, Any] = {**QUIET, "preprocess": False}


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
        rows = [row for row in board.standings().rows.values() if row.status != "hidden"]
        try:
            own = [row for row in rows if row.entry.is_by(_acting_as(board, row.entry, user))]
        except InputError as error:  # no name yet, or one that cannot have submitted
            return gr.update(choices=[], info=str(error) if user else visitor.missing)
        none = "" if own else "You have no entry yet. "
        return gr.update(choices=labels.menu(own), info=none + _WHOSE * (not board.on_space))

    visitor.on_name(blocks, own_entries, [], [entries])
    gr.on([file.upload, file.clear], lambda: "", None, answer, **QUIET)
    gr.on([file.upload, file.clear, button.click], None, js=_DROP_RECEIPT)
    checking = button.click(lambda: views.notice("Checking the archive…"), None, answer, **QUIET)
    sent = checking.then(visitor.calling(send), [*visitor.inputs, file], [answer, query], **QUIET)
    sent.then(None, query, js=_SHOW_RECEIPT)
    sent.then(visitor.calling(own_entries), visitor.inputs, entries, **QUIET)


def _acting_as(board: Board, entry: Entry, user: str) -> str:
    """Without sign-in, an entry that was added with no name is anybody's to correct."""
    return ANONYMOUS if not board.on_space and entry.is_by(ANONYMOUS) else user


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
            if not id:
                raise InputError("Choose one of your entries first.")
            entry = board.row(id).entry
            stated = dict(zip(_STATEMENTS, values, strict=False))
            named = dict(zip(entry.names, values[len(stated) :], strict=False))
            changes = {**stated, "names": named, "notes": notes or ""}
            board.correct(id, changes, _acting_as(board, entry, user))
        except (InputError, NotStored) as error:
            return _refusal("Not saved.", error)
        return views.notice("Saved. The entry's page says that you corrected it.")

    entries.change(fill, entries, [fields, answer, *inputs], **_UNCHECKED)
    saved = button.click(
        visitor.calling(save), [*visitor.inputs, entries, *inputs], answer, **_UNCHECKED
    )
    saved.then(None, js="() => { document.querySelector('irg-view').load(); }")
    return entries


def _refusal(title: str, error: Exception) -> str:
    problems = error.problems if isinstance(error, Refused) else [str(error)]
    return views.render("refusal.html", title=title, problems=problems)
