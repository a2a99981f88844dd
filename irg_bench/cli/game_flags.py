"""The flags of `irg run` that come from a game: one for each role and each setting."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from irg_bench.errors import InputError
from irg_bench.games.game import Game
from irg_bench.games.registry import game_names, load_game
from irg_bench.players.registry import backend_names

_METAVARS: dict[object, str] = {int: "N", float: "X", bool: "true|false"}


def parse(arguments: Sequence[str], common: Collection[str]) -> dict[str, str]:
    """Return `--name value` and `--name=value` pairs by name. The game checks them later."""
    flags, rest = {}, list(arguments)
    while rest:
        flag, has_value, value = rest.pop(0).partition("=")
        name = flag[2:].replace("-", "_")
        # A common option that arrives here is misspelt, as in --max_cost, and must not be lost.
        if not flag.startswith("--") or name in common:
            hint = f"Write {_flag(name)}." if name in common else "See irg run --help."
            raise InputError(f"Unexpected argument {flag!r}. {hint}")
        if not has_value:
            value = rest.pop(0) if rest and not rest[0].startswith("--") else ""
        flags[name] = value
    return flags


def help_text(chosen: str | None, formatter: Any) -> str:
    """Return the help on the chosen game's flags, or on those of every installed game."""
    formatter.write("\n")
    formatter.write_text("A SPEC is BACKEND:MODEL[,OPTION=VALUE]..., or the name of a baseline.")
    formatter.write_text(f"Back ends that chat: {', '.join(backend_names('chat'))}.")
    formatter.write_text(f"Back ends that draw: {', '.join(backend_names('draw'))}.")
    for source in [chosen] if chosen else game_names():
        with formatter.section(f"Options of --game {source}"):
            try:
                formatter.write_dl(list(_rows(load_game(source))))
            except InputError as error:
                if chosen:
                    raise
                formatter.write_text(str(error))
    return str(formatter.getvalue()).rstrip()


def _rows(game: Game[Any]) -> Iterator[tuple[str, str]]:
    if game.tracks[1:]:
        yield "--track NAME", " ".join(f"{track.name}: {track.about}" for track in game.tracks)
    for name, role in game.roles.items():
        baselines = f" Baselines: {', '.join(role.baselines)}." if role.baselines else ""
        yield f"{_flag(name)} SPEC", f"{role.help}{baselines} Default: {role.default}.".strip()
    usual = game.settings_on(game.track())
    for name, field in game.settings.model_fields.items():
        choices = game.settings.choices(name)
        listed = f" One of: {', '.join(choices)}." if choices else ""
        default = str(getattr(usual, name))
        for track in game.tracks[1:]:
            if name in track.settings:
                default += f"; {track.settings[name]} on the {track.name} track"
        yield (
            f"{_flag(name)} {_METAVARS.get(field.annotation, 'NAME' if choices else 'VALUE')}",
            f"{field.description or ''}{listed} Default: {default}.".strip(),
        )


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
