"""Seeded specifications that never repeat one another or the release's."""

import functools
import json
import random
from collections.abc import Container
from pathlib import Path

import pyarrow.parquet as pq

from dataset_builder.category import Category, Difficulty, Spec
from irg_bench.io.files import digest
from irg_bench.targets.release import dataset_path


def seeded(*names: object) -> random.Random:
    """An independent stream for each list of names, the same in every process."""
    return random.Random(digest(names))


def unseen_spec(
    category: Category, rng: random.Random, difficulty: Difficulty, index: int, seen: Container[str]
) -> Spec:
    """A specification whose digest is not in `seen`, as it reads back from JSON."""
    for _ in range(1000):
        spec: Spec = json.loads(json.dumps(category.sample(rng, difficulty, index)))
        if digest(spec) not in seen:
            return spec
    raise RuntimeError(f"The {spec['kind']} kind has run out of new specifications.")


@functools.cache
def release_digests() -> frozenset[str]:
    """The digest of every specification in the shipped release."""
    return frozenset(
        digest(json.loads(spec))
        for config in ("targets", "frontier")
        for file in Path(dataset_path(), config).glob("*.parquet")
        for spec in pq.read_table(file, columns=["spec"])["spec"].to_pylist()
        if spec
    )
