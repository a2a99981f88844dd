"""Holding any judge to people's votes and to known answers."""

import functools
import itertools
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from scipy import stats

from irg_bench.errors import InputError
from irg_bench.images import image_hash, load_image
from irg_bench.io.files import digest
from irg_bench.judges.cache import score_pairs
from irg_bench.judges.calibration.agreement import Judged, agreement, best_preference
from irg_bench.judges.calibration.cases import Case, Role
from irg_bench.judges.calibration.triplets import Picture, Triplet, reference_hash
from irg_bench.judges.judge import Judge
from irg_bench.judges.official.judge import RELEASES, OfficialJudge, released

Report = Callable[[str], None]
Item = TypeVar("Item")

#: Each names two images of a case, of which the first must score higher.
COMPARISONS: Mapping[str, tuple[Role, Role]] = {
    "faithful_beats_wrong": ("faithful", "wrong"),
    "faithful_beats_wrong_restyled": ("faithful", "wrong_restyled"),
    "other_program_beats_wrong": ("other_program", "wrong"),
    "sketch_beats_sketch_of_another": ("sketch", "sketch_of_another"),
    "partly_invented_beats_invented": ("partly_invented", "invented"),
    "one_error_beats_two": ("one_error", "two_errors"),
    "two_errors_beat_three": ("two_errors", "three_errors"),
    "rough_beats_same_category": ("rough", "same_category"),
}
_CASES_AT_ONCE = 20


@dataclass(frozen=True)
class _Scored:
    family: str
    category: str
    kind: str
    scores: Mapping[Role, float]
    unscored: int


def grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(sorted(groups.items()))


def choose(
    judge: Judge, triplets: Sequence[Triplet], wanted: str | None, most: int | None
) -> tuple[list[Triplet], dict[str, dict[str, Any]]]:
    """The triplets to check, and for each source its split and how many a fit has seen.

    Those are left out unless `wanted` is train or all. Other judges get the official judge's
    triplets, so that their figures compare with its own.
    """
    judges = [released(RELEASES[-1]), *([judge] if isinstance(judge, OfficialJudge) else [])]
    origins = [each.parameters.fitted_on for each in judges]
    references = {name for origin in origins for name in origin.references}
    is_fitted = functools.cache(lambda picture: reference_hash(picture) in references)
    chosen, facts = [], {}
    for source, found in grouped(triplets, lambda triplet: triplet.source).items():
        split = wanted or ("test" if any(source in o.triplets for o in origins) else "all")
        in_split = [t for t in found if split in ("all", t.split)]
        if not in_split:
            raise InputError(f"{source} has no triplets in its {split} split. Try --split all.")
        kept = [t for t in in_split if wanted in ("train", "all") or not is_fitted(t.reference)]
        if not kept:
            raise InputError(
                f"Nothing of {source} is held out: this judge or irg was fitted on the reference "
                f"images of all {len(in_split)} triplets ({split} split). Collect votes on other "
                "targets, or check them all the same with --split all."
            )
        few = sample(kept, most)
        chosen += few
        facts[source] = {
            "split": split,
            "fitted_left_out": len(in_split) - len(kept),
            "fitted_included": sum(is_fitted(t.reference) for t in few),
        }
    return chosen, facts


def sample(triplets: Iterable[Triplet], most: int | None) -> list[Triplet]:
    """At most so many of each source, always the same ones, with each group's together."""
    chosen = []
    voted = (t for t in triplets if t.votes_a + t.votes_b + t.ties)
    for found in grouped(voted, lambda triplet: triplet.source).values():
        kept = sorted(sorted(range(len(found)), key=digest)[:most])
        chosen += sorted((found[index] for index in kept), key=lambda triplet: triplet.group)
    return chosen


def judge_triplets(judge: Judge, triplets: Sequence[Triplet], report: Report) -> list[Judged]:
    """The triplets for which the judge scored both images."""
    hashes: dict[Picture, str] = {}
    for picture in dict.fromkeys(p for triplet in triplets for p in triplet.pictures):
        hashes[picture] = image_hash(load_image(picture))
        report(f"Read {len(hashes)} images")
    pictures = {name: picture for picture, name in hashes.items()}
    pairs = [(hashes[t.reference], hashes[side]) for t in triplets for side in (t.a, t.b)]
    verdicts = score_pairs(
        judge,
        pairs,
        lambda name: load_image(pictures[name]),
        progress=lambda done, total: report(f"Judged {done} of {total} pairs"),
    )
    scores = [verdicts[pair].score for pair in pairs]
    return [
        Judged(triplet, a, b)
        for triplet, a, b in zip(triplets, scores[::2], scores[1::2], strict=True)
        if a is not None and b is not None
    ]


def check_votes(judge: Judge, triplets: Sequence[Triplet], report: Report) -> dict[str, Any]:
    """Agreement with people, by source and within each by category."""
    judged = judge_triplets(judge, triplets, report)
    preference = getattr(judge, "preference", None) or best_preference(judged)
    by_source = grouped(judged, lambda j: j.triplet.source)
    results = {}
    for source, asked in grouped(triplets, lambda triplet: triplet.source).items():
        found = by_source.get(source, [])
        categories = grouped(found, lambda j: j.triplet.category)
        results[source] = agreement(found, preference) | {
            "unscored": len(asked) - len(found),
            "by_category": {name: agreement(part, preference) for name, part in categories.items()},
        }
    return results


def check_cases(judge: Judge, cases: Iterable[Case], report: Report) -> dict[str, Any]:
    """Known-answer results by family: how often each comparison holds, and mean scores."""
    results = {}
    for family, found in grouped(_score(judge, cases, report), lambda case: case.family).items():
        categories = grouped(found, lambda case: case.category)
        kinds = grouped((case for case in found if case.kind), lambda case: case.kind)
        results[family] = _summarise(found) | {
            "unscored": sum(case.unscored for case in found),
            "by_category": {name: _summarise(part) for name, part in categories.items()},
            "by_mistake": {name: _summarise(part) for name, part in kinds.items()},
        }
    return results


def _score(judge: Judge, cases: Iterable[Case], report: Report) -> Iterator[_Scored]:
    remaining, done = iter(cases), 0
    while batch := list(itertools.islice(remaining, _CASES_AT_ONCE)):
        images = {image_hash(i): i for c in batch for i in (c.reference, *c.images.values())}
        pairs = [
            {role: (image_hash(c.reference), image_hash(i)) for role, i in c.images.items()}
            for c in batch
        ]
        verdicts = score_pairs(judge, [p for c in pairs for p in c.values()], images.__getitem__)
        for case, roles in zip(batch, pairs, strict=True):
            scores = {r: s for r, pair in roles.items() if (s := verdicts[pair].score) is not None}
            yield _Scored(case.family, case.category, case.kind, scores, len(roles) - len(scores))
        done += len(batch)
        report(f"Judged {done} probes")


def _summarise(cases: Sequence[_Scored]) -> dict[str, Any]:
    comparisons = {}
    for name, (better, worse) in COMPARISONS.items():
        both = [case.scores for case in cases if {better, worse} <= case.scores.keys()]
        if both:
            # Equal scores are a failure: the answer is known.
            test = stats.binomtest(sum(s[better] > s[worse] for s in both), len(both))
            interval = [float(end) for end in test.proportion_ci(method="wilson")]
            comparisons[name] = {"value": test.statistic, "ci95": interval, "count": len(both)}
    by_role = defaultdict(list)
    for case in cases:
        for role, score in case.scores.items():
            by_role[role].append(score)
    scores = {
        role: {"mean": statistics.fmean(s), "min": min(s), "max": max(s), "count": len(s)}
        for role, s in by_role.items()
    }
    return {"comparisons": comparisons, "scores": scores}
