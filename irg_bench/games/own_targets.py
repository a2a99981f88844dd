"""The targets that a game makes in code, from rows such as a dataset has."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from irg_bench.errors import InputError, unknown
from irg_bench.images import image_hash, load_image
from irg_bench.targets.entries import NO_CATEGORY
from irg_bench.targets.target import Target, TargetSet, content_hash, row_hash

#: Given a split's name, it yields a row for each target, with any of the keys in `_KEYS`.
MakeTargets: TypeAlias = Callable[[str], Iterable[Mapping[str, Any]]]

_SPLITS = ("test", "dev")
_TEXTS = ("id", "category", "difficulty", "description", "license", "credit")
_KEYS = (*_TEXTS, "spec", "images")


def made_targets(make: MakeTargets, name: str, config: str, split: str | None) -> TargetSet:
    split = (split or _SPLITS[0]).strip().lower()
    if split not in _SPLITS:
        raise unknown(f"split of the {name} game,", split, _SPLITS)
    made = [_target(row, f"{split}-{number:03d}") for number, row in enumerate(make(split), 1)]
    targets = tuple(target for target, _ in made)
    if not targets:
        raise InputError(f"The {name} game has no targets in its {split} split.")
    [(id, count)] = Counter(target.id for target in targets).most_common(1)
    if count > 1:
        raise InputError(f"The {name} game gives {count} targets the id {id!r}. Make ids differ.")
    if len({target.category == NO_CATEGORY for target in targets}) > 1:
        raise InputError(f"Some targets of the {name} game have no category. Give each one.")
    hash = content_hash(row for _, row in made)
    return TargetSet(name=name, config=config, split=split, content_hash=hash, targets=targets)


def _target(row: Mapping[str, Any], id: str) -> tuple[Target, str]:
    """Return a row's target and its hash."""
    for key in row.keys() - _KEYS:
        raise unknown("key of a game's target,", key, _KEYS)
    texts = {"id": id, "category": NO_CATEGORY}
    texts |= {key: str(row[key]) for key in _TEXTS if row.get(key) not in (None, "")}
    spec = row.get("spec")
    if not (spec is None or isinstance(spec, str)):
        spec = json.dumps(spec, sort_keys=True)
    images = tuple(load_image(image) for image in row.get("images", ()))
    target = Target(**texts, spec=spec, load_images=lambda: images)
    # Pixels are hashed, since PNG encoders differ between machines.
    pixels = (image_hash(image).encode() for image in images)
    return target, row_hash(target.id, target.category, target.description, spec, pixels)
