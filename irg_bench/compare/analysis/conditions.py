"""Runs laid out for comparison: conditions by the targets that they share."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from irg_bench.compare.analysis.estimates import Strata, Values
from irg_bench.games.episode import Episode
from irg_bench.games.game import Game
from irg_bench.games.presentation import Control
from irg_bench.scoring.summary import Scored

Level: TypeAlias = str | int | float
Measure: TypeAlias = Callable[[Scored], float | None]

#: The factor that tells apart runs with different prompts or rules.
PROMPTS = "prompts"
#: The level of a role that a condition's settings never call.
IDLE = "not called"


@dataclass(frozen=True)
class Unanswered:
    """A question that these runs cannot answer."""

    needs: str


@dataclass(frozen=True, eq=False)
class Condition:
    """The runs with the same players and protocol. Several are repeats."""

    #: A level for every role and setting.
    levels: Mapping[str, Level]
    folders: tuple[str, ...]
    #: For each shared target, its scored episodes.
    episodes: Sequence[Sequence[Scored]]
    #: The folder and the id of each of those.
    sources: Sequence[Sequence[tuple[str, str]]]
    unscored: int
    has_baseline: bool
    #: None for the real dialogue.
    control: Control | None

    def values(self, measure: Measure) -> Values:
        """One value a target, so that repeats never pass for more targets."""
        found = [[v for v in map(measure, repeats) if v is not None] for repeats in self.episodes]
        return np.array([sum(own) / len(own) if own else math.nan for own in found])

    @functools.cached_property
    def final(self) -> Values:
        return self.values(lambda scored: scored.score)

    @functools.cached_property
    def first(self) -> Values:
        return self.values(lambda scored: scored.score_at(1))

    @functools.cached_property
    def gain(self) -> Values:
        return self.values(lambda s: change(s.score_at(1), s.score))

    @functools.cached_property
    def idle(self) -> set[str]:
        return {name for name, level in self.levels.items() if level == IDLE}

    def differs_in(self, other: "Condition") -> list[str]:
        """A role that either leaves out is no difference: the setting that does so is."""
        idle = self.idle | other.idle
        return [n for n, level in self.levels.items() if other.levels[n] != level and n not in idle]


@dataclass(frozen=True)
class AlignedRuns:
    game: Game[Any]
    conditions: tuple[Condition, ...]
    #: Each target's.
    categories: tuple[str, ...]
    difficulties: tuple[str | None, ...]
    notices: tuple[str, ...] = ()

    @property
    def roles(self) -> tuple[str, ...]:
        return tuple(self.game.roles)

    @functools.cached_property
    def strata(self) -> Strata:
        return np.unique(self.categories, return_inverse=True)[1]

    @functools.cached_property
    def factors(self) -> list[str]:
        """The roles and settings that vary."""
        every = self.conditions
        return [n for n in every[0].levels if len({c.levels[n] for c in every} - {IDLE}) > 1]

    @property
    def dialogues(self) -> Sequence[Condition]:
        """The conditions that are not controls, unless there are no others."""
        return [c for c in self.conditions if not c.control] or self.conditions

    def episode(self, target: int) -> Episode:
        """Return one scored episode on this target."""
        return next(s.episode for c in self.conditions for s in c.episodes[target])

    def label(self, condition: Condition) -> str:
        return self.describe(condition, self.factors or self.roles) or "no control"

    def describe(self, condition: Condition, names: Iterable[str]) -> str:
        levels = {name: condition.levels[name] for name in names if name not in condition.idle}
        players = " × ".join(str(levels[role]) for role in self.roles if role in levels)
        control = self.game.analyses.control
        # A mode or a control is a word that needs no explanation. A number does.
        bare = {*self.game.ranking.open_settings, control}
        settings = [
            level if name in bare and isinstance(level, str) else f"{name} {level}"
            for name, level in levels.items()
            if name not in self.roles and (name != control or condition.control)
        ]
        return ", ".join(filter(None, [players, *settings]))

    def contrast(self, a: Condition, b: Condition) -> tuple[str, str]:
        """Name two conditions by what differs between them."""
        one, other = (self.describe(own, a.differs_in(b)) or "no control" for own in (a, b))
        return one, other

    def in_common(self, conditions: Sequence[Condition]) -> str:
        """What these conditions share, and others do not."""
        first = conditions[0]
        varying = {name for other in conditions for name in first.differs_in(other)}
        return self.describe(first, [name for name in self.factors if name not in varying])


def matched(conditions: Iterable[Condition], *factors: str) -> list[list[Condition]]:
    """The sets of conditions that differ in nothing but `factors`."""
    sets = defaultdict(list)
    for condition in conditions:
        sets[tuple(v for k, v in condition.levels.items() if k not in factors)].append(condition)
    return list(sets.values())


def pooled(arrays: Iterable[Values]) -> Values:
    """Each target's mean. One that any condition lacks is left out: the rest would tilt it."""
    return np.asarray(np.mean(list(arrays), axis=0), float)


def on_same_targets(arrays: Sequence[Values]) -> list[Values]:
    missing = np.isnan(arrays).any(axis=0)
    return [np.where(missing, math.nan, values) for values in arrays]


def turn_scores(scored: Scored) -> tuple[float | None, ...]:
    return scored.measurement.by_turn if scored.measurement else ()


def flag(setting: str) -> str:
    return "--" + setting.replace("_", "-")


def change(before: float | None, after: float | None) -> float | None:
    return None if before is None or after is None else after - before
