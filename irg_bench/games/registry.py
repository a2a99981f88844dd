"""The games by name: built in, installed by entry point, or loaded from the user's own code."""

import importlib
import re
from typing import Any, TypeAlias

from irg_bench.errors import InputError, unknown
from irg_bench.games.game import Game
from irg_bench.games.prompts import Prompts
from irg_bench.io import plugins

#: The built-in games. Each is a package beside this file, whose module `game` holds `GAME`.
GAMES = ("reconstruction", "structures", "grounding")

#: A game's name, `python:module:name`, or the game itself.
GameSource: TypeAlias = str | Game[Any]

_NAME = re.compile(r"[a-z][a-z0-9_-]*")
_own: dict[str, Game[Any]] = {}


def game_names() -> list[str]:
    """Return every name that `get_game` knows, built-in games first. Imports nothing."""
    return list(dict.fromkeys([*GAMES, *sorted(plugins.installed("games")), *_own]))


def get_game(name: str) -> Game[Any]:
    """Return a game that is built in, installed, or already given to `load_game`.

    `name` may come from a stranger's run or archive: it is never imported as a module.
    """
    if name in GAMES:
        game: Game[Any] = importlib.import_module(f"irg_bench.games.{name}.game").GAME
        return game
    if name in _own:
        return _own[name]
    if point := plugins.installed("games").get(name):
        game = _checked(plugins.load(point), point.value)
        if game.name != name:
            raise InputError(f"The plug-in {name} gives the game {game.name}. Name them alike.")
        return _own.setdefault(name, game)
    raise InputError(
        f"{unknown('game', name, game_names())} For a game of your own, add "
        "--game python:MODULE:NAME (in Python, game=), or install its package."
    )


def load_game(source: GameSource) -> Game[Any]:
    """Return the game that the user asked for. From then on `get_game` knows it by its name."""
    if not isinstance(source, str):
        game = _checked(source, "game=")
    elif source.strip().lower().startswith("python:"):
        game = _checked(plugins.import_named(source), source)
    else:
        return get_game(source.strip().lower())
    if game.name in GAMES or game.name in plugins.installed("games"):
        # Its scores would pass for those of the game whose name it has.
        if game.with_prompts({}) != get_game(game.name):
            raise InputError(f"There is a game named {game.name} already. Give yours another name.")
    else:
        _own[game.name] = game.with_prompts({})
    return game


def _checked(game: object, origin: str) -> Game[Any]:
    if not isinstance(game, Game):
        raise InputError(f"{origin} must be an irg_bench.Game, not a {type(game).__name__}.")
    if not _NAME.fullmatch(game.name):
        raise InputError(
            f"{origin}: the name {game.name!r} must be lower-case letters, digits, - and _."
        )
    if not isinstance(game.prompts, Prompts):
        raise InputError(f"{origin}: write prompts=Prompts({{name: text}}).")
    if clash := game.roles.keys() & game.settings.model_fields.keys():
        raise InputError(f"{origin}: {min(clash)} is both a role and a setting. Rename one.")
    return game
