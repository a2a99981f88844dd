"""The Vote page. Every click either stores a vote or says why it did not."""

import functools
import time
from html import escape
from typing import Any

import gradio as gr

from irg_bench.errors import InputError
from irg_bench.people.voting.booth import Side
from leaderboard import votes
from leaderboard.board import Board
from leaderboard.pages import views
from leaderboard.pages.widgets import QUIET, Visitor, fragment
from leaderboard.store import NotStored

#: A double click must not answer the next pair unseen.
_LEAST_SECONDS = 0.5
_SIDES: dict[Side, str] = {"left": "Left", "tie": "Tie", "right": "Right"}
_NO_PAIR = (
    "There is no pair for you now. Pairs come from ranked entries that are not your own, and you "
    "see each pair once."
)


def build(blocks: gr.Blocks, board: Board) -> None:
    # The browser sends the id of the pair that it showed, which may no longer be the server's.
    shown, trial, seen = fragment(), gr.State(None), gr.Textbox(visible=False)
    with gr.Row(visible=False, elem_classes="irg-choices") as choices:
        buttons = {
            side: gr.Button(
                label, variant="secondary" if side == "tie" else "primary", min_width=60
            )
            for side, label in _SIDES.items()
        }
    fragment(views.render("notice.html", text=votes.CONSENT, quiet=True))
    visitor = Visitor(board.on_space)

    def offer(user: str, remark: str = "") -> tuple[Any, ...]:
        try:
            if not user or (drawn := votes.next_trial(board, user)) is None:
                raise InputError(_NO_PAIR if user else visitor.missing)
        except InputError as error:
            return views.notice(f"{remark} {error}"), None, "", gr.update(visible=False)
        pair = drawn.pair
        left, right = (pair.a, pair.b) if drawn.left == "a" else (pair.b, pair.a)
        hashes = pair.target, str(left.image), str(right.image)
        html = views.render(
            "vote.html",
            sources=[views.data_uri(drawn.pictures[hash]) for hash in hashes],
            remark=remark,
            count=len(votes.votes_by(board, user)),
            credit=drawn.credit,
        )
        return html, drawn, drawn.id, gr.update(visible=True)

    def greet(user: str, drawn: votes.Trial | None) -> Any:
        """A pair stays when a name is typed: the next click may be on its way already."""
        return gr.skip() if drawn else offer(user)

    def choose(side: Side, user: str, drawn: votes.Trial | None, id: str) -> Any:
        if drawn is None:  # the server has restarted, or forgotten this page
            return offer(user, "That click was not counted: the pair had expired.")
        if id != drawn.id:
            return _not_counted("That pair had been answered already.")
        if time.monotonic() - drawn.shown < _LEAST_SECONDS:
            return _not_counted("It came too soon after the new pair. Look, and choose again.")
        if not user:
            return _not_counted(visitor.missing)
        try:
            votes.cast(board, drawn, user, side)
        except votes.NotCounted as error:
            return offer(user, f"That click was not counted. {error}")
        except (InputError, NotStored) as error:
            return _not_counted(str(error))
        return offer(user)

    outputs = [shown, trial, seen, choices]
    visitor.on_name(blocks, greet, [trial], outputs)
    for side, button in buttons.items():
        handler = visitor.calling(functools.partial(choose, side))
        inputs = [*visitor.inputs, trial, seen]
        button.click(handler, inputs, outputs, trigger_mode="multiple", **QUIET)


def _not_counted(reason: str) -> Any:
    """Say so in a toast, and keep the pair."""
    gr.Warning(escape(reason), title="That click was not counted")
    return gr.skip()
