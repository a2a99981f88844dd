"""Dividing triplets into train, validation and test so that no image is in two of them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from scipy.cluster.hierarchy import DisjointSet

from irg_bench.files import digest
from irg_bench.images import image_hash, load_image
from irg_bench.judges.triplets import SPLITS, Picture, Split, Triplet

# A judge has few parameters, so measuring it needs as many votes as fitting it.
_SHARES: Mapping[Split, float] = {"train": 0.5, "validation": 0.25, "test": 0.25}
# Where all images meet, a part with a share s of the images keeps only s³ of the triplets.
_SHARES_OF_IMAGES: Mapping[Split, float] = {"train": 0.4, "validation": 0.3, "test": 0.3}
_SHARES_OF_TRAIN: Mapping[Split, float] = {"train": 0.9, "validation": 0.1}


class Contents(dict[Picture, str]):
    """The hash of each picture's pixels, so that a copy in another file is the same image."""

    def __missing__(self, picture: Picture) -> str:
        self[picture] = image_hash(load_image(picture))
        return self[picture]


def assign_splits(triplets: Sequence[Triplet], seed: int, contents: Contents) -> list[Triplet]:
    """One source's triplets with their splits, or None for those that would join two splits.

    Splits that the source already has are kept; if it lacks validation, train gives a tenth.
    """
    stated = {t.split for t in triplets} - {None}
    if not stated:
        return _divide(triplets, _SHARES, _SHARES_OF_IMAGES, seed, contents)
    if "validation" not in stated:
        train = [t for t in triplets if t.split == "train"]
        divided = iter(_divide(train, _SHARES_OF_TRAIN, _SHARES_OF_TRAIN, seed, contents))
        triplets = [next(divided) if t.split == "train" else t for t in triplets]
    return without_leaks(triplets, contents)


def without_leaks(triplets: Sequence[Triplet], contents: Contents) -> list[Triplet]:
    """Takes the split from each triplet that shares an image with a later split. Test keeps all."""
    result = list(triplets)
    home: dict[str, Split] = {}
    for split in reversed(SPLITS):
        for index, triplet in enumerate(triplets):
            if triplet.split == split:
                images = [contents[picture] for picture in triplet.pictures]
                if all(home.get(image, split) == split for image in images):
                    home.update(dict.fromkeys(images, split))
                else:
                    result[index] = replace(triplet, split=None)
    return result


def shuffle_sides(triplets: Iterable[Triplet], seed: int) -> list[Triplet]:
    """Many sources put the winner first, which a judge that sees both sides could learn."""
    return [
        t.swapped() if hashlib.sha256(f"{seed} {t.source} {i}".encode()).digest()[0] % 2 else t
        for i, t in enumerate(triplets)
    ]


def _divide(
    triplets: Sequence[Triplet],
    shares: Mapping[Split, float],
    shares_of_images: Mapping[Split, float],
    seed: int,
    contents: Contents,
) -> list[Triplet]:
    # Groups that share an image must stay together, and then no triplet is lost.
    linked = DisjointSet(sorted({t.group for t in triplets}))
    first_group: dict[str, str] = {}
    for triplet in triplets:
        for picture in triplet.pictures:
            linked.merge(triplet.group, first_group.setdefault(contents[picture], triplet.group))
    name_of = {group: min(subset) for subset in linked.subsets() for group in subset}
    units = [name_of[t.group] for t in triplets]
    if max(Counter(units).values(), default=0) <= len(triplets) * shares["train"]:
        split_of = _deal(triplets, units, shares, seed)
        return [replace(t, split=split_of[unit]) for t, unit in zip(triplets, units, strict=True)]

    # Too much hangs together. Each image goes with the group that it is the reference of, or
    # else with those that use it most, and only the triplets inside one split remain.
    split_of = _deal(triplets, [t.group for t in triplets], shares_of_images, seed)
    uses: dict[str, Counter[Split]] = defaultdict(Counter)
    for triplet in triplets:
        for picture in (triplet.a, triplet.b):
            uses[contents[picture]][split_of[triplet.group]] += 1
    home = {image: counts.most_common(1)[0][0] for image, counts in uses.items()}
    home |= {contents[t.reference]: split_of[t.group] for t in triplets}
    return [
        replace(
            t,
            split=split_of[t.group]
            if all(home[contents[picture]] == split_of[t.group] for picture in t.pictures)
            else None,
        )
        for t in triplets
    ]


def _deal(
    triplets: Sequence[Triplet], units: Sequence[str], shares: Mapping[Split, float], seed: int
) -> dict[str, Split]:
    """Deals units like cards, a category at a time, each to the split furthest below its share."""
    sizes = Counter(units)
    categories: dict[str, set[str]] = defaultdict(set)
    for triplet, unit in zip(triplets, units, strict=True):
        categories[unit].add(triplet.category)
    held = dict.fromkeys(shares, 0)
    split_of = {}
    for unit in sorted(sizes, key=lambda u: (sorted(categories[u]), digest([seed, u]))):
        split_of[unit] = min(shares, key=lambda split: held[split] / shares[split])
        held[split_of[unit]] += sizes[unit]
    return split_of
