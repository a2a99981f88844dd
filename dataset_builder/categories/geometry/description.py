"""Puts a geometry figure into words."""

from collections.abc import Iterator

from dataset_builder.categories.charts.look import listed
from dataset_builder.category import Spec
from dataset_builder.drawing import plane


def describe(spec: Spec) -> str:
    paper = f"{spec['background']} squared paper" if spec["grid"] else spec["background"]
    # The construction's own summary may be untrue of an edited figure.
    subject = "" if spec.get("edited") else f" of {spec['summary']}"
    points = [
        f"{point['text']} is {plane.whereabouts(complex(*point['at']))}"
        for point in spec["points"]
        if point["text"]
    ]
    return " ".join(
        [
            f"A geometry figure{subject}, drawn in {spec['ink']} on {paper}.",
            *(f"{point}." for point in points),
            *_shapes(spec),
            *_measures(spec),
            "Each named point has a dot, with its letter beside it.",
        ]
    )


def name(spec: Spec, ids: list[str], joint: str = " to ") -> str:
    """Points by their letters, as in "ABC", or by position where they have none."""
    points = {point["id"]: point for point in spec["points"]}
    if all(points[id_]["text"] for id_ in ids):
        return "".join(points[id_]["text"] for id_ in ids)
    return joint.join(
        points[id_]["text"] or plane.coordinates(complex(*points[id_]["at"])) for id_ in ids
    )


def _shapes(spec: Spec) -> Iterator[str]:
    for circle in spec["circles"]:
        shape = "circle"
        if circle["arc"]:
            first, last = (name(spec, [end]) for end in circle["arc"])
            shape = f"arc, clockwise from {first} to {last},"
        yield (
            f"The {circle['colour']} {shape} has its centre at {name(spec, [circle['centre']])} "
            f"and a radius of {plane.percent(circle['radius'])} of the picture's width"
            + (f", and is filled {circle['fill']}." if circle["fill"] else ".")
        )
    groups: dict[str, list[str]] = {}
    for line in spec["lines"]:
        look = f"{'dashed' if line['dashed'] else 'solid'} {line['colour']}"
        groups.setdefault(look, []).append(name(spec, line["points"]))
    for look, lines in groups.items():
        yield (
            f"Draw {look} lines {listed(lines)}."
            if lines[1:]
            else f"Draw a {look} line {lines[0]}."
        )
    for fill in spec["fills"]:
        yield f"The region {name(spec, fill['points'])} is filled {fill['colour']}."


def _measures(spec: Spec) -> Iterator[str]:
    for angle in spec["angles"]:
        first, vertex, last = angle["points"]
        title = f"Angle {name(spec, angle['points'])}"
        if first.islower() or last.islower():
            arms = " and ".join(name(spec, [end]) for end in (first, last))
            title = f"The angle at {name(spec, [vertex])} between the lines to {arms}"
        yield f'{title} is marked in {angle["colour"]} and labelled "{angle["text"]}".'
    for length in spec["lengths"]:
        yield f'{name(spec, length["points"])} is labelled "{length["text"]}".'
    groups: dict[tuple[str, int], list[str]] = {}
    for mark in spec["marks"]:
        groups.setdefault((mark["meaning"], mark["count"]), []).append(name(spec, mark["points"]))
    for (meaning, count), names in groups.items():
        if meaning == "right angle":
            angles = "angle is" if len(names) == 1 else "angles are"
            yield f"The right {angles} {listed(names)}, marked by a small square in the corner."
        else:
            sign = "tick" if meaning == "equal" else "arrowhead"
            number = ("Single", "Double", "Triple")[count - 1]
            yield f"{number} {sign}s mark {listed(names)} as {meaning}."
