"""Rule-based baseline players."""

import re

from PIL import Image

from irg_bench.games.reconstruction.baselines import sketch
from irg_bench.messages import ChatRequest, DrawRequest
from irg_bench.players.player import Baseline
from irg_bench.tokens import cut_to_budget


def reference(request: ChatRequest) -> str:
    """Reads out the dataset's description, then says DONE. It never looks at a rendering."""
    parts = instalments(request.facts["description"], request.budget)
    sent = sum(message.role == "assistant" for message in request.messages)
    return parts[sent] if sent < len(parts) else "DONE"


def blank(request: DrawRequest) -> Image.Image:
    return Image.new("RGB", request.size, "white")


def instalments(text: str, budget: int | None) -> list[str]:
    """`text` in parts that fit the budget, broken after a sentence, else a clause, else a word."""
    parts = []
    while text := text.strip():
        part = (cut_to_budget(text, budget) if budget else text) or text[0]
        if part != text:
            window = text[: len(part) + 1]
            for boundary in (r"[.!?]\s", r"[;,]\s", r"\S\s"):
                if ends := [match.start() + 1 for match in re.finditer(boundary, window)]:
                    part = text[: ends[-1]]
                    break
        parts.append(part)
        text = text[len(part) :]
    return parts


DESCRIBERS = {"reference": Baseline(reference, 1, needs="description")}
GENERATORS = {"sketch": Baseline(sketch.draw, sketch.VERSION), "blank": Baseline(blank, 1)}
