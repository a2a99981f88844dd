"""The games by name."""

from typing import Any

from irg_bench.errors import unknown
from irg_bench.games.game import Game
from irg_bench.games.reconstruction.game import GAME as RECONSTRUCTION

GAMES: dict[str, Game[Any]] = {game.name: game for game in [RECONSTRUCTION]}


def get_game(name: str) -> Game[Any]:
    if name not in GAMES:
        raise unknown("game", name, GAMES)
    return GAMES[name]
