"""Attention checks: a copy of the target beside a plainly different picture."""

import io
import random
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image, ImageChops

from irg_bench.images import image_hash, load_image
from irg_bench.people.voting.pairs import Pair, Rendering

_DECOYS_TRIED = 20


def make_checks(
    pairs: Sequence[Pair],
    count: int,
    load: Callable[[str], Image.Image],
    keep: Callable[[Image.Image], object],
    seed: int,
) -> list[Pair]:
    """`count` checks on the targets of `pairs`. `keep` is given the images made for them."""
    rng = random.Random(seed)
    shuffled = rng.sample(pairs, len(pairs))
    checks = []
    for number in range(count):
        pair = shuffled[number % len(shuffled)]
        target = load(pair.target)
        others = [str(other.a.image) for other in pairs if other.target != pair.target]
        decoys = map(load, rng.sample(others, min(len(others), _DECOYS_TRIED)))
        decoy = next((d for d in decoys if _plainly_differ(target, d)), None) or _opposite(target)
        copy = _near_copy(target)
        keep(copy)
        keep(decoy)
        right, wrong = Rendering(image=image_hash(copy)), Rendering(image=image_hash(decoy))
        checks.append(pair.model_copy(update={"kind": "check", "a": right, "b": wrong}))
    return checks


def _near_copy(target: Image.Image) -> Image.Image:
    """The same to the eye, but not the same file, which a script could spot."""
    buffer = io.BytesIO()
    target.save(buffer, "JPEG", quality=92, subsampling=0)
    return load_image(buffer.getvalue())


def _plainly_differ(a: Image.Image, b: Image.Image) -> bool:
    small = [image.resize((32, 32), Image.Resampling.BOX) for image in (a, b)]
    return bool((np.asarray(ImageChops.difference(*small)).max(axis=2) > 48).mean() > 0.05)


def _opposite(target: Image.Image) -> Image.Image:
    # A plain inversion would leave mid-grey as it is.
    return target.point(lambda value: (value + 128) % 256).rotate(180)
