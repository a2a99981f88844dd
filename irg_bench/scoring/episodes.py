"""Judging episodes: the step that runs, archives and the metric all share."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL.Image import Image

from irg_bench.games.episode import Episode
from irg_bench.games.game import Game, Pair
from irg_bench.games.registry import GAMES
from irg_bench.io.progress import Progress
from irg_bench.judges.cache import score_pairs
from irg_bench.judges.judge import Judge, Verdict
from irg_bench.players.fingerprint import version_of
from irg_bench.scoring.summary import Scored

#: Stands where a judge would, for a game that is scored by its rules.
EXACT = {"name": "exact", "version": "exact", "note": "scored by the game's rules, with no judge"}


def score_episodes(
    game: Game[Any],
    episodes: Sequence[Episode],
    load: Callable[[str], Image],
    judge: Judge,
    cache_folder: Path | None,
    progress: Progress,
) -> list[Scored]:
    """`load` gives a hash's image. Verdicts are kept in `cache_folder`, or the user's cache."""

    def show(done: int, total: int) -> None:
        progress.update(done, total, f"Judged {done} of {total} renderings")

    verdicts: Mapping[Pair, Verdict] = {}
    if pairs := [pair for episode in episodes if episode.finished for pair in game.pairs(episode)]:
        with progress:
            verdicts = score_pairs(judge, pairs, load, cache_folder, show)
    return [_scored(game, episode, verdicts) for episode in episodes]


def judge_record(game: Game[Any], judge: Judge) -> dict[str, str]:
    """What the scores came from, as results state it."""
    record = dict(EXACT)
    if game.renderings:
        record = {"name": judge.name, "version": judge.version, "note": judge.note}
    if game.name not in GAMES:  # No release of ours pins how another game measures.
        judged = f"{judge.version}, " if game.renderings else ""
        record["version"] = f"{judged}measure {version_of(game.measure)}"
    return record


def _scored(game: Game[Any], episode: Episode, verdicts: Mapping[Pair, Verdict]) -> Scored:
    if not episode.finished:
        return Scored(episode, None, episode.reason)
    own = {pair: verdicts[pair] for pair in game.pairs(episode)}
    failures = [verdict.reason for verdict in own.values() if verdict.score is None]
    measurement = game.measured(episode, {pair: verdict.score for pair, verdict in own.items()})
    problem = f"The judge gave no score: {failures[-1]}" if failures else ""
    return Scored(episode, measurement, problem, {pair[1]: v for pair, v in own.items()})
