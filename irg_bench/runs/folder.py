"""Reading a run folder.

run.json            the manifest
targets.jsonl       one line a target, in the order of the episodes
episodes/N.jsonl    the log of episode N
images/HASH.png     every target and rendering, named by the hash of its pixels
scores/             the judges' verdicts
results.json        the summary of the latest scoring
"""

import functools
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from PIL.Image import Image
from pydantic import BaseModel, ValidationError

from irg_bench.errors import InputError, check_format_version
from irg_bench.games.episode import Episode
from irg_bench.games.game import Game, Play, derive_seed
from irg_bench.games.registry import get_game
from irg_bench.images import ImageError, image_hash, load_image
from irg_bench.io.files import digest, read_lines
from irg_bench.runs.log import ImageHash, Log, read_log
from irg_bench.runs.manifest import FORMAT_VERSION, Manifest
from irg_bench.targets.target import Target

MANIFEST = "run.json"
TARGETS = "targets.jsonl"
RESULTS = "results.json"


class TargetLine(BaseModel):
    id: str
    category: str
    difficulty: str | None
    description: str | None
    spec: str | None
    license: str | None
    credit: str | None
    images: tuple[ImageHash, ...]


@dataclass(frozen=True)
class RunFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        file = Path(path) / MANIFEST
        if not file.is_file():
            if inside := next(file.parent.glob(f"*/{MANIFEST}"), None):
                raise InputError(
                    f"{path} is a folder of runs. Give one, such as {inside.parent}, or use "
                    "irg compare."
                )
            problem = f"it has no {MANIFEST}" if file.parent.exists() else "it does not exist"
            raise InputError(
                f"{path} is not a run folder: {problem}. Give the --out folder of irg run."
            )
        try:
            stored = json.loads(file.read_text(encoding="utf-8-sig"))
            check_format_version(stored.get("format_version"), FORMAT_VERSION, file)
            return cls(file.parent, Manifest.model_validate(stored))
        except InputError:
            raise
        except (ValueError, AttributeError):
            raise InputError(f"{file} is damaged. Restore it from a copy.") from None

    @property
    def game(self) -> Game[Any]:
        """The game under the run's version of the rules, with the standard prompts."""
        return get_game(self.manifest.game).rules_for(self.manifest.prompts_hash)

    @property
    def settings(self) -> Any:
        return self.game.settings.of(self.manifest.settings)

    @property
    def scores_path(self) -> Path:
        return self.path / "scores"

    @functools.cached_property
    def target_lines(self) -> list[TargetLine]:
        file = self.path / TARGETS
        try:
            lines = [TargetLine.model_validate(line) for line in read_lines(file)]
        except ValidationError:
            lines = []
        # A run that was killed while it grew has more lines than its manifest knows of.
        lines = lines[: self.manifest.selection.limit]
        # A shortened list would silently drop episodes from the score.
        if ids_hash([line.id for line in lines]) != self.manifest.selection.ids_hash:
            raise InputError(f"{file} is missing or damaged. Restore it from a copy.")
        return lines

    def target(self, number: int) -> Target:
        line = self.target_lines[number]
        return Target(
            **line.model_dump(exclude={"images"}),
            load_images=lambda: tuple(map(self.image, line.images)),
        )

    def play(self, number: int) -> Play:
        """Episode `number` at its start, with the run's own prompts."""
        target = self.target(number)
        game = get_game(self.manifest.game).with_prompts(self.manifest.prompts or None)
        game = game.rules_for(self.manifest.prompts_hash)
        return game.play(target, self.settings, derive_seed(self.manifest.seed, target.id))

    def log_path(self, number: int) -> Path:
        return self.path / "episodes" / f"{number:05d}.jsonl"

    def logs(self) -> Iterator[Log]:
        return (read_log(self.log_path(number)) for number in range(len(self.target_lines)))

    def episodes(self) -> list[Episode]:
        """One for every target, whether or not it has been played."""
        return [
            Episode(
                **line.model_dump(exclude={"images", "description"}),
                target_images=line.images,
                outcome=log.end.outcome if log.end else None,
                reason=log.end.reason if log.end else "Not played to its end yet.",
                turns=tuple(log.turns),
                settings=self.manifest.settings,
            )
            for line, log in zip(self.target_lines, self.logs(), strict=True)
        ]

    def image(self, hash: str) -> Image:
        file = image_path(self.path, hash)
        image = load_image(file)
        if image_hash(image) != hash:
            raise ImageError(f"{file} is not the picture that was logged. Restore it from a copy.")
        return image


def image_path(run: Path, hash: str) -> Path:
    return run / "images" / f"{hash}.png"


def ids_hash(ids: list[str]) -> str:
    return digest(sorted(ids))
