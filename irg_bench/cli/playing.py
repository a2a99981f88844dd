"""What `irg run` does with its flags: play, then score and report, and say what is left."""

import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import typer

from irg_bench.errors import InputError
from irg_bench.io.progress import Progress
from irg_bench.io.secrets import without_secrets
from irg_bench.io.terminal import printable
from irg_bench.players.limits import Gate, Spent
from irg_bench.runs.config import read_config
from irg_bench.runs.folder import RunFolder
from irg_bench.runs.grid import make_grid, play_grid
from irg_bench.runs.plan import Limits
from irg_bench.runs.start import start


def play_and_report(
    config: Path | None, flags: Mapping[str, Any], *, score: bool, dry: bool, quiet: bool
) -> None:
    common, cells = read_config(config, flags)
    limits = Limits(common.concurrency, common.max_calls, common.max_cost, common.cluster)
    grid = make_grid(common, cells)
    progress = Progress(warnings_only=quiet)
    judge_gate = Gate(limits.max_calls, limits.max_cost, progress.say)
    if common.judge:
        from irg_bench.judges import get_judge

        get_judge(common.judge, judge_gate)  # a wrong one is refused before any call is paid for
    if dry:
        from irg_bench.report.table import print_plans

        plans = [grid.plan(cell) for cell in cells]
        for plan in plans:
            plan.check(limits)
        print_plans(plans)
        return
    if not common.out:
        raise InputError("Say where the run goes, with --out DIR.")
    out, is_grid = Path(common.out).expanduser().absolute(), bool(cells[0].name)
    try:
        if is_grid:
            folders, stopped = play_grid(grid, out, limits, progress)
        else:
            folder, stopped = start(grid.plan(cells[0]), out, limits, progress)
            folders = [folder]
        if stopped:
            _leave_undone(f"Stopped. {stopped}")
        if score and common.judge:
            judge_gate.elsewhere = sum(grid.spent(out).values(), Spent())
        judged = not score or _score_and_report(folders, out, common.judge, judge_gate, progress)
    except KeyboardInterrupt:
        _leave_undone("Interrupted.")
    if errors := sum(not log.finished for folder in folders for log in folder.logs()):
        _leave_undone(f"{errors} episode(s) ended in an error.")
    if not judged:
        raise typer.Exit(1)
    if not score:
        command = ["irg", "compare" if is_grid else "score", common.out]
        if common.game.lower().startswith("python:"):
            command += ["--game", common.game]
        if common.judge:
            command += ["--judge", common.judge]
        print(without_secrets(f"Every episode is finished. Next: {shlex.join(command)}"))


def _score_and_report(
    folders: Sequence[RunFolder], out: Path, judge_name: str | None, gate: Gate, progress: Progress
) -> bool:
    """Return whether everything was scored. A paid judge shares the run's limits."""
    from irg_bench.judges import DEFAULT_JUDGE, get_judge
    from irg_bench.judges.cache import VerdictLog
    from irg_bench.judges.standard.vlm import VlmJudge
    from irg_bench.report.page import write_report
    from irg_bench.report.table import print_scores
    from irg_bench.scoring.run import score_run

    judge, whole = get_judge(judge_name or DEFAULT_JUDGE, gate), True
    if isinstance(judge, VlmJudge):
        for folder in folders:
            for call in VerdictLog(judge, folder.scores_path).read():
                gate.count("judge", call.get("cost"), call.get("at_most"))
    for folder in folders:
        try:
            scores = score_run(folder, judge, progress)
        except InputError as error:
            print(f"The episodes are saved, but the judge did not start. {error}", file=sys.stderr)
            return False
        whole = whole and not scores.summary["problems"]
        if folders[1:]:
            write_report(folder, scores)
        else:
            print_scores(folder, scores.summary)
            print(f"Report: {write_report(folder, scores).absolute()}")
    if folders[1:]:
        from irg_bench.compare import write_comparison

        write_comparison(
            [folder.path for folder in folders], out / "compare.html", progress, judge_name, gate
        )
    return whole


def _leave_undone(reason: str) -> NoReturn:
    print(printable(reason), file=sys.stderr)
    print("The same command resumes the run, and repeats no saved call.", file=sys.stderr)
    raise typer.Exit(1)
