"""Episode and turn records, in one shape for every game."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Outcome: TypeAlias = Literal["done", "max_turns", "refused", "invalid", "error"]


@dataclass(frozen=True)
class Turn:
    #: What each role said, as its partner received it, in the order spoken.
    messages: Mapping[str, str]
    #: The hash of the picture that the turn produced.
    image: str | None = None
    #: The game's own facts about the turn, as JSON.
    data: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Ending:
    outcome: Outcome
    reason: str
    turns: tuple[Turn, ...]


class GaveUp(Exception):
    """A player refused, or gave nothing usable. Unless the rules catch it, the episode ends."""

    def __init__(self, outcome: Outcome, reason: str, turns: tuple[Turn, ...] = ()) -> None:
        super().__init__(reason)
        self.outcome, self.turns = outcome, turns


@dataclass(frozen=True, kw_only=True)
class Episode:
    id: str
    category: str
    difficulty: str | None
    #: The hashes of the target's pictures.
    target_images: tuple[str, ...]
    #: JSON text of what the target was drawn from.
    spec: str | None = None
    credit: str | None = None
    license: str | None = None
    #: None until the episode has ended.
    outcome: Outcome | None
    reason: str
    turns: tuple[Turn, ...]
    #: The settings that it was played with. None if unknown, as for images made elsewhere.
    settings: Mapping[str, Any] | None = None

    @property
    def finished(self) -> bool:
        """Whether it has an ending that counts. An `error` is played on when the run resumes."""
        return self.outcome not in (None, "error")
