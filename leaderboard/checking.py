"""Checking a stored entry for copies of the targets, and reproducing its baselines."""

import functools
from collections.abc import Callable, Sequence

from PIL.Image import Image

from irg_bench.archive import Refused, open_archive
from irg_bench.games.episode import Episode
from irg_bench.games.game import Pair
from irg_bench.images import ImageError
from irg_bench.io.progress import Progress
from leaderboard.board import Board
from leaderboard.contents import Contents
from leaderboard.copies import COARSE_TARGETS, Original
from leaderboard.records import Checks, Copy, Entry

#: Raise it when a check changes, and `rescore` will check every entry again.
VERSION = 1


def check_entry(board: Board, id: str, progress: Progress) -> Checks | None:
    """Store the checks' results, once. None if a picture is lost."""
    name = f"checks/{id}-{VERSION}.json"
    if found := board.store.read_all("checks", Checks).get(name):
        return found
    contents = board.contents(board.store.read(f"entries/{id}.json", Entry))
    try:
        copies = _copies(contents, progress)
    except ImageError:
        return None
    checks = Checks(entry=id, version=VERSION, copies=copies, baselines=_baselines(contents))
    board.store.add({name: checks})
    return checks


def _copies(contents: Contents, progress: Progress) -> list[Copy]:
    """One copy for each finished episode that has any. A few coarse likenesses are no evidence."""
    game, copies = contents.game, []
    episodes = [e for e in contents.transcript.episodes if e.finished and game.pairs(e)]
    with contents.pictures() as load, progress:
        for done, episode in enumerate(episodes):
            progress.update(done, len(episodes), f"Checked {done} episodes for copies")
            if copy := _copy_in(episode, game.pairs(episode), load):
                copies.append(copy)
    strong = [copy for copy in copies if copy.evidence != "coarse texture"]
    return copies if len(copies) >= COARSE_TARGETS else strong


def _copy_in(episode: Episode, pairs: Sequence[Pair], load: Callable[[str], Image]) -> Copy | None:
    """Return its first clear copy, or else its last coarse likeness."""
    original, copy = functools.cache(lambda target: Original(load(target))), None
    for target, rendering in dict.fromkeys(pairs):
        if evidence := original(target).evidence_in(load(rendering)):
            turn = [turn.image for turn in episode.turns].index(rendering) + 1
            copy = Copy(episode=episode.id, turn=turn, evidence=evidence)
            if evidence != "coarse texture":
                break
    return copy


def _baselines(contents: Contents) -> list[str]:
    if not any(player["baseline"] for player in contents.entry.players.values()):
        return []
    try:
        with open_archive(contents.archive, contents.known_targets, reproduce=True) as archive:
            return list(archive.reproduced)
    except Refused:
        return []
