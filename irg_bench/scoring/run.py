"""Scoring a run folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from irg_bench.games.episode import Episode
from irg_bench.games.game import Game, Pair
from irg_bench.judges.cache import score_pairs
from irg_bench.judges.judge import Judge, Verdict
from irg_bench.progress import Progress
from irg_bench.runs.folder import RunFolder
from irg_bench.runs.usage import usage_by_role
from irg_bench.scoring.summary import Scored, summarise


@dataclass(frozen=True)
class RunScores:
    episodes: list[Scored]
    #: What `irg score --json` prints.
    summary: dict[str, Any]


def score_run(folder: RunFolder, judge: Judge, progress: Progress) -> RunScores:
    game, manifest = folder.game, folder.manifest
    episodes = folder.episodes()
    pairs = [pair for episode in episodes if episode.finished for pair in game.comparisons(episode)]
    with progress:
        verdicts = score_pairs(
            judge,
            pairs,
            folder.image,
            folder.scores_path,
            lambda done, total: progress.update(
                done, total, f"Judged {done} of {total} renderings"
            ),
        )
    scored = [_scored(game, episode, verdicts) for episode in episodes]
    summary = {
        **summarise(scored, game.measure_labels),
        "judge": {"name": judge.name, "version": judge.version, "note": judge.note},
        "game": game.name,
        "players": manifest.players,
        "protocol": {"prompts_hash": manifest.prompts_hash, **manifest.settings},
        "dataset": {**manifest.dataset.model_dump(), "ids_hash": manifest.selection.ids_hash},
        "seed": manifest.seed,
        "usage": usage_by_role(manifest.players, folder.logs()),
    }
    return RunScores(scored, summary)


def _scored(game: Game[Any], episode: Episode, verdicts: Mapping[Pair, Verdict]) -> Scored:
    if not episode.finished:
        return Scored(episode, None, episode.reason)
    own = {pair: verdicts[pair] for pair in game.comparisons(episode)}
    failures = [verdict.reason for verdict in own.values() if verdict.score is None]
    measurement = game.measure(episode, {pair: verdict.score for pair, verdict in own.items()})
    return Scored(
        episode, measurement, f"The judge gave no score: {failures[-1]}" if failures else ""
    )
