"""Opening an archive: every check, and then its episodes on the board's own targets."""

import contextlib
import functools
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from PIL import Image

from irg_bench.archive.episodes import read_episodes
from irg_bench.archive.format import EPISODES, Header, Submission
from irg_bench.archive.header import Setup, manifest_of, read_header, submission_of
from irg_bench.archive.problems import Problems, one_line
from irg_bench.archive.renderings import Renderings, read_rendering
from irg_bench.archive.standard import changed_settings, reasons_not_to_rank
from irg_bench.archive.targets import KnownTargets, Source
from irg_bench.archive.zips import open_zip
from irg_bench.games.episode import Episode
from irg_bench.games.game import Game
from irg_bench.images import ImageError
from irg_bench.io.files import digest
from irg_bench.players.player import Player, make_player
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
    #: The roles whose every reply was reproduced by the baseline that they name.
    reproduced: Collection[str]
    #: Each rendering's name in the archive, by its hash.
    renderings: Mapping[str, str]
    _episodes: tuple[Episode, ...]
    _targets: Mapping[str, tuple[Target, int]]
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
        if hash not in self.renderings:
            raise ImageError(f"The archive has no picture {one_line(hash, 64)}.")
        return self._read(self.renderings[hash])

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        self.close()


def open_archive(
    path: str | os.PathLike[str],
    targets: KnownTargets | Source = None,
    *,
    reproduce: bool = False,
) -> Archive:
    """Check all of an archive, or raise `Refused` with everything that is wrong.

    `targets` are a board's own, or a private set on which a pair was re-run. The shipped release
    is always known. With `reproduce`, every baseline that the archive names is played again.
    """
    known = targets if isinstance(targets, KnownTargets) else KnownTargets(targets)
    problems = Problems()
    with contextlib.ExitStack() as stack:
        members = stack.enter_context(open_zip(Path(path), problems))
        header, setup = read_header(members, known, problems)
        renderings = Renderings(members, problems)
        baselines = dict(_baselines(header, setup, reproduce)) if header and setup else {}
        episodes = read_episodes(members, setup, renderings, baselines, problems)
        if not problems and not any(episode.finished for episode in episodes):
            problems.add(EPISODES, "No episode is finished, so there is nothing to score.")
        if problems or not header or not setup:
            raise problems.refusal()
        manifest = manifest_of(header, setup, [episode.id for episode in episodes])
        by_id = {target.id: target for target in setup.targets.targets}
        return Archive(
            submission=submission_of(header, setup.game),
            manifest=manifest,
            game=setup.game,
            content_id=_content_id(header, setup, episodes),
            unranked_because=list(
                reasons_not_to_rank(setup.game, manifest, episodes, setup.ranked_split)
            ),
            _episodes=tuple(episodes),
            _targets={
                hash: (by_id[episode.id], number)
                for episode in episodes
                for number, hash in enumerate(episode.target_images)
            },
            reproduced=tuple(baselines),
            renderings=renderings.names_by_hash(),
            _read=functools.partial(read_rendering, members),
            close=stack.pop_all().close,
        )


def _baselines(header: Header, setup: Setup, every: bool) -> Iterator[tuple[str, Player]]:
    for name, role in setup.game.cast(setup.settings).items():
        player = header.players.get(name)
        if player and player.name in role.baselines and (every or name in setup.partners):
            yield name, make_player(player.name, role.kind, role.baselines)


def _content_id(header: Header, setup: Setup, episodes: list[Episode]) -> str:
    """The protocol is part of it, or an unranked twin sent first would keep a ranked run out."""
    settings = changed_settings(setup.game, setup.settings.model_dump(mode="json"))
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
    if not setup.game.renderings:  # with no pictures, two flawless players could leave the same log
        facts.append({role: [p.name, p.options] for role, p in header.players.items()})
    return digest(facts)
