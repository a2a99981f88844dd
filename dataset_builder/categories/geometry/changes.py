"""Single, plainly visible mistakes in a geometry figure."""

import itertools
import random
import re
from collections.abc import Iterator

import numpy as np

from dataset_builder.categories.geometry import layout
from dataset_builder.categories.geometry.description import name
from dataset_builder.categories.geometry.sketch import FILLS, outline
from dataset_builder.category import Edit, Spec
from dataset_builder.drawing import plane
from dataset_builder.drawing.colours import different_colour
from dataset_builder.mistakes import shuffled, touching, untouched

_SHORTEST_LINE = 100


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    makers = (
        _move,
        _remove_line,
        _add_line,
        _resize,
        _remove_circle,
        _recolour,
        _rename,
        _misprint,
    )
    found = (
        next((edit for edit in make(spec, rng) if layout.place_labels(edit.spec)), None)
        for make in makers
    )
    return [edit for edit in found if edit]


def _key(ids: list[str]) -> str:
    return "line " + "".join(sorted(ids))


def _move(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    ends = {end for line in spec["lines"] for end in line["points"] if end.isupper()}
    held = {end for c in spec["circles"] for end in (c["centre"], *(c["arc"] or ()))}
    movable = [end for end in sorted(ends - held or ends) if untouched(spec, f"point {end}")]
    before = layout.positions(spec)
    for end, degrees in shuffled(rng, itertools.product(movable, range(0, 360, 30))):
        step = plane.heading(degrees) * rng.uniform(85, 120)
        at = {**before, end: before[end] + step}
        # Sliding a point along its only line would hardly show.
        arms = [layout.located(spec, line) for line in spec["lines"] if end in line["points"]]
        if max(abs((step / plane.unit(b - a)).imag) for a, b in arms) < 65:
            continue
        # Points on a line, such as the foot of an altitude, travel with it.
        for a, b in (line["points"] for line in spec["lines"]):
            for other in sorted(at.keys() - {a, b, end} - held):
                along = plane.fraction_along(before[other], before[a], before[b])
                if along is not None and at[other] == before[other] and end in (a, b):
                    at[other] = at[a] + (at[b] - at[a]) * along
        new = touching(spec, f"point {end}")
        for point in new["points"]:
            point["at"] = plane.stored(at[point["id"]])
        apart = min(abs(at[end] - z) for id_, z in at.items() if id_ != end)
        if apart > 45 and _in_view(new):
            yield Edit("position", f"moved {name(spec, [end])}", new)


def _in_view(spec: Spec) -> bool:
    at = layout.positions(spec)
    away = np.concatenate([[*at.values()], *(outline(c, at) for c in spec["circles"])])
    away -= plane.CENTRE
    return bool(max(np.abs(away.real).max(), np.abs(away.imag).max()) < 240)


def _remove_line(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    regions = [layout.located(spec, fill) for fill in spec["fills"]]
    borders = [side for region in regions for side in itertools.pairwise([*region, region[0]])]
    for line in shuffled(rng, spec["lines"] if len(spec["lines"]) > 1 else ()):
        a, b = layout.located(spec, line)
        # The edge of a fill would still show where the line had been.
        if any(plane.fraction_along(a + (b - a) * 0.45, *side) is not None for side in borders):
            continue
        if abs(a - b) > _SHORTEST_LINE and untouched(spec, _key(line["points"])):
            new = touching(spec, _key(line["points"]))
            new["lines"].remove(line)
            new["marks"] = [
                mark
                for mark in new["marks"]
                if any(plane.fraction_along(z, a, b) is None for z in layout.located(spec, mark))
            ]
            yield Edit("line", f"removed the line {name(spec, line['points'])}", new)


def _add_line(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    at = layout.positions(spec)
    drawn = np.concatenate([plane.trace(layout.located(spec, line)) for line in spec["lines"]])
    visible = sorted({end for line in spec["lines"] for end in line["points"]})
    for a, b in shuffled(rng, itertools.combinations(visible, 2)):
        distinct = np.abs(plane.trace([at[a], at[b]], 10)[:, None] - drawn).min(axis=1) > 14
        if distinct.sum() * 10 > _SHORTEST_LINE and untouched(spec, _key([a, b])):
            new = touching(spec, _key([a, b]))
            new["lines"].append({"points": [a, b], "colour": spec["ink"], "dashed": False})
            yield Edit("line", f"added a line {name(spec, [a, b])}", new)


def _resize(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for index, circle in shuffled(rng, enumerate(spec["circles"])):
        for factor in shuffled(rng, (0.55, 0.62, 0.7, 1.4)):
            new = touching(spec, f"circle {circle['centre']}")
            new["circles"][index]["radius"] = round(circle["radius"] * factor, 2)
            if untouched(spec, f"circle {circle['centre']}") and _in_view(new):
                yield Edit("value", f"scaled a circle's radius by {factor}", new)


def _remove_circle(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    for circle in shuffled(rng, spec["circles"]):
        if untouched(spec, f"circle {circle['centre']}"):
            new = touching(spec, f"circle {circle['centre']}")
            new["circles"].remove(circle)
            yield Edit("count", "removed a circle", new)


def _recolour(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    if not untouched(spec, "colour"):
        return
    new = touching(spec, "colour")
    if new["fills"]:
        fill = new["fills"][0]
        taken = [other["colour"] for other in new["fills"]]
        bright = (*FILLS, "coral", "yellow", "turquoise", "lime green")
        fill["colour"] = different_colour(rng, fill["colour"], taken, bright)
        yield Edit("colour", f"filled {name(spec, fill['points'])} {fill['colour']}", new)
    else:
        strokes = new["lines"] + new["circles"]
        old = new["lines"][0]["colour"]
        colour = different_colour(rng, old, [stroke["colour"] for stroke in strokes])
        for stroke in strokes:
            stroke["colour"] = colour if stroke["colour"] == old else stroke["colour"]
        yield Edit("colour", f"drew the {old} lines in {colour}", new)


def _rename(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    free = sorted(set("AHJKMNSTWXZ") - {point["text"] for point in spec["points"]})
    for index, point in shuffled(rng, enumerate(spec["points"])):
        if point["text"] and untouched(spec, f"letter {point['id']}"):
            new, letter = touching(spec, f"letter {point['id']}"), rng.choice(free)
            new["points"][index]["text"] = letter
            yield Edit("label", f"renamed {point['text']} as {letter}", new)


def _misprint(spec: Spec, rng: random.Random) -> Iterator[Edit]:
    places = [(group, i) for group in ("angles", "lengths") for i in range(len(spec[group]))]
    for group, index in shuffled(rng, places):
        old = spec[group][index]["text"]
        if (number := re.match(r"\d+", old)) and untouched(spec, f"{group} {index}"):
            value = int(number[0])
            step = rng.randint(17, 33) if group == "angles" else rng.randint(3, 7)
            text = f"{value - step if value > 2 * step else value + step}{old[number.end() :]}"
            new = touching(spec, f"{group} {index}")
            new[group][index]["text"] = text
            yield Edit("label", f"changed {old} to {text}", new)
