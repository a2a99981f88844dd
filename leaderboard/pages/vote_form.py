"""The Vote page. Every click either stores a vote or says why it did not."""

import functools
import secrets
from typing import Any

import gradio as gr

from irg_bench.errors import InputError
from irg_bench.people.voting.booth import Side
from leaderboard import votes
from leaderboard.board import Board, TryLater
from leaderboard.pages import views
from leaderboard.pages.widgets import QUIET, Visitor, fragment
from leaderboard.store import NotStored

_SIDES: dict[Side, str] = {"left": "Left", "tie": "Tie", "right": "Right"}
_NOT_COUNTED = "Your last click was not counted."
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
    fragment('<div class="irg"><p class="notice" id="irg-uncounted" role="alert"></p></div>')
    fragment(views.render("notice.html", text=votes.CONSENT, quiet=True))
    visitor = Visitor(board.on_space)

    def offer(user: str, remark: str = "") -> tuple[Any, ...]:
        try:
            if not user or (drawn := votes.next_trial(board, user)) is None:
                raise InputError(_NO_PAIR if user else visitor.missing)
            return show(user, drawn, remark)
        except InputError as error:
            return views.notice(f"{remark} {error}"), None, "", gr.update(visible=False)

    def show(user: str, drawn: votes.Trial, remark: str) -> tuple[Any, ...]:
        pair = drawn.pair
        left, right = (pair.a, pair.b) if drawn.left == "a" else (pair.b, pair.a)
        hashes = pair.target, str(left.image), str(right.image)
        html = views.render(
            "vote.html",
            sources=[views.data_uri(drawn.pictures[hash]) for hash in hashes],
            count=len(votes.votes_by(board, user)),
            credit=drawn.credit,
            remark=remark,
            answer=secrets.token_hex(4),  # tells board.js that the server has answered
        )
        return html, drawn, drawn.id, gr.update(visible=True)

    def greet(user: str, drawn: votes.Trial | None) -> Any:
        """A pair stays when a name is typed: the next click may be on its way already."""
        return gr.skip() if drawn else offer(user)

    def choose(side: Side, user: str, drawn: votes.Trial | None, id: str) -> Any:
        if drawn is None or not user:  # the server may have restarted, or forgotten this page
            return offer(user, _NOT_COUNTED)
        if id != drawn.id:
            return offer(user, f"{_NOT_COUNTED} That pair had been answered already.")
        try:
            votes.cast(board, drawn, user, side)
        except (NotStored, TryLater) as error:
            return show(user, drawn, f"{_NOT_COUNTED} {error}")
        except InputError as error:
            return offer(user, f"{_NOT_COUNTED} {error}")
        return offer(user)

    outputs = [shown, trial, seen, choices]
    visitor.on_name(blocks, greet, [trial], outputs)
    for side, button in buttons.items():
        handler = visitor.calling(functools.partial(choose, side))
        inputs = [*visitor.inputs, trial, seen]
        button.click(handler, inputs, outputs, trigger_mode="multiple", **QUIET)
