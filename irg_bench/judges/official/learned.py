"""Measures from DINOv2-small: what the two pictures are of, wherever their parts lie."""

from dataclasses import dataclass

import torch
from PIL.Image import Image
from torch import Tensor
from torch.nn import functional

from irg_bench.judges.backbone import GRID, embed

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
    final_patches: Tensor


def read(image: Image, fast: bool) -> Embedding:
    tokens = embed(image, fast)
    early, late = (functional.layer_norm(tokens.layers[n][1:], (384,)) for n in (_EARLY, _LATE))
    parts = (tokens.output[0].double(), early, late, early.double().std(0), late.double().std(0))
    return Embedding(*(functional.normalize(part, dim=-1) for part in (*parts, tokens.output[1:])))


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


def compare_scenes(target: Embedding, rendering: Embedding) -> dict[str, float]:
    """Whether the same things are there, and in about the same places."""
    both = torch.stack([target.final_patches, rendering.final_patches])
    cosines = both[0] @ both[1].T
    cells = torch.cartesian_prod(*[torch.arange(float(GRID))] * 2)
    apart = torch.cdist(cells, cells)
    nearby = cosines - 0.03 * apart
    # Which patches are like which: the same for a photograph and a drawing of it.
    centred = functional.normalize(both - both.mean(1, keepdim=True), dim=-1)
    likenesses = (centred @ centred.mT).double()
    rings = apart.round().long().flatten()
    usual = torch.stack([rings.bincount(each.flatten()) for each in likenesses]) / rings.bincount()
    ours, theirs = likenesses.flatten(1) - usual[:, rings]
    measures = {
        "things": 1 - (cosines.amax(0).mean() + cosines.amax(1).mean()) / 2,
        "things_nearby": 1 - (nearby.amax(0).mean() + nearby.amax(1).mean()) / 2,
        "things_in_place": 1 - (centred[0] * centred[1]).sum(1).mean(),
        "arrangement": 1 - functional.cosine_similarity(ours, theirs, 0),
    }
    return {name: max(0.0, float(value)) for name, value in measures.items()}


def _strangeness(ours: Tensor, theirs: Tensor) -> Tensor:
    """How far each patch of either image is from the other's most similar one, furthest first."""
    cosines = ours @ theirs.T
    return 1 - torch.cat([cosines.amax(0), cosines.amax(1)]).double().sort().values
