"""Puts a scene into words."""

from collections import Counter

from dataset_builder.categories.charts.look import listed
from dataset_builder.categories.scene import objects
from dataset_builder.categories.scene.drawing import ROAD, SHORE
from dataset_builder.categories.scene.settings import SETTINGS
from dataset_builder.category import SIZE, Spec
from dataset_builder.drawing import plane

_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_FEATURES = {
    "hills": "Low rounded hills line the horizon.",
    "mountains": "Grey mountains line the horizon.",
    "fence": "A brown fence runs along the horizon.",
    "road": "A dark grey road with a dashed white line fills the bottom {road}.",
    "shore": "A strip of blue sea, {shore} of the picture high, lies just above the sand.",
    "waves": "Small white waves dot the sea.",
    "stripes": "The wall has wide, paler vertical stripes.",
    "tiles": "The wall has square tiles.",
    "floorboards": "The floor has boards and a white skirting board.",
    "stars": "Tiny white specks of starlight dot the sky.",
    "snowflakes": "Snowflakes dot the sky.",
    "bubbles": "Faint bubbles dot the water.",
}


def describe(spec: Spec) -> str:
    items = sorted(spec["objects"], key=lambda item: -objects.silhouette(item).sum())
    details = [_item(spec, item) for item in items]
    if spec["kind"] not in SETTINGS:
        return " ".join([*details, f"The background is plain {spec['upper']}, with nothing else."])
    setting, ground = SETTINGS[spec["kind"]], SIZE - spec["horizon"]
    counts = Counter(item["name"] for item in items)
    inventory = listed(
        f"{_NUMBERS[n - 2]} {objects.things()[name].many}" if n > 1 else _one(name)
        for name, n in counts.items()
    )
    sentences = [
        f"A flat cartoon illustration of {setting.phrase}, with {inventory}.",
        f"The {setting.upper} is {spec['upper']}, and the {spec['lower']} {setting.lower} fills "
        f"the bottom {plane.percent(ground)} of the picture.",
        *details,
        _FEATURES.get(spec["feature"], "").format(
            road=plane.percent(ground * (1 - ROAD)), shore=plane.percent(SHORE)
        ),
    ]
    return " ".join(sentences).strip()


def name(item: Spec) -> str:
    return f"{item['colour']} {objects.things()[item['name']].one}"


def _one(thing: str, colour: str = "") -> str:
    words = f"{colour} {objects.things()[thing].one}".strip()
    return f"{'an' if words[0] in 'aeiou' else 'a'} {words}"


def _item(spec: Spec, item: Spec) -> str:
    behind = spec["objects"][: spec["objects"].index(item)]
    hidden = [f"the {name(other)}" for other in behind if objects.overlap(other, item) > 0.03]
    return (
        f"{_one(item['name'], item['colour']).capitalize()}, "
        f"{plane.percent(item['height'])} of the picture high, "
        f"is {plane.whereabouts(objects.centre(item))}"
        + (f", facing {item['facing']}" if item["facing"] else "")
        + (f", partly hiding {listed(hidden)}" if hidden else "")
        + "."
    )
