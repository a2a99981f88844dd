"""Maintenance: rescoring a board with another judge, and verifying an entry."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from irg_bench.archive import Archive, open_archive
from irg_bench.errors import InputError
from irg_bench.games.registry import get_game
from irg_bench.intervals import balanced_mean, grouped, score_interval
from irg_bench.io.progress import Progress
from irg_bench.io.secrets import REMOVED
from irg_bench.judges import DEFAULT_JUDGE, Judge
from irg_bench.runs.folder import RunFolder
from irg_bench.scoring.episodes import score_episodes
from irg_bench.scoring.summary import summarise
from leaderboard.board import Board, installed_judge
from leaderboard.checking import check_entry
from leaderboard.ranking import Row
from leaderboard.records import Decision, Entry, JudgeLabel, Rerun
from leaderboard.rescoring import judge_failed, score_entry

_OFFICIAL = re.compile(r"irg(-\d+)?")
#: In each category of a re-run.
_LEAST_TARGETS = 2
_NO_TARGETS = "The board lacks its targets. Give them with --targets, or hide the entry."


def rescore(board: Board, judge_name: str | None) -> list[str]:
    """Score every entry with a judge and then rank by it. Returns what was left undone.

    With none named, an official judge is replaced by the newest, and any other is kept.
    """
    if judge_name is None and not _OFFICIAL.fullmatch(board.judge_name()):
        judge_name = board.judge_name()
    judge, failed, unchecked = installed_judge(judge_name or DEFAULT_JUDGE), [], []
    # The present judge is never made here, so that one whose file is lost can be replaced.
    standings = board.standings(JudgeLabel.of(judge))
    rows = [row for row in standings.rows.values() if row.status != "hidden"]
    for number, row in enumerate(rows, 1):
        progress = Progress()
        progress.say(f"[{number}/{len(rows)}] {row.entry.id} {row.entry.title}")
        contents = board.contents(row.entry)
        scores = score_entry(board, row.entry, judge, progress)
        retired = contents.targets is None
        if judge_failed(scores) and not retired:
            failed.append(f"{row.entry.id}: {scores.summary['problems'][0]['reason']}")
        elif not check_entry(board, row.entry.id, progress):
            cause = _NO_TARGETS if retired else "Its stored archive has changed."
            unchecked.append(f"{row.entry.id}: Not checked for copies. {cause}")
    if failed:
        return [
            *unchecked,
            *failed,
            "The board's judge is unchanged. The same command tries again.",
        ]
    # Only now, so that visitors never see a ranking that is half rescored.
    board.decide(Decision(action="judge", judge=_lasting_name(judge_name, judge)))
    return [*unchecked, f"The rest is done, and {judge.name} ranks."] if unchecked else []


def _lasting_name(given: str | None, judge: Judge) -> str:
    """A name that means the same judge after an upgrade, and from another folder."""
    if given is None or given == DEFAULT_JUDGE:
        return judge.name
    # Unlike Path's, this check takes a spec that is too long to be a file's name.
    return str(Path(given).resolve()) if os.path.isfile(given) else given  # noqa: PTH113


def verify(board: Board, id: str, path: Path, targets: str | None = None) -> Rerun:
    """Attach a run of the entry's players on private targets. Only its figures are stored."""
    row = board.row(id)
    if not path.is_file():
        return _verify(board, row, RunFolder.open(path))
    if targets is None:
        raise InputError(f"{path} holds no targets. Add --targets, or give the run's folder.")
    with open_archive(path, targets) as archive:
        return _verify(board, row, archive)


def _verify(board: Board, row: Row, run: RunFolder | Archive) -> Rerun:
    id = row.entry.id
    if row.scores is None or not row.summary["ci95"]:
        raise InputError(f"{id} has no score to compare with yet. Run irg leaderboard rescore.")
    if faults := list(_faults(board, row.entry, run)):
        listed = "".join(f"\n  - {fault}" for fault in faults)
        raise InputError(f"The re-run cannot verify {id}:{listed}")
    judge = board.judge()
    scored = score_episodes(run.game, run.episodes(), run.image, judge, None, Progress())
    # A seeded set has no real pictures, so both are scored on the categories that they share.
    stated = board.episode_scores(row.scores)
    counts = Counter(s.episode.category for s in scored)
    shared = sorted({e.category for e in stated if counts[e.category] >= _LEAST_TARGETS})
    summary = summarise([s for s in scored if s.episode.category in shared], run.game)
    own = grouped((e.category, e.score) for e in stated if e.category in shared)
    score, bounds = balanced_mean(own), score_interval(own)
    if score is None or bounds is None:
        raise InputError(f"{id} has too few scored episodes in the re-run's categories.")
    if summary["unscored"]:
        raise InputError(
            f"{summary['unscored']} episodes of the re-run are unscored. irg score says why."
        )
    rerun = Rerun(
        judge=row.entry.conditions.scored_by(JudgeLabel.of(judge)),
        content_hash=run.manifest.dataset.content_hash,
        episodes=summary["episodes"],
        score=summary["score"],
        ci95=summary["ci95"],
        left_out=sorted({e.category for e in stated} - set(shared)),
        entry_score=score,
        entry_ci95=bounds,
        agrees=summary["ci95"][1] >= bounds[0],
    )
    board.decide(Decision(action="verify", entry=id, rerun=rerun))
    return rerun


def _faults(board: Board, entry: Entry, run: RunFolder | Archive) -> Iterator[str]:
    manifest, conditions = run.manifest, entry.conditions
    if manifest.game != conditions.game:
        yield f"Its game is {manifest.game}, and the entry's is {conditions.game}."
        return
    if (track := run.game.track_of(manifest.dataset.config)) != conditions.on_track:
        yield f"Its track is {track.name}, and the entry's is {conditions.on_track.name}."
    # An entry under earlier rules can be played again only under today's.
    if manifest.prompts_hash not in (conditions.prompts_hash, get_game(manifest.game).prompts_hash):
        yield "Its prompts are not the entry's."
    for name, value in (conditions.settings | entry.variant).items():
        if manifest.settings.get(name) != value:
            yield f"Its {name} is {manifest.settings.get(name)}, and the entry's is {value}."
    for role, player in entry.players.items():
        played = manifest.players.get(role, {})
        if played.get("name") != player["name"]:
            yield f"Its {role} is {played.get('name')}, and the entry's is {player['name']}."
        stated, used = player.get("options", {}), played.get("options", {})
        for name in sorted({*stated, *used}):
            value = stated.get(name)
            # What packing took out as private cannot be compared.
            if used.get(name) != value and REMOVED not in str(value):
                yield f"Its {role}'s {name} is {used.get(name)}, and the entry's is {value}."
    public, private = board.contents(entry).transcript.episodes, run.episodes()
    known = set(map(run.game.content, public))
    if shared := sum(run.game.content(episode) in known for episode in private):
        yield (
            f"{shared} of its targets are public. Play on a set from "
            "irg dataset build --seed N, with a seed that you keep secret."
        )
    counts = Counter(episode.category for episode in private)
    # Only targets that are drawn from a specification can be seeded afresh.
    needed = {e.category for e in public if e.spec} or {e.category for e in public}
    if few := sorted(name for name in needed if counts[name] < _LEAST_TARGETS):
        yield f"It needs at least two targets of each category, and lacks: {', '.join(few)}."
    if unfinished := sum(not episode.finished for episode in private):
        yield f"{unfinished} of its episodes are unfinished. Resume the run."
