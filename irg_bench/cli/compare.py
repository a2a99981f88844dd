"""`irg compare`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from irg_bench.cli.games import OwnGame
from irg_bench.cli.report import check_page_name
from irg_bench.cli.score import MaxCalls, MaxCost
from irg_bench.errors import InputError


def compare(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="Run folders, or a folder of runs."),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE.html",
            help="Write an HTML page, and its figures, pictures and tables to FILE-files/.",
        ),
    ] = None,
    judge: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="As for irg score. Repeat it to compare judges; the first gives the scores.",
        ),
    ] = None,
    max_calls: MaxCalls = None,
    max_cost: MaxCost = None,
    show: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ID",
            help="A target to show in the page's pictures. Repeatable. Default: a typical one "
            "from each category.",
        ),
    ] = None,
    game: OwnGame = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Compare runs on the targets that they share, with confidence intervals and tests."""
    from irg_bench.compare import compare_folders, print_comparison
    from irg_bench.io.progress import Progress
    from irg_bench.players.limits import Gate

    check_page_name(output)
    if show and not output:
        raise InputError("--show chooses the pictures of a page. Add -o FILE.html.")
    paths = [path.expanduser() for path in folders]
    progress = Progress()
    gate = Gate(max_calls, max_cost, progress.say)
    comparison = compare_folders(paths, judge or [], progress, gate, show or [])
    if as_json:
        print(json.dumps(comparison.as_json(), indent=2, allow_nan=False))
    else:
        print_comparison(comparison)
    if output:
        from irg_bench.compare.page import write_page

        print(write_page(comparison, output.expanduser()), file=sys.stderr if as_json else None)
    if comparison.problems:
        raise typer.Exit(1)
