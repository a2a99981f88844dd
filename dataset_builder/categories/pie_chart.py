"""Pies and donuts: labelled, with a legend or call-outs, exploded, halved, paired and nested."""

import itertools
import random

from PIL.Image import Image

from dataset_builder.categories.charts import look
from dataset_builder.categories.charts.look import changed, listed, swapped
from dataset_builder.categories.charts.pies import plot_pies as plot
from dataset_builder.categories.charts.topics import WHOLES
from dataset_builder.category import Difficulty, Edit, Spec, Style
from dataset_builder.drawing.colours import distance

#: Each kind with its least and most slices.
KINDS: dict[Difficulty, tuple[tuple[str, int, int], ...]] = {
    "easy": (
        ("pie", 3, 4),
        ("donut_legend", 3, 4),
        ("pie_legend", 2, 4),
        ("half_donut", 3, 4),
        ("donut", 3, 4),
        ("exploded", 3, 4),
    ),
    "hard": (
        ("exploded", 6, 7),
        ("nested", 4, 5),
        ("callouts", 6, 7),
        ("pair", 4, 5),
        ("donut_legend", 6, 7),
        ("pie_legend", 6, 7),
        ("half_donut", 5, 6),
    ),
}
_PERIODS = (("2014", "2024"), ("Before", "After"), ("2020", "2025"), ("Plan", "Actual"))


def sample(rng: random.Random, difficulty: Difficulty, index: int) -> Spec:
    kind, least, most = KINDS[difficulty][index % len(KINDS[difficulty])]
    unit = 5 if difficulty == "easy" else 1
    return look.first_readable(plot, lambda: _propose(rng, kind, rng.randint(least, most), unit))


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    return look.render(plot, spec, style)


def _propose(rng: random.Random, kind: str, count: int, unit: int) -> Spec:
    title, word, parts = rng.choice(WHOLES)
    style, half = look.sample_look(rng), kind == "half_donut"
    legend = None
    if kind in ("half_donut", "pair"):
        legend = "bottom"
    elif kind.endswith("legend") or kind == "nested":
        legend = rng.choice(("right", "bottom"))
    percentages = "outside" if kind == "callouts" else "inside"
    if kind in ("pie", "donut", "donut_legend") and rng.random() < 0.4:
        percentages = "outside"
    pies = _pies(rng, kind, word, legend, percentages)
    least = 10 if unit == 5 or kind == "nested" else 8 if half or kind == "pair" else 6
    for pie in pies:
        pie["shares"] = _shares(rng, count, unit, least)
    if kind == "nested":
        title += f": {pies[1]['name']} (inner), {pies[0]['name']} (outer)"
    edges = ("gap", "gap", None) if style["theme"] == "dark" else ("gap", "gap", "black", None)
    return {
        "kind": kind,
        "title": title,
        "look": style,
        "labels": rng.sample(parts, count),
        "colours": look.sample_palette(rng, style, count),
        "pies": pies,
        "start": 270 if half else rng.choice((0, 0, 0, 90, 180, 270)),
        "sweep": 180 if half else 360,
        "pulled": rng.randrange(count) if kind == "exploded" else None,
        "edges": "gap" if kind == "nested" else rng.choice(edges),
        "percentages": percentages,
        "leaders": kind == "callouts",
        "legend": legend,
    }


def _pies(
    rng: random.Random, kind: str, word: str, legend: str | None, percentages: str
) -> list[Spec]:
    """Where each pie stands, in pixels from the bottom left."""

    def pie(x: int, y: int, radius: int, hole: int, name: str | None = None) -> Spec:
        return {"centre": [x, y], "radius": radius, "hole": hole, "name": name, "caption": None}

    def captioned(plain: Spec, text: str, rise: int, size: str) -> Spec:
        at = [plain["centre"][0], plain["centre"][1] + rise]
        return {**plain, "caption": {"text": text, "at": at, "size": size}}

    before, after = rng.choice(_PERIODS)
    if kind == "pair":
        hole = rng.choice((0, 48))
        sides = ((131, before), (381, after))
        return [captioned(pie(x, 250, 114, hole, name), name, 140, "large") for x, name in sides]
    if kind == "half_donut":
        return [captioned(pie(256, 155, 222, rng.choice((95, 125))), word, 24, "x-large")]
    x, y, radius = {"right": (196, 240, 170), "bottom": (256, 265, 180), None: (256, 234, 152)}[
        legend
    ]
    if kind == "nested":
        return [pie(x, y, radius, radius - 58, after), pie(x, y, radius - 61, 48, before)]
    radius -= 38 if legend and percentages == "outside" else rng.choice((0, 10, 20))
    if kind == "callouts":
        return [pie(x, y, radius - 16, rng.choice((0, 70)))]
    if kind.startswith("donut"):
        donut = pie(x, y, radius, round(radius * rng.choice((0.45, 0.55, 0.62))))
        return [captioned(donut, word, 0, "large") if rng.random() < 0.7 else donut]
    return [pie(x, y, radius, 0)]


def _shares(rng: random.Random, count: int, unit: int, least: int) -> list[int]:
    """Percentages that sum to 100, some plainly larger than others."""
    while True:
        weights = [rng.expovariate(1) + 0.1 for _ in range(count)]
        shares = [least] * count
        for at in rng.choices(range(count), weights, k=(100 - least * count) // unit):
            shares[at] += unit
        if max(shares) - min(shares) >= 12 and max(shares) <= 75:
            return sorted(shares, reverse=True) if rng.random() < 0.4 else shares


def describe(spec: Spec) -> str:
    first, kind = spec["pies"][0], spec["kind"]
    shape = "donut" if first["hole"] else "pie"
    what = {
        "pair": f"Two {shape} charts side by side",
        "nested": "A donut chart of two rings",
        "half_donut": "A half-donut chart, shaped like an arch,",
    }.get(kind, f"A {shape} chart")
    start = f"{round(spec['start'] / 30) % 12 or 12} o'clock"
    shown = [at for at in range(len(spec["labels"])) if any(p["shares"][at] for p in spec["pies"])]
    single = len(spec["pies"]) == 1
    slices = listed(
        spec["labels"][at] + f" {first['shares'][at]}%" * single + f" ({spec['colours'][at]})"
        for at in shown
    )
    parts = [
        f'{what} titled "{spec["title"]}".',
        f"Clockwise from {start} the {len(shown)} slices are {slices}.",
    ]
    if not single:
        places = ("outer ring", "inner ring") if kind == "nested" else ("left one", "right one")
        for place, pie in zip(places, spec["pies"], strict=True):
            heading = f', headed "{pie["name"]}",' if pie["caption"] else ""
            shares = listed(f"{pie['shares'][at]}%" for at in shown)
            parts.append(f"In the {place}{heading} they take {shares}.")
    if spec["pulled"] is not None:
        parts.append(f"The {spec['labels'][spec['pulled']]} slice is pulled out.")
    if single and first["hole"]:
        hole = f"The hole is {round(20 * first['hole'] / first['radius']) * 5}% of the width"
        parts.append(
            hole + (f' and reads "{first["caption"]["text"]}".' if first["caption"] else ".")
        )
    parts.append(_describe_labels(spec))
    edges = {"gap": "Thin gaps separate the slices.", "black": "The slices are outlined in black."}
    return " ".join(filter(None, [*parts, edges.get(spec["edges"]), look.describe_look(spec)]))


def _describe_labels(spec: Spec) -> str:
    if spec["legend"]:
        return (
            f"Percentages are written {spec['percentages']} the slices, and a legend at the "
            f"{spec['legend']} gives the names."
        )
    if spec["percentages"] == "inside":
        return "Percentages are written inside the slices and names outside."
    joined = ", joined to it by a bent line" * spec["leaders"]
    return f"Each name stands outside its slice, above its percentage{joined}."


def edits(spec: Spec, rng: random.Random) -> list[Edit]:
    place = rng.randrange(len(spec["pies"]))
    shares, labels, colours = spec["pies"][place]["shares"], spec["labels"], spec["colours"]
    present = [at for at, share in enumerate(shares) if share]
    found = []

    def with_shares(new: list[int]) -> Spec:
        return changed(spec, "pies", place, "shares", to=new)

    def given(giver: int, taker: int, amount: int) -> Spec:
        moved = {giver: -amount, taker: amount}
        return with_shares([share + moved.get(at, 0) for at, share in enumerate(shares)])

    large, small = max(present, key=shares.__getitem__), min(present, key=shares.__getitem__)
    if shares[large] - shares[small] >= 12:
        what = f"shares of {labels[large]} and {labels[small]} swapped"
        found.append(Edit("value", what, with_shares(swapped(shares, large, small))))
    neighbours = [p for a, b in itertools.pairwise(present) for p in ((a, b), (b, a))]
    if able := [(giver, taker) for giver, taker in neighbours if shares[giver] >= 20]:
        giver, taker = rng.choice(able)
        amount = rng.randint(12, min(25, shares[giver] - 8))
        what = f"{amount} points moved from {labels[giver]} to {labels[taker]}"
        found.append(Edit("value", what, given(giver, taker, amount)))
    wide = [pair for pair in neighbours if shares[pair[0]] >= 10 and pair[0] != spec["pulled"]]
    if len(present) > 2 and wide:
        giver, taker = rng.choice(wide)
        found.append(Edit("count", f"{labels[giver]} missing", given(giver, taker, shares[giver])))
    at = rng.choice([at for at in present if shares[at] >= 12])
    colour = look.wrong_colour(rng, spec, colours[at], colours)
    found.append(
        Edit("colour", f"{labels[at]} made {colour}", changed(spec, "colours", at, to=colour))
    )
    other = max(present, key=lambda other: distance(colours[at], colours[other]))
    what = f"colours of {labels[at]} and {labels[other]} swapped"
    found.append(Edit("colour", what, changed(spec, "colours", to=swapped(colours, at, other))))
    if spec["sweep"] == 360:
        turn = rng.choice((90, 180, 270))
        turned = changed(spec, "start", to=(spec["start"] + turn) % 360)
        found.append(Edit("position", f"turned by {turn}°", turned))
    title = rng.choice([title for title, _, _ in WHOLES if not spec["title"].startswith(title)])
    found.append(Edit("label", "another title", changed(spec, "title", to=title)))
    rotated = changed(spec, "labels", to=labels[1:] + labels[:1])
    return [*found, Edit("label", "names moved on by one slice", rotated)]
