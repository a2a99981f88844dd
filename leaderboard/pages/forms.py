"""The app's pages that add to the board, submitting and voting, and who is using them."""

import functools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gradio as gr

from irg_bench.archive import Refused
from irg_bench.errors import InputError
from irg_bench.people.voting.booth import Side
from leaderboard import votes
from leaderboard.board import Board
from leaderboard.pages import views
from leaderboard.store import NotStored

#: For every event: no spinner over the page, and no entry in Gradio's own API.
QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}
#: A double click must not answer the next pair unseen.
_LEAST_SECONDS = 0.5
_SIDES: dict[Side, str] = {"left": "Left", "tie": "Tie", "right": "Right"}
# Storage is refused in some private windows, and the name then lasts for one page.
_REMEMBER_NAME = "(name) => { try { if (name) localStorage.irgName = name; } catch {} }"
_RECALL_NAME = """() => {
  const guest = "guest-" + Math.random().toString(36).slice(2, 8);
  try { return (localStorage.irgName ||= guest); } catch { return guest; }
}"""


def fragment(html: str = "") -> gr.HTML:
    return gr.HTML(html, apply_default_css=False, js_on_load=None)


def notice(text: str) -> str:
    return views.render("notice.html", text=text)


class _Visitor:
    """A Hub account on a Space. Elsewhere a name that the browser keeps and nobody checks."""

    def __init__(self, on_space: bool) -> None:
        #: What an event must send beside its own inputs, first.
        self.inputs: list[Any] = []
        if on_space:
            gr.LoginButton(size="md", icon=None)
            return
        info = (
            "This board has no sign-in. Use one name, so that you never vote on your own entries."
        )
        self.inputs = [gr.Textbox(label="Your name", info=info, max_length=64, elem_id="irg-name")]
        self.inputs[0].change(None, self.inputs, js=_REMEMBER_NAME)

    def arrival(self, blocks: gr.Blocks) -> Any:
        """The event after which the name is known."""
        return blocks.load(None, None, self.inputs, js=_RECALL_NAME if self.inputs else "() => {}")

    def calling(self, handler: Callable[..., Any]) -> Callable[..., Any]:
        """`handler` gets the visitor's name, or "", before its own inputs."""

        def signed_in(profile: gr.OAuthProfile | None, *values: Any) -> Any:
            return handler(profile.username if profile else "", *values)

        def named(name: str | None, *values: Any) -> Any:
            return handler((name or "").strip(), *values)

        return named if self.inputs else signed_in

    @property
    def missing(self) -> str:
        return "Give your name first." if self.inputs else "Sign in with your Hub account first."


def submit(blocks: gr.Blocks, board: Board) -> None:
    fragment(views.render("submit.html", on_space=board.on_space))
    visitor = _Visitor(board.on_space)
    file = gr.File(label="Archive (.zip)", height=170)
    button = gr.Button("Submit", variant="primary")
    answer, followed, timer = fragment(), gr.State(""), gr.Timer(2, active=False)

    def status(id: str, duplicate: bool = False) -> tuple[str, Any]:
        row = board.row(id)
        html = views.render(
            "receipt.html", row=row, duplicate=duplicate, activity=board.activity.get(id, "")
        )
        return html, gr.Timer(active=row.status == "queued")

    def send(user: str, path: str | None) -> tuple[str, Any, str]:
        try:
            if not user or not path:
                raise InputError("Choose an archive first." if user else visitor.missing)
            receipt = board.submit(Path(path), user)
        except (InputError, NotStored) as error:
            problems = error.problems if isinstance(error, Refused) else [str(error)]
            return views.render("refusal.html", problems=problems), gr.Timer(active=False), ""
        return *status(receipt.id, receipt.duplicate), receipt.id

    visitor.arrival(blocks)
    button.click(lambda: notice("Checking the archive…"), None, answer, **QUIET).then(
        visitor.calling(send), [*visitor.inputs, file], [answer, timer, followed], **QUIET
    )
    timer.tick(lambda id: status(id) if id else gr.skip(), followed, [answer, timer], **QUIET)


def vote(blocks: gr.Blocks, board: Board) -> None:
    shown, trial = fragment(), gr.State(None)
    with gr.Row(visible=False, elem_classes="irg-choices") as choices:
        buttons = {
            side: gr.Button(
                label, variant="secondary" if side == "tie" else "primary", min_width=60
            )
            for side, label in _SIDES.items()
        }
    fragment(views.render("notice.html", text=votes.CONSENT, quiet=True))
    visitor = _Visitor(board.on_space)

    def offer(user: str, remark: str = "") -> tuple[str, votes.Trial | None, Any]:
        try:
            if not user:
                raise InputError(visitor.missing)
            if (drawn := votes.next_trial(board, user)) is None:
                raise InputError(
                    "There is no pair for you now. Pairs come from ranked entries that are not "
                    "your own, and you see each pair once."
                )
            files = votes.pictures(board, drawn.pair)
        except InputError as error:
            return notice(f"{remark} {error}"), None, gr.update(visible=False)
        left, right = ("a", "b") if drawn.left == "a" else ("b", "a")
        sources = [views.data_uri(files[place]) for place in ("target", left, right)]
        count = len(votes.votes_by(board, user))
        credit = votes.credit(board, drawn.pair)
        html = views.render("vote.html", sources=sources, remark=remark, count=count, credit=credit)
        return html, drawn, gr.update(visible=True)

    def choose(side: Side, user: str, drawn: votes.Trial | None) -> Any:
        if drawn is None or not user:
            return offer(user)
        if time.monotonic() - drawn.shown < _LEAST_SECONDS:
            return gr.skip()
        try:
            votes.cast(board, drawn, user, side)
        except (InputError, NotStored) as error:
            return offer(user, f"Your vote was not saved. {error}")
        return offer(user)

    outputs = [shown, trial, choices]
    visitor.arrival(blocks).then(visitor.calling(offer), visitor.inputs, outputs, **QUIET)
    for name in visitor.inputs:
        gr.on([name.submit, name.blur], visitor.calling(offer), name, outputs, **QUIET)
    for side, button in buttons.items():
        handler = visitor.calling(functools.partial(choose, side))
        button.click(handler, [*visitor.inputs, trial], outputs, **QUIET)
