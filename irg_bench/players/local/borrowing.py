"""Naming and using a model that the user has loaded.

It is never moved, cast or patched, so that training can go on afterwards.
"""

import contextlib
import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from irg_bench.players.local.resident import Resident

# One lock for all, since two roles or two pipelines may share weights.
_ONE_AT_A_TIME = Resident(None)


def origin(model: Any) -> str:
    """The Hub id or folder name that it was loaded from; never a path, which is private."""
    place = str(getattr(model, "name_or_path", None) or type(model).__name__)
    if Path(place).exists() or place.count("/") > 1 or Path(place).is_absolute():
        return Path(place).resolve().name
    return place


def weights_hash(networks: Iterable[Any], settings: object) -> str:
    """Of the weights as they are now: they may have been tuned since they were loaded."""
    import torch

    sha = hashlib.sha256(json.dumps(settings, sort_keys=True, default=str).encode())
    for network in networks:
        for name, tensor in network.state_dict().items():
            if isinstance(tensor, torch.Tensor):
                sha.update(f"{name} {tensor.dtype} {tuple(tensor.shape)}".encode())
                if not tensor.is_meta:  # offloaded weights cannot be read from here
                    sha.update(tensor.cpu().contiguous().reshape(-1).view(torch.uint8).numpy().data)
        for layer in network.modules():
            if hasattr(layer, "lora_A"):  # an adapter is switched or scaled without a new weight
                state = (layer.active_adapters, layer.disable_adapters, layer.scaling)
                sha.update(repr(state).encode())
    return sha.hexdigest()


@contextlib.contextmanager
def borrowed(networks: Iterable[Any]) -> Iterator[None]:
    """Sole use of the networks, with dropout off; each layer then gets its own mode back."""
    with _ONE_AT_A_TIME.use():
        training = [layer for network in networks for layer in network.modules() if layer.training]
        try:
            for layer in training:
                layer.training = False
            yield
        finally:
            for layer in training:
                layer.training = True
