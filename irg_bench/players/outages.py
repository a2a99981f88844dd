"""Telling a model's own empty reply, which counts against it, from an outage, which must not.

A server in trouble may answer 200 with nothing in it. So the game gets an empty reply only when
the same request comes back empty both before and after a control request is answered. The control
is a request that the player has answered before.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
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
#: Fewer tokens than this are next to no output.
_FEW_TOKENS = 8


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
    """A control must go where its request went, and edits may have their own address or model."""
    spec, billing = player.spec, player.backend.billing
    apart = billing and billing.draws and spec.backend != "gemini"
    if spec.backend == "inference":
        apart = bool(spec.options.keys() & {"edit_model", "edit_provider"})
    return "edit" if apart and isinstance(request, DrawRequest) and request.previous else ""


def without_false_cap(reply: Reply, cap: int | None) -> Reply:
    """A reply that claims to have met its token cap, with nothing to show for it, is empty."""
    used = max(reply.usage.output_tokens, reply.usage.reasoning_tokens)
    false = reply.stop == "length" and used < min(cap or _FEW_TOKENS, _FEW_TOKENS)
    return ended if false and (ended := replace(reply, stop="end")).is_empty else reply


@dataclass
class OutageCheck:
    """What one player has shown in this start."""

    role: str
    retry: Retry
    #: By endpoint, the last request that was answered.
    controls: dict[str, Request] = field(default_factory=dict)
    #: Once a control has come back empty, no empty reply stands.
    _flaky: bool = False
    _passed: bool = False
    #: Whether controls end in a number, since white space may be what silences this player.
    _numbered: bool = False

    def checked(
        self,
        asked: Request,
        reply: Reply,
        send: Send,
        gate: Gate,
        where: str = "",
        other_control: Callable[[], Request | None] = lambda: None,
    ) -> Reply:
        """Return the reply that the game is to get to `asked`, whose first reply is `reply`."""
        if reply.is_empty and (reply := send(asked, if_empty=EMPTY)).is_empty:
            if (control := self.controls.get(where) or other_control()) is None:
                raise NoControl(self.role)
            self._send_control(self.controls.setdefault(where, control), send, gate)
            if not self._flaky:
                reply = send(asked)
            elif (reply := send(asked, if_empty=EMPTY)).is_empty:
                raise CallFailed(
                    f"The {self.role} is empty now and then, even for requests that it answers."
                )
        if not reply.is_empty:
            self.controls[where] = asked
        return reply

    def _send_control(self, control: Request, send: Send, gate: Gate) -> None:
        def attempt() -> Reply:
            # Twice at first, or a server that answers every fourth call could pass each time.
            for nth in range(1 if self._passed or self._flaky else 2):
                numbered = self._numbered
                if (reply := send(_uncached(control, numbered), unused=_CONTROL)).is_empty:
                    # The added spaces may be the cause, unless the player has answered them before.
                    if nth or numbered or (self._passed and not self._numbered):
                        self._flaky = True
                    else:
                        self._numbered = True
                    raise TryAgain(
                        f"The {self.role} gives empty replies, even to a request that it answered "
                        "before. Its service may be down."
                    )
            self._passed = True
            return reply

        attempts = min(max(self.retry.attempts, 2), _CONTROL_ATTEMPTS)
        retry = self.retry.model_copy(update={"attempts": attempts})
        try:
            with_retries(attempt, retry, gate.say, gate.sleep)
        except CallFailed as error:
            raise Outage(str(error)) from error


def _uncached(request: Request, numbered: bool) -> Request:
    """The request with random white space or a number at its end, so that no cache answers it."""
    spaces = "".join(secrets.choice(" \t") for _ in range(24))
    added = f" ({secrets.randbelow(10**8)})" if numbered else spaces
    if isinstance(request, DrawRequest):
        return replace(request, prompt=request.prompt + added)
    *earlier, last = request.messages
    *parts, end = last.content
    parts += [end + added] if isinstance(end, str) else [end, added]
    return replace(request, messages=(*earlier, Message(last.role, tuple(parts))))
