"""The `lpips` judge: the lpips package's distance (Zhang et al. 2018), version 0.1 on AlexNet."""

import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from irg_bench.errors import InputError
from irg_bench.io import hub
from irg_bench.judges.judge import Judge, Verdict
from irg_bench.judges.standard.scale import blank_canvases, to_score
from irg_bench.players.backend import Options
from irg_bench.players.specs import Spec

_SIDE = 224
#: Unrelated images have about this share of a blank canvas's distance from the target.
_UNRELATED_SHARE = 0.8
_LEAST_UNRELATED = 0.05


class LpipsOptions(Options):
    weights: str | None = None
    device: str | None = None


class LpipsJudge:
    name = "lpips"
    note = ""

    def __init__(self, weights: Path | None, device: str | None) -> None:
        self._weights, self._device = weights, device

    @functools.cached_property
    def version(self) -> str:
        if self._weights is None:
            return "1"
        with self._weights.open("rb") as file:
            return f"1-{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"

    def score(self, target: Image.Image, renderings: Sequence[Image.Image]) -> list[Verdict]:
        blank = min(self._distance(target, canvas) for canvas in blank_canvases(target))
        unrelated = max(_UNRELATED_SHARE * blank, _LEAST_UNRELATED)
        distances = [self._distance(target, rendering) for rendering in renderings]
        return [Verdict(to_score(d, unrelated), raw=f"{d:.6f}") for d in distances]

    def _distance(self, *images: Image.Image) -> float:
        import torch

        network = _network(self._weights, self.version, self._device)
        device = next(network.parameters()).device
        small = [image.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC) for image in images]
        # The network takes values from -1 to 1, and accepts 0 to 1 with wrong results.
        pixels = torch.from_numpy(np.array(small)).permute(0, 3, 1, 2).float() / 127.5 - 1
        with torch.inference_mode():
            return float(network(*pixels.to(device).chunk(2)))


@functools.lru_cache(maxsize=1)
def _network(weights: Path | None, version: str, device: str | None) -> Any:
    """`version` is in the key so that a file replaced under the same name is read again."""
    with hub.loading("the lpips judge"):
        import lpips
        import torch

        state = _download() if weights is None else _read(weights)
        # The package first fills the backbone at random; the caller's seed must not feel that.
        with torch.random.fork_rng(devices=[]):
            network = lpips.LPIPS(net="alex", pnet_rand=True, verbose=False)
        try:
            # Its "slice2.3.weight" is torchvision's "features.3.weight".
            names = {own: f"features.{own.partition('.')[2]}" for own in network.net.state_dict()}
            network.net.load_state_dict({own: state[name] for own, name in names.items()})
        except (LookupError, TypeError, RuntimeError):
            raise InputError(
                f"{weights} does not hold the weights of torchvision's AlexNet."
            ) from None
        return network.to(hub.choose_device(device))


def _download() -> Any:
    from torchvision.models import AlexNet_Weights

    wanted = AlexNet_Weights.IMAGENET1K_V1
    try:
        return wanted.get_state_dict(progress=True, check_hash=True, weights_only=True)
    except (OSError, RuntimeError) as error:
        raise InputError(
            f"The lpips judge needs torchvision's AlexNet, which could not be downloaded "
            f"({error}). Fetch {wanted.url} elsewhere and name it: lpips,weights=FILE"
        ) from error


def _read(path: Path) -> Any:
    import torch

    try:
        return torch.load(path, map_location="cpu", weights_only=True)
    except Exception as error:  # torch raises many types, and its advice is to load unsafely
        raise InputError(f"{path} is damaged, or is not a PyTorch file of weights.") from error


def make(spec: Spec) -> Judge:
    options = LpipsOptions.of(spec)
    given = options.weights
    if spec.model.startswith("weights=") and given is None:
        given = spec.model.removeprefix("weights=")  # lpips:weights=FILE is an easy slip
    elif spec.model:
        raise InputError("The judge lpips takes no model. Write lpips, or lpips,weights=FILE.")
    weights = None if given is None else Path(given).expanduser().absolute()
    if weights and not weights.is_file():
        raise InputError(f"There is no file {given}. Give lpips a file of AlexNet's weights.")
    return LpipsJudge(weights, options.device)
