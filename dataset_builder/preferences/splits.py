"""Dividing triplets into train, validation and test so that no image is in two of them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from scipy.cluster.hierarchy import DisjointSet

from irg_bench.images import image_hash, load_image
from irg_bench.io.files import digest
from irg_bench.judges.calibration.triplets import SPLITS, Picture, Split, Triplet

# A judge has few parameters, so measuring it needs as many votes as fitting it.
_SHARES: Mapping[Split, float] = {"train": 0.5, "validation": 0.25, "test": 0.25}
# Where all images meet, a part with a share s of the images keeps only s³ of the triplets.
_SHARES_OF_IMAGES: Mapping[Split, float] = {"train": 0.4, "validation": 0.3, "test": 0.3}
_SHARES_OF_TRAIN: Mapping[Split, float] = {"train": 0.9, "validation": 0.1}
_DEALS = 12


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

    # Too much hangs together, so only the triplets inside one split can remain. How many do is
    # a matter of luck: take the deal that leaves the smallest split largest. Votes play no part.
    groups = [t.group for t in triplets]
    images = [[contents[picture] for picture in t.pictures] for t in triplets]
    deals = (_deal(triplets, groups, shares_of_images, [seed, n]) for n in range(_DEALS))
    best = max(
        (_inside([split_of[group] for group in groups], images) for split_of in deals),
        key=lambda splits: min(splits.count(split) for split in shares),
    )
    return [replace(t, split=split) for t, split in zip(triplets, best, strict=True)]


def _inside(splits: Sequence[Split], images: Sequence[Sequence[str]]) -> list[Split | None]:
    """Each image goes where it is a reference, or else where it is used most; triplets follow."""
    home = {three[0]: split for split, three in zip(splits, images, strict=True)}
    uses = Counter(
        (image, split)
        for split, three in zip(splits, images, strict=True)
        for image in three
        if image not in home
    )
    for (image, split), _ in uses.most_common():
        home.setdefault(image, split)
    return [
        split if split == home[reference] == home[a] == home[b] else None
        for split, (reference, a, b) in zip(splits, images, strict=True)
    ]


def _deal(
    triplets: Sequence[Triplet], units: Sequence[str], shares: Mapping[Split, float], seed: object
) -> dict[str, Split]:
    """Deals units like cards, a category at a time, each to the split furthest below its share."""
    sizes = Counter(units)
    categories: dict[str, set[str]] = defaultdict(set)
    for triplet, unit in zip(triplets, units, strict=True):
        categories[unit].add(triplet.category)
    held = dict.fromkeys(shares, 0)
    split_of = {}
    # A unit too large for the smaller splits comes first, and so goes to train.
    room = len(triplets) * min(shares.values())
    order = {u: (sizes[u] <= room, sorted(categories[u]), digest([seed, u])) for u in sizes}
    for unit in sorted(sizes, key=order.__getitem__):
        split_of[unit] = min(shares, key=lambda split: held[split] / shares[split])
        held[split_of[unit]] += sizes[unit]
    return split_of
