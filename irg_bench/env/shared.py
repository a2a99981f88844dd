"""The players, judge and limits that the environments of one process share."""

import contextlib
import logging
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.games.game import Call
from irg_bench.io.files import digest
from irg_bench.judges import Judge, JudgeSource, get_judge
from irg_bench.judges.cache import ask_judge
from irg_bench.messages import ChatRequest, Reply, Request
from irg_bench.players.backend import CallFailed
from irg_bench.players.limits import Gate, Stopped
from irg_bench.players.outages import OutageCheck, endpoint
from irg_bench.players.player import Player, PlayerSource

T = TypeVar("T")

_log = logging.getLogger(__name__)
# An entry lasts as long as some environment uses it, so that weights are freed with the last one.
_in_use: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()
_making = threading.Lock()


class EnvError(RuntimeError):
    """The episode has no reward: another player or the judge failed, or a limit was reached."""


class Partner:
    """A player of one of the other roles. Any number of threads may call it."""

    def __init__(self, role: str, player: Player, source: PlayerSource | None) -> None:
        if player.interactive:
            raise InputError(f"A person can play the {role} only in irg run or irg_bench.play.")
        try:
            player.prepare()
        except CallFailed as error:
            raise InputError(f"The {role} is not ready: {error}") from error
        self._role, self._player = role, player
        self._source = source  # held, so that no other object gets its id
        self._slots = threading.Semaphore(player.usual_concurrency)
        self._outages = OutageCheck(role, player.retry)
        self._warned: set[str] = set()

    def answer(self, call: Call, gate: Gate | None) -> Reply:
        """Return the reply that the game is to get. Raises `EnvError`."""
        role, request, player = self._role, call.request, self._player
        if player.baseline and isinstance(request, ChatRequest):
            request = replace(request, facts=call.facts)
        gate, where = gate or Gate(say=_log.warning), endpoint(player, request)

        def send(asked: Request, **why: str) -> Reply:
            with self._slots:
                return gate.call(role, player, asked, lambda attempt: None)

        try:
            reply = send(request)
            if player.can_have_outage:
                reply = self._outages.checked(request, reply, send, gate, where)
        except CallFailed as error:
            raise EnvError(f"The {role} failed: {error}") from error
        except Stopped:
            raise EnvError(gate.reason) from None
        for warning in set(reply.warnings) - self._warned:
            self._warned.add(warning)
            _log.warning("Warning from the %s: %s", role, warning)
        return reply


class SharedJudge:
    """A judge with no verdict cache, which a training loop would only fill."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self._turn = threading.Lock()
        self._parallel = False

    def score(self, target: Image, rendering: Image) -> float:
        """Raises `EnvError` if the judge gives no score."""
        with contextlib.nullcontext() if self._parallel else self._turn:
            (verdict,) = ask_judge(self.judge, target, [rendering])
        # The first call runs alone, since it loads the judge's weights.
        self._parallel = getattr(self.judge, "parallel", False)
        if verdict.score is None:
            raise EnvError(f"The judge gave no score: {verdict.reason}")
        return verdict.score


def shared_partner(game: str, role: str, player: Player, source: PlayerSource | None) -> Partner:
    # The identity tells a checkpoint from the one that was in its folder before.
    key = (game, role, _key(source), digest(player.identify()))
    return _shared(key, lambda: Partner(role, player, source))


def shared_gate(partners: Iterable[Partner], max_calls: int | None, max_cost: float | None) -> Gate:
    return _shared(
        (*partners, max_calls, max_cost), lambda: Gate(max_calls, max_cost, _log.warning)
    )


def shared_judge(source: JudgeSource, gate: Gate | None = None) -> SharedJudge:
    judge = get_judge(source, gate)
    return _shared((_key(source), judge.version, gate), lambda: SharedJudge(judge))


def _shared(key: Hashable, make: Callable[[], T]) -> T:
    with _making:
        if (found := _in_use.get(key)) is None:
            found = _in_use[key] = make()
    return cast(T, found)


def _key(source: object) -> Hashable:
    if isinstance(source, tuple | list):
        return tuple(map(_key, source))
    if isinstance(source, str | Path | Mapping):
        return repr(source)
    # A bound method is a new object each time that it is named.
    return id(getattr(source, "__self__", None)), id(getattr(source, "__func__", source))
