"""`irg run`."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

if TYPE_CHECKING:
    from irg_bench.runs.folder import RunFolder


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def run(
    out: Annotated[Path, _option("DIR", "The run folder. The same command resumes it.")],
    game: Annotated[str, _option("NAME", "The game: reconstruction.")] = "reconstruction",
    describer: Annotated[
        str | None,
        _option(
            "SPEC",
            "backend:model[,option=value]... with hf, openai, anthropic, gemini, inference or "
            "python, or the baseline reference. Default: hf:HuggingFaceTB/SmolVLM-256M-Instruct.",
        ),
    ] = None,
    generator: Annotated[
        str | None,
        _option(
            "SPEC",
            "A spec with diffusers, openai, gemini, inference, svg or python, or the baseline "
            "sketch (the default) or blank.",
        ),
    ] = None,
    targets: Annotated[
        str | None,
        _option("SOURCE", "A Hub or local dataset, or a folder of images. Default: the release."),
    ] = None,
    split: Annotated[str | None, _option("NAME", "test (the default) or dev.")] = None,
    category: Annotated[list[str] | None, _option("NAME", "Only this one; repeatable.")] = None,
    limit: Annotated[int | None, _option("N", "N targets, spread over the categories.")] = None,
    max_turns: Annotated[int | None, _option("N", "Turns a target. Default: 10.")] = None,
    budget: Annotated[int | None, _option("N", "GPT-2 tokens a message. Default: 200.")] = None,
    mode: Annotated[str | None, _option("NAME", "edit (the default) or regenerate.")] = None,
    seed: Annotated[int, _option("N", "Seeds every call. Default: 0.")] = 0,
    concurrency: Annotated[
        int | None, _option("N", "Episodes at once. Default: what suits the players.")
    ] = None,
    max_calls: Annotated[
        int | None, _option("N", "Stop when the run, earlier starts included, has made N calls.")
    ] = None,
    max_cost: Annotated[
        float | None, _option("USD", "Stop before the run, earlier starts included, costs more.")
    ] = None,
    cluster: Annotated[
        str | None, _option("ADDRESS", "Make the calls on this dask scheduler's workers.")
    ] = None,
    no_score: Annotated[bool, typer.Option("--no-score", help="Play only.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the most calls that the run can make.")
    ] = False,
) -> None:
    """Play a game, score it and write its report."""
    from irg_bench.progress import Progress
    from irg_bench.report.table import print_plan
    from irg_bench.runs.plan import Limits, make_plan
    from irg_bench.runs.start import start

    limits = Limits(concurrency, max_calls, max_cost, cluster)
    plan = make_plan(
        game,
        {"describer": describer, "generator": generator},
        {"max_turns": max_turns, "budget": budget, "mode": mode},
        targets=targets,
        split=split,
        categories=category or [],
        limit=limit,
        seed=seed,
    )
    if dry_run:
        plan.check_prices(limits)
        print_plan(plan)
        return
    try:
        with _termination_as_ctrl_c():
            folder, stopped = start(plan, out.expanduser(), limits, Progress())
    except KeyboardInterrupt:
        _leave_undone("Interrupted.")
    if stopped:
        _leave_undone(f"Stopped. {stopped}")
    judged = no_score or _score_and_report(folder)
    if errors := sum(not log.finished for log in folder.logs()):
        _leave_undone(f"{errors} episode(s) ended in an error.")
    if not judged:
        raise typer.Exit(1)
    if no_score:
        print(f"Every episode is finished. Score them with: irg score {out}")


def _score_and_report(folder: "RunFolder") -> bool:
    from irg_bench.errors import InputError
    from irg_bench.judges import DEFAULT_JUDGE, get_judge
    from irg_bench.progress import Progress
    from irg_bench.report.page import write_report
    from irg_bench.report.table import print_scores
    from irg_bench.scoring.run import score_run

    try:
        scores = score_run(folder, get_judge(DEFAULT_JUDGE), Progress())
    except InputError as error:
        print(f"The episodes are saved, but the judge could not start. {error}", file=sys.stderr)
        return False
    print_scores(folder, scores.summary)
    print(f"Report: {write_report(folder, scores).absolute()}")
    return not scores.summary["problems"]


def _leave_undone(reason: str) -> NoReturn:
    from irg_bench.terminal import printable

    print(printable(reason), file=sys.stderr)
    print("Finished calls are saved. Run the command again to continue.", file=sys.stderr)
    raise typer.Exit(1)


@contextlib.contextmanager
def _termination_as_ctrl_c() -> Iterator[None]:
    """A job queue's warning, or a closed terminal, also waits for the calls in flight."""
    numbers = []
    if threading.current_thread() is threading.main_thread():
        numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A signal that is ignored, as under nohup, stays so.
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
