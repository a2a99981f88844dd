"""Scoring a run folder."""

from dataclasses import dataclass
from typing import Any

from irg_bench.io.progress import Progress
from irg_bench.judges.judge import Judge
from irg_bench.runs.folder import RunFolder
from irg_bench.runs.usage import usage_by_role
from irg_bench.scoring.episodes import judge_record, score_episodes
from irg_bench.scoring.summary import Scored, summarise


@dataclass(frozen=True)
class RunScores:
    episodes: list[Scored]
    #: What `irg score --json` prints.
    summary: dict[str, Any]


def score_run(folder: RunFolder, judge: Judge, progress: Progress) -> RunScores:
    game, manifest = folder.game, folder.manifest
    episodes = folder.episodes()
    scored = score_episodes(game, episodes, folder.image, judge, folder.scores_path, progress)
    summary = {
        **summarise(scored, game),
        "judge": judge_record(game, judge),
        "game": game.name,
        "players": manifest.players,
        "protocol": {"prompts_hash": manifest.prompts_hash, **manifest.settings},
        "dataset": {**manifest.dataset.model_dump(), "ids_hash": manifest.selection.ids_hash},
        "seed": manifest.seed,
        "usage": usage_by_role(manifest.players, folder.logs()),
    }
    return RunScores(scored, summary)
