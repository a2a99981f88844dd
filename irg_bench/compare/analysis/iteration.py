"""Does iterating help or hurt, and is a gain due to feedback?"""

import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from irg_bench.compare.analysis.conditions import (
    AlignedRuns,
    Condition,
    Unanswered,
    change,
    matched,
    pooled,
    turn_scores,
)
from irg_bench.compare.analysis.differences import Difference, differences
from irg_bench.compare.analysis.estimates import (
    Estimate,
    Values,
    average,
    count,
    extremes,
    mean,
    ratio,
)
from irg_bench.compare.analysis.ranking import Pair, planned_pairs, tested_pairs
from irg_bench.scoring.summary import Scored


@dataclass(frozen=True)
class Course:
    label: str
    #: An episode that has ended keeps its last score.
    by_turn: list[Estimate]
    #: The mean of the tokens sent so far, for each turn. Empty if the game does not count them.
    tokens: list[float]
    #: The mean over the protocol's turns, if the game measures it.
    mean_turn: Estimate
    #: False for a control whose later turns answer no correction.
    refines: bool
    gain: Difference
    #: Of the turns after the first.
    share_worse: Estimate
    #: With hindsight, which also picks the luckiest rendering.
    best_turn: Estimate
    best_minus_final: Estimate


@dataclass(frozen=True)
class Controlled:
    """The dialogue's score minus that of its otherwise equal control."""

    control: str
    #: "final", or "best": the best turn against the best of as many redrawings.
    measure: str
    label: str
    pairs: int
    #: The smallest and the largest of the pairs' differences.
    range: tuple[float | None, float | None]
    difference: Difference


@dataclass(frozen=True)
class Iteration:
    courses: list[Course]
    #: Each control over all its pairs, and then each pair.
    controls: list[Controlled]
    by_pair: list[Controlled]
    missing_controls: list[str]
    #: Controls with no otherwise equal dialogue.
    unmatched: list[str]
    #: The differences in `mean_turn` between players under one protocol.
    mean_turn_pairs: list[Pair]


def iteration(aligned: AlignedRuns) -> Iteration | Unanswered:
    longest = {
        c: max((len(turn_scores(s)) for repeats in c.episodes for s in repeats), default=1)
        for c in aligned.conditions
    }
    overall, by_pair, unmatched = _controls(aligned)
    if max(longest.values()) < 2 and not by_pair:
        return Unanswered("a run in which an episode has two turns or more")
    gains = differences([condition.gain for condition in aligned.conditions], aligned.strata)
    courses = [
        _course(aligned, condition, gain, longest[condition])
        for condition, gain in zip(aligned.conditions, gains, strict=True)
    ]
    offered = [control.name for control in aligned.game.analyses.controls]
    missing = [name for name in offered if all(row.control != name for row in by_pair)]
    return Iteration(courses, overall, by_pair, missing, unmatched, _mean_turn_pairs(aligned))


def _course(aligned: AlignedRuns, condition: Condition, gain: Difference, turns: int) -> Course:
    strata = aligned.strata
    curve = [
        condition.values(functools.partial(Scored.score_at, turn=turn + 1)) for turn in range(turns)
    ]
    tokens = [
        average(condition.values(functools.partial(_tokens, turn=turn + 1)), strata)
        for turn in range(turns)
    ]
    worse = condition.values(lambda scored: sum(step < -1e-9 for step in _steps(scored)))
    steps = condition.values(lambda scored: len(_steps(scored)))
    regret = condition.values(lambda scored: change(scored.score, _best(scored)))
    return Course(
        label=aligned.label(condition),
        by_turn=[mean(values, strata).within(0, 100) for values in curve],
        tokens=[] if None in tokens else [sent or 0.0 for sent in tokens],
        mean_turn=mean(condition.values(_mean_turn), strata).within(0, 100),
        refines=not condition.control or condition.control.corrects,
        gain=gain,
        share_worse=ratio(worse, steps, strata).within(0, 1),
        best_turn=mean(condition.values(_best), strata).within(0, 100),
        best_minus_final=mean(regret, strata).within(0, 100),
    )


def _mean_turn_pairs(aligned: AlignedRuns) -> list[Pair]:
    means = {condition: condition.values(_mean_turn) for condition in aligned.dialogues}
    pairs = [
        (a, b)
        for a, b in planned_pairs(aligned)
        if a in means and set(a.differs_in(b)) <= set(aligned.roles) and count(means[a] - means[b])
    ]
    return tested_pairs(aligned, pairs, [means[a] - means[b] for a, b in pairs])


def _controls(aligned: AlignedRuns) -> tuple[list[Controlled], list[Controlled], list[str]]:
    found: dict[tuple[str, str], dict[Condition, Values]] = {}
    unmatched = []
    for twins in matched(aligned.conditions, aligned.game.analyses.control or ""):
        dialogue = next((c for c in twins if not c.control), None)
        for control, kind in ((c, c.control) for c in twins if c.control):
            if dialogue is None:
                unmatched.append(aligned.label(control))
                continue
            measures = {"final": dialogue.final - control.final}
            if kind.resamples:
                measures["best"] = _best_over_redrawing(dialogue, control)
            for name, values in measures.items():
                found.setdefault((kind.name, name), {})[dialogue] = values

    each = [(key, {dialogue: own[dialogue]}) for key, own in found.items() for dialogue in own]
    return _tested(aligned, list(found.items())), _tested(aligned, each), unmatched


def _tested(
    aligned: AlignedRuns, family: list[tuple[tuple[str, str], dict[Condition, Values]]]
) -> list[Controlled]:
    tested = differences([pooled(own.values()) for _, own in family], aligned.strata)
    return [
        Controlled(
            *key,
            aligned.in_common(list(own)),
            len(own),
            extremes(own.values(), aligned.strata),
            difference,
        )
        for (key, own), difference in zip(family, tested, strict=True)
    ]


def _best_over_redrawing(dialogue: Condition, redraw: Condition) -> Values:
    """The best of more draws is higher by luck alone, so both sides get the same number."""
    values = []
    for own, others in zip(dialogue.episodes, redraw.episodes, strict=True):
        leads = [
            change(_best(other, len(turn_scores(scored))), _best(scored))
            for scored, other in itertools.product(own, others)
        ]
        found = [lead for lead in leads if lead is not None]
        values.append(sum(found) / len(found) if found else math.nan)
    return np.array(values)


def _mean_turn(scored: Scored) -> float | None:
    return scored.measurement.measures.get("mean_turn") if scored.measurement else None


def _tokens(scored: Scored, turn: int) -> int | None:
    sent = scored.measurement.tokens[:turn] if scored.measurement else ()
    return sent[-1] if sent else None


def _steps(scored: Scored) -> list[float]:
    steps = itertools.starmap(change, itertools.pairwise(turn_scores(scored)))
    return [step for step in steps if step is not None]


def _best(scored: Scored, turns: int | None = None) -> float | None:
    scores = turn_scores(scored)[:turns]
    return None if None in scores else max(score or 0.0 for score in scores)
