"""Gathering all that is wrong with an archive, in words that are safe to show."""

from collections.abc import Iterable, Sequence
from typing import Any

from irg_bench.archive.format import HIDDEN
from irg_bench.errors import InputError

_MOST_PROBLEMS = 300
_MOST_PLACES = 10


class Refused(InputError):
    """An archive cannot be taken in. Each of `problems` is one line of plain text."""

    def __init__(self, problems: Iterable[str]) -> None:
        self.problems = [one_line(problem) for problem in problems]
        listed = "".join(f"\n  - {problem}" for problem in self.problems)
        super().__init__(f"The archive is refused:{listed}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Refused, (self.problems,)


class Fault(InputError):
    """One thing wrong with one part of an archive, after which the rest can still be checked."""


class Problems:
    """The same fault in many places is one problem, so that it cannot crowd out the others."""

    def __init__(self) -> None:
        self._places: dict[str, dict[str, None]] = {}
        self._left_out = 0

    def __bool__(self) -> bool:
        return bool(self._places)

    def add(self, where: str, what: object) -> None:
        if str(what) in self._places or len(self._places) < _MOST_PROBLEMS:
            self._places.setdefault(str(what), {})[one_line(where, 120)] = None
        else:
            self._left_out += 1

    def refusal(self) -> Refused:
        lines = [f"{some(list(places))}: {what}" for what, places in self._places.items()]
        if self._left_out:
            lines.append(f"There are {self._left_out} more problems.")
        return Refused(lines)


def some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_PLACES
    return ", ".join(names[:_MOST_PLACES]) + (f" and {more} more" if more > 0 else "")


def one_line(text: str, longest: int = 2000) -> str:
    shown = HIDDEN.sub("\N{REPLACEMENT CHARACTER}", " ".join(text[:longest].split()))
    return shown + ("…" if len(text) > longest else "")


def quoted(value: object) -> str:
    return one_line(repr(value), 60)
