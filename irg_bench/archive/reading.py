"""Opening an archive: every check, and then its episodes on the board's own targets."""

import contextlib
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from PIL import Image

from irg_bench.archive.episodes import read_episodes
from irg_bench.archive.format import EPISODES, Header, Submission
from irg_bench.archive.header import OwnTargets, Table, manifest_of, read_header, submission_of
from irg_bench.archive.problems import Problems, one_line
from irg_bench.archive.renderings import Renderings
from irg_bench.archive.standard import RANKED_SPLIT, changed_settings, reasons_not_to_rank
from irg_bench.archive.zips import open_zip
from irg_bench.games.episode import Episode
from irg_bench.games.game import Game
from irg_bench.images import ImageError
from irg_bench.io.files import digest
from irg_bench.runs.manifest import Manifest
from irg_bench.targets.target import Target


@dataclass(frozen=True, kw_only=True)
class Archive:
    """A valid archive. Only `image` needs it to be still open."""

    submission: Submission
    #: As a run's, with the board's own `dataset`. Players are labels, and `created` is empty.
    manifest: Manifest
    game: Game[Any]
    #: 64 hex digits. Display names, statements, file names and zipping do not change it.
    content_id: str
    #: Empty for a complete run of the standard protocol on the board's split.
    unranked_because: list[str]
    _episodes: tuple[Episode, ...]
    _targets: Mapping[str, tuple[Target, int]]
    _renderings: Mapping[str, str]
    _read: Callable[[str], Image.Image]
    close: Callable[[], None]

    def episodes(self) -> list[Episode]:
        """Those that were submitted, finished or not, in the order of the board's targets."""
        return list(self._episodes)

    def image(self, hash: str) -> Image.Image:
        """A rendering, or the board's own copy of a target. Threads may call it at once."""
        if hash in self._targets:
            target, number = self._targets[hash]
            return target.load_images()[number]
        if hash not in self._renderings:
            raise ImageError(f"The archive has no picture {one_line(hash, 64)}.")
        return self._read(self._renderings[hash])

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.close()


def open_archive(path: str | os.PathLike[str], targets: OwnTargets = None) -> Archive:
    """Check all of an archive, or raise `Refused` with everything that is wrong.

    `targets` are the board's own, or a private set on which a pair was re-run. By default they
    are the shipped release, whose test split is ranked.
    """
    problems = Problems()
    with contextlib.ExitStack() as stack:
        members = stack.enter_context(open_zip(Path(path), problems))
        header, table = read_header(members, targets, problems)
        renderings = Renderings(members, problems)
        episodes = read_episodes(members, table, renderings, problems)
        if not problems and not any(episode.finished for episode in episodes):
            problems.add(EPISODES, "No episode is finished, so there is nothing to score.")
        if problems or not header or not table:
            raise problems.refusal()
        manifest = manifest_of(header, table, [episode.id for episode in episodes])
        ranked_split = table.targets.split if targets else RANKED_SPLIT
        by_id = {target.id: target for target in table.targets.targets}
        return Archive(
            submission=submission_of(header, table.game),
            manifest=manifest,
            game=table.game,
            content_id=_content_id(header, table, episodes),
            unranked_because=list(
                reasons_not_to_rank(table.game, manifest, episodes, ranked_split)
            ),
            _episodes=tuple(episodes),
            _targets={
                hash: (by_id[episode.id], number)
                for episode in episodes
                for number, hash in enumerate(episode.target_images)
            },
            _renderings=renderings.names_by_hash(),
            _read=renderings.read,
            close=stack.pop_all().close,
        )


def _content_id(header: Header, table: Table, episodes: list[Episode]) -> str:
    """The protocol is part of it, or an unranked twin sent first would keep a ranked run out."""
    settings = changed_settings(table.game, table.settings.model_dump(mode="json"))
    played = {
        episode.id: digest(
            [
                episode.outcome if episode.finished else None,
                [[dict(turn.messages), turn.image, dict(turn.data)] for turn in episode.turns],
            ]
        )
        for episode in episodes
    }
    facts = [header.game, settings, header.prompts_hash, header.dataset.content_hash, played]
    if not table.game.renderings:  # with no pictures, two flawless players could leave the same log
        facts.append({role: [p.name, p.options] for role, p in header.players.items()})
    return digest(facts)
