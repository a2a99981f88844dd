"""A stored entry's episodes and pictures."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PIL.Image import Image

from irg_bench.archive.problems import Fault, Problems
from irg_bench.archive.renderings import read_rendering
from irg_bench.archive.targets import KnownTargets
from irg_bench.archive.zips import open_zip
from irg_bench.games.episode import Episode
from irg_bench.games.game import Game
from irg_bench.games.registry import get_game
from irg_bench.images import ImageError, image_hash
from irg_bench.targets.target import TargetSet
from leaderboard.records import Entry, Transcript


@dataclass(frozen=True)
class Contents:
    entry: Entry
    transcript: Transcript
    archive: Path
    known_targets: KnownTargets

    @property
    def game(self) -> Game[Any]:
        return get_game(self.entry.conditions.game)

    @property
    def episodes(self) -> list[Episode]:
        """With the entry's settings, which older transcripts do not hold."""
        settings = self.entry.conditions.settings | self.entry.variant
        return [replace(episode, settings=settings) for episode in self.transcript.episodes]

    @property
    def targets(self) -> TargetSet | None:
        """None if the board no longer has the set that the entry was played on."""
        played = self.entry.conditions
        with contextlib.suppress(Fault):
            find = self.known_targets.find
            return find(self.game, played.on_track, played.split, played.content_hash).targets
        return None

    @contextlib.contextmanager
    def pictures(self) -> Iterator[Callable[[str], Image]]:
        """Gives the picture of a hash. Targets are the board's own, never the archive's."""
        ids = {hash: e.id for e in self.transcript.episodes for hash in e.target_images}

        @functools.lru_cache(1)  # a drawing asks for each of a target's pictures in turn
        def pictures_of(id: str) -> dict[str, Image]:
            targets = own.targets if (own := self.targets) else ()
            return {image_hash(i): i for t in targets if t.id == id for i in t.load_images()}

        def load(hash: str) -> Image:
            found: dict[str, Image] = {}
            if hash in ids:
                found = pictures_of(ids[hash])
                fault = "The board no longer has this target. Give its set with --targets."
            elif name := self.transcript.renderings.get(hash):
                with contextlib.suppress(Fault):
                    image = read_rendering(members, name)
                    found = {image_hash(image): image}
                fault = "The stored archive has changed since it was taken in."
            else:
                fault = "The entry has no such picture."
            if hash not in found:
                raise ImageError(fault)
            return found[hash]

        if not self.archive.is_file():
            raise ImageError(f"{self.archive.name} is missing from the store. Restore it.")
        with open_zip(self.archive, Problems()) as members:
            yield load
