"""Telling a model's own empty reply, which counts against it, from an outage, which must not.

A server in trouble may answer 200 with nothing in it. So the game gets an empty reply only when
the same request comes back empty both before and after a control request is answered. The control
is a request that the player has answered before.
"""

import contextlib
from collections import Counter

from irg_bench.errors import InputError
from irg_bench.games.game import Call
from irg_bench.messages import Reply
from irg_bench.players.backend import CallFailed, TryAgain
from irg_bench.players.retries import with_retries
from irg_bench.runs.calls import Caller
from irg_bench.runs.driver import replayed
from irg_bench.runs.folder import RunFolder

_EMPTY = "The reply was empty."
_CONTROL = "A request that was answered before, sent again to check for an outage."
#: Each attempt at the control may be billed, so it gets fewer than other calls.
_CONTROL_ATTEMPTS = 5
#: The run stops when a player that has answered nothing is empty in so many episodes.
_NEVER_ANSWERED = 10


class NoControl(CallFailed):
    """A reply is empty, and its player has answered nothing that could serve as a control."""

    def __init__(self, role: str) -> None:
        super().__init__(
            f"The {role} has given only empty replies so far, as in an outage. "
            "Check its model and server."
        )
        self.role = role


class OutageGuard:
    def __init__(self, folder: RunFolder, caller: Caller) -> None:
        self._folder, self._caller = folder, caller
        self._controls: dict[str, Call] = {}
        self._without_control: Counter[str] = Counter()

    def answer(self, number: int, call: Call) -> Reply:
        """Return the reply that the game is to get. Raises `CallFailed` in an outage."""
        if not self._can_have_outage(call.role):
            return self._caller.send(number, call)
        for _ in range(2):
            reply = self._caller.send(number, call, if_empty=_EMPTY)
            if not reply.is_empty:
                self._controls[call.role] = call
                return reply
        self._send_control(number, call.role)
        return self._caller.send(number, call)

    def control(self, role: str) -> Call | None:
        if role not in self._controls and (logged := self._logged_control(role)):
            self._controls[role] = logged
        return self._controls.get(role)

    def _can_have_outage(self, role: str) -> bool:
        player = self._caller.players[role]
        # The user's code may wrap a service. With one target there is nothing to compare it on.
        own_code = player.spec.backend == "python" and len(self._folder.target_lines) > 1
        return own_code or player.backend.billing is not None

    def _send_control(self, number: int, role: str) -> None:
        gate, retry = self._caller.gate, self._caller.players[role].retry
        if (control := self.control(role)) is None:
            self._without_control[role] += 1
            if self._without_control[role] >= _NEVER_ANSWERED:
                gate.close(str(NoControl(role)))
            raise NoControl(role)

        def attempt() -> Reply:
            reply = self._caller.send(number, control, unused=_CONTROL)
            if reply.is_empty:
                raise TryAgain(
                    f"The {role} gives empty replies, even to a request that it answered before. "
                    "Its service may be down."
                )
            return reply

        fewer = retry.model_copy(update={"attempts": min(retry.attempts, _CONTROL_ATTEMPTS)})
        try:
            with_retries(attempt, fewer, gate.say, gate.sleep)
        except CallFailed as error:
            gate.close(str(error))
            raise

    def _logged_control(self, role: str) -> Call | None:
        for number, log in enumerate(self._folder.logs()):
            if any(line.role == role for line in log.calls):
                with contextlib.suppress(InputError):
                    for call, reply in replayed(self._folder.play(number), log, self._folder.image):
                        if call.role == role and not reply.is_empty:
                            return call
        return None
