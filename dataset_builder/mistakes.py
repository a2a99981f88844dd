"""Book-keeping for edits that are chained."""

import copy
import random
from collections.abc import Iterable, Iterator
from typing import TypeVar

from dataset_builder.category import Edit, Spec

_T = TypeVar("_T")


def shuffled(rng: random.Random, items: Iterable[_T]) -> list[_T]:
    """The candidates for an edit, in the order in which to try them."""
    pool = list(items)
    return rng.sample(pool, len(pool))


def first_of_each(searches: Iterable[Iterator[Edit]]) -> list[Edit]:
    """The first edit that each search finds, leaving out those that find none."""
    return [edit for search in searches if (edit := next(search, None))]


def untouched(spec: Spec, part: str) -> bool:
    """Whether no earlier edit changed this part. A second change could undo or hide the first."""
    return part not in spec.get("edited", ())


def touching(spec: Spec, *parts: str) -> Spec:
    """A copy to edit, which remembers the parts that the edit changes."""
    return {**copy.deepcopy(spec), "edited": [*spec.get("edited", ()), *parts]}
