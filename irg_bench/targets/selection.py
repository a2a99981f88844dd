"""Which targets `--category` and `--limit` take."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence

from irg_bench.errors import InputError, as_known, unknown
from irg_bench.io.files import digest
from irg_bench.targets.target import Target


def select(
    targets: Sequence[Target], categories: Sequence[str], limit: int | None
) -> tuple[Target, ...]:
    """The first `limit` of one fixed order that goes round the categories and their difficulties.

    So a larger limit adds to a smaller one, and a run that is cut short is still spread out.
    """
    if limit is not None and limit < 1:
        raise InputError(f"--limit must be 1 or more, not {limit}.")
    piles: dict[str, dict[str, list[Target]]] = defaultdict(lambda: defaultdict(list))
    # By hash, because neighbours by name tend to be alike.
    for target in sorted(targets, key=lambda target: digest(target.id)):
        piles[target.category][target.difficulty or ""].append(target)
    given = [categories] if isinstance(categories, str) else categories
    wanted = [as_known(category, piles) for category in given]
    for category in wanted:
        if category not in piles:
            raise unknown("category", category, piles)
    queues = []
    for index, category in enumerate(sorted(piles)):
        levels = [pile for _, pile in sorted(piles[category].items())]
        # Each category starts at another difficulty, or a small run would be all easy.
        first = index % len(levels)
        if not wanted or category in wanted:
            queues.append(_in_turn(levels[first:] + levels[:first]))
    return tuple(_in_turn(queues)[:limit])


def _in_turn(queues: Iterable[Sequence[Target]]) -> list[Target]:
    return [target for turn in itertools.zip_longest(*queues) for target in turn if target]
