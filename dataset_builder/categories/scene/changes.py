"""Single, plainly visible mistakes in a scene."""

import random
from collections.abc import Iterator

from dataset_builder.categories.scene import objects, staging
from dataset_builder.categories.scene.description import name
from dataset_builder.categories.scene.settings import SETTINGS
from dataset_builder.category import SIZE, Edit, Spec
from dataset_builder.drawing.colours import STRONG, different_colour
from dataset_builder.mistakes import shuffled, touching, untouched

#: In square pixels. Changes to anything smaller are easily missed.
_SMALLEST = 2200


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    makers = (_recolour, _remove, _add, _move, _resize)
    found = (
        next((edit for edit in make(spec, rng) if staging.believable(edit.spec)), None)
        for make in makers
    )
    return [edit for edit in found if edit]


def _items(spec: Spec, rng: random.Random, aspect: str = "") -> Iterator[tuple[Spec, Spec]]:
    """For each object that may change: a copy of the scene and the object in that copy."""
    for index, item in shuffled(rng, enumerate(spec["objects"])):
        # A lone object has to take every mistake itself, one to each aspect.
        key = f"object {item['id']}" if spec["kind"] in SETTINGS else f"{aspect} {item['id']}"
        if objects.silhouette(item).sum() * objects.CELL**2 >= _SMALLEST and untouched(spec, key):
            new = touching(spec, key)
            yield new, new["objects"][index]


def _recolour(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for new, item in _items(spec, rng, "colour"):
        old = name(item)
        among = [colour for colour in (*STRONG, "yellow") if staging.stands_out(spec, item, colour)]
        item["colour"] = different_colour(rng, item["colour"], among=among)
        yield Edit("colour", f"made the {old} {item['colour']}", new)


def _remove(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for new, item in _items(spec, rng):
        if spec["kind"] in SETTINGS and len(new["objects"]) > 1:
            new["objects"].remove(item)
            yield Edit("count", f"removed the {name(item)}", new)


def _add(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    # A removed object must not seem to come back, so only those still there are copied.
    for _, item in _items(spec, rng, "count"):
        for place in _elsewhere(spec, item, rng):
            number = 100 + len(spec.get("edited", ()))
            twin = item | place | {"id": number}
            new = touching(spec, f"object {number}", f"count {item['id']}", f"count {number}")
            new["objects"] = staging.with_item(new["objects"], twin)
            yield Edit("count", f"added another {name(item)}", new)


def _move(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for new, item in _items(spec, rng, "position"):
        for place in _elsewhere(spec, item, rng):
            item.update(place)
            yield Edit("position", f"moved the {name(item)}", new)


def _elsewhere(spec: Spec, item: Spec, rng: random.Random) -> list[Spec]:
    """The other corners for a lone object; otherwise places well to one side, at the same depth."""
    if spec["kind"] not in SETTINGS:
        across, down = {"x": SIZE - item["x"]}, {"base": SIZE - item["base"] + item["height"]}
        return shuffled(rng, (across, down, across | down))
    return shuffled(rng, ({"x": x} for x in range(30, SIZE, 14) if abs(x - item["x"]) >= 130))


def _resize(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for factor in shuffled(rng, (0.55, 1.6)):
        for new, item in _items(spec, rng, "size"):
            height = round(item["height"] * factor)
            if item["aloft"]:
                item["base"] += (height - item["height"]) // 2
            item["height"] = height
            if item["base"] < SIZE - 10:
                yield Edit("value", f"scaled the {name(item)} by {factor}", new)
