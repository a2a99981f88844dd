"""Chooses a scene's objects and finds each a believable place."""

import itertools
import math
import random

from PIL import ImageColor

from dataset_builder.categories.scene import objects
from dataset_builder.categories.scene.settings import BACKDROPS, SETTINGS, Role, Setting
from dataset_builder.category import SIZE, Spec
from dataset_builder.drawing.colours import rgb

LEAST_SHOWING = 0.76
_MARGIN = 10
#: Shares of the way from the horizon to the bottom edge.
_DEPTHS = {"far": (0.1, 0.34), "near": (0.56, 0.92), "ground": (0.2, 0.9)}


def stage(rng: random.Random, kind: str, hard: bool) -> Spec | None:
    """One attempt at a scene; None if it came out bare, lopsided or with the wrong overlap."""
    setting = SETTINGS[kind]
    spec: Spec = {
        "kind": kind,
        "upper": rng.choice(setting.upper_colours),
        "lower": rng.choice(setting.lower_colours),
        "horizon": rng.randint(*setting.horizon),
        "feature": rng.choice(setting.features),
        "ridge": [rng.randint(25, 95) for _ in range(rng.randint(3, 4))],
        "outline": rng.choice((0.8, 1.3, 1.9)),
        "objects": [],
    }
    for role in _cast(rng, setting, rng.randint(8, 11) if hard else rng.randint(4, 5)):
        for _ in range(30):
            items = with_item(spec["objects"], new_item(rng, spec, role, 0.92 if hard else 1.12))
            if believable({**spec, "objects": items}):
                spec["objects"] = items
                break
    # What found no room is left out, within reason.
    if len(spec["objects"]) < (7 if hard else 4):
        return None
    hidden = sum(share < 0.94 for share in objects.showing(spec["objects"]))
    across = [item["x"] for item in spec["objects"] if not item["aloft"]] or [SIZE / 2]
    balanced = abs(sum(across) / len(across) - SIZE / 2) < 70
    return spec if balanced and (1 <= hidden <= 4 if hard else hidden <= 1) else None


def new_item(rng: random.Random, spec: Spec, role: Role, zoom: float) -> Spec:
    thing, horizon = objects.things()[role.name], spec["horizon"]
    if role.zone == "air":
        height = role.height * zoom * rng.uniform(0.85, 1.15)
        # Only water and walls are filled down to the ground; things in the sky stay high.
        floor = horizon - 20 if SETTINGS[spec["kind"]].upper == "water" else horizon * 0.68
        base = rng.uniform(height + 16, max(floor, height + 16))
    else:
        depth, far = rng.uniform(*_DEPTHS[role.zone]), SETTINGS[spec["kind"]].far_scale
        base, height = horizon + depth * (SIZE - horizon), role.height * zoom
        height *= far + (1 - far) * depth
    item = {
        "id": max((other["id"] for other in spec["objects"]), default=-1) + 1,
        "name": role.name,
        "aloft": role.zone == "air",
        "base": round(base),
        "height": round(height),
        "facing": rng.choice(("left", "right")) if thing.has_front else None,
    }
    half = objects.width(item) / 2 + _MARGIN
    item["x"] = round(rng.uniform(half, SIZE - half))
    colours = [name for name in thing.colours if stands_out(spec, item, name)] or [*thing.colours]
    usual = thing.usual_colour if rng.random() < 0.8 else None
    return item | {"colour": usual or rng.choice(colours)}


def with_item(items: list[Spec], item: Spec) -> list[Spec]:
    """The items and one more, in drawing order: those aloft, then from the back to the front."""
    return sorted([*items, item], key=lambda each: (not each["aloft"], each["base"]))


def stands_out(spec: Spec, item: Spec, colour: str) -> bool:
    heights = (objects.centre(item).imag, item["base"] - 1)
    behind = (BACKDROPS[spec["upper" if y < spec["horizon"] else "lower"]] for y in heights)
    return all(math.dist(rgb(colour), ImageColor.getrgb(shade)) > 75 for shade in behind)


def believable(spec: Spec) -> bool:
    """Whether everything is in the frame, mostly in view and not standing in something else."""
    items, swimming = spec["objects"], spec["kind"] == "underwater"
    for item in items:
        if abs(item["x"] - SIZE / 2) + objects.width(item) / 2 > SIZE / 2 - _MARGIN + 1:
            return False
        if item["base"] - item["height"] < _MARGIN:
            return False
    for back, front in itertools.combinations(items, 2):
        gap = abs(back["x"] - front["x"]) - (objects.width(back) + objects.width(front)) / 2
        if gap > 8 or front["base"] - front["height"] > back["base"] + 8:
            continue
        if (back["aloft"] and not swimming) or front["base"] - back["base"] < 28:
            return False
        if "campfire" in (back["name"], front["name"]):
            return False
        # Something broad that stands squarely in front of another seems to carry it.
        broad = objects.width(front) > 0.6 * objects.width(back)
        if broad and abs(back["x"] - front["x"]) < objects.width(front) / 2:
            return False
        # Two of one colour merge, and two that only touch give no sense of depth.
        if back["colour"] == front["colour"] or objects.overlap(back, front) < 0.04:
            return False
    return min(objects.showing(items)) >= LEAST_SHOWING


def _cast(rng: random.Random, setting: Setting, count: int) -> list[Role]:
    """The lead and others, the largest first, as they are the hardest to fit in."""
    lead = setting.cast[0]
    others = [role for role in setting.cast for _ in range(role.most - (role is lead))]
    aloft = [role for role in others if role.zone == "air"]
    # Enough to fill the top of the picture, and no more.
    wanted = rng.randint(count // 4, count // 2 - (setting.upper != "water" and count > 5))
    chosen = [lead, *rng.sample(aloft, min(len(aloft), wanted))]
    standing = [role for role in others if role.zone != "air"]
    chosen += rng.sample(standing, min(len(standing), count - len(chosen)))
    return sorted(chosen, key=lambda role: -role.height)
