"""Reading a few files of a GitHub repository at one commit. Nothing is unpacked onto disk."""

import hashlib
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dataset_builder.preferences.downloads import download
from irg_bench.errors import InputError
from irg_bench.images import MAX_BYTES
from irg_bench.io.files import cache_dir, digest
from irg_bench.judges.calibration.triplets import Triplet

GITHUB = "https://github.com"
_MAX_READ = 500_000_000


class Files:
    """Files by their path in the repository. Remembers which were read, to verify just those."""

    def __init__(self, contents: Mapping[str, bytes]) -> None:
        self._contents = contents
        self._read: set[str] = set()

    def matching(self, pattern: str) -> list[str]:
        return sorted(name for name in self._contents if re.fullmatch(pattern, name))

    def read(self, name: str) -> bytes:
        self._read.add(name)
        return self._contents[name]

    def checksum(self) -> str:
        # Git on Windows may have changed the line endings of a clone's text files.
        return digest(
            {
                name: hashlib.sha256(self._contents[name].replace(b"\r\n", b"\n")).hexdigest()
                for name in self._read
            }
        )


@dataclass(frozen=True, kw_only=True)
class Repository:
    """A published study. GitHub's archives change bytes over time, so we pin their contents."""

    name: str
    github: str
    commit: str
    #: Regular expressions for the paths that `convert` may read. The first is for the votes.
    wanted: tuple[str, ...]
    #: Of the files that `convert` reads.
    checksum: str
    convert: Callable[[Files], list[Triplet]]

    def load(self, path: Path | None = None) -> list[Triplet]:
        """The triplets in a local archive or folder or, without one, in a download."""
        if path:
            return self._verified(path, str(path))
        kept = cache_dir() / "preferences" / f"{self.name}-{self.commit}.tar.gz"
        if kept.exists():
            try:
                return self._verified(kept, str(kept))
            except InputError:
                kept.unlink(missing_ok=True)
        kept.parent.mkdir(parents=True, exist_ok=True)
        url = f"{GITHUB}/{self.github}/archive/{self.commit}.tar.gz"
        with tempfile.TemporaryDirectory(dir=kept.parent) as folder:
            fresh = Path(folder) / kept.name
            download(url, fresh, self.name)
            triplets = self._verified(fresh, url)
            fresh.replace(kept)
        return triplets

    def is_marked_by(self, name: str) -> bool:
        """Whether an archive or folder that holds this file is this repository."""
        return bool(re.fullmatch(rf"(.*/)?{self.wanted[0]}", name))

    def _inner_path(self, name: str) -> str | None:
        """The path in the repository, if we want this file, whatever folders lie above it."""
        found = re.fullmatch(rf"(?:.*/)??({'|'.join(self.wanted)})", name)
        return found[1] if found and not re.search(r"(^|/)(\._|__MACOSX/)", name) else None

    def _verified(self, path: Path, shown: str) -> list[Triplet]:
        contents: dict[str, bytes] = {}
        total = 0
        mismatch = InputError(
            f"{shown} does not hold the files of {self.github} at commit {self.commit}: some are "
            "missing or changed. Get that commit's archive again."
        )
        for name, size, read in members(path):
            if (inner := self._inner_path(name)) and inner not in contents:
                total += size
                if size > MAX_BYTES or total > _MAX_READ:
                    raise mismatch
                contents[inner] = read()
        files = Files(contents)
        try:
            triplets = self.convert(files)
        except (LookupError, ValueError, TypeError, AttributeError, ArithmeticError) as error:
            raise mismatch from error
        if files.checksum() != self.checksum:
            raise mismatch
        return triplets


def members(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    """Each regular file of a folder, a tar or a zip archive: its name, size and a reader."""

    def guarded(read: Callable[[], bytes]) -> Callable[[], bytes]:
        def attempt() -> bytes:
            try:
                return read()
            except _DAMAGE as error:
                raise _damaged(path, error) from error

        return attempt

    try:
        for name, size, read in _members(path):
            yield name, size, guarded(read)
    except _DAMAGE as error:
        raise _damaged(path, error) from error


_DAMAGE = (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile, zlib.error)


def _damaged(path: Path, error: Exception) -> InputError:
    cause = str(error).splitlines()[0].rstrip(":") if str(error) else type(error).__name__
    return InputError(f"{path} is not a whole tar or zip archive ({cause}). Get it again.")


def _members(path: Path) -> Iterator[tuple[str, int, Callable[[], bytes]]]:
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            if file.is_file():
                yield file.relative_to(path).as_posix(), file.stat().st_size, file.read_bytes
    elif zipfile.is_zipfile(path) and not tarfile.is_tarfile(path):
        with zipfile.ZipFile(path) as zipped:
            for info in zipped.infolist():
                yield info.filename, info.file_size, partial(zipped.read, info)
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                if member.isfile() and (stream := tar.extractfile(member)):
                    yield member.name, member.size, stream.read
