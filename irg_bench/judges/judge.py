"""What a judge provides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from PIL.Image import Image


@dataclass(frozen=True)
class Verdict:
    """A score from 0 to 100, or None with the reason. Never a stand-in value."""

    score: float | None
    reason: str = ""
    #: A model judge's own words.
    raw: str = ""


class Judge(Protocol):
    """Making a judge loads no weights; its first `score` does."""

    @property
    def name(self) -> str:
        """As `--judge` takes it, without paths or transport options: "irg-1", "dino"."""

    @property
    def version(self) -> str:
        """Changes whenever a score could: weights, parameters, prompt or code."""

    @property
    def note(self) -> str:
        """What must be said wherever the judge is named, or ""."""

    def score(self, target: Image, renderings: Sequence[Image]) -> list[Verdict]:
        """One verdict a rendering. All images have come through `load_image`.

        Raises `InputError` when no pair could be scored: no weights, a bad key.
        """
