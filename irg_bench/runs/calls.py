"""Making a live call: through the limits, to the player, and onto the disk."""

import functools
import threading
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from irg_bench.games.game import Call
from irg_bench.images import image_hash
from irg_bench.io.progress import Progress
from irg_bench.messages import ChatRequest, Reply, visible_text
from irg_bench.players.backend import CallFailed
from irg_bench.players.limits import Attempt, Gate
from irg_bench.players.player import Player
from irg_bench.runs.log import CallLine, FailureLine, request_hash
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
        self._players = players
        self._slots = {role: threading.Semaphore(n) for role, n in calls_at_once.items()}
        self._gate = gate
        self._writer = writer
        self._progress = progress
        self._models: dict[str, set[str]] = defaultdict(set)

    def count(self, line: CallLine | FailureLine) -> None:
        """Count a call from an earlier start towards the limits."""
        if isinstance(line, FailureLine):
            if line.billed:
                self._gate.count(line.role, line.cost)
            return
        self._gate.count(line.role, line.cost_at(self._players[line.role]))
        self._note_model(line)

    def _note_model(self, line: CallLine) -> None:
        models = self._models[line.role]
        if line.model and line.model not in models:
            models.add(line.model)
            if len(models) > 1:
                self._progress.say(
                    f"Warning: the {line.role}'s replies come from more than one model "
                    f"({', '.join(sorted(models))}). Name a dated snapshot to keep to one."
                )

    def call(self, number: int, call: Call) -> Reply:
        """Raises `CallFailed` if the episode must end in `error`, `Stopped` if the run stops."""
        player, role, request = self._players[call.role], call.role, call.request
        if player.baseline and isinstance(request, ChatRequest):
            request = replace(request, facts=call.facts)

        with self._slots[role]:
            try:
                keep = functools.partial(self._keep, number, call)
                reply = self._gate.call(role, player, request, keep)
            except CallFailed as error:
                raise CallFailed(f"The {role} failed: {error}") from error
        for warning in reply.warnings:
            self._progress.say_once(f"Warning from the {role}: {warning}")
        if reply.stop == "length" and visible_text(reply.text):
            self._progress.say_once(
                f"Warning: a reply of the {role}'s stopped at its token cap, and is used as far as "
                "it got. If that is unfinished reasoning, raise max_tokens in a new folder."
            )
        return reply

    def _keep(self, number: int, call: Call, attempt: Attempt) -> None:
        if attempt.reply and not attempt.error:
            line = _call_line(call, attempt.reply, attempt)
            self._writer.append(number, [line], attempt.reply.image)
            self._note_model(line)
        else:
            self._writer.append(number, [_failure_line(call.role, attempt)])
        if self._writer.disk_full:
            self._gate.close("The disk is full. Free some space.")


def _failure_line(role: str, attempt: Attempt) -> FailureLine:
    return FailureLine(
        role=role,
        message=str(attempt.error),
        time=_now(),
        billed=attempt.reply is not None,
        text=attempt.reply.text if attempt.reply else "",
        cost=attempt.cost,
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
