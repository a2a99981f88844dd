"""What a game provides. A game is rules alone: no disk, network or model."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeAlias, TypeVar

from PIL.Image import Image
from pydantic import BaseModel, ConfigDict, ValidationError

from irg_bench.errors import InputError, unknown
from irg_bench.files import digest
from irg_bench.games.episode import Ending, Episode, Turn
from irg_bench.messages import Reply, Request
from irg_bench.players.backend import Kind
from irg_bench.players.player import Baseline
from irg_bench.targets.target import Target

#: The hashes of a target and a rendering, for a judge to compare.
Pair: TypeAlias = tuple[str, str]


@dataclass(frozen=True)
class Role:
    kind: Kind
    default: str
    baselines: Mapping[str, Baseline]


@dataclass(frozen=True)
class Call:
    role: str
    request: Request
    #: The turns finished so far, so that they are kept if the episode goes no further.
    turns: tuple[Turn, ...]
    #: What this role may know, in a form that a script can read. Only baselines receive it.
    facts: Mapping[str, Any] = field(default_factory=dict)


Play: TypeAlias = Generator[Call, Reply, Ending]


@dataclass(frozen=True)
class Measurement:
    """A finished episode's numbers. None stands wherever the judge gave no score."""

    score: float | None
    #: The score as it stood after each turn.
    by_turn: tuple[float | None, ...]
    measures: Mapping[str, float | None]


@dataclass(frozen=True)
class Panel:
    """One frame of an episode's film strip."""

    title: str
    image: str | Image | None
    text: str = ""
    note: str = ""
    #: The turn, from 1, whose score belongs on this frame.
    turn: int | None = None


class Settings(BaseModel):
    """A game's settings. Subclasses declare them; any other name is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        for name in given.keys() - cls.model_fields.keys():
            raise unknown("setting", name, cls.model_fields)
        # Every setting that is text is one of a few lower-case words.
        values = {k: v.lower() if isinstance(v, str) else v for k, v in given.items()}
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            raise InputError(
                f"{name} (--{name.replace('_', '-')}) cannot be {first['input']!r}. {first['msg']}."
            ) from None


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True, kw_only=True)
class Game(Generic[S]):
    name: str
    #: The dataset config that holds its targets.
    config: str
    roles: Mapping[str, Role]
    settings: type[S]
    #: The hash of its prompts and of its rules' version.
    prompts_hash: str
    #: How a table words each of its measures.
    measure_labels: Mapping[str, str]
    play: Callable[[Target, S, int], Play]
    #: For each role, the calls in a full-length episode, without and with asking again.
    most_calls: Callable[[Target, S], Mapping[str, tuple[int, int]]]
    #: What a judge must compare before `measure` can work. A game scored exactly has none.
    comparisons: Callable[[Episode], list[Pair]]
    measure: Callable[[Episode, Mapping[Pair, float | None]], Measurement]
    view: Callable[[Episode], list[Panel]]


def derive_seed(*parts: object) -> int:
    """A seed that depends on `parts` alone. 31 bits, since some providers take no more."""
    return int(digest(parts)[:8], 16) >> 1
