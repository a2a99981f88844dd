"""People's votes on which of two images is more like a third: what judges are held to."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self, TypeAlias

from irg_bench.images import image_hash, load_image, read_image_file

Split: TypeAlias = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")

#: An image file's bytes, shared between the triplets that use it, or its path where a source may
#: be too large for memory. Both can be dictionary keys, and `load_image` takes both.
Picture: TypeAlias = bytes | Path


@dataclass(frozen=True, kw_only=True, slots=True)
class Triplet:
    """How many people found `a`, and how many `b`, more like `reference`."""

    reference: Picture = field(repr=False)
    a: Picture = field(repr=False)
    b: Picture = field(repr=False)
    votes_a: int
    votes_b: int
    ties: int = 0
    #: The votes only mark the winner, 1 and 0, as worked out from ratings or reported by the
    #: authors. They count no people, so they say nothing about agreement between raters.
    derived: bool = False
    source: str
    category: str
    #: The independent unit within the source, which intervals resample: an image, a typeface.
    group: str
    #: None before splits are assigned, and afterwards if the images lie in different splits.
    split: Split | None = None
    license: str = ""
    credit: str = ""
    #: Whether the licence lets us pass the images and votes on.
    republish: bool = False

    @property
    def pictures(self) -> tuple[Picture, Picture, Picture]:
        return self.reference, self.a, self.b

    def swapped(self) -> Self:
        """The same judgment with the sides exchanged."""
        return replace(self, a=self.b, b=self.a, votes_a=self.votes_b, votes_b=self.votes_a)


def reference_hash(picture: Picture) -> str:
    """How a judge file names a picture: by its pixels, and briefly."""
    return image_hash(load_image(picture))[:12]


def encoded(picture: Picture) -> bytes:
    """The bytes of a picture's file."""
    return picture if isinstance(picture, bytes) else read_image_file(picture)
