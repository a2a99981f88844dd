"""The Gradio parts that the app's pages share."""

from collections.abc import Callable
from typing import Any

import gradio as gr

#: For every event: no spinner over the page, and no entry in Gradio's own API.
QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}
# Storage is refused in some private windows, and the name then lasts for one page.
_REMEMBER_NAME = "(name) => { try { if (name) localStorage.irgName = name; } catch {} }"
_RECALL_NAME = """() => {
  const guest = "guest-" + Math.random().toString(36).slice(2, 8);
  try { return (localStorage.irgName ||= guest); } catch { return guest; }
}"""


def fragment(html: str = "") -> gr.HTML:
    return gr.HTML(html, apply_default_css=False, js_on_load=None)


def view(name: str) -> gr.HTML:
    """An element that `board.js` fills with one of `browsing.VIEWS`, as the address asks."""
    return fragment(f'<irg-view name="{name}"></irg-view>')


class Visitor:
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

    def on_name(
        self, blocks: gr.Blocks, handler: Callable[..., Any], inputs: list[Any], outputs: list[Any]
    ) -> None:
        """Call `handler` once the name is known, and whenever it may have changed."""
        event = self.calling(handler), [*self.inputs, *inputs], outputs
        recall = _RECALL_NAME if self.inputs else "() => {}"
        blocks.load(None, None, self.inputs, js=recall).then(*event, **QUIET)
        for name in self.inputs:
            gr.on([name.submit, name.blur], *event, **QUIET)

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
