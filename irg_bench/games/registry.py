"""The games by name."""

import importlib
from typing import Any

from irg_bench.errors import unknown
from irg_bench.games.game import Game

#: Each is a package beside this file, whose module `game` holds `GAME`.
GAMES = ("reconstruction", "structures", "grounding")


def get_game(name: str) -> Game[Any]:
    if name not in GAMES:
        raise unknown("game", name, GAMES)
    game: Game[Any] = importlib.import_module(f"irg_bench.games.{name}.game").GAME
    return game
