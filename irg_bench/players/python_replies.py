"""From what the user's code returned to a `Reply` that the log can hold."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np
from PIL.Image import Image

from irg_bench.images import ImageError, load_image
from irg_bench.messages import Reply, Stop, Usage
from irg_bench.players.backend import StopRun


def chat_reply(answer: Any) -> Reply:
    if not isinstance(answer, str | Reply):
        raise _wrong_type(answer, "a str")
    return replace(_checked(answer if isinstance(answer, Reply) else Reply(answer)), image=None)


def draw_reply(answer: Any) -> Reply:
    if answer is None:
        raise _wrong_type(answer, "a PIL image")
    if isinstance(answer, str):  # text is never opened as a path
        return Reply(answer)
    reply = _checked(answer if isinstance(answer, Reply) else Reply(image=answer))
    drawn: object = reply.image
    if drawn is None:
        return reply
    if not isinstance(drawn, Image | bytes | Path | np.ndarray):
        raise _wrong_type(drawn, "a PIL image")
    try:
        usage = replace(reply.usage, images=reply.usage.images or 1)
        return replace(reply, image=load_image(drawn, "The rendering"), usage=usage)
    except ImageError as error:
        if isinstance(drawn, np.ndarray):  # the code's mistake, which the model must not pay for
            raise StopRun(str(error)) from error
        return replace(reply, image=None, detail=str(error))


def _wrong_type(answer: object, wanted: str) -> StopRun:
    found = "None" if answer is None else f"the type {type(answer).__name__}"
    return StopRun(f"It returned {found}; return {wanted} or a Reply.")


def _checked(reply: Reply) -> Reply:
    """SDKs give None for what they leave out, and users pass that on."""
    if isinstance(reply.text, Image):
        raise StopRun("The first field of a Reply is its text; write Reply(image=...).")
    texts: dict[str, Any] = {
        name: getattr(reply, name) or "" for name in ("text", "reasoning", "detail", "model")
    }
    for name, value in texts.items():
        if not isinstance(value, str):
            raise StopRun(f"Its Reply's {name} has the type {type(value).__name__}, not str.")
    if reply.stop not in get_args(Stop):
        raise StopRun(
            f"Its Reply's stop is {reply.stop!r}; use one of {', '.join(get_args(Stop))}."
        )
    try:
        usage = reply.usage or Usage()
        counts = {f.name: max(0, int(getattr(usage, f.name) or 0)) for f in fields(Usage)}
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise StopRun("Its Reply's usage is not an irg_bench.Usage of whole numbers.") from None
    warnings = (reply.warnings,) if isinstance(reply.warnings, str) else reply.warnings or ()
    return replace(reply, **texts, usage=Usage(**counts), warnings=tuple(map(str, warnings)))
