"""Everything that the official judge measures about a pair of images."""

import functools
from dataclasses import dataclass

from PIL.Image import Image

from irg_bench.images import image_hash
from irg_bench.judges.judge import Label
from irg_bench.judges.official import bare, dense, learned, maps, natural, structure
from irg_bench.judges.official.alignment import align
from irg_bench.judges.official.catalogue import MEASURES, MEASURES_VERSION, NATURAL
from irg_bench.judges.official.padding import without_padding
from irg_bench.judges.official.text import labels, reading, ticks
from irg_bench.judges.recent import recent


@dataclass(frozen=True)
class Measured:
    #: Each of `MEASURES`: 0 for the same image, and higher the more the two differ. Also 0 where a
    #: measure is not for this kind of target. Under `NATURAL`, what kind that is.
    values: dict[str, float]
    labels: tuple[Label, ...] = ()


@dataclass(frozen=True)
class _Features:
    drawing: maps.Drawing
    embedding: learned.Embedding
    lines: tuple[reading.Line, ...]
    scales: tuple[ticks.Scale, ...]


def _extract(image: Image, version: int) -> _Features:
    drawing = maps.read(image)
    lines = reading.read(image) if version > 1 else ()
    embedding = learned.read(drawing.clean, fast=version > 1)
    return _Features(drawing, embedding, lines, tuple(ticks.scales(lines)))


def _strip(image: Image) -> maps.Drawing:
    features = _features[MEASURES_VERSION](image)
    return bare.strip(features.drawing, features.lines)


# About 8 MB an image in all. Studies of people's votes compare a few dozen with one another.
_features = {
    version: recent(functools.partial(_extract, version=version), 48)
    for version in range(1, MEASURES_VERSION + 1)
}
_stripped = recent(_strip, 48)


def measure(target: Image, rendering: Image, version: int = MEASURES_VERSION) -> Measured:
    """Each version of the measures adds to those before it."""
    values = dict.fromkeys((*MEASURES, NATURAL), 0.0)
    ours = _features[version](target)
    if version > 1:
        rendering = without_padding(rendering, ours.drawing, target.size)
    if image_hash(target) == image_hash(rendering):
        return Measured(values)
    theirs = _features[version](rendering)
    alignment = align(ours.drawing.guide, theirs.drawing.guide, (None, None))
    views = [structure.overlay(ours.drawing, theirs.drawing, alignment)]
    values |= structure.compare(views[0]) | learned.compare(ours.embedding, theirs.embedding)
    if version == 1:
        return Measured(values)

    values[NATURAL] = natural.naturalness(ours.drawing)
    if values[NATURAL] > 0:
        values |= natural.compare(ours.drawing, theirs.drawing)
        values |= learned.compare_scenes(ours.embedding, theirs.embedding)
    if values[NATURAL] < 1:
        pair = _stripped(target), _stripped(rendering)
        views.append(bare.overlay(pair, (ours.scales, theirs.scales), alignment))
        # Stripping may take more from one image than the other, so a difference must show in both.
        found = {n: min(value, values[n]) for n, value in structure.compare(views[1]).items()}
        values |= {f"bare_{name}": value for name, value in found.items()}
        # Round a chart's data, every program draws its own frame, grid and ticks.
        if not values[NATURAL] and any(len(scale.ticks) > 2 for scale in ours.scales):
            values |= found
        values |= dense.compare(views[1].pair)
    text, faults = labels.compare(
        labels.Page(target, ours.lines, ours.scales, [view.to_rendering for view in views]),
        labels.Page(rendering, theirs.lines, theirs.scales, [view.to_target for view in views]),
        values[NATURAL],
    )
    if values[NATURAL] < 1:
        text["text_alone"] = text["text_share"] * bare.text_alone(ours.drawing, _stripped(target))
    return Measured(values | text, faults)
