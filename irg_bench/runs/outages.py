"""Checking a run's empty replies for an outage, and stopping the run in one."""

import contextlib
import functools
from dataclasses import replace

from irg_bench.errors import InputError
from irg_bench.games.game import Call
from irg_bench.messages import Reply, Request
from irg_bench.players.outages import EMPTY, NoControl, Outage, OutageCheck, endpoint
from irg_bench.runs.calls import Caller
from irg_bench.runs.driver import replayed
from irg_bench.runs.folder import RunFolder

#: The run stops when a player that has answered nothing is empty in so many episodes.
_NEVER_ANSWERED = 10


class OutageGuard:
    def __init__(self, folder: RunFolder, caller: Caller) -> None:
        self._folder, self._caller = folder, caller
        self._checks = {role: OutageCheck(role, p.retry) for role, p in caller.players.items()}
        #: By episode, the call whose empty reply had no control.
        self._postponed: dict[int, Call] = {}

    def answer(self, number: int, call: Call) -> Reply:
        """Return the reply that the game is to get. Raises `CallFailed` in an outage."""
        role, player, gate = call.role, self._caller.players[call.role], self._caller.gate

        def send(asked: Request, /, **why: str) -> Reply:
            return self._caller.send(number, replace(call, request=asked), **why)

        # With one target, the user's code has nothing to be compared on.
        alone = player.spec.backend == "python" and len(self._folder.target_lines) == 1
        if alone or not player.can_have_outage:
            return send(call.request)
        where = endpoint(player, call.request)
        logged = functools.partial(self._logged_control, (role, where))
        reply = send(call.request, if_empty=EMPTY)
        try:
            return self._checks[role].checked(call.request, reply, send, gate, where, logged)
        except NoControl as error:
            self._postponed[number] = call
            if len(self._postponed) - len(self.ready()) >= _NEVER_ANSWERED:
                gate.close(str(error))
            raise
        except Outage as error:
            gate.close(str(error))
            raise

    def ready(self) -> list[int]:
        """The episodes that ended for lack of a control, and have one now."""
        # A copy, since other threads may add to it.
        keys = {number: self._key(call) for number, call in dict(self._postponed).items()}
        return [n for n, (role, where) in keys.items() if where in self._checks[role].controls]

    def _key(self, call: Call) -> tuple[str, str]:
        return call.role, endpoint(self._caller.players[call.role], call.request)

    def _logged_control(self, key: tuple[str, str]) -> Request | None:
        for number, log in enumerate(self._folder.logs()):
            if any(line.role == key[0] for line in log.calls):
                with contextlib.suppress(InputError):
                    for call, reply in replayed(self._folder.play(number), log, self._folder.image):
                        if self._key(call) == key and not reply.is_empty:
                            return call.request
        return None
