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
    eval_results: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Also write the score as YAML for a Hub model repository's .eval_results folder. "
            "Needs a complete run of a track's test split, with its standard settings.",
        ),
    ] = None,
    dataset: Annotated[
        str | None,
        typer.Option(metavar="ID", help="The benchmark's Hub dataset, for --eval-results."),
    ] = None,
) -> None:
    """Score a run and write its results.json. Scoring resumes if it is interrupted."""
    from irg_bench.integrations import eval_results as hub
    from irg_bench.io.progress import Progress
    from irg_bench.judges import DEFAULT_JUDGE, get_judge
    from irg_bench.report.table import print_scores
    from irg_bench.runs.folder import RunFolder
    from irg_bench.scoring.run import score_run

    run, chosen = RunFolder.open(folder.expanduser()), get_judge(judge or DEFAULT_JUDGE)
    if eval_results:
        hub.check_reportable(run, chosen, dataset or hub.NO_DATASET)
    with contextlib.redirect_stdout(sys.stderr):  # some judges' libraries print as they load
        summary = score_run(run, chosen, Progress()).summary
    if as_json:
        print(json.dumps(summary, indent=2, allow_nan=False))
    else:
        print_scores(run, summary)
    if eval_results:
        hub.write_eval_results(run, summary, dataset or hub.NO_DATASET, eval_results.expanduser())
        advice = f" Replace {hub.NO_DATASET} in it with the benchmark's dataset id." * (not dataset)
        Progress().say(f"Wrote {eval_results}.{advice}")
    if summary["problems"]:
        raise typer.Exit(1)
