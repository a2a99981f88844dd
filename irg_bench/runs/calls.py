"""Live calls: through the gate to a player, and into the episode's log."""

import functools
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from irg_bench.games.game import Call
from irg_bench.images import image_hash
from irg_bench.io.progress import Progress
from irg_bench.messages import ChatRequest, Reply, Usage, visible_text
from irg_bench.players.backend import CallFailed
from irg_bench.players.limits import Attempt, Gate
from irg_bench.players.player import Player
from irg_bench.runs.log import CallLine, FailureLine, Log, request_hash
from irg_bench.runs.writer import LogWriter


class Caller:
    def __init__(
        self,
        players: Mapping[str, Player],
        calls_at_once: Mapping[str, int],
        gate: Gate,
        writer: LogWriter,
        progress: Progress,
    ) -> None:
        self.players = players
        self.gate = gate
        self._slots = {role: threading.Semaphore(n) for role, n in calls_at_once.items()}
        self._writer = writer
        self._progress = progress
        self._models: dict[str, set[str]] = defaultdict(set)

    def count(self, log: Log) -> None:
        """Count the calls of an earlier start towards the limits."""
        for billed in log.costs(self.players):
            self.gate.count(*billed)
        for call in log.calls:
            self._note_model(call)

    def send(self, number: int, call: Call, *, if_empty: str = "", unused: str = "") -> Reply:
        """Make a call for episode `number`, and log every attempt. Raises as `Gate.call` does.

        `unused` says why the game will not get the reply, and `if_empty` why it will not get an
        empty one. Such a reply is logged as a billed failure, which a replay skips.
        """
        player, request = self.players[call.role], call.request
        if player.baseline and isinstance(request, ChatRequest):
            request = replace(request, facts=call.facts)
        keep = functools.partial(self._keep, number, call, if_empty, unused)
        with self._slots[call.role]:
            try:
                return self.gate.call(call.role, player, request, keep)
            except CallFailed as error:
                raise CallFailed(f"The {call.role} failed: {error}") from error

    def _keep(self, number: int, call: Call, if_empty: str, unused: str, attempt: Attempt) -> None:
        reply = attempt.reply
        if attempt.error or reply is None:
            self._writer.append(number, [_failure_line(call.role, str(attempt.error), attempt)])
        elif why := unused or (reply.is_empty and if_empty):
            self._writer.append(number, [_failure_line(call.role, why, attempt)])
        else:
            line = _call_line(call, reply, attempt)
            self._writer.append(number, [line], reply.image)
            self._note_model(line)
            self._warn(call.role, reply)

    def _warn(self, role: str, reply: Reply) -> None:
        for warning in reply.warnings:
            self._progress.say_once(f"Warning from the {role}: {warning}")
        if reply.stop == "length" and visible_text(reply.text):
            self._progress.say_once(
                f"Warning: a reply of the {role}'s stopped at its token cap, and is used as far as "
                "it got. If that is unfinished reasoning, raise max_tokens in a new folder."
            )

    def _note_model(self, line: CallLine) -> None:
        models = self._models[line.role]
        if line.model and line.model not in models:
            models.add(line.model)
            if len(models) > 1:
                self._progress.say_once(
                    f"Warning: the {line.role}'s replies come from more than one model "
                    f"({', '.join(sorted(models))}). Name a dated snapshot to keep to one."
                )


def _failure_line(role: str, message: str, attempt: Attempt) -> FailureLine:
    reply = attempt.reply
    return FailureLine(
        role=role,
        message=message,
        time=_now(),
        traceback=attempt.error.traceback if attempt.error else "",
        billed=reply is not None,
        text=reply.text if reply else "",
        usage=reply.usage if reply else Usage(),
        cost=attempt.cost,
        at_most=attempt.at_most,
    )


def _call_line(call: Call, reply: Reply, attempt: Attempt) -> CallLine:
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
        latency=round(attempt.seconds, 3),
        cost=attempt.cost,
        time=_now(),
    )


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
