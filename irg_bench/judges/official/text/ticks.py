"""Numbered axes. Two programs may number one scale at different steps, and both be right."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from irg_bench.judges.official.text.reading import Line


@dataclass(frozen=True)
class Scale:
    """Numbers in a row or a column, spaced in proportion to their values."""

    #: 1 for a row, and 1j for a column.
    direction: complex
    #: The value of each tick, by the index of its line.
    ticks: dict[int, float]
    origin: complex
    pixels_a_unit: float

    def place(self, value: float) -> complex:
        return self.origin + self.direction * self.pixels_a_unit * value

    def compares_with(self, other: "Scale") -> bool:
        # Any two numbers are in proportion, so one of the scales must have more.
        return self.direction == other.direction and len(self.ticks) + len(other.ticks) > 4

    @property
    def step(self) -> float:
        return float(np.diff(sorted(self.ticks.values())).min())


def scales(lines: Sequence[Line]) -> Iterator[Scale]:
    values = {index: line.number for index, line in enumerate(lines) if line.number is not None}
    for direction in (1, 1j):
        places = {index: lines[index].box.centre / direction for index in values}
        left = set(values)
        for first in values:
            reach = 0.9 * lines[first].box.height
            row = [i for i in sorted(left) if abs((places[i] - places[first]).imag) < reach]
            along, said = (
                np.array([places[i].real for i in row]),
                np.array([values[i] for i in row]),
            )
            best: list[int] = []
            for a, b in itertools.pairwise(np.argsort(along)):
                if said[a] != said[b] and (gap := along[b] - along[a]) > 4:
                    slope = gap / (said[b] - said[a])
                    off = np.abs(along[a] + slope * (said - said[a]) - along)
                    best = max(best, np.flatnonzero(off < 0.15 * gap + 1).tolist(), key=len)
            best = [best[at] for at in _evenly_stepped(said[best])]
            if len(best) >= 2:
                slope, start = np.polyfit(said[best], along[best], 1)
                ticks = {row[at]: float(said[at]) for at in best}
                left -= ticks.keys() if len(ticks) > 2 else {first}
                yield Scale(direction, ticks, direction * complex(start, places[first].imag), slope)


def _evenly_stepped(values: np.typing.NDArray[np.float64]) -> list[int]:
    """The indices of the values that are whole multiples of their usual step."""
    steps = np.sort(np.diff(np.sort(values)))
    if not steps.size or not steps.all():
        return []
    multiples = values / steps[(len(steps) - 1) // 2]
    return np.flatnonzero(np.abs(multiples - multiples.round()) < 0.01).tolist()


def spare_ticks(
    ours: Sequence[Scale], theirs: Sequence[Scale], apart: Callable[[complex, complex], float]
) -> dict[int, float]:
    """Our ticks that the other picture has no need of, each with the share of a label it costs.

    `apart` is the distance from a point of ours to one of theirs, as a share of the page.
    """
    spare = {}
    for own, other in itertools.product(ours, theirs):
        ends = min(own.ticks.values()), max(own.ticks.values())
        if not own.compares_with(other) or any(
            apart(own.place(end), other.place(end)) > 0.05 for end in ends
        ):
            continue
        low, high = min(other.ticks.values()), max(other.ticks.values())
        for index, value in own.ticks.items():
            steps = (value - low) / other.step
            if abs(steps - round(steps)) > 0.01:
                spare[index] = 0.0
            elif not low <= value <= high:
                spare[index] = 0.15 * bool(np.isclose(own.step, other.step))
    return spare
