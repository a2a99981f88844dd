"""The marks of reasoning that version 1 knew. Any other mark reached the partner."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from irg_bench.games.game import Play
from irg_bench.messages import MarkedText

_TAG = r"(?:think|thinking|thought|reasoning)"


class _Text(MarkedText):
    think_mark = re.compile(
        rf"<{_TAG}>|\[THINK\]|◁think▷|(</{_TAG}>|\[/THINK\]|◁/think▷)", re.IGNORECASE
    )
    wrapper_mark = re.compile(r"<\|(?:begin|end)_of_box\|>")


def with_old_marks(rules: Callable[..., Play], **readers: Any) -> Callable[..., Play]:
    """Return these rules with version 1's readers, reading each reply by version 1's marks."""

    def play(*arguments: Any) -> Play:
        with contextlib.closing(rules(*arguments, **readers)) as game:
            try:
                call = next(game)
                while True:
                    reply = yield call
                    call = game.send(replace(reply, text=_Text(reply.text)))
            except StopIteration as finished:
                return finished.value  # type: ignore[no-any-return]

    return play
