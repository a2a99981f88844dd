"""The settings of the structure-building game. The defaults are the standard protocol."""

from typing import Literal

from pydantic import Field

from irg_bench.games.game import Settings


class StructuresSettings(Settings):
    #: How the target is shown, and the Robot's board beside it.
    view: Literal["text", "top-down", "layered", "text+top-down", "text+layered"] = "text"
    #: With one agent, the Robot sees the target and there is no Programmer.
    agents: int = Field(default=2, ge=1, le=2)
    max_turns: int = Field(default=15, ge=1, le=100)

    @property
    def alone(self) -> bool:
        return self.agents == 1

    @property
    def single_turn(self) -> bool:
        """Nobody gets to look at the result, so it is compared without a DONE."""
        return self.max_turns == 1
