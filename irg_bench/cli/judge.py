"""`irg judge fit` and `irg judge check`."""

import contextlib
import itertools
import json
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from irg_bench.cli.score import JudgeOption, MaxCalls, MaxCost

app = typer.Typer(
    help="Fit a judge to people's votes, or check one.", no_args_is_help=True, rich_markup_mode=None
)

STUDIES = ("letters", "materials", "scatterplots", "dot_patterns", "objects")
FIT_PROBES = 32

Sources = Annotated[
    list[str] | None,
    typer.Option(
        "--preferences",
        metavar="SOURCE",
        help=f"Votes: {', '.join(STUDIES)}, NAME=PATH, or the path of an archive, a table or a "
        "study. Repeat it for several.",
    ),
]
Limit = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Use at most N triplets a source, always the same."),
]


@app.command()
def fit(
    out: Annotated[
        Path, typer.Option(metavar="FILE.json", help="The judge file. Its stem names the judge.")
    ],
    sources: Sources = None,
    limit: Limit = None,
    probes: Annotated[
        int, typer.Option(min=2, metavar="N", help="Probes a category that constrain the fit.")
    ] = FIT_PROBES,
) -> None:
    """Refit the official judge into a file that --judge accepts.

    With no --preferences it downloads the five published studies and repeats the shipped fit.
    A fit that is interrupted resumes.
    """
    from dataset_builder.preferences import load_sources
    from dataset_builder.probes.judge_cases import make_cases
    from irg_bench.io.progress import Progress
    from irg_bench.io.terminal import printable
    from irg_bench.judges.calibration import fit as fitting
    from irg_bench.judges.calibration.check import sample
    from irg_bench.judges.official.judge import RELEASES, released
    from irg_bench.judges.official.parameters import check_destination

    out = out.expanduser()
    check_destination(out)
    everything = load_sources(sources or STUDIES)
    triplets = [
        triplet
        for split in ("train", "test")
        for triplet in sample((t for t in everything if t.split == split), limit)
    ]
    fitting.training_votes(triplets)
    with Progress() as progress:
        measurer = fitting.Measurer(lambda status: progress.update(0, 1, status))
        cases = fitting.measure_cases(measurer, make_cases(fitting.PROBE_SEED, probes, "dev"))
        parameters = fitting.fit(out.stem, triplets, cases, measurer)
    parameters.write(out)
    used = ", ".join(f"{n} of {source}" for source, n in parameters.fitted_on.triplets.items())
    print(printable(f"Fitted on triplets ({used}) and {len(cases)} probes."))
    print(printable(f"Wrote {out}: version {parameters.version}, {parameters.note}."))
    for name in RELEASES:
        if parameters.matches(released(name).parameters):
            print(f"It reproduces the parameters of {name}.")


@app.command()
def check(
    judge: JudgeOption = None,
    sources: Sources = None,
    split: Annotated[
        Literal["train", "validation", "test", "all"] | None,
        typer.Option(
            help="Default: test for a source that the judge or irg was fitted on, else all. "
            "Reference images that were fitted on are left out, unless you give train or all."
        ),
    ] = None,
    limit: Limit = None,
    probes: Annotated[
        int, typer.Option(min=0, metavar="N", help="Fresh known-answer probes a category.")
    ] = 10,
    probe_table: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Your own probes: a table of reference, faithful and wrong images."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the probes.")] = 0,
    max_calls: MaxCalls = None,
    max_cost: MaxCost = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Measure a judge against people's votes and known-answer probes."""
    from dataset_builder.preferences import load_sources
    from dataset_builder.probes.judge_cases import make_cases
    from irg_bench.errors import InputError
    from irg_bench.io.progress import Progress
    from irg_bench.judges import DEFAULT_JUDGE, get_judge
    from irg_bench.judges.calibration.cases import read_cases
    from irg_bench.judges.calibration.check import check_cases, check_votes, choose
    from irg_bench.judges.calibration.fit import PROBE_SEED
    from irg_bench.players.limits import Gate
    from irg_bench.report.judge_check import print_check

    if not (sources or probes or probe_table):
        raise InputError(
            "There is nothing to check. Give --preferences, --probes or --probe-table."
        )
    if probes and seed == PROBE_SEED:
        raise InputError(f"Judges are fitted on the probes of seed {seed}. Choose another --seed.")
    with contextlib.redirect_stdout(sys.stderr):
        chosen = get_judge(judge or DEFAULT_JUDGE, Gate(max_calls, max_cost, Progress().say))
    cases = itertools.chain(
        read_cases(probe_table.expanduser()) if probe_table else (),
        make_cases(seed, probes, "test") if probes else (),
    )
    everything = load_sources(sources, spanning=True) if sources else []
    triplets, facts = choose(chosen, everything, split, limit)
    # Some judges' libraries print as they load.
    with Progress() as progress, contextlib.redirect_stdout(sys.stderr):

        def report(status: str) -> None:
            progress.update(0, 1, status)

        votes = check_votes(chosen, triplets, report) if triplets else {}
        result: dict[str, Any] = {
            "judge": {"name": chosen.name, "version": chosen.version, "note": chosen.note},
            "probabilities": "own" if hasattr(chosen, "preference") else "fitted to these votes",
            "votes": {name: facts[name] | found for name, found in votes.items()},
            "probes": check_cases(chosen, cases, report),
        }
    if as_json:
        print(json.dumps(result, indent=2, allow_nan=False))
    else:
        print_check(result)
    if any(part["unscored"] for part in (*result["votes"].values(), *result["probes"].values())):
        raise typer.Exit(1)
