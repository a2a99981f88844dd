"""DINOv2-small from one pinned, hash-checked file, shared by every judge in the process.

The forward pass is written out here, not taken from transformers, so that a published score does
not move with that library's defaults, and so that scoring starts seconds sooner.
"""

import functools
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from PIL import Image
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from irg_bench.errors import InputError
from irg_bench.judges.weights import check_weights

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
SIDE = 224
GRID = 16

_FILE = "model.safetensors"
_WIDTH, _HEADS, _LAYERS = 384, 6, 12
_MEAN, _DEVIATION = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], np.float32)
_loading = threading.Lock()


@dataclass(frozen=True)
class Tokens:
    """Each has 1 + 16 × 16 rows: the class token, then the patches row by row."""

    #: After each of the twelve layers.
    layers: tuple[Tensor, ...]
    #: The last layer, normalised: the model's usual output.
    output: Tensor


def embed(image: Image.Image, fast: bool = False) -> Tokens:
    """The tokens of the whole image, squeezed to 224 px square with nothing cropped.

    One image at a time, so that no score depends on what else was in a batch. `fast` uses a CUDA
    GPU, or else oneDNN's matrix products. That moves the last digits, so older judges leave it off.
    """
    with _loading:
        weights = _fast_weights() if fast else _weights()
    small = np.array(image.resize((SIDE, SIDE), Image.Resampling.BICUBIC), dtype=np.float32)
    pixels = torch.from_numpy((small / 255 - _MEAN) / _DEVIATION).to(weights["positions"].device)
    patches = pixels.view(GRID, 14, GRID, 14, 3).permute(0, 2, 4, 1, 3).reshape(GRID**2, -1)
    name = "embeddings.patch_embeddings.projection"
    tokens = functional.linear(
        patches, weights[f"{name}.weight"].flatten(1), weights[f"{name}.bias"]
    )
    tokens = torch.cat([weights["embeddings.cls_token"][0], tokens]) + weights["positions"]
    layers = []
    for number in range(_LAYERS):
        tokens = _layer(tokens, weights, f"encoder.layer.{number}")
        layers.append(tokens.cpu())
    return Tokens(tuple(layers), _normalise(tokens, weights, "layernorm").cpu())


def _layer(tokens: Tensor, weights: Mapping[str, Tensor], layer: str) -> Tensor:
    def linear(values: Tensor, name: str) -> Tensor:
        weight, bias = weights[f"{layer}.{name}.weight"], weights[f"{layer}.{name}.bias"]
        if weight.is_mkldnn:
            return functional.linear(values.to_mkldnn(), weight, bias).to_dense()
        return functional.linear(values, weight, bias)

    normal = _normalise(tokens, weights, f"{layer}.norm1")
    query, key, value = (
        linear(normal, f"attention.attention.{part}")
        .view(1, len(tokens), _HEADS, -1)
        .transpose(1, 2)
        for part in ("query", "key", "value")
    )
    attended = functional.scaled_dot_product_attention(query, key, value)
    attended = linear(attended.transpose(1, 2).reshape(-1, _WIDTH), "attention.output.dense")
    tokens = tokens + attended * weights[f"{layer}.layer_scale1.lambda1"]
    hidden = functional.gelu(linear(_normalise(tokens, weights, f"{layer}.norm2"), "mlp.fc1"))
    return tokens + linear(hidden, "mlp.fc2") * weights[f"{layer}.layer_scale2.lambda1"]


def _normalise(tokens: Tensor, weights: Mapping[str, Tensor], name: str) -> Tensor:
    scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return functional.layer_norm(tokens, (_WIDTH,), scale, shift, eps=1e-6)


@functools.cache
def _weights() -> dict[str, Tensor]:
    path = _download()
    check_weights(path, SHA256, f"Delete {path.resolve()} to download it again.")
    weights = load_file(path)
    # The model was trained on a 37 × 37 grid of patches.
    positions = weights["embeddings.position_embeddings"][0]
    grid = positions[1:].T.reshape(1, _WIDTH, 37, 37)
    grid = functional.interpolate(grid, (GRID, GRID), mode="bicubic", align_corners=False)
    return weights | {"positions": torch.cat([positions[:1], grid.reshape(_WIDTH, -1).T])}


@functools.cache
def _fast_weights() -> dict[str, Tensor]:
    if torch.cuda.is_available():
        return {name: weight.cuda() for name, weight in _weights().items()}
    if not torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        return _weights()
    # On AMD processors this is three times as fast as torch's default.
    return {
        name: weight.to_mkldnn() if name.startswith("encoder") and weight.ndim == 2 else weight
        for name, weight in _weights().items()
    }


def _download() -> Path:
    if isinstance(kept := try_to_load_from_cache(REPOSITORY, _FILE, revision=REVISION), str):
        return Path(kept)
    try:
        return Path(str(hf_hub_download(REPOSITORY, _FILE, revision=REVISION)))
    except Exception as error:  # the Hub's client raises its own, the system's and httpx's
        raise InputError(
            f"The judge needs {REPOSITORY} (88 MB), which could not be downloaded "
            f"({type(error).__name__}). Connect once, or copy the Hugging Face cache from a "
            f"machine on which `hf download {REPOSITORY} --revision {REVISION}` has run."
        ) from error
