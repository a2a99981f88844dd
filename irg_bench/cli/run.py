"""`irg run`. The flags for a game's roles and settings come from the game: see `game_flags`."""

from pathlib import Path
from typing import Annotated, Any

import typer

#: Lets the game's flags through to `context.args`, and `--help` through to `run`.
CONTEXT: dict[str, Any] = {
    "allow_extra_args": True,
    "ignore_unknown_options": True,
    "help_option_names": [],
}
_NOT_IN_CONFIG = ("config", "no_score", "dry_run", "quiet", "help")


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def run(
    context: typer.Context,
    out: Annotated[
        str | None, _option("DIR", "The run folder. The same command resumes it.")
    ] = None,
    config: Annotated[
        Path | None,
        _option("FILE.toml", "Read these options from a file. Lists in it make a grid of runs."),
    ] = None,
    game: Annotated[
        str | None,
        _option("NAME", "One of the games below, or python:MODULE:NAME. Default: reconstruction."),
    ] = None,
    track: Annotated[
        str | None, _option("NAME", "One of the game's tracks: its targets and standard settings.")
    ] = None,
    targets: Annotated[
        str | None,
        _option("SOURCE", "A Hub or local dataset, or a folder of images. Default: the track's."),
    ] = None,
    split: Annotated[str | None, _option("NAME", "test (the default) or dev.")] = None,
    category: Annotated[
        list[str] | None, _option("NAME", "Play only this category. Repeatable.")
    ] = None,
    id: Annotated[list[str] | None, _option("TARGET", "Play only this target. Repeatable.")] = None,
    limit: Annotated[
        int | None, _option("N", "Play N targets, spread over the categories.")
    ] = None,
    prompts: Annotated[
        str | None,
        _option("DIR", "Replace prompts with these files (see irg prompts). The run is unranked."),
    ] = None,
    seed: Annotated[int | None, _option("N", "Seeds every call. Default: 0.")] = None,
    judge: Annotated[
        str | None, _option("NAME", "Score with this judge, as in irg score. Default: irg.")
    ] = None,
    concurrency: Annotated[
        int | None, _option("N", "Episodes at once. Default: 8 with a hosted player.")
    ] = None,
    max_calls: Annotated[
        int | None, _option("N", "Stop at N calls, counting those of earlier starts.")
    ] = None,
    max_cost: Annotated[
        float | None, _option("USD", "Stop at this cost, counting that of earlier starts.")
    ] = None,
    cluster: Annotated[
        str | None, _option("ADDRESS", "Make the calls on this dask scheduler's workers.")
    ] = None,
    no_score: Annotated[bool, typer.Option("--no-score", help="Play without scoring.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the most calls that the run can make.")
    ] = False,
    quiet: Annotated[
        bool, typer.Option("--quiet", help="Hide progress. Warnings and results are still shown.")
    ] = False,
    help: Annotated[bool, typer.Option("--help", help="Show this message and exit.")] = False,
) -> None:
    """Play a game, score it and write its report."""
    from irg_bench.cli import game_flags

    if help:
        print(context.get_help(), game_flags.help_text(game, context.make_formatter()), sep="\n")
        return
    from irg_bench.cli.playing import play_and_report

    given = {
        name: list(value) or None if isinstance(value, tuple | list) else value
        for name, value in context.params.items()
        if name not in _NOT_IN_CONFIG
    }
    flags = game_flags.parse(context.args, context.params) | given
    play_and_report(config, flags, score=not no_score, dry=dry_run, quiet=quiet)
