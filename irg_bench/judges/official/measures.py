"""Everything that the official judge measures about a pair of images."""

from dataclasses import dataclass

from PIL.Image import Image

from irg_bench.images import image_hash
from irg_bench.judges.official import learned, maps, structure
from irg_bench.judges.official.parameters import MEASURES
from irg_bench.judges.recent import Recent


@dataclass(frozen=True)
class _Features:
    drawing: maps.Drawing
    embedding: learned.Embedding


def _extract(image: Image) -> _Features:
    drawing = maps.read(image)
    return _Features(drawing, learned.read(drawing.clean))


# About 2.7 MB each. Studies of people's votes compare a few dozen images with one another.
_features = Recent(_extract, 48)


def measure(target: Image, rendering: Image) -> dict[str, float]:
    """Each of `MEASURES`: 0 for the same image, and higher the more the two differ."""
    ours = _features(target)
    if image_hash(target) == image_hash(rendering):
        return dict.fromkeys(MEASURES, 0.0)
    theirs = _features(rendering)
    return structure.compare(ours.drawing, theirs.drawing) | learned.compare(
        ours.embedding, theirs.embedding
    )
