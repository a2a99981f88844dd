"""`regions`: an invented map of 36 or 54 named, coloured regions.

A region is the Voronoi cell of its `seed`, bent by the map's `waves`.
"""

import random
from collections.abc import Iterator

import numpy as np
from matplotlib.path import Path as Outline
from PIL.Image import Image
from scipy.spatial import Voronoi

from dataset_builder.categories.frontier import look, placing
from dataset_builder.category import SIZE, Difficulty, Edit, Spec, Style
from dataset_builder.drawing import plane
from dataset_builder.drawing.canvas import canvas, to_image
from dataset_builder.drawing.colours import COLOURS, different_colour, distance, ink_on
from dataset_builder.drawing.pen import Pen, text_size
from dataset_builder.drawing.plane import Points
from dataset_builder.mistakes import first_of_each, shuffled, touching, untouched

COUNTS = {"easy": 36, "hard": 54}
_LAYOUTS = {
    "even": "that fill the picture",
    "round": "on a land with {} sea at its corners",
    "split": "on two sides of a {} strait",
    "ring": "round a {} inland sea",
    "band": "on a broad isthmus in a {} sea",
    "patchy": "with {} lakes and bays",
}
_SEAS = ("light blue", "sky blue", "navy", "white", "blue", "teal", "light grey")
#: Seeds far off the page, which close the outer cells.
_FAR = [plane.CENTRE + 760 * plane.heading(angle) for angle in range(0, 360, 45)]
_LABEL_GAP = 3


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    layout, count = placing.LAYOUTS[index % len(placing.LAYOUTS)], COUNTS[difficulty]
    sea = look.in_turn(_SEAS, difficulty, index)
    ink = rng.choice(("black", "dark grey", ink_on(sea)))
    colours = look.palette(rng, sea, ink)
    style = {"kind": layout, "background": sea, **look.lettering(rng, 13 if count < 50 else 12)}
    style |= {"ink": ink, "line_width": rng.choice((1.2, 2))}
    # A map with a region too small for a name is set out again.
    while True:
        land, water = placing.places(rng, layout, 0.22, 22)
        seeds = placing.spread(rng, land, [rng.uniform(0, 22) for _ in range(count)], 120)
        water = water[np.abs(water[:, None] - seeds).min(axis=1) > 42]
        spec = style | {
            "regions": [{"seed": plane.stored(seed)} for seed in seeds],
            "water": [plane.stored(z) for z in water[:60]],
            "waves": [_wave(rng, length) for length in (330, 210, 130, 90, 60, 42, 28, 19, 13)],
        }
        if _name_regions(spec, rng):
            _colour_regions(spec, colours, rng)
            return spec


def outlines(spec: Spec) -> list[Points]:
    cells, found = _cells(spec), []
    for index in range(len(spec["regions"])):
        corners = cells.vertices[cells.regions[cells.point_region[index]]] @ [1, 1j]
        found.append(_bent(spec, plane.trace([*corners, corners[0]], 1.5)))
    return found


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    with canvas(style, spec["font"], background=COLOURS[spec["background"]]) as figure:
        pen = Pen(figure, style)
        for region, outline in zip(spec["regions"], outlines(spec), strict=True):
            pen.polygon(outline, region["fill"], spec["ink"], spec["line_width"])
            size = pen.restyled_size(region["text"], spec["font"], spec["font_size"])
            pen.text(complex(*region["at"]), region["text"], ink_on(region["fill"]), size)
        return to_image(figure)


def describe(spec: Spec) -> str:
    regions = spec["regions"]
    areas = placing.visible_areas(outlines(spec))
    return " ".join(
        [
            f"A flat map of {len(regions)} invented regions "
            f"{_LAYOUTS[spec['kind']].format(spec['background'])}. The borders are wiggly "
            f"{spec['ink']} lines, and each region holds its name. The largest are first.",
            *(
                f'"{region["text"]}" is {region["fill"]}, about {plane.percent(area**0.5)} wide, '
                f"at {plane.coordinates(complex(*region['at']))}."
                for area, region in sorted(zip(areas, regions, strict=True), key=lambda p: -p[0])
            ),
        ]
    )


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    return first_of_each(make(spec, rng) for make in (_recolour, _rename, _swap_names, _remove))


def _wave(rng: random.Random, length: float) -> list[float]:
    """A wave's direction, wavelength, height and phase."""
    height = length * rng.uniform(0.06, 0.11) * (0.7 if length > 200 else 1)
    return [rng.randrange(180), length, round(height, 2), round(rng.uniform(0, 6.28), 2)]


def _bent(spec: Spec, points: Points) -> Points:
    # Each wave is a shear, which cannot fold the plane, so a region stays in one piece.
    for direction, length, height, phase in spec["waves"]:
        way = plane.heading(direction)
        along = ((points - plane.CENTRE) / way).real
        points = points + 1j * way * height * np.sin(2 * np.pi * along / length + phase)
    return points


def _cells(spec: Spec) -> Voronoi:
    seeds = [region["seed"] for region in spec["regions"]]
    return Voronoi([*seeds, *spec["water"], *map(plane.stored, _FAR)])


def _name_regions(spec: Spec, rng: random.Random) -> bool:
    """Puts a name in the widest part of each region. False if one has no room."""
    taken: set[str] = set()
    for region, outline in zip(spec["regions"], outlines(spec), strict=True):
        spots = np.round(_bent(spec, plane.block(complex(*region["seed"]), 70 + 70j)))
        rim = Outline(np.column_stack([outline.real, outline.imag]))
        spots = spots[rim.contains_points(np.column_stack([spots.real, spots.imag]))]

        wide = spots[:, None] - outline[::2]
        room = np.hypot(wide.real / 2, wide.imag).min(axis=1)
        to_edge = SIZE / 2 - np.abs([spots.real - SIZE / 2, spots.imag - SIZE / 2])
        room = np.minimum(room, np.minimum((to_edge[0] - 8) / 2, to_edge[1] - 4))
        region["at"] = plane.stored(spots[room.argmax()])
        lengths = range(rng.randint(4, 7), 2, -1)
        names = (next(look.invented_names(rng, letters, taken)) for letters in lengths)
        region["text"] = next((name for name in names if _fits(spec, region, name, outline)), "")
        if not region["text"]:
            return False
        taken.add(region["text"])
    return True


def _fits(spec: Spec, region: Spec, name: str, outline: Points) -> bool:
    size = text_size(name, spec["font"], spec["font_size"])
    return plane.clearance(complex(*region["at"]), size, outline) >= _LABEL_GAP


def _colour_regions(spec: Spec, colours: list[str], rng: random.Random) -> None:
    """Random colours, unlike the neighbours' wherever the palette allows."""
    pairs, regions = _cells(spec).ridge_points, spec["regions"]
    for index, region in enumerate(regions):
        beside = pairs[(pairs == index).any(axis=1)].ravel()
        taken = [regions[other]["fill"] for other in beside if other < index]
        region["fill"] = min(shuffled(rng, colours), key=taken.count)


def _candidates(spec: Spec, rng: random.Random) -> Iterator[tuple[Spec, Spec, Points]]:
    """For each region that may change: a copy of the map, the region in it, and its outline."""
    for index, outline in shuffled(rng, enumerate(outlines(spec))):
        if untouched(spec, key := str(spec["regions"][index]["seed"])):
            new = touching(spec, key)
            yield new, new["regions"][index], outline


def _recolour(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    used = dict.fromkeys(region["fill"] for region in spec["regions"])
    for new, region, _ in _candidates(spec, rng):
        old, region["fill"] = region["fill"], different_colour(rng, region["fill"], among=used)
        if distance(old, region["fill"]) > 40:
            yield Edit("colour", f'made "{region["text"]}" {region["fill"]}', new)


def _rename(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    taken = {region["text"] for region in spec["regions"]}
    for new, region, outline in _candidates(spec, rng):
        old = region["text"]
        for name in look.wrong_names(rng, old, taken):
            if _fits(spec, region, name, outline):
                region["text"] = name
                yield Edit("label", f'renamed "{old}" as "{name}"', new)
                break


def _swap_names(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for half, first, outline in _candidates(spec, rng):
        for new, second, other in _candidates(half, rng):
            a, b = first["text"], second["text"]
            if _fits(spec, first, b, outline) and _fits(spec, second, a, other):
                new["regions"][half["regions"].index(first)]["text"], second["text"] = b, a
                yield Edit("label", f'swapped the names "{a}" and "{b}"', new)


def _remove(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for new, region, _ in _candidates(spec, rng):
        new["regions"].remove(region)
        yield Edit("count", f'shared "{region["text"]}" among its neighbours', new)
