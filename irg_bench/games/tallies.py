"""Pooled measures: figures computed from counts summed over episodes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

#: The sum of some episodes' `Measurement.counts`. A name that none of them has reads as 0.
Totals: TypeAlias = Mapping[str, float]


@dataclass(frozen=True)
class Row:
    label: str
    #: None where there is nothing to work it out from.
    value: float | None
    #: How many cases stand behind it.
    count: float
    #: Its place on a plot's horizontal axis.
    x: float | None = None


@dataclass(frozen=True, kw_only=True)
class Breakdown:
    """A small table of a game's own. Reports and comparisons show it, and add the intervals."""

    #: Its key in JSON.
    name: str
    title: str
    #: How to read it, in a sentence or two.
    note: str
    #: The headings of a row's label, value and count.
    headings: tuple[str, str, str]
    #: No rows leave the table out.
    rows: Callable[[Totals], Sequence[Row]]
    #: `diagonal` is a line on axes from 0 to 100, drawn beside y = x.
    plot: Literal["line", "diagonal"] | None = None


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None
