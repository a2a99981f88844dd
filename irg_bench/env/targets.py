"""The target that an episode's seed gives: a fresh generated one, or one of a split."""

import functools
import random
import threading
from collections import defaultdict
from collections.abc import Sequence

from irg_bench.errors import InputError, as_known, unknown
from irg_bench.games.game import derive_seed
from irg_bench.images import load_image
from irg_bench.targets.target import Target, TargetSet

# The figures' fonts and matplotlib's state are not thread-safe.
_drawing = threading.Lock()


class SplitTargets:
    """Categories are equally likely, as they weigh equally in the benchmark's score."""

    def __init__(self, targets: Sequence[Target]) -> None:
        self.by_id = {target.id: target for target in targets}
        piles = defaultdict(list)
        for target in targets:
            piles[target.category].append(target)
        self._piles = list(piles.values())

    def draw(self, seed: int) -> Target:
        rng = random.Random(derive_seed(seed, "target"))
        return rng.choice(rng.choice(self._piles))


class FreshTargets:
    def __init__(self, config: str, categories: Sequence[str]) -> None:
        from dataset_builder.fresh import fresh_categories

        if not (known := fresh_categories(config)):
            raise InputError("This game has no generated targets. Give split= or targets=.")
        wanted = [as_known(name, known) for name in categories]
        if strange := [name for name in wanted if name not in known]:
            raise unknown("generated category", strange[0], known)
        self.by_id: dict[str, Target] = {}
        self._config, self._categories = config, sorted(set(wanted or known))

    def draw(self, seed: int) -> Target:
        rng = random.Random(derive_seed(seed, "target"))
        return _fresh(self._config, seed, rng.choice(self._categories))

    def sample(self) -> TargetSet:
        """One target, on which to check the settings and the players."""
        return TargetSet(
            name="fresh",
            config=self._config,
            split="train",
            content_hash="",
            targets=(self.draw(0),),
        )


# Cached, because a group of rollouts starts from one seed.
@functools.lru_cache(maxsize=32)
def _fresh(config: str, seed: int, category: str) -> Target:
    from dataset_builder.fresh import fresh_row

    with _drawing:
        row = fresh_row(config, seed, category)
    images = tuple(map(load_image, row.get("images") or [row["image"]]))
    fields = ("id", "category", "difficulty", "description", "spec", "license", "credit")
    return Target(**{name: row[name] for name in fields if name in row}, load_images=lambda: images)
