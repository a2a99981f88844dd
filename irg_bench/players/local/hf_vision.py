"""Encodes an image that recurs, such as the target, only once.

On a CPU the vision encoder is most of a small model's work. Reuse is safe only where it treats
each image alone and nothing but its last layer is read, so it is limited to families known to.
"""

import hashlib
from collections import OrderedDict
from typing import Any

import torch
from transformers.modeling_outputs import BaseModelOutput

_FAMILIES = frozenset({"idefics3", "smolvlm"})
_MOST_BYTES = 256_000_000


def remember_images(network: Any) -> None:
    if network.config.model_type not in _FAMILIES:
        return
    encoder = network.base_model.vision_model
    encode = encoder.forward
    known: OrderedDict[bytes, torch.Tensor] = OrderedDict()

    def features(pixels: torch.Tensor, mask: torch.Tensor, options: dict[str, Any]) -> torch.Tensor:
        sha = hashlib.sha256(repr(pixels.shape).encode())
        for tensor in (pixels, mask):
            sha.update(tensor.contiguous().view(torch.uint8).numpy().data)
        key = sha.digest()
        if key not in known:
            output = encode(pixel_values=pixels, patch_attention_mask=mask, **options)
            known[key] = output.last_hidden_state
        known.move_to_end(key)
        found = known[key]
        while sum(kept.nbytes for kept in known.values()) > _MOST_BYTES:
            known.popitem(last=False)
        return found

    def forward(
        pixel_values: torch.Tensor, patch_attention_mask: torch.Tensor, **options: Any
    ) -> Any:
        pairs = zip(pixel_values[:, None], patch_attention_mask[:, None], strict=True)
        return BaseModelOutput(torch.cat([features(*pair, options) for pair in pairs]))

    encoder.forward = forward
