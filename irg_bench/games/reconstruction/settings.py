"""The settings of the reconstruction game. The defaults are the standard protocol."""

from typing import Literal

from pydantic import Field

from irg_bench.games.settings import Settings


class ReconstructionSettings(Settings):
    max_turns: int = Field(default=10, ge=1, le=100, description="Turns a target.")
    # One character can take four tokens, so a smaller budget could leave nothing.
    budget: int = Field(default=200, ge=4, description="GPT-2 tokens a message.")
    mode: Literal["edit", "regenerate"] = Field(
        default="edit",
        description="Whether the generator edits its last rendering or draws from scratch.",
    )
    control: Literal["none", "blind", "redraw", "one-message"] = Field(
        default="none",
        description="Remove the feedback: the describer sees no renderings (blind), the first "
        "prompt is drawn again (redraw), or one message has the whole budget (one-message).",
    )

    @property
    def renderings(self) -> int:
        return 1 if self.control == "one-message" else self.max_turns

    @property
    def messages(self) -> int:
        return 1 if self.control == "redraw" else self.renderings

    @property
    def message_budget(self) -> int:
        return self.budget * (self.max_turns if self.control == "one-message" else 1)
