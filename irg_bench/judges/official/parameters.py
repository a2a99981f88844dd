"""A judge file: how many points each measure costs, and what that was fitted on."""

import itertools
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
from irg_bench.judges.official.catalogue import (
    BROAD,
    CONTENT,
    FIRST_MEASURES,
    GROUPS,
    MEASURES,
    MEASURES_VERSION,
    NATURAL,
    READ,
)

FORMAT_VERSION = 2
PROXY_NOTE = "calibrated on proxy tasks"
#: All differences of detail together cost at most this, each less than the one before. So one
#: wrong bar is dear, and between pictures that differ everywhere the broad measures decide.
DETAIL_POINTS = 45.0
#: Where every detail agrees, what the broad measures see is style, and they count this much.
STYLE_SHARE = 0.2
#: Text costs e times less once this much is lost, so that poor drawings are still told apart.
TEXT_FADING = 80.0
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
    steepness: Annotated[float, Field(ge=0.5, le=10)] = 2
    #: Whether it is for photographs and paintings, or for figures. Text counts in both.
    natural: bool = False

    @property
    def is_broad(self) -> bool:
        return self.measure in (CONTENT if self.natural else BROAD)

    def cost(self, value: float) -> float:
        return self.points * rise(value, self.half, self.steepness)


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
        terms = [term.model_dump(exclude_defaults=True) for term in self.terms]
        return f"{self.measures_version}-{digest([terms, self.spread])[:12]}"

    def score(self, measures: Mapping[str, float]) -> float:
        lost = float(combine(*(sum(part.values()) for part in self._costs(measures)))[0])
        level = _level(100) - lost
        return min(100.0, (level + math.hypot(level, 2 * _KNEE)) / 2) if lost else 100.0

    def explain(self, measures: Mapping[str, float]) -> dict[str, float]:
        """The points lost in each group. With the score they add up to 100."""
        parts = self._costs(measures)
        sums = [sum(part.values()) for part in parts]
        # Details, then broad differences, then text: what each adds, shared among its groups.
        totals = [combine(*sums[:count], *[0.0] * (3 - count))[0] for count in range(4)]
        scale = (100 - self.score(measures)) / (totals[-1] or 1)
        added = [(after - before) * scale for before, after in itertools.pairwise(totals)]
        return {
            group: sum(
                points * part[group] / whole
                for points, part, whole in zip(added, parts, sums, strict=True)
                if whole
            )
            for group in GROUPS
        }

    def _costs(self, measures: Mapping[str, float]) -> list[dict[str, float]]:
        """What details, broad differences and text cost before they are combined, by group."""
        parts = [dict.fromkeys(GROUPS, 0.0) for _ in range(3)]
        for term in self.terms:
            name = term.measure
            share = measures[NATURAL] if term.natural else 1 - measures[NATURAL]
            part, share = (2, 1) if name in READ else (int(term.is_broad), share)
            parts[part][MEASURES[name]] += share * term.cost(measures[name])
        return parts

    def preference(self, a: float, b: float) -> float:
        """The probability that a person prefers the image scored `a` to the one scored `b`."""
        return (1 + math.tanh((_level(a) - _level(b)) / self.spread / 2)) / 2

    def matches(self, other: "Parameters") -> bool:
        """Whether two fits agree as closely as different processors' arithmetic allows."""
        return abs(self.spread - other.spread) < 0.05 and all(
            abs(self._cost(term) - other._cost(term)) < 0.1 for term in (*self.terms, *other.terms)
        )

    def _cost(self, at: Term) -> float:
        alike = (t for t in self.terms if (t.measure, t.natural) == (at.measure, at.natural))
        return sum(term.cost(at.half) for term in alike)

    def write(self, path: Path) -> None:
        write_atomic(path, (json.dumps(self.model_dump(), indent=1) + "\n").encode())


def rise(value: Amount, half: float, steepness: float) -> Amount:
    """From 0 towards 1, slowly at first, so that the traces which style leaves cost little."""
    risen: Amount = value**steepness / (value**steepness + half**steepness)
    return risen


def combine(detail: Amount, broad: Amount, text: Amount) -> tuple[Amount, Amount, Amount]:
    """The points lost in all, and their derivatives by the first two sums."""
    agreeing = math.e ** (-detail / DETAIL_POINTS)
    counted = 1 - (1 - STYLE_SHARE) * agreeing
    lost = DETAIL_POINTS * (1 - agreeing) + counted * broad
    misread = text * math.e ** (-lost / TEXT_FADING)
    kept = 1 - misread / TEXT_FADING
    by_detail = agreeing * (1 + (1 - STYLE_SHARE) * broad / DETAIL_POINTS)
    return lost + misread, kept * by_detail, kept * counted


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
    if parameters.measures_version not in range(1, MEASURES_VERSION + 1):
        raise InputError(
            f"{path} was fitted on version {parameters.measures_version} of the judge's measures, "
            f"and this irg-bench has up to {MEASURES_VERSION}. Upgrade irg-bench, or fit it again."
        )
    known = FIRST_MEASURES if parameters.measures_version == 1 else set(MEASURES)
    if strange := {term.measure for term in parameters.terms} - known:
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
