"""Fitting a judge file from people's votes, with known-answer cases as constraints."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.images import image_hash, load_image
from irg_bench.io.files import digest
from irg_bench.judges.cache import VerdictLog
from irg_bench.judges.calibration.agreement import Judged, agreement
from irg_bench.judges.calibration.cases import Case
from irg_bench.judges.calibration.check import Report, grouped
from irg_bench.judges.calibration.solver import COLUMNS, MeasuredCase, MeasuredVotes, Values, solve
from irg_bench.judges.calibration.triplets import Picture, Triplet, reference_hash
from irg_bench.judges.official.catalogue import MEASURES_VERSION
from irg_bench.judges.official.parameters import PROXY_NOTE, Origin, Parameters

#: The cases that every fit is constrained by. Checks use other seeds.
PROBE_SEED = 1
#: A triplet with more votes than this weighs no more, so that no one triplet leads a source.
_ENOUGH_VOTES = 5
#: How `irg vote` names its sources: the only ones known to be votes on reconstructions.
_OWN_VOTES = "votes_"
_ENOUGH_HELD_OUT = 100


@dataclass(frozen=True)
class _Log:
    name: str = "irg-measures"
    version: str = str(MEASURES_VERSION)


class Measurer:
    """Measures pairs, and keeps the results in the user's cache so that a fit resumes."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._log = VerdictLog(_Log())  # type: ignore[arg-type]  # it reads only name and version
        self._log.make_writable()
        self._known: dict[tuple[str, str], Values] = {
            (record["target"], record["rendering"]): _row(record["measures"])
            for record in self._log.read()
            if set(COLUMNS) <= set(record.get("measures", ()))
        }
        self._hashes: dict[Picture, str] = {}
        self._asked: set[tuple[str, str]] = set()

    @property
    def inputs(self) -> str:
        """A hash of all the pairs asked for."""
        return digest(sorted(self._asked))[:16]

    def images(self, target: Image, rendering: Image) -> Values:
        return self._pair((image_hash(target), image_hash(rendering)), lambda: (target, rendering))

    def pictures(self, target: Picture, rendering: Picture) -> Values:
        for picture in (target, rendering):
            if picture not in self._hashes:
                self._hashes[picture] = image_hash(load_image(picture))
        pair = self._hashes[target], self._hashes[rendering]
        return self._pair(pair, lambda: (load_image(target), load_image(rendering)))

    def judge(self, parameters: Parameters, triplets: Iterable[Triplet]) -> list[Judged]:
        def score(target: Picture, rendering: Picture) -> float:
            values = self.pictures(target, rendering).tolist()
            return parameters.score(dict(zip(COLUMNS, values, strict=True)))

        return [Judged(t, score(t.reference, t.a), score(t.reference, t.b)) for t in triplets]

    def _pair(self, pair: tuple[str, str], load: Callable[[], tuple[Image, Image]]) -> Values:
        if pair not in self._known:
            from irg_bench.judges.official.measures import measure

            found = measure(*load()).values
            self._log.append([{"target": pair[0], "rendering": pair[1], "measures": found}])
            self._known[pair] = _row(found)
        self._asked.add(pair)
        self._report(f"Measured {len(self._asked)} pairs")
        return self._known[pair]


def _row(measures: Mapping[str, float]) -> Values:
    return np.array([measures[name] for name in COLUMNS])


def measure_cases(measurer: Measurer, cases: Iterable[Case]) -> list[MeasuredCase]:
    """Text probes have no say: text has fixed costs, and chasing them would punish fonts."""
    return [
        MeasuredCase(
            case.family,
            {role: measurer.images(case.reference, image) for role, image in case.images.items()},
        )
        for case in cases
        if case.family not in ("labels", "text")
    ]


def training_votes(triplets: Sequence[Triplet]) -> dict[str, list[Triplet]]:
    """The train split of each source that has one."""
    train = grouped((t for t in triplets if t.split == "train"), lambda t: t.source)
    if not train:
        raise InputError(
            "There are no votes in a train split to fit on. Give more votes, on more references."
        )
    return train


def fit(
    name: str, triplets: Sequence[Triplet], cases: Sequence[MeasuredCase], measurer: Measurer
) -> Parameters:
    """Fits on each source's train split. Sources count equally, whatever their size."""
    train = training_votes(triplets)
    terms, spread = solve([_measure_votes(measurer, found) for found in train.values()], cases)
    counts = {source: len(found) for source, found in train.items()}
    references = {t.reference for found in train.values() for t in found}
    origin = Origin(
        triplets=counts,
        probes=len(cases),
        inputs=measurer.inputs,
        references=tuple(sorted(set(map(reference_hash, references)))),
    )
    fitted = Parameters(name=name, note=PROXY_NOTE, spread=spread, terms=terms, fitted_on=origin)
    return fitted.model_copy(update={"note": _note(fitted, triplets, measurer)})


def _measure_votes(measurer: Measurer, triplets: Sequence[Triplet]) -> MeasuredVotes:
    sides = np.array(
        [[measurer.pictures(t.reference, side) for side in (t.a, t.b)] for t in triplets]
    )
    for_a, for_b, ties = np.array([(t.votes_a, t.votes_b, t.ties) for t in triplets], float).T
    people = for_a + for_b + ties
    share, weight = (for_a + ties / 2) / people, np.minimum(people, _ENOUGH_VOTES)
    return MeasuredVotes(sides[:, 0], sides[:, 1], share, weight)


def _note(fitted: Parameters, triplets: Sequence[Triplet], measurer: Measurer) -> str:
    """The caveat goes only when held-out votes on reconstructions show agreement beyond chance."""
    held_out = [
        t
        for t in triplets
        if t.source.startswith(_OWN_VOTES) and t.split == "test" and t.votes_a != t.votes_b
    ]
    if len(held_out) < _ENOUGH_HELD_OUT:
        return PROXY_NOTE
    found = agreement(measurer.judge(fitted, held_out), fitted.preference)
    kappa = found["kappa"]
    flawless = kappa["value"] == 1 and found["groups"] > 1  # which leaves no interval
    if not (flawless or (kappa["ci95"] and kappa["ci95"][0] > 0)):
        return PROXY_NOTE
    return (
        f"agrees with people on {found['accuracy']['value']:.0%} of {len(held_out)} "
        "held-out pairs of reconstructions"
    )
