"""The judge card's probes: several judges on the same known-answer cases, drawn once.

    python benchmarks/judge_probes.py --judge irg --judge dino --generated 100 --labels 5

`irg judge check` ties every family's size to one number. Here each has its own, so that a slow
judge can be given a subset. A smaller count gives the first cases of a larger one.
"""

import argparse
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from dataset_builder.categories import CATEGORIES
from dataset_builder.probes import judge_cases
from irg_bench.judges import get_judge
from irg_bench.judges.calibration.cases import Case, read_cases
from irg_bench.judges.calibration.check import check_cases

COUNTS = {
    "generated": "probes a category",
    "anchors": "of those, how many a category also get a JPEG, a resized copy, blank and noise",
    "labels": "wrong labels a category",
    "chains": "chains of one, two and three mistakes a category",
    "arrows": "reversed arrows",
    "lone_shapes": "lone shapes",
    "redrawn": "redrawings by another program, of each kind",
    "photos": "photographs",
    "programs": "charts under another program's defaults, of each kind",
    "dense": "dense pictures, of each kind",
    "sketches": "flat drawings of photographs and paintings",
}


def cases(given: argparse.Namespace) -> Iterator[Case]:
    seed = given.seed
    if given.table:
        yield from itertools.islice(read_cases(given.table), 0, None, given.every)
    yield from judge_cases.generated(seed, given.generated, given.anchors)
    yield from judge_cases.of_one_kind("labels", "label", seed, given.labels, tuple(CATEGORIES))
    yield from judge_cases.chains(seed, given.chains)
    yield from judge_cases.of_one_kind("arrows", "arrow", seed, given.arrows, ("diagram",))
    yield from judge_cases.lone_shapes(seed, given.lone_shapes)
    yield from judge_cases.redrawn(seed, given.redrawn)
    yield from judge_cases.photographs(seed, given.photos, "test")
    yield from judge_cases.other_programs(seed, given.programs)
    yield from judge_cases.dense(seed, given.dense)
    yield from judge_cases.sketches(seed, given.sketches, "test")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge", action="append", required=True)
    parser.add_argument("--seed", type=int, default=600)
    parser.add_argument("--table", type=Path, help="a table of probes")
    parser.add_argument("--every", type=int, default=1, help="use every Nth row of the table")
    for name, meaning in COUNTS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=int, default=0, help=meaning)
    given = parser.parse_args()
    judges = [get_judge(name) for name in given.judge]
    # With several judges the cases stay in memory, at about 3 MB each.
    copies = itertools.tee(cases(given), len(judges))
    results = {
        judge.name: check_cases(judge, copy, lambda status: None)
        for judge, copy in zip(judges, copies, strict=True)
    }
    print(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
