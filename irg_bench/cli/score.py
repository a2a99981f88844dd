"""`irg score`."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from irg_bench.cli.games import OwnGame

RunArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A run folder.")]
JudgeOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="irg (the default, the current official judge), a pinned version such as irg-2, dino, "
        "siglip, clip, lpips, ssim, vlm:<chat spec>, python:MODULE:NAME or a fitted judge file.",
    ),
]
MaxCalls = Annotated[
    int | None,
    typer.Option(metavar="N", help="Stop a vlm: judge after N calls by this command."),
]
MaxCost = Annotated[
    float | None,
    typer.Option(metavar="USD", help="Stop a vlm: judge when this command has spent this much."),
]


def score(
    folder: RunArgument,
    judge: JudgeOption = None,
    max_calls: MaxCalls = None,
    max_cost: MaxCost = None,
    game: OwnGame = None,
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
    from irg_bench.players.limits import Gate
    from irg_bench.report.table import print_scores
    from irg_bench.runs.folder import RunFolder
    from irg_bench.scoring.run import score_run

    run, progress = RunFolder.open(folder.expanduser()), Progress()
    with contextlib.redirect_stdout(sys.stderr):  # some judges' libraries print as they load
        chosen = get_judge(judge or DEFAULT_JUDGE, Gate(max_calls, max_cost, progress.say))
        if eval_results:
            hub.check_reportable(run, chosen, dataset or hub.NO_DATASET)
        summary = score_run(run, chosen, progress).summary
    if as_json:
        print(json.dumps(summary, indent=2, allow_nan=False))
    else:
        print_scores(run, summary)
    if eval_results:
        hub.write_eval_results(run, summary, dataset or hub.NO_DATASET, eval_results.expanduser())
        advice = f" Replace {hub.NO_DATASET} in it with the benchmark's dataset id." * (not dataset)
        progress.say(f"Wrote {eval_results}.{advice}")
    if summary["problems"]:
        raise typer.Exit(1)
