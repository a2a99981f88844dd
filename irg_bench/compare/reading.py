"""From folders and judges' names to a comparison."""

import contextlib
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from irg_bench.compare.analysis.alignment import ScoredRun, check_comparable
from irg_bench.compare.analysis.comparison import Comparison, compare
from irg_bench.errors import InputError, unknown
from irg_bench.games.episode import Episode
from irg_bench.io.progress import Progress
from irg_bench.judges import DEFAULT_JUDGE, Judge, get_judge
from irg_bench.judges.cache import VerdictLog
from irg_bench.players.limits import Gate
from irg_bench.runs.folder import MANIFEST, RunFolder
from irg_bench.scoring.episodes import EXACT, judge_record, score_episodes

# A second opinion that needs no weights is added while it takes no more than seconds.
_QUICK_JUDGE = "ssim"
_QUICK_RENDERINGS = 300


def compare_folders(
    paths: Sequence[Path],
    judge_names: Sequence[str],
    progress: Progress,
    gate: Gate | None = None,
    show: Sequence[str] = (),
) -> Comparison:
    """`show` holds the ids of the targets whose pictures the page shows."""
    folders = _open(paths, progress)
    episodes = {name: folder.episodes() for name, folder in folders.items()}
    check_comparable({name: (folders[name].manifest, own) for name, own in episodes.items()})
    ids = {episode.id for own in episodes.values() for episode in own}
    for id in set(show) - ids:
        raise unknown("target", id, ids)
    runs, game = defaultdict(list), next(iter(folders.values())).game
    with contextlib.redirect_stdout(sys.stderr):  # some judges' libraries print as they load
        judges = [get_judge(name, gate) for name in judge_names or [DEFAULT_JUDGE]]
        alone = game.renderings and len(judges) == 1
        if alone and _is_quick(quick := get_judge(_QUICK_JUDGE), folders, episodes):
            judges.append(quick)
        labelled = _labelled(judges) if game.renderings else {EXACT["name"]: judges[0]}
        for label, judge in labelled.items():
            for name, folder in folders.items():
                scored = score_episodes(
                    game, episodes[name], folder.image, judge, folder.scores_path, progress
                )
                runs[label].append(ScoredRun(name, folder.manifest, scored))
    facts = [judge_record(game, judge) | {"name": label} for label, judge in labelled.items()]
    return compare(runs, facts, show)


def _open(paths: Sequence[Path], progress: Progress) -> dict[str, RunFolder]:
    """A path is a run or a folder of runs. A run named twice counts once."""
    found: dict[Path, Path] = {}
    for path in paths:
        inside = [] if (path / MANIFEST).exists() else sorted(path.glob(f"*/{MANIFEST}"))
        for folder in [file.parent for file in inside] or [path]:
            found.setdefault(folder.resolve(), folder)
    # `runs/*` also matches what was written beside the runs: pages, figures and votes.
    others = [p for p in found.values() if p.exists() and not (p / MANIFEST).exists()]
    if others and len(found) - len(others) >= 2:
        progress.say(f"Not run folders, so left out: {', '.join(map(str, others))}")
        found = {key: path for key, path in found.items() if path not in others}
    folders = {str(path): RunFolder.open(path) for path in found.values()}
    if len(folders) < 2:
        raise InputError(
            "A comparison needs two runs or more: give several run folders, or a grid's folder. "
            "For one run, use irg score or irg report."
        )
    return folders


def _is_quick(
    judge: Judge, folders: dict[str, RunFolder], episodes: dict[str, list[Episode]]
) -> bool:
    left = 0
    for name, folder in folders.items():
        log = VerdictLog(judge, folder.scores_path)
        pairs = {pair for e in episodes[name] if e.finished for pair in folder.game.pairs(e)}
        kept = [record for record in log.read() if record.get("score") is not None]
        left += len(pairs - {(str(r.get("target")), str(r.get("rendering"))) for r in kept})
    return left <= _QUICK_RENDERINGS


def _labelled(judges: Sequence[Judge]) -> dict[str, Judge]:
    distinct = {(judge.name, judge.version): judge for judge in judges}
    names = [name for name, _ in distinct]
    return {
        f"{name} #{number}" if names.count(name) > 1 else name: judge
        for number, ((name, _), judge) in enumerate(distinct.items(), 1)
    }
