"""The `Judge` protocol and its verdicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from PIL.Image import Image


class Label(NamedTuple):
    """Text that differs. `found` is "" for a missing label, and `target` for an invented one."""

    target: str
    found: str


@dataclass(frozen=True)
class Verdict:
    """A score from 0 to 100, or None with the reason. Never a stand-in value."""

    score: float | None
    reason: str = ""
    #: A model judge's own words.
    raw: str = ""
    #: The points lost, by group, such as "text". Empty if the judge does not say.
    lost: Mapping[str, float] = field(default_factory=dict)
    labels: tuple[Label, ...] = ()


class Judge(Protocol):
    """Making a judge loads no weights; its first `score` does.

    A judge with the attribute `parallel = True` is called from one thread a core. One with
    `cached = False` is asked afresh every time.
    """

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
        """Return one verdict a rendering. All images have come through `load_image`.

        Raises `InputError` when no pair could be scored: no weights, a bad key.
        """
