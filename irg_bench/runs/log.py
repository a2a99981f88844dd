"""An episode's log: one append-only JSON Lines file of calls, failures, turns and endings."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from PIL.Image import Image
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from irg_bench.errors import InputError
from irg_bench.games.episode import Outcome, Turn
from irg_bench.images import image_hash
from irg_bench.io.files import digest, read_lines
from irg_bench.messages import Message, Reply, Request, Stop, Usage
from irg_bench.players.player import Player

# Hashes name files, so nothing else may pass for one.
ImageHash: TypeAlias = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class _Line(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class CallLine(_Line):
    """A call that was answered, with the reply as it came."""

    type: Literal["call"] = "call"
    role: str
    request: str
    text: str
    reasoning: str
    image: ImageHash | None
    stop: Stop
    detail: str
    model: str
    warnings: tuple[str, ...]
    usage: Usage
    #: Seconds that the answered attempt took.
    latency: float
    #: US dollars; None where the price is unknown.
    cost: float | None
    time: str

    def reply(self, load: Callable[[str], Image]) -> Reply:
        return Reply(
            self.text,
            load(self.image) if self.image else None,
            stop=self.stop,
            detail=self.detail,
            reasoning=self.reasoning,
            usage=self.usage,
            model=self.model,
            warnings=self.warnings,
        )


class FailureLine(_Line):
    """An attempt that brought no reply that the game could be given."""

    type: Literal["failure"] = "failure"
    role: str
    message: str
    time: str
    #: Of an exception in the player's Python code.
    traceback: str = ""
    #: Whether the provider may bill it all the same, as it does a corrupt image.
    billed: bool = False
    text: str = ""
    usage: Usage = Usage()
    cost: float | None = None
    #: What it counts as under a cost limit, if it was billed at an unknown cost.
    at_most: float | None = None


class TurnLine(_Line):
    """A turn as the game understood it, so that a run opens without being replayed."""

    type: Literal["turn"] = "turn"
    messages: dict[str, str]
    image: ImageHash | None
    data: dict[str, Any]


class EndLine(_Line):
    """The ending. After an `error`, a resumed run adds more lines, and the ending is void."""

    type: Literal["end"] = "end"
    outcome: Outcome
    reason: str


Line: TypeAlias = CallLine | FailureLine | TurnLine | EndLine
_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="type")])
#: A role, the cost if it is known, and else perhaps the most that it can be.
BilledCost: TypeAlias = tuple[str, float | None, float | None]


@dataclass
class Log:
    calls: list[CallLine] = field(default_factory=list)
    failures: list[FailureLine] = field(default_factory=list)
    turns: list[Turn] = field(default_factory=list)
    end: EndLine | None = None
    #: How often the episode has ended in `error`.
    errors: int = 0

    @property
    def finished(self) -> bool:
        return self.end is not None and self.end.outcome != "error"

    @property
    def billed(self) -> list[CallLine | FailureLine]:
        return [*self.calls, *(line for line in self.failures if line.billed)]

    def costs(self, players: Mapping[str, Player]) -> Iterator[BilledCost]:
        """The cost of each billed attempt. A price given since fills in a missing one."""
        for line in self.billed:
            cost = line.cost
            if not cost and line.role in players:
                cost = players[line.role].cost(line.usage, answered=cost is None or bool(line.text))
            yield line.role, cost, line.at_most if isinstance(line, FailureLine) else None


def read_log(path: Path) -> Log:
    log = Log()
    for number, record in enumerate(read_lines(path), 1):
        try:
            line = _LINE.validate_python(record)
        except ValidationError as error:
            raise InputError(
                f"{path} is damaged at line {number} ({error.errors()[0]['msg']}). "
                "Restore it from a copy."
            ) from None
        log.end = None
        match line:
            case CallLine():
                log.calls.append(line)
            case FailureLine():
                log.failures.append(line)
            case TurnLine():
                log.turns.append(Turn(line.messages, line.image, line.data))
            case EndLine():
                log.end = line
                log.errors += line.outcome == "error"
    return log


def request_hash(request: Request) -> str:
    """Fields at their defaults are left out, so that a new field leaves old logs valid."""
    fields = {
        f.name: _plain(value)
        for f in dataclasses.fields(request)
        if f.name != "facts" and (value := getattr(request, f.name)) != f.default
    }
    return digest(fields)


def _plain(value: object) -> object:
    match value:
        case Image():
            return {"image": image_hash(value)}
        case Message():
            return [value.role, _plain(value.content)]
        case tuple():
            return [_plain(item) for item in value]
    return value
