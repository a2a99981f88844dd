"""Flat illustrations of recognisable objects, with overlap and depth."""

import random

from dataset_builder.categories.scene import objects, staging
from dataset_builder.categories.scene.changes import edits
from dataset_builder.categories.scene.description import describe
from dataset_builder.categories.scene.drawing import draw
from dataset_builder.categories.scene.settings import LONE_SHAPES, PLAIN_BACKDROPS, SETTINGS
from dataset_builder.category import SIZE, Difficulty, Spec

__all__ = ["describe", "draw", "edits", "sample"]

LONE = "lone object"
_PLACES = tuple(SETTINGS)
# The hard scenes run through the settings backwards, so that a short run meets more of them.
KINDS = {"easy": (*_PLACES[:7], LONE, *_PLACES[7:]), "hard": _PLACES[::-1]}


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    kind = KINDS[difficulty][index % len(KINDS[difficulty])]
    if kind == LONE:
        return _lone_object(rng)
    for _ in range(2000):
        if spec := staging.stage(rng, kind, hard=difficulty == "hard"):
            return spec
    raise RuntimeError(f"No {kind} scene had room for its objects.")


def _lone_object(rng: random.Random) -> Spec:
    name, height = rng.choice(LONE_SHAPES), rng.randint(100, 150)
    x, y = (SIZE // 2 + rng.choice((-1, 1)) * rng.randint(115, 150) for _ in "xy")
    item = {"id": 0, "name": name, "x": x, "base": y + height // 2, "height": height}
    colour = rng.choice(objects.things()["circle"].colours)
    return {
        "kind": LONE,
        "upper": rng.choice(PLAIN_BACKDROPS),
        "horizon": SIZE,
        "outline": 1.3,
        "objects": [item | {"aloft": True, "colour": colour, "facing": None}],
    }
