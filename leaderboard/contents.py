"""A stored entry's episodes and pictures."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL.Image import Image

from irg_bench.games.game import Game
from irg_bench.games.registry import get_game
from irg_bench.images import MAX_BYTES, ImageError, image_hash, load_image
from irg_bench.runs.archive.problems import Problems
from irg_bench.runs.archive.standard import RANKED_SPLIT, SHIPPED_SPLITS, shipped_targets
from irg_bench.runs.archive.zips import open_zip
from irg_bench.targets import TargetSet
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

        def load(hash: str) -> Image:
            if hash in targets:
                found = target.load_images() if (target := targets[hash]) else ()
                fault = "The board no longer has the target that this was played on."
            elif name := self.transcript.renderings.get(hash):
                found = (load_image(members.read(name, MAX_BYTES), "The stored rendering"),)
                fault = "The stored archive has changed since it was taken in."
            else:
                found, fault = (), "The entry has no such picture."
            for image in found:
                if image_hash(image) == hash:
                    return image
            raise ImageError(fault)

        if not self.archive.is_file():
            raise ImageError(f"{self.archive.name} is missing from the store. Restore it.")
        with open_zip(self.archive, Problems()) as members:
            yield load
