"""Scoring a run folder."""

import contextlib
import json
from dataclasses import dataclass
from typing import Any

from irg_bench import __version__
from irg_bench.io.files import write_atomic
from irg_bench.io.progress import Progress
from irg_bench.judges.judge import Judge
from irg_bench.runs.folder import RESULTS, RunFolder
from irg_bench.runs.usage import usage_by_role
from irg_bench.scoring.cite import cite_line
from irg_bench.scoring.episodes import judge_record, score_episodes
from irg_bench.scoring.summary import Scored, summarise

_RESULTS_FORMAT = 1


@dataclass(frozen=True)
class RunScores:
    episodes: list[Scored]
    #: What `irg score --json` prints.
    summary: dict[str, Any]


def score_run(folder: RunFolder, judge: Judge, progress: Progress) -> RunScores:
    """Score every episode, and write the summary to the run's `results.json`."""
    game, manifest = folder.game, folder.manifest
    episodes = folder.episodes()
    scored = score_episodes(game, episodes, folder.image, judge, folder.scores_path, progress)
    summary = {
        **summarise(scored, game),
        "judge": judge_record(game, judge),
        "game": game.name,
        "track": game.track_of(manifest.dataset.config).name,
        "players": manifest.players,
        "protocol": {"prompts_hash": manifest.prompts_hash, **manifest.settings},
        "dataset": {**manifest.dataset.model_dump(), "ids_hash": manifest.selection.ids_hash},
        "seed": manifest.seed,
        "usage": usage_by_role(manifest.players, folder.logs()),
        "irg_bench_version": __version__,
    }
    summary["cite"] = cite_line(
        game, [manifest], summary["judge"], len(scored), summary["unscored"]
    )
    stored = json.dumps({"format_version": _RESULTS_FORMAT, **summary}, indent=2, allow_nan=False)
    with contextlib.suppress(OSError):  # A read-only run can still be scored.
        write_atomic(folder.path / RESULTS, f"{stored}\n".encode())
    return RunScores(scored, summary)
