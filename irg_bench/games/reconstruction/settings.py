"""The settings of the reconstruction game. The defaults are the standard protocol."""

from typing import Literal

from pydantic import Field

from irg_bench.games.game import Settings


class ReconstructionSettings(Settings):
    max_turns: int = Field(default=10, ge=1, le=100)
    #: GPT-2 tokens a message. One character can take four, so less could leave nothing.
    budget: int = Field(default=200, ge=4)
    mode: Literal["edit", "regenerate"] = "edit"
    #: Takes the feedback away, so that a gain over turns can be put down to it. `blind`: the
    #: describer sees no renderings. `redraw`: the first prompt is drawn again with new seeds.
    #: `one-message`: a single message has the whole dialogue's budget.
    control: Literal["none", "blind", "redraw", "one-message"] = "none"

    @property
    def renderings(self) -> int:
        return 1 if self.control == "one-message" else self.max_turns

    @property
    def messages(self) -> int:
        return 1 if self.control == "redraw" else self.renderings

    @property
    def message_budget(self) -> int:
        return self.budget * (self.max_turns if self.control == "one-message" else 1)
