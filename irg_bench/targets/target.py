"""A target, and a set of them with the hash that says which set it is."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PIL.Image import Image

from irg_bench.io.files import digest


@dataclass(frozen=True, kw_only=True)
class Target:
    """What one episode is about. Images are read when needed, so large sets stay small."""

    id: str
    category: str
    #: The pictures, through `load_image`: one to reconstruct, or a round's candidates.
    load_images: Callable[[], tuple[Image, ...]]
    difficulty: str | None = None
    description: str | None = None
    #: JSON text of what the target was drawn from.
    spec: str | None = None
    license: str | None = None
    credit: str | None = None


@dataclass(frozen=True, kw_only=True)
class TargetSet:
    #: "irg-bench" for the shipped release, else a Hub id or a folder's last name; never a path.
    name: str
    config: str
    split: str
    #: Of the whole split, whatever is selected from it.
    content_hash: str
    targets: tuple[Target, ...]


def row_hash(
    id: str, category: str, description: str | None, spec: str | None, files: Iterable[bytes]
) -> str:
    """The hash of all in a row that can change an episode; `files` are its encoded images."""
    images = [hashlib.sha256(file).hexdigest() for file in files]
    return digest([id, category, description or None, spec or None, images])


def content_hash(row_hashes: Iterable[str]) -> str:
    """The hash of a split, whatever the order of its rows."""
    return digest(sorted(row_hashes))
