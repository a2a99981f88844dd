"""The settings of the structure-building game. The defaults are the standard protocol."""

from typing import Literal

from pydantic import Field

from irg_bench.games.settings import Settings


class StructuresSettings(Settings):
    view: Literal["text", "top-down", "layered", "text+top-down", "text+layered"] = Field(
        default="text", description="How the target and the robot's board are shown."
    )
    agents: int = Field(
        default=2, ge=1, le=2, description="With 1, the robot sees the target and plays alone."
    )
    max_turns: int = Field(default=15, ge=1, le=100, description="Turns a target.")

    @property
    def alone(self) -> bool:
        return self.agents == 1

    @property
    def single_turn(self) -> bool:
        """Nobody gets to look at the result, so it is compared without a DONE."""
        return self.max_turns == 1
