"""The one tokenizer, GPT-2's, by which every model's budget is counted."""

import functools
import gzip
import threading
from pathlib import Path
from typing import Any

_LONGEST_TOKEN = 128
_loading = threading.Lock()


def _tokenizer() -> Any:
    with _loading:  # or every episode's thread would load its own copy
        return _load_tokenizer()


@functools.cache
def _load_tokenizer() -> Any:
    from tokenizers import Tokenizer

    packed = (Path(__file__).parent / "gpt2" / "tokenizer.json.gz").read_bytes()
    tokenizer = Tokenizer.from_str(gzip.decompress(packed).decode())
    tokenizer.encode_special_tokens = True  # "<|endoftext|>" in a message is ordinary text
    return tokenizer


def count_tokens(text: str) -> int:
    return len(_tokenizer().encode(text).ids)


def cut_to_budget(text: str, budget: int) -> str:
    """The start of `text` that fits in `budget` tokens, ending on a whole character."""
    text = text[: (budget + 2) * _LONGEST_TOKEN]  # a megabyte would take seconds to count
    # Cutting can change how the last word splits, so count again until it fits.
    while len(offsets := _tokenizer().encode(text).offsets) > budget:
        text = text[: min(offsets[budget][0], len(text) - 1)].rstrip()
    return text
