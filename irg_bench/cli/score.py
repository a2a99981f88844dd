"""`irg score`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

RunArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]
JudgeOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="irg (the default; calibrated on proxy tasks), a fitted judge file, dino, siglip, "
        "clip, lpips, ssim or vlm:<chat spec>.",
    ),
]


def score(
    folder: RunArgument,
    judge: JudgeOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a run. Verdicts are kept in its folder, so scoring resumes."""
    from irg_bench.io.progress import Progress
    from irg_bench.judges import DEFAULT_JUDGE, get_judge
    from irg_bench.report.table import print_scores
    from irg_bench.runs.folder import RunFolder
    from irg_bench.scoring.run import score_run

    run = RunFolder.open(folder.expanduser())
    with contextlib.redirect_stdout(sys.stderr):  # some judges' libraries print as they load
        summary = score_run(run, get_judge(judge or DEFAULT_JUDGE), Progress()).summary
    if as_json:
        print(json.dumps(summary, indent=2, allow_nan=False))
    else:
        print_scores(run, summary)
    if summary["problems"]:
        raise typer.Exit(1)
