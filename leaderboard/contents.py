"""A stored entry's episodes and pictures."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL.Image import Image

from irg_bench.archive.problems import Problems
from irg_bench.archive.standard import RANKED_SPLIT, SHIPPED_SPLITS, shipped_targets
from irg_bench.archive.zips import open_zip
from irg_bench.games.game import Game
from irg_bench.games.registry import get_game
from irg_bench.images import MAX_BYTES, ImageError, image_hash, load_image
from irg_bench.targets.target import Target, TargetSet
from leaderboard.records import Entry, Transcript


@dataclass(frozen=True)
class Contents:
    entry: Entry
    transcript: Transcript
    archive: Path
    #: None for the shipped release.
    own_targets: TargetSet | None

    @property
    def game(self) -> Game[Any]:
        return get_game(self.entry.conditions.game)

    @property
    def targets(self) -> TargetSet:
        played = self.entry.conditions.split
        split = played if played in SHIPPED_SPLITS else RANKED_SPLIT
        return self.own_targets or shipped_targets(self.game.config, split)

    @contextlib.contextmanager
    def pictures(self) -> Iterator[Callable[[str], Image]]:
        """Gives the picture of a hash. Targets are the board's own, never the archive's."""
        by_id = {target.id: target for target in self.targets.targets}
        targets = {
            hash: by_id.get(episode.id)
            for episode in self.transcript.episodes
            for hash in episode.target_images
        }

        @functools.lru_cache(1)  # a drawing asks for each of a target's pictures in turn
        def pictures_of(target: Target) -> dict[str, Image]:
            return {image_hash(image): image for image in target.load_images()}

        def load(hash: str) -> Image:
            found: dict[str, Image] = {}
            if hash in targets:
                found = pictures_of(target) if (target := targets[hash]) else {}
                fault = "The board no longer has the target that this was played on."
            elif name := self.transcript.renderings.get(hash):
                image = load_image(members.read(name, MAX_BYTES), "The stored rendering")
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
