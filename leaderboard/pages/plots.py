"""The geometry of score curves, which `parts.html` draws as inline SVG in the page's colours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from irg_bench.report.plots import TOKENS_AXIS, Point, axis_top
from leaderboard.ranking import Row


@dataclass(frozen=True)
class Plot:
    title: str
    axis: str
    curves: Sequence[Sequence[Point]]
    #: The x axis starts here.
    first: int

    @property
    def last(self) -> float:
        return max([self.first + 1, *(point.x for curve in self.curves for point in curve)])

    @property
    def top(self) -> int:
        return axis_top([point._asdict() for curve in self.curves for point in curve])

    @property
    def ticks(self) -> range:
        steps = (size * 10**power for power in range(9) for size in (1, 2, 5))
        step = next(step for step in steps if self.last - self.first <= 9 * step)
        return range(self.first, math.floor(self.last) + 1, step)

    def x(self, value: float) -> float:
        return round(45 + 365 * (value - self.first) / (self.last - self.first), 1)

    def y(self, score: float) -> float:
        return round(230 - 215 * score / self.top, 1)


def plots(rows: Sequence[Row]) -> list[Plot]:
    """Score by turn and, where the scores record them, against the tokens sent so far."""
    by_turn = [_curve(row, [turn["turn"] for turn in row.summary["by_turn"]]) for row in rows]
    by_tokens = [_curve(row, row.summary.get("tokens_by_turn") or []) for row in rows]
    found = [Plot("By turn", "Turn", by_turn, 1), Plot("By tokens", TOKENS_AXIS, by_tokens, 0)]
    return found if any(by_tokens) else found[:1]


def _curve(row: Row, xs: Sequence[float]) -> list[Point]:
    turns = zip(xs, row.summary["by_turn"], strict=False)
    return [Point(x, turn["score"], turn["ci95"]) for x, turn in turns if turn["score"] is not None]
