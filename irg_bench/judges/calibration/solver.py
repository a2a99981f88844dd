"""The Bradley-Terry fit: from measured votes and known-answer cases to costs in points."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from irg_bench.judges.calibration.cases import Role
from irg_bench.judges.official import catalogue
from irg_bench.judges.official.catalogue import MEASURES, NATURAL
from irg_bench.judges.official.parameters import DETAIL_POINTS, Term, combine, rise

Values = NDArray[np.float64]
#: The order of a row of measures.
COLUMNS = (*MEASURES, NATURAL)

#: (better, worse, points between them, weight).
ORDERS: tuple[tuple[Role, Role, float, float], ...] = (
    ("faithful", "wrong", 4, 2.5),
    ("faithful", "wrong_restyled", 4, 0.3),
    ("other_program", "wrong", 18, 0.5),
    ("other_program", "wrong_restyled", 4, 0.1),
    ("partly_invented", "invented", 20, 0.05),
    ("one_error", "two_errors", 4, 0.15),
    ("two_errors", "three_errors", 4, 0.15),
    ("rough", "same_category", 10, 0.15),
)
#: (role, fewest points lost, most points lost, weight). 100 points lost is a score of 5.
BANDS: tuple[tuple[Role, float, float, float], ...] = (
    ("jpeg", 0, 2, 1.0),
    ("resized", 0, 3, 1.0),
    ("faithful", 0, 7, 0.6),
    ("other_program", 0, 12, 0.3),
    ("partly_invented", 35, 60, 0.2),
    ("invented", 82, 110, 0.6),
    ("sketch", 40, 54, 1.0),
    ("sketch_of_another", 105, 150, 0.8),
    ("wrong", 12, 45, 0.1),
    ("rough", 30, 58, 0.8),
    ("misplaced", 65, 200, 0.1),
    ("same_category", 78, 100, 0.5),
    ("other_category", 110, 150, 0.3),
    ("blank", 112, 200, 0.2),
    ("noise", 112, 200, 0.1),
)
#: Photographs are a seventh of the benchmark and few among the cases.
_FAMILY_WEIGHTS = {"photo": 2.0, "sketches": 1.5, "dense": 2.0, "arrows": 2.5}
#: No study has votes on text, so its costs are set here: about 12 points for one false label among
#: twenty, and 55 for all of them. Where the text is the whole picture, all of them cost the rest.
TEXT_TERMS = (
    Term(measure="text_errors", half=0.6, points=7),
    Term(measure="text_share", half=1.3, points=100, steepness=1),
    Term(measure="text_alone", half=1.0, points=100),
)
#: A curve is the share of a measure's range at which it costs half its points, and a steepness.
_FINE = ((0.04, 2), (0.12, 2), (0.36, 2), (1.0, 2))
_COARSE = ((0.1, 2), (0.2, 2), (0.4, 2), (0.8, 2))
#: These rise late, which leaves room between a rough drawing and an unrelated one.
_LATE = ((0.3, 3), (0.45, 3), (0.6, 4), (0.8, 4))
_NEAR_CHANCE = ((0.55, 6), (0.75, 8))
_STEEP = ((0.5, 2), (0.6, 6), (0.8, 8))
_BLENDED = (*catalogue.LEARNED, *catalogue.SPREAD, *catalogue.BARE_SPREAD)
#: Measures, whether they are for photographs and paintings, and their curves.
_OFFERS: tuple[tuple[Iterable[str], bool, Sequence[tuple[float, float]]], ...] = (
    ((*catalogue.DRAWN, "odd_part", *catalogue.BARE), False, _FINE),
    (_BLENDED, False, _LATE),
    (catalogue.DENSE, False, _NEAR_CHANCE),
    ((*catalogue.DRAWN, "odd_part"), True, _FINE[2:]),
    (catalogue.SCENE, True, _STEEP),
    (catalogue.TEXTURE, True, _COARSE),
    (("subject",), True, ((0.7, 1), (1.0, 1), (1.5, 1), (0.7, 2), (1.0, 2))),
    (("things",), True, ((1.0, 1), (1.0, 2))),
)
#: Scales the sources' log-sharpnesses to the size of the points, which speeds the search.
_LOG_UNIT = 20.0
_ORDER_SOFTNESS, _BAND_SOFTNESS = 2.0, 20.0
_RIDGE = 6e-5
#: Draws the broad terms towards equal points, and more weakly those for dense pictures. An even
#: blend carries over better to a new task.
_EVENNESS = (0.01, 0.003)
#: Against crediting details that two different photographs share by chance, so that their
#: subjects decide their order.
_CHANCE_CREDIT = 8.0
#: The weight of all the votes, against those in `ORDERS` and `BANDS`, if they are on figures and if
#: on photographs. Probes know less about photographs.
_VOTES = (15.0, 40.0)
#: How strongly each source's sharpness is drawn to the others'.
_SHARED_SLOPE = 0.02


@dataclass(frozen=True)
class MeasuredVotes:
    """One source's triplets: the measures of `a` and of `b`, a row each."""

    a: Values
    b: Values
    #: The share of people who chose `a`, a tie counting half.
    share: Values
    weight: Values


@dataclass(frozen=True)
class MeasuredCase:
    family: str
    images: Mapping[Role, Values]


def solve(
    votes: Sequence[MeasuredVotes], cases: Sequence[MeasuredCase]
) -> tuple[tuple[Term, ...], float]:
    """The terms of the judge, and the points that multiply the odds of a preference by e."""
    known = np.array([row for case in cases for row in case.images.values()])
    measures = np.concatenate([known, *(side for source in votes for side in (source.a, source.b))])
    ends = np.cumsum([len(known), *(2 * len(source.share) for source in votes)])
    spans = [slice(start, end) for start, end in itertools.pairwise(ends)]
    constraints = _Constraints(cases)
    weights = [np.interp(source.a[:, -1].mean(), (0, 1), _VOTES) / len(votes) for source in votes]

    offered = sorted(_offered(known), key=lambda term: term.is_broad)
    risen = np.column_stack([_costs(term, measures) for term in offered])
    count, details = len(offered), sum(not term.is_broad for term in offered)
    fine, broad = risen[:, :details].copy(), risen[:, details:].copy()
    # The scale must hold for pictures without text, so the fit leaves text out.
    no_text = np.zeros(len(measures))
    blends = [
        np.array([t.measure in names and not t.natural for t in offered])
        for names in (_BLENDED, catalogue.DENSE)
    ]
    roles = np.array([role for case in cases for role in case.images])
    unrelated = np.flatnonzero((roles == "same_category") & (known[:, -1] > 0.5))

    def lose(points: Values) -> tuple[Values, Values, Values]:
        return combine(fine @ points[:details], broad @ points[details:], no_text)

    def objective(unknowns: Values) -> tuple[float, Values]:
        points, logs = unknowns[:count], unknowns[count:] / _LOG_UNIT
        lost, by_detail, by_broad = lose(points)
        by_pair = np.empty(len(lost))
        loss, by_pair[: len(known)] = constraints.loss(lost[: len(known)])
        loss += _RIDGE * points @ points + _SHARED_SLOPE * ((logs - logs.mean()) ** 2).sum()
        by_log = 2 * _SHARED_SLOPE * (logs - logs.mean())
        # Tasks differ in how sure people are, so each source has a sharpness of its own.
        for index, (source, span) in enumerate(zip(votes, spans, strict=True)):
            cost, pull = _surprise(lost[span], 10 / np.exp(logs[index]), source)
            loss += weights[index] * cost
            by_pair[span] = weights[index] * pull
            by_log[index] += by_pair[span] @ lost[span]
        by_point = np.concatenate([(by_pair * by_detail) @ fine, (by_pair * by_broad) @ broad])
        by_point += 2 * _RIDGE * points
        for blend, evenness in zip(blends, _EVENNESS, strict=True):
            uneven = points[blend] - points[blend].mean()
            loss += evenness * uneven @ uneven
            by_point[blend] += 2 * evenness * uneven
        credit = np.exp(-fine[unrelated] @ points[:details] / DETAIL_POINTS)
        credit *= _CHANCE_CREDIT / max(len(unrelated), 1)
        loss += credit.sum()
        by_point[:details] -= credit @ fine[unrelated] / DETAIL_POINTS
        return loss, np.concatenate([by_point, by_log / _LOG_UNIT])

    found = optimize.minimize(
        objective,
        np.concatenate([np.full(count, 100 / count), np.zeros(len(votes))]),
        jac=True,
        method="L-BFGS-B",
        bounds=[(0, None)] * count + [(-4 * _LOG_UNIT, 4 * _LOG_UNIT)] * len(votes),
        options={"maxiter": 5000, "maxfun": 10_000, "ftol": 1e-15, "gtol": 1e-9, "maxcor": 30},
    )
    points = found.x[:count].round(2)
    lost, *_ = lose(points)

    def misfit(spread: float) -> float:
        return sum(_surprise(lost[s], spread, v)[0] for s, v in zip(spans, votes, strict=True))

    spread = optimize.minimize_scalar(misfit, bounds=(0.5, 200), method="bounded").x
    terms = [
        term.model_copy(update={"points": cost})
        for term, cost in zip(offered, points.tolist(), strict=True)
        if cost > 0
    ]
    return (*terms, *TEXT_TERMS), round(float(spread), 2)


def _offered(known: Values) -> Iterator[Term]:
    """The terms to choose from: each measure at several sensitivities, at one point each."""
    for names, natural, curves in _OFFERS:
        rows = known[(known[:, COLUMNS.index(NATURAL)] > 0.5) == natural]
        for name, (share, steepness) in itertools.product(names, curves):
            values = rows[:, COLUMNS.index(name)]
            top = max(float(np.quantile(values[values > 0], 0.95) if values.any() else 1), 1e-6)
            half = float(f"{top * share:.3g}")
            yield Term(measure=name, half=half, points=1, steepness=steepness, natural=natural)


def _costs(term: Term, measures: Values) -> Values:
    natural = measures[:, COLUMNS.index(NATURAL)]
    share = natural if term.natural else 1 - natural
    risen = rise(measures[:, COLUMNS.index(term.measure)], term.half, term.steepness)
    return term.points * share * risen


def _surprise(lost: Values, spread: float, votes: MeasuredVotes) -> tuple[float, Values]:
    """The votes' mean cross-entropy, and its gradient by the points lost: each `a`, each `b`."""
    a, b = lost.reshape(2, -1)
    logits, weight = (b - a) / spread, votes.weight / votes.weight.sum()
    cost = weight @ (np.logaddexp(0, logits) - votes.share * logits)
    pull = weight * (special.expit(logits) - votes.share) / spread
    return float(cost), np.concatenate([-pull, pull])


class _Constraints:
    """`ORDERS` and `BANDS` as soft penalties on the points that the cases' images lose."""

    def __init__(self, cases: Sequence[MeasuredCase]) -> None:
        number = itertools.count()
        self._cases = [(c.family, {role: next(number) for role in c.images}) for c in cases]
        orders = [
            (rows[better], rows[worse], margin, weight * share)
            for better, worse, margin, weight in ORDERS
            for rows, share in self._having(better, worse)
        ]
        bands = [
            (rows[role], fewest, most, weight * share)
            for role, fewest, most, weight in BANDS
            for rows, share in self._having(role)
        ]
        self._orders = [np.array(column) for column in zip(*orders, strict=True)]
        self._bands = [np.array(column) for column in zip(*bands, strict=True)]

    def _having(self, *roles: Role) -> list[tuple[Mapping[Role, int], float]]:
        """The cases that have these roles, with weights that add up to 1."""
        having = [case for case in self._cases if case[1].keys() >= set(roles)]
        weights = np.array([_FAMILY_WEIGHTS.get(family, 1.0) for family, _ in having])
        return list(zip((rows for _, rows in having), weights / weights.sum(), strict=True))

    def loss(self, lost: Values) -> tuple[float, Values]:
        better, worse, margins, weights = self._orders
        short = (margins + lost[better] - lost[worse]) / _ORDER_SOFTNESS
        loss = weights @ np.logaddexp(0, short)
        pull = weights * special.expit(short) / _ORDER_SOFTNESS
        gradient = np.bincount(better, pull, len(lost)) - np.bincount(worse, pull, len(lost))
        rows, fewest, most, weights = self._bands
        outside = (lost[rows] - np.clip(lost[rows], fewest, most)) / _BAND_SOFTNESS
        pull = 2 * weights * outside / _BAND_SOFTNESS
        return float(loss + weights @ outside**2), gradient + np.bincount(rows, pull, len(lost))
