"""Text-to-image retrieval with SigLIP, for the `siglip` baseline. Weights load on first use."""

import functools
import threading
from collections.abc import Sequence
from typing import Any

from PIL import Image

from irg_bench.errors import InputError
from irg_bench.images import image_hash
from irg_bench.io import hub
from irg_bench.players.backend import StopRun

MODEL = "google/siglip-base-patch16-224"
# Pinned, since a baseline's identity is only its name and version.
_REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
# It was trained on texts padded with the end token to this length, and reads the last position.
_TOKENS, _END = 64, "</s>"
_KEPT_IMAGES = 500

_lock = threading.Lock()
_vectors: dict[str, Any] = {}


def chances(text: str, pictures: Sequence[Image.Image]) -> list[float]:
    """The softmax, over the pictures, of the model's own logits for `text`."""
    with _lock:
        try:
            model, tokenizer, processor = _load(MODEL)
        except InputError as error:
            raise StopRun(str(error)) from error
        import torch

        with torch.inference_mode():
            ids = torch.tensor([tokenizer.encode(text).ids], device=model.device)
            wanted = model.text_model(input_ids=ids).pooler_output
            seen = torch.cat([_vector(model, processor, picture) for picture in pictures])
            logits = torch.cosine_similarity(seen, wanted) * model.logit_scale.exp()
            return list(logits.softmax(0).tolist())


def _vector(model: Any, processor: Any, picture: Image.Image) -> Any:
    if (key := image_hash(picture)) not in _vectors:
        if len(_vectors) == _KEPT_IMAGES:
            del _vectors[next(iter(_vectors))]
        # Its processor would stretch the picture, and the grid does not.
        square = Image.new("RGB", (max(picture.size),) * 2, "white")
        square.paste(
            picture, ((square.width - picture.width) // 2, (square.height - picture.height) // 2)
        )
        pixels = processor(square, return_tensors="pt")["pixel_values"].to(model.device)
        _vectors[key] = model.vision_model(pixel_values=pixels).pooler_output
    return _vectors[key]


@functools.cache
def _load(name: str) -> tuple[Any, Any, Any]:
    source = hub.resolve(name, _REVISION)
    with hub.loading(source.name):
        import torch
        import transformers
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        model, report = transformers.SiglipModel.from_pretrained(
            name, revision=source.commit, dtype=torch.float32, output_loading_info=True
        )
        if lacking := sorted(report["missing_keys"]):  # These would be filled at random.
            raise InputError(f"{name} lacks weights that the baseline needs: {lacking[0]}.")
        # transformers' own class for it needs sentencepiece.
        file = hf_hub_download(name, "tokenizer.json", revision=source.commit)
        tokenizer = Tokenizer.from_file(file)
        tokenizer.enable_truncation(_TOKENS)
        tokenizer.enable_padding(length=_TOKENS, pad_id=tokenizer.token_to_id(_END), pad_token=_END)
        processor = transformers.AutoImageProcessor.from_pretrained(name, revision=source.commit)
        return model.to(hub.choose_device()).eval(), tokenizer, processor
