"""Draws a scene: the backdrop, then each object from the back to the front."""

import itertools

from PIL.Image import Image

from dataset_builder.categories.scene import objects
from dataset_builder.categories.scene.settings import BACKDROPS
from dataset_builder.category import SIZE, Spec, Style

SHORE = 56
ROAD = 0.42


def draw(spec: Spec, style: Style = Style()) -> Image:  # noqa: B008
    parts = [_band(0, SIZE, BACKDROPS[spec["upper"]])]
    if spec["horizon"] < SIZE:
        parts += [_band(spec["horizon"], SIZE, BACKDROPS[spec["lower"]]), _feature(spec)]
    for item in spec["objects"]:
        if not item["aloft"]:
            half = objects.width(item) / 2
            shadow = f'cx="{item["x"]}" cy="{item["base"] - 1}" rx="{half}" ry="{3 + half / 14}"'
            parts.append(f'<ellipse {shadow} opacity=".14"/>')
        parts.append(objects.markup(item, spec["outline"] * style.line_scale))
    return objects.render("".join(parts)).convert("RGB")


def _band(top: float, bottom: float, colour: str) -> str:
    return f'<rect y="{top}" width="{SIZE}" height="{bottom - top}" fill="{colour}"/>'


def _stroke(path: str, colour: str, width: float, opacity: float = 1) -> str:
    look = f'stroke="{colour}" stroke-width="{width}" stroke-opacity="{opacity}"'
    return f'<path d="{path}" fill="none" {look}/>'


def _scattered(count: int, top: float, bottom: float) -> list[tuple[float, float]]:
    """Evenly but irregularly spread points (the R2 sequence)."""
    return [
        (SIZE * (i * 0.754878 % 1), top + (bottom - top) * (i * 0.569840 % 1))
        for i in range(1, count + 1)
    ]


def _feature(spec: Spec) -> str:
    y = spec["horizon"]
    match spec["feature"]:
        case "hills" | "mountains":
            return _ridge(spec)
        case "fence":
            posts = "".join(f"M{x} {y + 4}v-34" for x in range(16, SIZE, 32))
            return _stroke(f"{posts}M0 {y - 20}H{SIZE}M0 {y - 8}H{SIZE}", "#a9794f", 5)
        case "road":
            top = y + ROAD * (SIZE - y)
            dashes = "".join(f"M{x} {(top + SIZE) / 2}h40" for x in range(12, SIZE, 75))
            kerb = _band(top - 9, top, "#d5d6da")
            return kerb + _band(top, SIZE, BACKDROPS["dark grey"]) + _stroke(dashes, "white", 5)
        case "shore":
            return _band(y - SHORE, y, BACKDROPS["blue"]) + _band(y - 4, y + 2, "white")
        case "waves":
            waves = "".join(f"M{a} {b}q8 7 16 0q8 7 16 0" for a, b in _scattered(16, y + 12, SIZE))
            return _stroke(waves, "white", 2, 0.5)
        case "stripes":
            return _stroke("".join(f"M{x} 0V{y}" for x in range(32, SIZE, 64)), "white", 30, 0.35)
        case "tiles":
            rows = "".join(f"M0 {row}H{SIZE}" for row in range(y - 64, 0, -64))
            columns = "".join(f"M{x} 0V{y}" for x in range(32, SIZE, 64))
            return _stroke(rows + columns, "white", 3, 0.55)
        case "floorboards":
            boards = "".join(f"M{x} {y}L{2 * x - SIZE / 2} {SIZE}" for x in range(16, SIZE, 48))
            return _stroke(boards, "black", 1.5, 0.2) + _band(y - 12, y, "white")
        case "stars" | "snowflakes" | "bubbles":
            radius, opacity = {"stars": (1.3, 0.8), "snowflakes": (3, 0.9)}.get(
                spec["feature"], (5, 0.25)
            )
            return "".join(
                f'<circle cx="{a}" cy="{b}" r="{radius}" fill="white" opacity="{opacity}"/>'
                for a, b in _scattered(34, 6, y - 8)
            )
    return ""


def _ridge(spec: Spec) -> str:
    y, step = spec["horizon"], SIZE / len(spec["ridge"])
    shapes = []
    for (i, height), shade in zip(enumerate(spec["ridge"]), itertools.cycle((0.1, 0.2))):
        left, half = (i - 0.3) * step, step * 0.8
        if spec["feature"] == "hills":
            path, colour = f"q{half} {-height * 1.3} {2 * half} 0", BACKDROPS[spec["lower"]]
        else:
            path, colour = f"l{half} {-height - 25} {half} {height + 25}", BACKDROPS["grey"]
        shapes.append(f'<path d="M{left} {y}{path}z" fill="{colour}"/>')
        shapes.append(f'<path d="M{left} {y}{path}z" opacity="{shade}"/>')
    return "".join(shapes)
