"""The settings of the reconstruction game. The defaults are the standard protocol."""

from typing import Literal

from pydantic import Field

from irg_bench.games.game import Settings


class ReconstructionSettings(Settings):
    max_turns: int = Field(default=10, ge=1, le=100)
    #: GPT-2 tokens a message. One character can take four, so less could leave nothing.
    budget: int = Field(default=200, ge=4)
    mode: Literal["edit", "regenerate"] = "edit"
