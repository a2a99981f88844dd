"""Telling a model's own empty reply, which counts against it, from an outage, which must not.

A server in trouble may answer 200 with nothing in it. So the game gets an empty reply only when
the same request comes back empty both before and after a control request is answered. The control
is a request that the player has answered before.
"""

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from irg_bench.messages import DrawRequest, Message, Reply, Request
from irg_bench.players.backend import CallFailed, TryAgain
from irg_bench.players.limits import Gate
from irg_bench.players.player import Player
from irg_bench.players.retries import Retry, with_retries

EMPTY = "The reply was empty."
_CONTROL = "A request that was answered before, sent again to check for an outage."
#: Each attempt at the control may be billed, so it gets fewer than other calls.
_CONTROL_ATTEMPTS = 5


class Send(Protocol):
    def __call__(self, asked: Request, /, *, if_empty: str = "", unused: str = "") -> Reply:
        """Make one call. For a log, the keywords say why the game will not get the reply."""


class Outage(CallFailed):
    """The player did not answer the control."""


class NoControl(CallFailed):
    """A reply is empty, and its player has answered nothing that could serve as a control."""

    def __init__(self, role: str) -> None:
        super().__init__(
            f"The {role} has given only empty replies to such requests, as in an outage. "
            "Check its model and server."
        )


def endpoint(player: Player, request: Request) -> str:
    """A control must go where its request went. Image models draw and edit at two addresses."""
    draws = player.backend.billing and player.backend.billing.draws
    return "edit" if draws and isinstance(request, DrawRequest) and request.previous else ""


def after_empty(
    role: str,
    asked: Request,
    send: Send,
    find_control: Callable[[], Request | None],
    retry: Retry,
    gate: Gate,
) -> Reply:
    """Return the reply that the game is to get to `asked`, which has just come back empty."""
    if not (reply := send(asked, if_empty=EMPTY)).is_empty:
        return reply
    if (control := find_control()) is None:
        raise NoControl(role)

    flaky = False

    def attempt() -> Reply:
        nonlocal flaky
        if (reply := send(_uncached(control), unused=_CONTROL)).is_empty:
            flaky = True
            raise TryAgain(
                f"The {role} gives empty replies, even to a request that it answered before. "
                "Its service may be down."
            )
        return reply

    fewer = retry.model_copy(update={"attempts": min(retry.attempts, _CONTROL_ATTEMPTS)})
    try:
        with_retries(attempt, fewer, gate.say, gate.sleep)
    except CallFailed as error:
        raise Outage(str(error)) from error
    if not flaky:
        return send(asked)
    if (reply := send(asked, if_empty=EMPTY)).is_empty:
        raise CallFailed(f"The {role} is empty now and then, even for requests that it answers.")
    return reply


def _uncached(request: Request) -> Request:
    """The request with random white space at its end, so that no cache holds its answer."""
    spaces = "".join(secrets.choice(" \t") for _ in range(24))
    if isinstance(request, DrawRequest):
        return replace(request, prompt=request.prompt + spaces)
    *earlier, last = request.messages
    *parts, end = last.content
    parts += [end + spaces] if isinstance(end, str) else [end, spaces]
    return replace(request, messages=(*earlier, Message(last.role, tuple(parts))))
