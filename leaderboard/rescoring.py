"""Scoring stored entries. The queue is simply the entries that have no scores yet."""

import logging
import shutil
import threading
import time
from collections.abc import Sequence

from irg_bench.errors import InputError
from irg_bench.io.progress import Progress
from irg_bench.judges import Judge
from irg_bench.scoring.episodes import score_episodes
from irg_bench.scoring.summary import Scored, summarise
from leaderboard.board import Board
from leaderboard.checking import check_entry
from leaderboard.records import Entry, EpisodeScore, EpisodeScores, Explanation, JudgeLabel, Scores

#: How often the worker looks for files that another process has added.
_LOOK_SECONDS = 5
_RETRY_SECONDS = 120

_log = logging.getLogger(__name__)


def score_entry(board: Board, entry: Entry, judge: Judge, progress: Progress) -> Scores:
    """Check and score it, unless that has been done with these versions and no failure."""
    store, label = board.store, entry.conditions.scored_by(JudgeLabel.of(judge))
    with store.lock("score", entry.id):
        checks = check_entry(board, entry.id, progress)
        attempts = store.read_all(f"scores/{label.key}", Scores).values()
        earlier = [attempt for attempt in attempts if attempt.entry == entry.id]
        last = max(earlier, key=lambda attempt: attempt.attempt, default=None)
        if last and not judge_failed(last):
            return last
        contents = board.contents(entry)
        game, episodes = contents.game, contents.episodes
        # Verdicts are kept until the scores are stored, so that a restart goes on from them.
        verdicts = store.work("verdicts") / entry.id
        with contents.pictures() as load:
            scored = score_episodes(game, episodes, load, judge, verdicts, progress)
        scores = Scores(
            entry=entry.id,
            attempt=last.attempt + 1 if last else 1,
            judge=label,
            summary=summarise(scored, game),
            copies=checks.copies if checks else [],
        )
        while (store.path / scores.file()).exists():  # A damaged attempt keeps its number.
            scores = scores.model_copy(update={"attempt": scores.attempt + 1})
        store.add({scores.file(".episodes"): _by_episode(scored), scores.file(): scores})
        if not judge_failed(scores):
            shutil.rmtree(verdicts, ignore_errors=True)
        return scores


def judge_failed(scores: Scores) -> bool:
    """Whether another attempt could score more. An unfinished episode never can be."""
    summary = scores.summary
    return bool(len(summary["problems"]) > summary["unfinished"] + summary["outcomes"]["error"])


def _by_episode(scored: Sequence[Scored]) -> EpisodeScores:
    return EpisodeScores(
        episodes=[
            EpisodeScore(
                id=s.episode.id,
                category=s.episode.category,
                score=s.score,
                by_turn=list(s.measurement.by_turn) if s.measurement else [],
                explanations={
                    hash: Explanation(lost=dict(verdict.lost), labels=list(verdict.labels))
                    for hash, verdict in s.verdicts.items()
                    if verdict.lost
                },
            )
            for s in scored
        ]
    )


def work(board: Board, stop: threading.Event) -> None:
    """Score queued entries, oldest first, until `stop`. No failure ends the loop."""
    retry_at: dict[str, float] = {}
    while not stop.is_set():
        board.arrival.clear()
        id = ""
        try:
            queued = (row for row in board.standings().rows.values() if row.status == "queued")
            due = (row.entry for row in queued if retry_at.get(row.entry.id, 0) <= time.monotonic())
            if entry := next(due, None):
                id = entry.id
                board.activity[id] = "Being scored."
                score_entry(board, entry, board.judge(), _Activity(board, id))
                del board.activity[id]
                continue
        except Exception as error:
            _log.error(
                "Scoring %s failed: %s", id, error, exc_info=not isinstance(error, InputError)
            )
            # The cause may name the server's paths, so it stays in the log.
            board.activity[id] = "Scoring failed on the board's side, and will be tried again."
            retry_at[id] = time.monotonic() + _RETRY_SECONDS
            if id:
                continue
        board.arrival.wait(_LOOK_SECONDS)


class _Activity(Progress):
    """Shows progress on the entry's page instead of the terminal."""

    def __init__(self, board: Board, id: str) -> None:
        super().__init__(shown=False)
        self._activity, self._id = board.activity, id

    def update(self, done: float, total: int, status: str) -> None:
        self._activity[self._id] = f"{status}."
