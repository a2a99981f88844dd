"""The board's folder of write-once files.

entries/ID.json                     who submitted what; written last, so it marks a whole entry
archives/ID.zip                     the archive as it came
archives/ID.episodes.json           its episodes, as intake found them
scores/JUDGE/ID-N.json              attempt N at scoring it with one judge version
scores/JUDGE/ID-N.episodes.json     each episode's scores in that attempt
checks/ID-V.json                    copies and baselines, by version V of the checks
decisions/NAME.json                 what a maintainer decided, or a submitter corrected
votes/XX/NAME.json                  one vote
votes/pictures/HASH.png             the pictures of attention checks
.work/                              locks, uploads and verdicts; never mirrored, safe to delete
"""

import json
import logging
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from filelock import BaseFileLock, FileLock
from pydantic import BaseModel, ConfigDict

from irg_bench.errors import InputError, check_format_version
from irg_bench.io.files import digest, write_atomic

FORMAT_VERSION = 1
WORK = ".work"
FOLDERS = ("entries", "archives", "scores", "checks", "decisions", "votes")

#: Given the absolute paths of a group of new files, returns once they are kept elsewhere, or
#: raises. Called from several threads, and again with files that it may hold already.
Mirror: TypeAlias = Callable[[Sequence[Path]], None]

_log = logging.getLogger(__name__)


class NotStored(OSError):
    """The disk or the mirror failed. Nothing was kept, and trying again is safe."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format_version: int = FORMAT_VERSION


R = TypeVar("R", bound=Record)


class Store:
    """Safe to use from many threads and processes. Files may also arrive from outside."""

    def __init__(self, path: str | os.PathLike[str], mirror: Mirror | None = None) -> None:
        self.path = Path(path).expanduser().absolute()
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{path} is a file. --store takes a folder.")
        if (self.path / "run.json").exists():
            raise InputError(f"{path} is a run folder. Give the board a folder of its own.")
        self._mirror = mirror
        self._read: dict[str, Any] = {}
        self._damaged: set[str] = set()
        self._unconfirmed: set[str] = set()

    def work(self, name: str) -> Path:
        folder = self.path / WORK / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def lock(self, purpose: str, key: str = "") -> BaseFileLock:
        # Keys share 256 lock files, so that these do not pile up.
        return FileLock(self.work("locks") / f"{purpose}-{digest(key)[:2]}")

    def add(self, files: Mapping[str, Record | Path | bytes]) -> bool:
        """Store a group of files, or return False if its last one is there already.

        The last file vouches for the others, so a crash leaves either all or nothing that counts.
        """
        *_, last = files
        paths = [self.path / name for name in files]
        with self.lock("write", last):
            is_new = not paths[-1].exists()
            try:
                if is_new:
                    self._unconfirmed.add(last)
                    for path, content in zip(paths, files.values(), strict=True):
                        self._write(path, content)
                # Also when it is not new: a crash may have come between the disk and the mirror.
                if self._mirror:
                    self._mirror(paths)
            except Exception as error:
                for path in reversed(paths) if is_new else ():
                    path.unlink(missing_ok=True)
                _log.warning("Could not store %s: %s", last, error)
                cause = error.strerror if isinstance(error, OSError) else None
                raise NotStored(
                    f"The board could not store it ({cause or type(error).__name__}). Try again."
                ) from error
            finally:
                self._unconfirmed.discard(last)
        return is_new

    def _write(self, path: Path, content: Record | Path | bytes) -> None:
        if isinstance(content, Record):
            content = json.dumps(content.model_dump(mode="json")).encode() + b"\n"
        if isinstance(content, bytes):
            write_atomic(path, content)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.work("incoming")) as folder:
            copy = Path(shutil.copyfile(content, Path(folder) / path.name))
            with copy.open("r+b") as file:
                os.fsync(file.fileno())
            copy.replace(path)

    def read(self, name: str, kind: type[R]) -> R:
        file = self.path / name
        try:
            stored = json.loads(file.read_bytes())
            check_format_version(stored.get("format_version"), FORMAT_VERSION, file)
            return kind.model_validate(stored)
        except InputError:
            raise
        except (ValueError, AttributeError, RecursionError, FileNotFoundError):
            raise Damaged(f"{file} is missing or damaged. Restore it from a copy.") from None

    def read_all(self, folder: str, kind: type[R]) -> dict[str, R]:
        """The records under a folder, by name. Each is parsed once, since none ever changes."""
        found = {}
        for name in self._names(folder):
            if name not in self._read and name not in self._unconfirmed:
                try:
                    self._read[name] = self.read(name, kind)
                except Damaged as error:
                    # One bad file must not take the whole board down.
                    if name not in self._damaged:
                        _log.warning("%s It is left out until then.", error)
                    self._damaged.add(name)
            if name in self._read:
                found[name] = self._read[name]
        return found

    def _names(self, folder: str) -> list[str]:
        start = len(str(self.path)) + 1
        return sorted(
            f"{parent[start:]}/{name}".replace(os.sep, "/")
            for parent, _, names in os.walk(self.path / folder)
            for name in names
            if name.endswith(".json") and name.count(".") == 1
        )


class Damaged(InputError):
    """A stored file cannot be read."""
