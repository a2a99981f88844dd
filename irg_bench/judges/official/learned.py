"""Measures from DINOv2-small: what the two pictures are of, wherever their parts lie."""

from dataclasses import dataclass

import torch
from PIL.Image import Image
from torch import Tensor
from torch.nn import functional

from irg_bench.judges.backbone import embed

#: Counted from 0. On people's votes these middle layers do better than the model's output.
_EARLY, _LATE = 5, 8


@dataclass(frozen=True)
class Embedding:
    """Unit vectors."""

    subject: Tensor
    early_patches: Tensor
    late_patches: Tensor
    #: How much each feature varies over the picture.
    early_variety: Tensor
    late_variety: Tensor


def read(image: Image) -> Embedding:
    tokens = embed(image)
    early, late = (functional.layer_norm(tokens.layers[n][1:], (384,)) for n in (_EARLY, _LATE))
    parts = (tokens.output[0].double(), early, late, early.double().std(0), late.double().std(0))
    return Embedding(*(functional.normalize(part, dim=-1) for part in parts))


def compare(target: Embedding, rendering: Embedding) -> dict[str, float]:
    early = _strangeness(target.early_patches, rendering.early_patches)
    late = _strangeness(target.late_patches, rendering.late_patches)
    measures = {
        "subject": 1 - target.subject @ rendering.subject,
        "early_variety": 1 - target.early_variety @ rendering.early_variety,
        "late_variety": 1 - target.late_variety @ rendering.late_variety,
        "parts": late.mean(),
        "strangest_parts": late[:8].mean(),
        # A change of style makes every patch a little strange; a mistake makes a few stand out.
        "odd_part": early[:4].mean() - early[47],
    }
    return {name: max(0.0, float(value)) for name, value in measures.items()}


def _strangeness(ours: Tensor, theirs: Tensor) -> Tensor:
    """How far each patch of either image is from the other's most similar one, furthest first."""
    cosines = ours @ theirs.T
    return 1 - torch.cat([cosines.amax(0), cosines.amax(1)]).double().sort().values
