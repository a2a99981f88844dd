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
_ANSWERED = "That pair had been answered already. A second click on it was not counted."
_FAILED = "() => { document.dispatchEvent(new Event('irg-vote-failed')); }"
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
    fragment(views.render("vote_footer.html", consent=votes.CONSENT))
    visitor = Visitor(board.on_space)

    def answer(user: str, remark: str, **values: Any) -> str:
        """`vote.js` shows the remark, and learns from `last_voted` if a click was stored."""
        cast = votes.votes_by(board, user) if user else []
        last = max(cast, key=lambda vote: vote.time, default=None)
        return views.render(
            "vote.html",
            answer=secrets.token_hex(4),
            remark=remark,
            count=len(cast),
            last_voted=votes.pair_key(last.pair) if last else "",
            **values,
        )

    def offer(user: str, remark: str = "") -> tuple[Any, ...]:
        try:
            drawn = votes.next_trial(board, user) if user else None
        except InputError as error:  # such as a name that is not allowed
            return answer("", remark, text=str(error)), None, "", gr.update(visible=False)
        if drawn:
            return show(user, drawn, remark)
        text = _NO_PAIR if user else visitor.missing
        return answer(user, remark, text=text), None, "", gr.update(visible=False)

    def show(user: str, drawn: votes.Trial, remark: str) -> tuple[Any, ...]:
        pair = drawn.pair
        left, right = (pair.a, pair.b) if drawn.left == "a" else (pair.b, pair.a)
        hashes = pair.target, str(left.image), str(right.image)
        sources = [views.data_uri(drawn.pictures[hash]) for hash in hashes]
        html = answer(user, remark, pair=votes.pair_key(pair), sources=sources, credit=drawn.credit)
        return html, drawn, drawn.id, gr.update(visible=True)

    def greet(user: str, drawn: votes.Trial | None) -> Any:
        """A pair stays when a name is typed: the next click may be on its way already."""
        return gr.skip() if drawn else offer(user)

    def choose(side: Side, user: str, drawn: votes.Trial | None, id: str) -> Any:
        if drawn is None or not user:  # the server may have restarted, or forgotten this page
            return offer(user, _NOT_COUNTED)
        try:
            if id != drawn.id:
                return show(user, drawn, _ANSWERED)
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
        # The queue sends all answers down one stream, so one that hangs would block a retry.
        sent = button.click(handler, inputs, outputs, trigger_mode="multiple", queue=False, **QUIET)
        sent.failure(None, js=_FAILED)
