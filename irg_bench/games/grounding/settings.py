"""The settings of the grounding game. The defaults are the standard STATIC protocol."""

from typing import Literal

from pydantic import Field

from irg_bench.games.game import Settings


class GroundingSettings(Settings):
    protocol: Literal["static", "full", "partial", "none"] = "static"
    #: Turns a target in which the matcher may ask. A forced choice follows the last.
    max_turns: int = Field(default=10, ge=1, le=100)
    #: `model` has the director write each description, in place of the stored one.
    descriptions: Literal["stored", "model"] = "stored"
    #: How often the same two players go through the same candidates.
    rounds: int = Field(default=1, ge=1, le=10)

    @property
    def questions(self) -> int:
        """The most questions a target."""
        return 0 if self.protocol == "static" else self.max_turns
