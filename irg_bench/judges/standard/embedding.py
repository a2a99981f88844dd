"""Judges that take the cosine between two whole images' embeddings in a transformers model."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from irg_bench.errors import InputError
from irg_bench.io import hub
from irg_bench.judges.judge import Verdict
from irg_bench.judges.recent import recent
from irg_bench.judges.standard.scale import to_score
from irg_bench.players.backend import Options
from irg_bench.players.specs import Spec


@dataclass(frozen=True)
class Family:
    name: str
    default_model: str
    #: The transformers class of the image tower, and the field of its output to compare.
    tower: str
    output: str
    #: The cosine of unrelated images under the default model.
    unrelated: float
    note: str = ""


class EmbeddingOptions(Options):
    model: str | None = None
    revision: str | None = None
    device: str | None = None


class EmbeddingJudge:
    def __init__(self, family: Family, spec: Spec) -> None:
        self._family = family
        self._options = EmbeddingOptions.of(spec)
        if spec.model and self._options.model:
            raise InputError(f"{spec.name} names its model twice. Remove model=.")
        named = spec.model.removeprefix("model=") or self._options.model
        self._model = named or family.default_model
        # Studies of people's votes show the same few hundred images in thousands of pairs.
        self._direction = recent(self._embed, 1000)

    @functools.cached_property
    def _source(self) -> hub.Source:
        return hub.resolve(self._model, self._options.revision)

    @property
    def name(self) -> str:
        usual = self._model == self._family.default_model
        return self._family.name if usual else f"{self._family.name}:{self._source.name}"

    @property
    def version(self) -> str:
        return f"1-{str(self._source.commit or self._source.weights)[:12]}"

    @property
    def note(self) -> str:
        usual = self._model == self._family.default_model
        return self._family.note if usual else "zero point not measured for this model"

    def score(self, target: Image.Image, renderings: Sequence[Image.Image]) -> list[Verdict]:
        wanted = self._direction(target)
        cosines = [float(wanted @ self._direction(rendering)) for rendering in renderings]
        unrelated = 1 - self._family.unrelated
        return [Verdict(to_score(1 - cosine, unrelated), raw=f"{cosine:.6f}") for cosine in cosines]

    def _embed(self, image: Image.Image) -> NDArray[np.float64]:
        """One image at a time, so that no score depends on what else was in a batch."""
        import torch

        tower, processor = _load(self._family, self._source, self._options.device)
        # The model's own processor may crop to a square, which would hide a wide image's ends.
        side = tower.config.image_size
        square = image.resize((side, side), Image.Resampling.BICUBIC)
        pixels = processor(square, do_resize=False, do_center_crop=False, return_tensors="pt")
        with torch.inference_mode():
            output = tower(pixel_values=pixels["pixel_values"].to(tower.device))
        vector: NDArray[np.float64] = output[self._family.output][0].cpu().double().numpy()
        return vector / float(np.linalg.norm(vector))


@functools.lru_cache(maxsize=2)
def _load(family: Family, source: hub.Source, device: str | None) -> tuple[Any, Any]:
    with hub.loading(source.name):
        import torch
        import transformers

        where = {"pretrained_model_name_or_path": source.location, "revision": source.commit}
        config = transformers.AutoConfig.from_pretrained(**where, trust_remote_code=False)
        if config.model_type not in (family.name, f"{family.name}_vision_model"):
            raise InputError(f"{source.name} is a {config.model_type} model, not {family.name}.")
        vision = getattr(config, "vision_config", config)
        if hasattr(config, "projection_dim"):  # A whole CLIP model keeps this outside its towers.
            vision.projection_dim = config.projection_dim
        tower, report = getattr(transformers, family.tower).from_pretrained(
            **where, config=vision, dtype=torch.float32, output_loading_info=True
        )
        if lacking := sorted(report["missing_keys"]):  # These would be filled at random.
            raise InputError(f"{source.name} lacks weights that the judge needs: {lacking[0]}.")
        processor = transformers.AutoImageProcessor.from_pretrained(
            **where, trust_remote_code=False
        )
        return tower.to(hub.choose_device(device)).eval(), processor
