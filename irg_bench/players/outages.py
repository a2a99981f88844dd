"""Telling a model's own empty reply, which counts against it, from an outage, which must not.

A server in trouble may answer 200 with nothing in it. So the game gets an empty reply only when
the same request comes back empty both before and after a control request is answered. The control
is a request that the player has answered before.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

from irg_bench.messages import Reply
from irg_bench.players.backend import CallFailed, TryAgain
from irg_bench.players.limits import Gate
from irg_bench.players.retries import Retry, with_retries

Asked = TypeVar("Asked", contravariant=True)

EMPTY = "The reply was empty."
_CONTROL = "A request that was answered before, sent again to check for an outage."
#: Each attempt at the control may be billed, so it gets fewer than other calls.
_CONTROL_ATTEMPTS = 5


class Send(Protocol[Asked]):
    def __call__(self, asked: Asked, /, *, if_empty: str = "", unused: str = "") -> Reply:
        """Make one call. For a log, the keywords say why the game will not get the reply."""


class Outage(CallFailed):
    """The player did not answer the control."""


class NoControl(CallFailed):
    """A reply is empty, and its player has answered nothing that could serve as a control."""

    def __init__(self, role: str) -> None:
        super().__init__(
            f"The {role} has given only empty replies so far, as in an outage. "
            "Check its model and server."
        )
        self.role = role


def after_empty(
    role: str,
    asked: Asked,
    send: Send[Asked],
    find_control: Callable[[], Asked | None],
    retry: Retry,
    gate: Gate,
) -> Reply:
    """Return the reply that the game is to get to `asked`, which has just come back empty."""
    if not (reply := send(asked, if_empty=EMPTY)).is_empty:
        return reply
    if (control := find_control()) is None:
        raise NoControl(role)

    def attempt() -> Reply:
        if (reply := send(control, unused=_CONTROL)).is_empty:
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
    return send(asked)
