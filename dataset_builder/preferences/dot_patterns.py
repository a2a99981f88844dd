"""People rated how alike two layouts of nine dots are, from 1 to 9."""

import csv
import io
import json
import statistics
from collections import defaultdict

from PIL import Image, ImageDraw

from dataset_builder.preferences.archive import Files, Repository
from dataset_builder.preferences.ratings import comparisons
from irg_bench.images import png_bytes
from irg_bench.judges.calibration.triplets import Triplet

_SITTINGS = r"data/dotSim_data/[^/]+\.csv"
_SIDE = 256
_SUPERSAMPLING = 3
_PATTERN_WIDTH = 0.8
_DOT_RADIUS = 0.024


def _draw(pattern: str) -> bytes:
    """The dots, centred and scaled so that their longer extent is the same in every picture."""
    dots = json.loads(pattern)
    xs, ys = [dot["x"] for dot in dots], [dot["y"] for dot in dots]
    side = _SIDE * _SUPERSAMPLING
    width = side * _PATTERN_WIDTH
    scale = width / max(max(xs) - min(xs), max(ys) - min(ys))
    canvas = Image.new("L", (side, side), "white")
    for x, y in zip(xs, ys, strict=True):
        centre = (
            side / 2 + (x - (max(xs) + min(xs)) / 2) * scale,
            side / 2 + (y - (max(ys) + min(ys)) / 2) * scale,
        )
        ImageDraw.Draw(canvas).circle(centre, width * _DOT_RADIUS, fill="black")
    return png_bytes(canvas.reduce(_SUPERSAMPLING))


def _convert(files: Files) -> list[Triplet]:
    ratings: dict[tuple[str, str], list[int]] = defaultdict(list)
    # Patterns come in sets of three, each rated against the other two.
    set_of: dict[str, str] = {}
    for name in files.matching(_SITTINGS):
        for row in csv.DictReader(io.StringIO(files.read(name).decode())):
            x, y = sorted((row["pattern_1"], row["pattern_2"]))
            ratings[x, y].append(int(row["response"]))
            set_of[x] = set_of[y] = row["file"].removesuffix(".txt")
    pictures = {pattern: _draw(pattern) for pattern in set_of}
    means = {pair: statistics.fmean(values) for pair, values in ratings.items()}
    return [
        Triplet(
            reference=pictures[reference],
            a=pictures[closer],
            b=pictures[further],
            votes_a=1,
            votes_b=0,
            derived=True,
            source="dot_patterns",
            category="dot_patterns",
            group=set_of[reference],
            credit=f"github.com/{DOT_PATTERNS.github}; patterns from Hu and Nosofsky 2024",
        )
        for reference, closer, further in comparisons(means, scale=9 - 1)
    ]


DOT_PATTERNS: Repository = Repository(
    name="dot_patterns",
    github="tegorman13/dot_variability",
    commit="6cc9824afaddcd2dbb7855f757e39a8550ae8971",
    wanted=(_SITTINGS,),
    checksum="7ec5260c07b2f3e9918d8587ba1e2a276ffa708b7f21a710bacc7c90c71641e1",
    convert=_convert,
)
