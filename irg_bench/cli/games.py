"""`irg prompts`, and the `--game` option of the commands that open stored runs."""

from pathlib import Path
from typing import Annotated, TypeAlias

import typer


def _load(source: str | None) -> None:
    if source:
        from irg_bench.games.registry import load_game

        load_game(source)


#: A run names its game but never imports it, so the user says where the game's code is.
OwnGame: TypeAlias = Annotated[
    str | None,
    typer.Option(
        "--game",
        metavar="python:MODULE:NAME",
        help="The run's game, if it is your own and is not installed.",
        callback=_load,
        show_default=False,
    ),
]


def prompts(
    game: Annotated[
        str, typer.Option(metavar="NAME", help="A game's name, or python:MODULE:NAME.")
    ] = "reconstruction",
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the files here, to edit for irg run --prompts."),
    ] = None,
) -> None:
    """Print a game's standard prompts, or write them to a folder."""
    from irg_bench.games.registry import load_game

    standard = load_game(game).prompts
    if out:
        print(f"Wrote {len(standard.write(out))} prompts to {out}. Edit any, and delete the rest.")
        print(f"Play with them: irg run --game {game} --prompts {out} --out DIR")
        return
    for name, text in standard.texts.items():
        print(f"==> {name}.txt <==\n{text}\n")
