"""`irg report`."""

from pathlib import Path
from typing import Annotated

import typer

from irg_bench.cli.games import OwnGame
from irg_bench.cli.score import JudgeOption, MaxCalls, MaxCost, RunArgument
from irg_bench.errors import InputError


def report(
    folder: RunArgument,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE.html", help="Default: DIR/report.html."),
    ] = None,
    judge: JudgeOption = None,
    max_calls: MaxCalls = None,
    max_cost: MaxCost = None,
    game: OwnGame = None,
) -> None:
    """Write a run's report, one HTML file that works offline."""
    from irg_bench.io.progress import Progress
    from irg_bench.judges import DEFAULT_JUDGE, get_judge
    from irg_bench.players.limits import Gate
    from irg_bench.report.page import write_report
    from irg_bench.runs.folder import RunFolder
    from irg_bench.scoring.run import score_run

    check_page_name(output)
    run = RunFolder.open(folder.expanduser())
    progress = Progress()
    chosen = get_judge(judge or DEFAULT_JUDGE, Gate(max_calls, max_cost, progress.say))
    scores = score_run(run, chosen, progress)
    print(f"Report: {write_report(run, scores, output and output.expanduser()).absolute()}")


def check_page_name(output: Path | None) -> None:
    if output and (output.is_dir() or output.suffix.lower() not in (".html", ".htm")):
        raise InputError(f"-o takes the name of an .html file, not {output}.")
