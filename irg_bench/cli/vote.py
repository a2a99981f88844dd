"""`irg vote`: collect people's votes on renderings, and say what they show."""

import contextlib
import json
from pathlib import Path
from typing import Annotated

import typer

from irg_bench.cli.games import OwnGame


def vote(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Run folders, or one study's folder.")
    ],
    settings: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.toml",
            help="Study settings: number of pairs, consent text, exclusion rules.",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The study's folder. Default: votes-ID, beside the runs."),
    ] = None,
    host: Annotated[
        str, typer.Option(help="Address to listen on. Use 0.0.0.0 to allow other machines.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="Port to listen on. 0 picks a free one.")
    ] = 8650,
    results: Annotated[
        bool, typer.Option("--results", help="Print which system people prefer, and exit.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the results as one JSON object, and exit.")
    ] = False,
    game: OwnGame = None,
) -> None:
    """Ask people which of two renderings is more like the target."""
    from irg_bench.io.terminal import printable
    from irg_bench.people.voting import results as outcome
    from irg_bench.people.voting.freezing import ensure_study, find_study
    from irg_bench.people.voting.settings import read_settings
    from irg_bench.people.voting.site import serving

    chosen = read_settings(settings) if settings else None
    if results or as_json:
        found = outcome.results(find_study(folders, chosen, out))
        typer.echo(
            json.dumps(found, allow_nan=False) if as_json else printable(outcome.summary(found))
        )
        return

    study = ensure_study(folders, chosen, out, lambda message: typer.echo(message, err=True))
    with serving(study, host, port) as server:
        wanted = study.design.settings.votes_per_pair
        typer.echo(f"Study: {study.path} (pairs: {len(study.asked())}, votes a pair: {wanted})")
        typer.echo(f"Raters join at {server.link}")
        typer.echo("Ctrl-C stops. Every vote is saved at once, and the same command resumes.")
        with contextlib.suppress(KeyboardInterrupt):
            server.serve_forever()
    typer.echo("\n" + printable(outcome.summary(outcome.results(study))))
