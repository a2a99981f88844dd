"""A round as its `spec` states it, and how it is dealt for play."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from irg_bench.errors import InputError
from irg_bench.games.grounding.settings import GroundingSettings
from irg_bench.images import image_hash
from irg_bench.io.files import digest
from irg_bench.targets.target import Target

MAX_CANDIDATES = 36
MAX_DESCRIPTION = 2000

Attributes: TypeAlias = dict[str, str]
_Text: TypeAlias = Annotated[str, Field(min_length=1, max_length=MAX_DESCRIPTION)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)


class Item(_Record):
    """One target of a round."""

    #: Its place among the round's stored images, from 0. This is the answer key.
    candidate: int = Field(ge=0)
    attributes: Attributes = Field(default_factory=dict)
    description: _Text
    #: The opening under PARTIAL. Where there is none, it is taken from the description.
    least_distinguishing: _Text | None = None
    #: Whether the person who heard this description picked the right candidate.
    human_correct: bool | None = None


class Round(_Record):
    #: Where descriptions and attributes come from: `generated`, `human` or `user`.
    source: str = "user"
    #: The vocabulary of its attributes, if it has any.
    context: str | None = None
    #: Each stored image's attributes.
    candidates: tuple[Attributes, ...] = Field(min_length=2, max_length=MAX_CANDIDATES)
    targets: tuple[Item, ...]
    #: The second and later rounds, where each has descriptions of its own.
    repeats: tuple[tuple[Item, ...], ...] = ()

    @model_validator(mode="after")
    def _check_key(self) -> Self:
        for items in (self.targets, *self.repeats):
            key = {item.candidate for item in items}
            if not key or len(key) < len(items) or max(key) >= len(self.candidates):
                raise ValueError("the targets must be one or more different candidates")
        return self

    def items(self, number: int) -> tuple[Item, ...]:
        """The targets of round `number`, from 1, in their stored order."""
        return self.repeats[number - 2] if number > 1 and self.repeats else self.targets

    def to_spec(self) -> str:
        return self.model_dump_json(exclude_defaults=True)


@dataclass(frozen=True)
class Deal:
    number: int
    #: The stored image at each place of the matcher's grid.
    grid: tuple[int, ...]
    #: The stored target at each place of the director's list.
    order: tuple[int, ...]


@functools.lru_cache(maxsize=256)
def read_round(spec: str | None) -> Round:
    """Raises `ValidationError`, which `check` words for the user."""
    return Round.model_validate_json(spec or "")


def deals(round: Round, rounds: int, seed: int) -> Iterator[Deal]:
    for number in range(1, rounds + 1):
        count = len(round.items(number))
        # People's descriptions refer to those before them, so their order is kept.
        repeated = number > 1 and not round.repeats
        order = shuffled(count, seed, "targets", number) if repeated else tuple(range(count))
        yield Deal(number, shuffled(len(round.candidates), seed, "grid", number), order)


def shuffled(count: int, *seed: object) -> tuple[int, ...]:
    """By hash, since `random.shuffle` may change between Python releases and a log must replay."""
    return tuple(sorted(range(count), key=lambda index: digest([*seed, index])))


def check(target: Target, settings: GroundingSettings) -> None:
    if not target.spec:
        raise InputError(
            f"{target.id} is not a round of the grounding game. Give --targets a folder of images "
            "with a table that has the columns file_name and description."
        )
    try:
        round = read_round(target.spec)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, ("spec", *first["loc"])))
        raise InputError(
            f"{target.id} is not a round of the grounding game ({where}: {first['msg']})."
        ) from None
    if round.repeats and settings.rounds > (most := len(round.repeats) + 1):
        raise InputError(f"{target.id} has descriptions for {most} rounds. Lower --rounds.")
    hashes = [image_hash(image) for image in target.load_images()]
    if len(hashes) != len(round.candidates):
        raise InputError(
            f"{target.id} has {len(hashes)} image(s), and its spec lists "
            f"{len(round.candidates)} candidates. Give it one image for each."
        )
    for item in round.targets:
        if hashes.count(hashes[item.candidate]) > 1:
            raise InputError(
                f"{target.id} holds the picture of {item.description[:80]!r} twice, so nobody "
                "could tell which is meant. Remove a copy."
            )
