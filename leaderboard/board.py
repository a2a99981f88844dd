"""A board: the one way in for submissions and decisions, whatever route they take."""

import os
from dataclasses import dataclass
from pathlib import Path

from irg_bench.errors import InputError
from leaderboard.store import Mirror, Store


class TryLater(InputError):
    """A user has reached a rate limit. The same request can succeed later."""


@dataclass(frozen=True)
class Receipt:
    id: str
    status: str
    duplicate: bool

    @property
    def url(self) -> str:
        return f"/submissions/{self.id}"


class Board:
    def __init__(
        self, path: str | os.PathLike[str], *, mirror: Mirror | None = None, on_space: bool = False
    ) -> None:
        self.store = Store(path, mirror)
        self.on_space = on_space

    def submit(self, path: Path, user: str | None) -> Receipt:
        """Returns once the entry is stored. Raises `Refused`, `TryLater` or `NotStored`."""
        raise NotImplementedError
