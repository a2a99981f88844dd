"""Which kinds of correction are followed by gains?

A low score tends to rise whatever is said, so words that answer low scores would look helpful.
Corrections are therefore compared where the episode stood alike. It is still only an association.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from irg_bench.compare.analysis.conditions import AlignedRuns, Condition, Level, turn_scores
from irg_bench.compare.analysis.differences import corrected
from irg_bench.compare.analysis.estimates import Estimate, Values, Welch
from irg_bench.compare.analysis.lexicon import KINDS
from irg_bench.scoring.summary import Scored

#: A kind must be used, and also left unused, on this many targets.
LEAST_TARGETS = 10


@dataclass(frozen=True)
class Correction:
    scored: Scored
    target: int
    #: From 0, so the first correction is turn 1.
    turn: int
    words: list[str]
    kinds: frozenset[str]
    phrases: int
    repeated: int


@dataclass(frozen=True)
class Followed:
    """The change in score after a correction with this kind, minus that after one without."""

    name: Level
    kind: str
    corrections: int
    unadjusted: float | None
    adjusted: Estimate
    p: float | None
    p_corrected: float | None = None


def followed_by_gains(
    aligned: AlignedRuns, role: str, corrections: Mapping[Condition, Sequence[Correction]]
) -> list[Followed]:
    by_speaker = defaultdict(list)
    firsts = _first_scores(aligned)
    for condition, own in corrections.items():
        if judged := [c for c in own if _judged(c)]:
            by_speaker[condition.levels[role]].append(_adjust(aligned, judged, firsts))
    rows = [row for name, parts in by_speaker.items() for row in _fit(name, parts)]
    return [
        replace(r, p_corrected=p) for r, p in zip(rows, corrected([r.p for r in rows]), strict=True)
    ]


@dataclass(frozen=True)
class _Part:
    """One condition's corrections. The columns are the change in score, then the kinds."""

    targets: list[int]
    raw: Values
    #: What is left of `raw` once the episode's standing is allowed for.
    adjusted: Values
    parameters: int


def _judged(correction: Correction) -> bool:
    scores = turn_scores(correction.scored)
    return correction.turn < len(scores) and None not in scores[: correction.turn + 1]


def _first_scores(aligned: AlignedRuns) -> list[list[float]]:
    return [
        [score for own in repeats for s in own if (score := s.score_at(1)) is not None]
        for repeats in zip(*(condition.episodes for condition in aligned.conditions), strict=True)
    ]


def _adjust(
    aligned: AlignedRuns, corrections: Sequence[Correction], firsts: list[list[float]]
) -> _Part:
    ease = [sum(own) / max(len(own), 1) for own in firsts]
    raw, standing = [], []
    for c in corrections:
        *earlier, after = (score or 0.0 for score in turn_scores(c.scored)[: c.turn + 1])
        raw.append([after - earlier[-1], *(kind in c.kinds for kind in KINDS)])
        history = [earlier[-1], earlier[-2:][0], sum(earlier) / len(earlier), earlier[0]]
        standing.append([*history, ease[c.target], math.log1p(len(c.words))])
    targets, covariates = [c.target for c in corrections], np.array(standing)
    before = covariates[:, 0]
    # Bends at the quartiles, since neither the words nor the gain need follow a straight line.
    bends = np.maximum(before[:, None] - np.quantile(before, [0.25, 0.5, 0.75]), 0)
    groups = [np.array([c.turn for c in corrections]), aligned.strata[targets]]
    design = np.column_stack([covariates, bends, *(g[:, None] == np.unique(g) for g in groups)])
    values = np.array(raw, float)
    fitted, _, rank, _ = np.linalg.lstsq(design, values)
    return _Part(targets, values, values - design @ fitted, int(rank))


def _fit(name: Level, parts: Sequence[_Part]) -> list[Followed]:
    targets = np.concatenate([part.targets for part in parts])
    raw, adjusted = np.vstack([p.raw for p in parts]), np.vstack([p.adjusted for p in parts])
    used = {kind: raw[:, column] > 0 for column, kind in enumerate(KINDS, 1)}
    spread = {
        kind: min(len(set(targets[own].tolist())), len(set(targets[~own].tolist())))
        for kind, own in used.items()
    }
    spare = len(targets) - sum(part.parameters for part in parts) - len(KINDS)
    rows = []
    for column, (kind, own) in enumerate(used.items(), 1):
        fit = Welch(math.nan, math.nan, 0)
        if min(spread[kind], spare) >= LEAST_TARGETS:
            fit = _slope(adjusted, column, targets, spare, spread[kind])
        plain = float(raw[own, 0].mean() - raw[~own, 0].mean()) if spread[kind] else None
        rows.append(Followed(name, kind, int(own.sum()), plain, fit.estimate, fit.p))
    return rows


def _slope(adjusted: Values, column: int, targets: Values, spare: int, spread: int) -> Welch:
    """With the other kinds held equal, and errors clustered by target."""
    from statsmodels.regression.linear_model import OLS

    wanted, others = adjusted[:, [0, column]], np.delete(adjusted, [0, column], axis=1)
    others = others[:, np.abs(others).max(axis=0) > 1e-6]
    change, kind = (wanted - others @ np.linalg.lstsq(others, wanted)[0]).T
    if kind @ kind < 1:  # It all but follows from the rest, so its own part cannot be told.
        return Welch(math.nan, math.nan, 0)
    fit = OLS(change, kind).fit(cov_type="cluster", cov_kwds={"groups": targets})
    # statsmodels sees one parameter, and not those that were fitted before.
    error = float(fit.bse[0]) * math.sqrt((len(targets) - 1) / spare)
    return Welch(float(fit.params[0]), error, spread - 1)
