"""What a generated category provides. Each module of `categories/` is one."""

import random
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias

from PIL.Image import Image

SIZE = 512

Difficulty: TypeAlias = Literal["easy", "hard"]
#: Plain JSON that fixes the picture exactly. Its "kind" names the variety, such as "stacked".
Spec: TypeAlias = dict[str, Any]
EditKind: TypeAlias = Literal["value", "count", "position", "colour", "line", "arrow", "label"]


@dataclass(frozen=True)
class Style:
    """How a drawing may differ while showing the same thing. Targets use the defaults."""

    #: A family that matplotlib ships, in place of the specification's own.
    font: str | None = None
    font_scale: float = 1.0
    line_scale: float = 1.0


@dataclass(frozen=True)
class Edit:
    """A specification with one mistake that a person would see at a glance."""

    kind: EditKind
    what: str
    spec: Spec


class Category(Protocol):
    def sample(self, rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
        """A new specification. `index` counts within a difficulty and cycles through the kinds."""

    def draw(self, spec: Spec, style: Style = ...) -> Image:
        """The 512 × 512 RGB picture, from the specification alone."""

    def describe(self, spec: Spec) -> str:
        """Plain English from which a person could redraw it, the most important first."""

    def edits(self, spec: Spec, rng: random.Random) -> list[Edit]:
        """Different single mistakes. An edited specification can be edited again."""
