"""Known-answer probes for judges. They are made by rule and are not human votes.

Each has a reference, a *faithful* copy (the same specification, restyled) and a *wrong* copy (one
edit to the specification). A judge should score the faithful copy higher.
"""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import get_args

import numpy as np
from PIL.Image import Image

from dataset_builder.categories import CATEGORIES
from dataset_builder.category import Category, Difficulty, Edit, EditKind, Spec
from dataset_builder.probes import lone_shape
from dataset_builder.probes.restyling import choose_restyling, restyled
from dataset_builder.specifications import release_digests, seeded, unseen_spec
from irg_bench.errors import unknown
from irg_bench.images import load_image

LONE_SHAPE = "lone_shape"
PROBE_CATEGORIES: dict[str, Category] = {**CATEGORIES, LONE_SHAPE: lone_shape}
EDIT_KINDS: tuple[EditKind, ...] = get_args(EditKind)
#: Every kind but wrong words, which are reported by themselves.
CONTENT_KINDS = tuple(kind for kind in EDIT_KINDS if kind != "label")
# An edit that changes fewer pixels than a small letter has is no known answer.
_LEAST_PIXELS = 60
_TRIES = 40

Mask = np.typing.NDArray[np.bool_]


@dataclass(frozen=True)
class Probe:
    category: str
    kind: EditKind
    #: What was done to the faithful copy: names from `restyling.RESTYLINGS`.
    restyling: tuple[str, ...]
    reference: Image
    faithful: Image
    wrong: Image
    #: The mistake, in words.
    what: str


@dataclass(frozen=True)
class ErrorChain:
    category: str
    reference: Image
    #: The first image has one mistake, the next has that and another, and so on.
    images: tuple[Image, ...]
    kinds: tuple[EditKind, ...]


def make_probes(
    seed: int,
    per_category: int,
    categories: Sequence[str] = tuple(PROBE_CATEGORIES),
    *,
    kinds: Collection[EditKind] = EDIT_KINDS,
    restyle_wrong: bool = False,
) -> Iterator[Probe]:
    """Probes, made as they are asked for, with the categories taking turns.

    A probe does not depend on `per_category` or on the other categories chosen. A category with
    no edit of these `kinds` gives none. The wrong copy keeps the reference's style, which is the
    hard case, unless `restyle_wrong` gives it a restyling of its own.
    """
    barren = set()
    for name, category, number in _turns(categories, per_category):
        if name in barren:
            continue
        rng = seeded("probe", seed, name, number)
        for spec in _specs(category, rng, number):
            reference = category.draw(spec)
            if found := _mistake(category, spec, reference, reference, kinds, rng):
                break
        else:
            barren.add(name)
            continue
        (edit, wrong), names = found, choose_restyling(rng)
        faithful = restyled(category, spec, names, rng)
        if restyle_wrong:
            wrong = restyled(category, edit.spec, choose_restyling(rng), rng)
        reference, faithful, wrong = map(load_image, (reference, faithful, wrong))
        yield Probe(name, edit.kind, names, reference, faithful, wrong, edit.what)


def make_error_chains(
    seed: int, per_category: int, categories: Sequence[str] = tuple(CATEGORIES), *, length: int = 3
) -> Iterator[ErrorChain]:
    """Copies with 1, 2, ... `length` mistakes, none in a label and none undoing an earlier one.

    A chain is shorter only where no specification tried had room for so many.
    """
    for name, category, number in _turns(categories, per_category):
        rng = seeded("chain", seed, name, number)
        chains = []
        for spec in _specs(category, rng, number):
            chains.append(_chain(name, category, spec, length, rng))
            if len(chains[-1].images) == length or len(chains) == 5:
                break
        yield max(chains, key=lambda chain: len(chain.images))


def _chain(
    name: str, category: Category, spec: Spec, length: int, rng: random.Random
) -> ErrorChain:
    images, kinds = [category.draw(spec)], []
    for _ in range(length):
        found = _mistake(category, spec, images[0], images[-1], CONTENT_KINDS, rng)
        if not found:
            break
        spec = found[0].spec
        kinds.append(found[0].kind)
        images.append(found[1])
    reference, *wrong = map(load_image, images)
    return ErrorChain(name, reference, tuple(wrong), tuple(kinds))


def _turns(names: Sequence[str], per_category: int) -> Iterator[tuple[str, Category, int]]:
    for name in names:
        if name not in PROBE_CATEGORIES:
            raise unknown("probe category", name, PROBE_CATEGORIES)
    for number in range(per_category):
        yield from ((name, PROBE_CATEGORIES[name], number) for name in names)


def _specs(category: Category, rng: random.Random, number: int) -> Iterator[Spec]:
    difficulty: Difficulty = "hard" if number % 2 else "easy"
    for _ in range(_TRIES):
        yield unseen_spec(category, rng, difficulty, rng.randrange(10_000), release_digests())


def _mistake(
    category: Category,
    spec: Spec,
    reference: Image,
    current: Image,
    kinds: Collection[EditKind],
    rng: random.Random,
) -> tuple[Edit, Image] | None:
    """An edit that visibly adds to what is wrong with `current`. Kinds are equally likely."""
    edits = [edit for edit in category.edits(spec, rng) if edit.kind in kinds]
    rank = {kind: rng.random() for kind in EDIT_KINDS}
    before = _differing(reference, current)
    for edit in sorted(edits, key=lambda edit: (rank[edit.kind], rng.random())):
        image = category.draw(edit.spec)
        after = _differing(reference, image)
        grown = after.sum() - before.sum() >= max(_LEAST_PIXELS, 0.05 * before.sum())
        if grown and (before & ~after).sum() <= 0.1 * before.sum():
            return edit, image
    return None


def _differing(first: Image, second: Image) -> Mask:
    gap = np.abs(np.asarray(first, dtype=np.int16) - np.asarray(second))
    return np.asarray(gap.max(axis=2) > 24)
