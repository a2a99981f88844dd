"""Making a live call: through the limits, to the player, and onto the disk."""

import functools
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from PIL.Image import Image

from irg_bench.games.game import Call
from irg_bench.images import image_hash
from irg_bench.io.progress import Progress
from irg_bench.messages import ChatRequest, Reply, Request, visible_text
from irg_bench.players.backend import CallFailed, StopRun
from irg_bench.players.player import Player
from irg_bench.players.retries import with_retries
from irg_bench.runs.gate import Gate, Stopped
from irg_bench.runs.log import CallLine, FailureLine, request_hash
from irg_bench.runs.writer import LogWriter

# So many failed calls in a row by one player are an outage, not bad luck.
_FAILURES_IN_A_ROW = 20


class Caller:
    def __init__(
        self,
        players: Mapping[str, Player],
        calls_at_once: Mapping[str, int],
        gate: Gate,
        writer: LogWriter,
        progress: Progress,
    ) -> None:
        self._players = players
        self._slots = {role: threading.Semaphore(n) for role, n in calls_at_once.items()}
        self._gate = gate
        self._writer = writer
        self._progress = progress
        self._failures: Counter[str] = Counter()
        self._models: dict[str, set[str]] = defaultdict(set)

    def count(self, line: CallLine | FailureLine) -> None:
        """Count a call, live or from an earlier start, towards the limits."""
        if isinstance(line, FailureLine):
            if line.billed:
                self._gate.count(line.role, line.cost)
            return
        self._gate.count(line.role, line.cost_at(self._players[line.role]))
        models = self._models[line.role]
        if line.model and line.model not in models:
            models.add(line.model)
            if len(models) > 1:
                self._progress.say(
                    f"Warning: the {line.role}'s replies come from more than one model "
                    f"({', '.join(sorted(models))}). Name a dated snapshot to keep to one."
                )

    def call(self, number: int, episode_id: str, call: Call) -> Reply:
        """Raises `CallFailed` if the episode must end in `error`, `Stopped` if the run stops."""
        player, role, request = self._players[call.role], call.role, call.request
        if player.baseline and isinstance(request, ChatRequest):
            request = replace(request, facts=call.facts)

        def announce(message: str) -> None:
            self._progress.say(f"{episode_id}, {role}: {message}")

        with self._slots[role]:
            try:
                attempt = functools.partial(self._attempt, number, call, request)
                reply = with_retries(attempt, player.retry, announce, self._gate.sleep)
            except CallFailed as error:
                self._stop_if_hopeless(role, error)
                if isinstance(error, StopRun):
                    raise Stopped from error
                raise CallFailed(f"The {role} failed: {error}") from error
            self._failures[role] = 0
        for warning in reply.warnings:
            self._progress.say_once(f"Warning from the {role}: {warning}")
        if reply.stop == "length" and visible_text(reply.text):
            self._progress.say_once(
                f"Warning: a reply of the {role}'s stopped at its token cap, and is used as far as "
                "it got. If that is unfinished reasoning, raise max_tokens in a new folder."
            )
        return reply

    def _attempt(self, number: int, call: Call, request: Request) -> Reply:
        with self._gate.passing(call.role):
            started = time.monotonic()
            try:
                reply = self._players[call.role].attempt(request)
            except CallFailed as error:
                if isinstance(error, StopRun):  # before this call's place goes to another
                    self._stop_if_hopeless(call.role, error)
                self._keep(number, self._failure_line(call.role, error))
                raise
            self._keep(number, self._line(call, reply, time.monotonic() - started), reply.image)
            return reply

    def _keep(self, number: int, line: CallLine | FailureLine, image: Image | None = None) -> None:
        self._writer.append(number, [line], image)
        self.count(line)
        if self._writer.disk_full:
            self._gate.close("The disk is full. Free some space.")

    def _failure_line(self, role: str, error: CallFailed) -> FailureLine:
        line = FailureLine(role=role, message=str(error), time=_now())
        if error.billed is None:
            return line
        cost = self._players[role].cost(error.billed.usage, answered=True)
        return line.model_copy(update={"billed": True, "text": error.billed.text, "cost": cost})

    def _stop_if_hopeless(self, role: str, error: CallFailed) -> None:
        self._failures[role] += 1
        if isinstance(error, StopRun):
            self._gate.close(f"The {role} cannot go on: {error}")
        elif self._failures[role] >= _FAILURES_IN_A_ROW:
            self._gate.close(f"The {role} failed {_FAILURES_IN_A_ROW} calls in a row: {error}")

    def _line(self, call: Call, reply: Reply, latency: float) -> CallLine:
        answered = bool(reply.text or reply.image)
        return CallLine(
            role=call.role,
            request=request_hash(call.request),
            text=reply.text,
            reasoning=reply.reasoning,
            image=image_hash(reply.image) if reply.image else None,
            stop=reply.stop,
            detail=reply.detail,
            model=reply.model,
            warnings=reply.warnings,
            usage=reply.usage,
            latency=round(latency, 3),
            cost=self._players[call.role].cost(reply.usage, answered=answered),
            time=_now(),
        )


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
