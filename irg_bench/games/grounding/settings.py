"""The settings of the grounding game. The defaults are the standard STATIC protocol."""

from typing import Literal

from pydantic import Field

from irg_bench.games.settings import Settings


class GroundingSettings(Settings):
    protocol: Literal["static", "full", "partial", "none"] = Field(
        default="static",
        description="What the matcher is told first. Under static it cannot ask questions.",
    )
    max_turns: int = Field(
        default=10, ge=1, le=100, description="Questions a target, before a forced choice."
    )
    descriptions: Literal["stored", "model"] = Field(
        default="stored", description="With model, the director writes each description."
    )
    rounds: int = Field(
        default=1, ge=1, le=10, description="How often the same two players play each set."
    )

    @property
    def questions(self) -> int:
        """The most questions a target."""
        return 0 if self.protocol == "static" else self.max_turns
