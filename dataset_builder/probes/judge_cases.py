"""The known-answer cases that constrain a judge's fit and, freshly seeded, check any judge."""

import io
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from PIL import Image, ImageChops, ImageOps

from dataset_builder.categories import CATEGORIES
from dataset_builder.categories.frontier import FRONTIER_CATEGORIES
from dataset_builder.category import EditKind
from dataset_builder.probes import conventions, redrawings, textures
from dataset_builder.probes.families import (
    CONTENT_KINDS,
    LONE_SHAPE,
    make_error_chains,
    make_probes,
)
from dataset_builder.probes.restyling import choose_restyling, restyled, restyled_pixels
from dataset_builder.probes.sketches import roughened, sketched
from dataset_builder.specifications import release_digests, seeded, unseen_spec
from irg_bench.images import load_image
from irg_bench.judges.calibration.cases import Case, Role
from irg_bench.targets.release import dataset_path

_BICUBIC = Image.Resampling.BICUBIC


def make_cases(seed: int, per_category: int, photos: str) -> Iterator[Case]:
    """`per_category` probes of each generated category, and fewer of every other sort.

    `photos` is the split of the release that the photographs come from.
    """
    few = min(-(-per_category // 4), 10)
    yield from generated(seed, per_category, few)
    yield from of_one_kind("labels", "label", seed, few, tuple(CATEGORIES))
    yield from of_one_kind("arrows", "arrow", seed, 3 * few, ("diagram",))
    yield from chains(seed, few)
    yield from lone_shapes(seed, 2 * few)
    yield from redrawn(seed, 2 * few)
    yield from photographs(seed, 2 * few, photos)
    yield from false_text(seed, -(-few // 2))
    yield from other_programs(seed, few)
    yield from dense(seed, -(-few // 2))
    yield from sketches(seed, 6 * few, photos)


def _case(
    family: str, category: str, kind: str, reference: Image.Image, images: dict[Role, Image.Image]
) -> Case:
    loaded = {role: load_image(image) for role, image in images.items()}
    return Case(family, category, kind, load_image(reference), loaded)


def generated(seed: int, per_category: int, with_scale: int) -> Iterator[Case]:
    """The first `with_scale` of each category also get the images that test the scale."""
    latest: dict[str, Image.Image] = {}
    probes = make_probes(seed, per_category, tuple(CATEGORIES), kinds=CONTENT_KINDS)
    for index, probe in enumerate(probes):
        rng = seeded("case", seed, index)
        images: dict[Role, Image.Image] = {"faithful": probe.faithful, "wrong": probe.wrong}
        if others := [image for name, image in latest.items() if name != probe.category]:
            images["other_category"] = rng.choice(others)
        if probe.category in latest:
            images["same_category"] = latest[probe.category]
        if index // len(CATEGORIES) < with_scale:
            images |= _scale(probe.reference, rng) | {"rough": _roughen(probe.reference, rng)}
        latest[probe.category] = probe.reference
        yield _case("generated", probe.category, probe.kind, probe.reference, images)


def of_one_kind(
    family: str, kind: EditKind, seed: int, per_category: int, categories: tuple[str, ...]
) -> Iterator[Case]:
    for probe in make_probes(seed, per_category, categories, kinds=(kind,)):
        images: dict[Role, Image.Image] = {"faithful": probe.faithful, "wrong": probe.wrong}
        yield _case(family, probe.category, probe.kind, probe.reference, images)


def chains(seed: int, per_category: int) -> Iterator[Case]:
    roles: tuple[Role, ...] = ("one_error", "two_errors", "three_errors")
    for chain in make_error_chains(seed, per_category, tuple(CATEGORIES)):
        images = dict(zip(roles, chain.images, strict=False))
        yield _case("generated", chain.category, "", chain.reference, images)


def lone_shapes(seed: int, count: int) -> Iterator[Case]:
    for probe in make_probes(seed, count, (LONE_SHAPE,)):
        images: dict[Role, Image.Image] = {"faithful": probe.faithful, "wrong": probe.wrong}
        images["blank"] = Image.new("RGB", probe.reference.size, "white")
        if probe.kind == "position":
            images["misplaced"] = probe.wrong
        else:
            # A nearer miss, which aligning the two images could absorb.
            nudged = _towards_centre(probe.reference, seeded("nudge", seed, probe.what))
            near: dict[Role, Image.Image] = {"faithful": probe.faithful, "wrong": nudged}
            yield _case(LONE_SHAPE, LONE_SHAPE, "position", probe.reference, near)
        yield _case(LONE_SHAPE, LONE_SHAPE, probe.kind, probe.reference, images)


def redrawn(seed: int, per_kind: int) -> Iterator[Case]:
    for number in range(per_kind):
        for name in redrawings.KINDS:
            rng = seeded("redrawn", seed, name, number)
            content, look = redrawings.sample_content(name, rng), redrawings.sample_look(rng)
            kind, wrong = rng.choice(list(redrawings.mistakes(content)))
            images: dict[Role, Image.Image] = {
                "faithful": redrawings.redraw(content, look, rng),
                "wrong": redrawings.draw(wrong, look),
                "rough": redrawings.sketch(content, rng),
                "same_category": redrawings.draw(redrawings.sample_content(name, rng), look),
            }
            if number % 2:
                images["wrong_restyled"] = redrawings.redraw(wrong, look, rng)
            yield _case("redrawn", name, kind, redrawings.draw(content, look), images)


def false_text(seed: int, per_kind: int) -> Iterator[Case]:
    """Exact copies but for their text: one label or all of them, false or left out."""
    for number in range(per_kind):
        for name in (kind for kind in redrawings.KINDS if kind != "shapes"):
            rng = seeded("false text", seed, name, number)
            content, look = redrawings.sample_content(name, rng), redrawings.sample_look(rng)
            true = redrawings.labels(content, look)
            false, at = (
                [redrawings.falsified(label, rng) for label in true],
                rng.randrange(len(true)),
            )
            texts: dict[Role, list[str]] = {
                "false_label": [*true[:at], false[at], *true[at + 1 :]],
                "missing_label": [*true[:at], "", *true[at + 1 :]],
                "false_text": false,
            }
            images = {role: redrawings.draw(content, look, text) for role, text in texts.items()}
            yield _case("text", name, "", redrawings.draw(content, look), images)


def other_programs(seed: int, per_kind: int) -> Iterator[Case]:
    for number in range(per_kind):
        for name in conventions.KINDS:
            rng = seeded("other program", seed, name, number)
            chart, plain = conventions.sample_chart(name, rng), number % 4 != 3
            own, other = (conventions.sample_conventions(rng, p) for p in (plain, not plain))
            wrong = conventions.swapped(chart, rng)
            images: dict[Role, Image.Image] = {
                "other_program": conventions.draw(chart, other),
                "wrong": conventions.draw(wrong, own),
                "wrong_restyled": conventions.draw(wrong, other),
            }
            yield _case("programs", name, "value", conventions.draw(chart, own), images)


def dense(seed: int, per_kind: int) -> Iterator[Case]:
    """Pictures with much in them, against others with the same texture and other content."""
    for number in range(per_kind):
        for name, category in FRONTIER_CATEGORIES.items():
            rng = seeded("dense", seed, name, number)
            spec, other = (
                unseen_spec(
                    category, rng, "hard" if number % 2 else "easy", number, release_digests()
                )
                for _ in range(2)
            )
            reference = category.draw(spec)
            images: dict[Role, Image.Image] = {
                "faithful": restyled(category, spec, choose_restyling(rng), rng),
                "rough": roughened(reference, rng, 0.04),
                "same_category": category.draw(other),
            }
            yield _case("dense", name, "", reference, images)
        for name in textures.KINDS:
            rng = seeded("dense", seed, name, number)
            reference, some, most = textures.invented(name, rng, (0, 0.3, 1))
            images = {"partly_invented": some, "invented": most}
            images["faithful"] = restyled_pixels(reference, choose_restyling(rng), rng)
            yield _case("dense", name, "", reference, images)


def sketches(seed: int, count: int, split: str) -> Iterator[Case]:
    """Photographs and paintings against a flat drawing of themselves, and of another picture."""
    files = _pictures("targets", split, "photo") + _pictures("frontier", split, "photo", "painting")
    for number in range(count):
        rng = seeded("sketch", seed, number)
        reference = load_image(files[number % len(files)])
        other = load_image(files[(number + rng.randrange(1, len(files))) % len(files)])
        if number >= len(files):
            reference = _part(reference, rng, 0.6)
        images: dict[Role, Image.Image] = {
            "sketch": sketched(reference, rng),
            "sketch_of_another": sketched(other.resize(reference.size), rng),
            "same_category": other,
        }
        if number % 3 == 0:
            images["rough"] = _roughen(_part(reference, rng, 0.7), rng)
            images["faithful"] = restyled_pixels(reference, choose_restyling(rng), rng)
        yield _case("sketches", "photo", "", reference, images)


def _pictures(config: str, split: str, *categories: str) -> list[bytes]:
    rows = [
        row
        for file in Path(dataset_path(), config).glob(f"{split}*.parquet")
        for row in pq.read_table(file, filters=[("category", "in", categories)]).to_pylist()
    ]
    return [row["image"]["bytes"] for row in sorted(rows, key=lambda row: row["id"])]


def photographs(seed: int, count: int, split: str) -> Iterator[Case]:
    files = _pictures("targets", split, "photo")
    for number in range(count):
        rng = seeded("photograph", seed, number)
        reference, other = (load_image(files[(number + step) % len(files)]) for step in (0, 1))
        if number >= len(files):
            reference = _part(reference, rng, 0.5)
        reframed = _part(reference, rng, 0.7)
        images = _scale(reference, rng) if number % 2 == 0 else {}
        images["faithful"] = restyled_pixels(reference, choose_restyling(rng), rng)
        images["rough"] = _roughen(ImageOps.mirror(reframed) if number % 3 else reframed, rng)
        images["same_category"] = other
        yield _case("photo", "photo", "", reference, images)


def _scale(reference: Image.Image, rng: random.Random) -> dict[Role, Image.Image]:
    """Images that must score near the two ends."""
    buffer = io.BytesIO()
    reference.save(buffer, "JPEG", quality=75)
    share = rng.choice((0.4375, 0.5, 0.75, 1.5))
    size = (round(reference.width * share), round(reference.height * share))
    noise = np.random.default_rng(0).integers(0, 256, (512, 512, 3), dtype=np.uint8)
    return {
        "jpeg": Image.open(buffer),
        "resized": reference.resize(size, _BICUBIC),
        "blank": Image.new("RGB", reference.size, rng.choice(("white", "white", "grey", "black"))),
        "noise": Image.fromarray(noise),
    }


def _towards_centre(image: Image.Image, rng: random.Random) -> Image.Image:
    left, top, *_ = ImageOps.invert(image).getbbox() or (0, 0)
    step, across = round(rng.uniform(0.17, 0.24) * image.width), rng.random() < 0.5
    step *= 1 if (left if across else top) < 0.4 * image.width else -1
    return ImageChops.offset(image, *((step, 0) if across else (0, step)))


def _part(image: Image.Image, rng: random.Random, least: float) -> Image.Image:
    share = rng.uniform(least, 0.9)
    left, top = (rng.uniform(0, (1 - share) * side) for side in image.size)
    box = (left, top, left + share * image.width, top + share * image.height)
    return image.resize(image.size, _BICUBIC, box)


def _roughen(image: Image.Image, rng: random.Random, by: float = 0.04) -> Image.Image:
    return restyled_pixels(roughened(image, rng, by), ("soft",), rng)
