"""A judge file: how many points each measure costs, and what that was fitted on."""

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from irg_bench.errors import InputError, check_format_version
from irg_bench.io.files import digest, write_atomic

FORMAT_VERSION = 1
PROXY_NOTE = "calibrated on proxy tasks"
#: Raise this whenever a change to the code could move a measure.
MEASURES_VERSION = 1
DETAIL = (
    *("lines_share", "lines_peak", "lines_swap", "far_lines_peak", "far_lines_swap"),
    *("marks_share", "marks_peak", "spots_swap", "far_edges_share", "outline"),
    *("hues_peak", "hues_swap", "strokes_peak", "fill_share", "fill_peak", "fill_swap"),
    *("moved", "resized", "odd_part"),
)
BROAD = (
    *("subject", "early_variety", "late_variety", "parts", "strangest_parts"),
    *("balance", "far_hues_share"),
)
MEASURES = (*DETAIL, *BROAD)
#: All differences of detail together cost at most this, each less than the one before. So one
#: wrong bar is dear, and between pictures that differ everywhere the broad measures decide.
DETAIL_POINTS = 45.0
#: Where every detail agrees, what the broad measures see is style, and they count this much.
STYLE_SHARE = 0.2
#: The score at which the scale is halfway from falling point for point to lying flat.
_KNEE = 5.0
#: Room for the hashes of a million reference images.
_MOST_BYTES = 20_000_000
_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"

Amount = TypeVar("Amount", float, NDArray[np.float64])
Positive = Annotated[float, Field(ge=1e-9, le=1e6)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Term(_Record):
    """Costs up to `points` as a measure grows, and half of that when it equals `half`."""

    measure: str
    half: Positive
    points: Positive


class Origin(_Record):
    #: How many of each source.
    triplets: dict[str, int]
    probes: int
    #: A hash of the pairs of images.
    inputs: str
    #: The `reference_hash` of each reference image. Names and splits change, and these do not.
    references: tuple[str, ...]


class Parameters(_Record):
    format_version: int = FORMAT_VERSION
    name: Annotated[str, Field(pattern=f"^{_NAME}$")]
    note: str
    measures_version: int = MEASURES_VERSION
    #: The difference in points that multiplies the odds of a preference by e.
    spread: Positive
    terms: Annotated[tuple[Term, ...], Field(min_length=1)]
    fitted_on: Origin

    @property
    def version(self) -> str:
        terms = [term.model_dump() for term in self.terms]
        return f"{self.measures_version}-{digest([terms, self.spread])[:12]}"

    def score(self, measures: Mapping[str, float]) -> float:
        detail, broad = (
            sum(t.points * rise(measures[t.measure], t.half) for t in self.terms if t.measure in of)
            for of in (DETAIL, BROAD)
        )
        lost = float(combine(detail, broad)[0])
        level = _level(100) - lost
        return min(100.0, (level + math.hypot(level, 2 * _KNEE)) / 2) if lost else 100.0

    def preference(self, a: float, b: float) -> float:
        """The probability that a person prefers the image scored `a` to the one scored `b`."""
        return (1 + math.tanh((_level(a) - _level(b)) / self.spread / 2)) / 2

    def matches(self, other: "Parameters") -> bool:
        """Whether two fits agree as closely as different processors' arithmetic allows."""
        return abs(self.spread - other.spread) < 0.05 and all(
            abs(self._cost(measure, value) - other._cost(measure, value)) < 0.1
            for measure, value in ((t.measure, t.half) for t in (*self.terms, *other.terms))
        )

    def _cost(self, measure: str, value: float) -> float:
        return sum(t.points * rise(value, t.half) for t in self.terms if t.measure == measure)

    def write(self, path: Path) -> None:
        write_atomic(path, (json.dumps(self.model_dump(), indent=1) + "\n").encode())


def rise(value: Amount, half: Amount) -> Amount:
    """From 0 towards 1, slowly at first, so that the traces which style leaves cost little."""
    return value**2 / (value**2 + half**2)


def combine(detail: Amount, broad: Amount) -> tuple[Amount, Amount, Amount]:
    """The points lost in all, and their derivatives by each of the two sums."""
    agreeing = math.e ** (-detail / DETAIL_POINTS)
    counted = 1 - (1 - STYLE_SHARE) * agreeing
    lost = DETAIL_POINTS * (1 - agreeing) + counted * broad
    return lost, agreeing * (1 + (1 - STYLE_SHARE) * broad / DETAIL_POINTS), counted


def _level(score: float) -> float:
    """Undoes the flattening near 0."""
    return score - _KNEE**2 / max(score, 1e-9)


def read_parameters(path: Path) -> Parameters:
    advice = "Make one with irg judge fit."
    try:
        with path.open("rb") as file:
            found = json.loads(file.read(_MOST_BYTES))
    except OSError as error:
        raise InputError(f"Cannot read the judge file {path}: {error.strerror}. {advice}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path} is not a judge file: it is not JSON. {advice}") from None
    if not isinstance(found, dict) or "terms" not in found:
        raise InputError(f"{path} is not a judge file. {advice}")
    check_format_version(found.get("format_version"), FORMAT_VERSION, path)
    try:
        parameters = Parameters.model_validate(found)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(f"{path} is damaged at {where}: {first['msg']}. {advice}") from None
    if parameters.measures_version != MEASURES_VERSION:
        raise InputError(
            f"{path} was fitted on version {parameters.measures_version} of the judge's measures, "
            f"and this irg-bench has version {MEASURES_VERSION}. Fit it again."
        )
    if strange := {term.measure for term in parameters.terms} - set(MEASURES):
        raise InputError(f"{path} is damaged: there is no measure {min(strange)!r}. {advice}")
    return parameters


def check_destination(path: Path) -> None:
    """Refuse, before a long fit, a path that its judge file could not or should not go to."""
    if path.suffix != ".json" or not re.fullmatch(_NAME, path.stem):
        raise InputError(
            f"{path.name!r} cannot name a judge. Use letters, digits, - and _, as in my-judge.json."
        )
    if path.exists():
        raise InputError(f"{path} exists, and scores may depend on it. Choose another --out.")
    write_atomic(path, b"")
    path.unlink()
