"""A study: a folder that holds all that raters see, frozen, and their votes.

study.json        settings, systems and pairs, under a hash that every vote repeats
images/HASH.png   the targets and renderings
votes.jsonl       who consented, and their votes
finished.jsonl    who has been shown the last page
"""

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict

from irg_bench.errors import InputError, check_format_version
from irg_bench.images import ImageError, image_hash, load_image, png_bytes, read_image_file
from irg_bench.io.files import digest, write_atomic
from irg_bench.people.voting.pairs import Pair
from irg_bench.people.voting.settings import Settings
from irg_bench.runs.folder import image_path

FORMAT_VERSION = 1
STUDY = "study.json"
VOTES = "votes.jsonl"
FINISHED = "finished.jsonl"
LOCK = "study.lock"


class System(BaseModel):
    """One run."""

    model_config = ConfigDict(frozen=True)

    name: str
    players: dict[str, str]
    #: The hash of its manifest, by which it is known after its folder has moved.
    run: str
    #: How many targets it had finished.
    targets: int


class Design(BaseModel):
    model_config = ConfigDict(frozen=True)

    format_version: int = FORMAT_VERSION
    #: The link and every shuffle derive from this, which raters never see.
    secret: str
    settings: Settings
    systems: list[System]
    #: A vote names a pair by its place here.
    pairs: list[Pair]


@dataclass(frozen=True)
class VoteStudy:
    path: Path
    design: Design
    hash: str

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        file = _folder(path) / STUDY
        try:
            stored = json.loads(file.read_text(encoding="utf-8-sig"))
            check_format_version(stored.get("format_version"), FORMAT_VERSION, file)
            if (claimed := stored.pop("hash", None)) != digest(stored):
                raise InputError(
                    f"{file} has been edited since it was frozen. Undo the edit; for other "
                    "settings, make a new study with --settings FILE.toml --out FOLDER."
                )
            return cls(file.parent, Design.model_validate(stored), claimed)
        except InputError:
            raise
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(f"{path} is not a study: there is no {file}.") from None
        except (ValueError, AttributeError, RecursionError):
            raise InputError(f"{file} is damaged. Restore it from a copy.") from None

    @classmethod
    def write(cls, folder: Path, design: Design) -> Self:
        """The images must be in the folder already, so that a study is never there without them."""
        stored = design.model_dump(mode="json")
        text = json.dumps({"hash": digest(stored), **stored}, indent=1)
        write_atomic(folder / STUDY, text.encode() + b"\n")
        return cls(folder, design, digest(stored))

    @property
    def votes_path(self) -> Path:
        return self.path / VOTES

    def asked(self) -> list[int]:
        """The pairs that need people's votes."""
        pairs = enumerate(self.design.pairs)
        return [number for number, pair in pairs if pair.kind != "check" and not pair.settled]

    def png(self, hash: str) -> bytes:
        """An image's file with no metadata, refused if it is not the one that was frozen."""
        file = image_path(self.path, hash)
        image = load_image(read_image_file(file), str(file))
        if image_hash(image) != hash:
            raise ImageError(f"{file} is not the picture that was frozen. Restore it from a copy.")
        return png_bytes(image)

    def check_images(self) -> None:
        shown = [pair for pair in self.design.pairs if not pair.settled]
        for hash in {image for p in shown for image in (p.target, p.a.image, p.b.image)}:
            self.png(str(hash))


def is_study(path: str | os.PathLike[str]) -> bool:
    """Whether `path` is a study's folder, its study file or its vote file."""
    return (_folder(path) / STUDY).is_file()


@contextlib.contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another irg vote is serving {folder}. Use its link, or stop it first."
        ) from None
    try:
        yield
    finally:
        lock.release()


def _folder(path: str | os.PathLike[str]) -> Path:
    given = Path(path)
    return given.parent if given.name in (STUDY, VOTES) else given
