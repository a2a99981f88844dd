"""What a SOURCE names: a published study, NAME=PATH, or a path whose contents tell."""

from collections.abc import Sequence
from pathlib import Path

from dataset_builder.preferences.dot_patterns import DOT_PATTERNS
from dataset_builder.preferences.letters import LETTERS
from dataset_builder.preferences.materials import MATERIALS
from dataset_builder.preferences.scatterplots import SCATTERPLOTS
from dataset_builder.preferences.splits import Contents, assign_splits, shuffle_sides, without_leaks
from irg_bench.errors import unknown
from irg_bench.judges.triplets import Triplet

REPOSITORIES = {r.name: r for r in (LETTERS, MATERIALS, SCATTERPLOTS, DOT_PATTERNS)}


def read_source(source: str) -> list[Triplet]:
    if source in REPOSITORIES:
        return REPOSITORIES[source].load()
    name, equals, path = source.partition("=")
    if equals and name in REPOSITORIES:
        return REPOSITORIES[name].load(Path(path))
    for repository in REPOSITORIES.values():
        if Path(source).name.startswith(repository.name):
            return repository.load(Path(source))
    raise unknown("preference source", source, REPOSITORIES)


def load_source(source: str, *, seed: int = 0, spanning: bool = False) -> list[Triplet]:
    """A source's triplets, with splits that share no image and sides in random order.

    `spanning` adds the triplets whose images lie in different splits, with split None. They may
    be used to measure a judge only if it was fitted on none of this source.
    """
    return load_sources([source], seed=seed, spanning=spanning)


def load_sources(sources: Sequence[str], *, seed: int = 0, spanning: bool = False) -> list[Triplet]:
    """As `load_source`, and no image is in two splits even if several sources hold it."""
    contents = Contents()
    triplets: list[Triplet] = []
    for source in sources:
        triplets += shuffle_sides(assign_splits(read_source(source), seed, contents), seed)
    return [t for t in without_leaks(triplets, contents) if spanning or t.split]
