"""The files of a source, by their path inside it, whether they lie in a folder or on the Hub."""

import hashlib
import os
import posixpath
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from irg_bench.errors import InputError
from irg_bench.images import read_image_file
from irg_bench.io.files import cache_dir
from irg_bench.io.tables import find_file, loosely
from irg_bench.targets.entries import ImageFile

_MAX_UNPACKED = 2_000_000_000
_MAX_MEMBERS = 20_000


@dataclass(frozen=True)
class Tree:
    #: What messages call it.
    shown: str
    names: Sequence[str]
    #: Where a file of `names` is on disk. May download it.
    path: Callable[[str], Path]
    #: The user's own folder, whose rows may name files anywhere. None for a stranger's dataset.
    folder: Path | None = None
    #: Told which files are about to be read, so that they can be downloaded together.
    expect: Callable[[Sequence[str]], object] = len

    def find(self, reference: str, beside: str) -> str | None:
        """The file that a row in the file `beside` names: from that file's folder, or the top."""
        reference = reference.replace("\\", "/")
        for start in (posixpath.dirname(beside), ""):
            name = posixpath.normpath(posixpath.join(start, reference))
            alike = self._by_loose_name.get(loosely(name), [])
            if name in alike or len(alike) == 1:
                return name if name in alike else alike[0]
            if self.folder and (file := find_file(self.folder, name)):
                inside = file.is_relative_to(self.folder)
                return (file.relative_to(self.folder) if inside else file).as_posix()
        return None

    def image(self, name: str) -> ImageFile:
        shown = posixpath.join(self.shown, name)
        return ImageFile(shown, name, lambda: read_image_file(self.path(name)))

    @cached_property
    def _by_loose_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name in self.names:
            found[loosely(name)].append(name)
        return found


def suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def visible(names: Iterable[str]) -> list[str]:
    """Without hidden files, what macOS and Office leave behind, and run folders."""
    paths = [PurePosixPath(name) for name in names]
    runs = {path.parent for path in paths if path.name == "run.json"}
    return sorted(
        path.as_posix()
        for path in paths
        if not any(map(_hidden, path.parts)) and runs.isdisjoint(path.parents)
    )


def local_tree(folder: Path, names: Sequence[str] | None = None) -> Tree:
    """A folder's files; or, with `names`, just those."""
    root = folder.resolve()
    found = sorted(_walk(root, "", {root})) if names is None else names
    return Tree(str(folder), found, root.joinpath, root)


def unzipped(tree: Tree, archives: Sequence[str]) -> Tree:
    """The tree with the contents of these zip files in their place."""
    files: dict[str, Path] = {}
    for archive in archives:
        folder = _unzip(tree.path(archive), f"{tree.shown}/{archive}")
        inner = list(_walk(folder, "", {folder}))
        # test.zip may hold the folder test, or only what is in it.
        stem = PurePosixPath(archive).with_suffix("")
        wrapped = len(archives) == 1 or all(name.startswith(f"{stem.name}/") for name in inner)
        start = stem.parent if wrapped else stem
        files |= {(start / name).as_posix(): folder / name for name in inner}
    names = sorted({*tree.names, *files} - set(archives))
    return Tree(tree.shown, names, lambda name: files.get(name) or tree.path(name))


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name in ("__MACOSX", "@eaDir", "$RECYCLE.BIN")


def _walk(folder: Path, prefix: str, above: set[Path]) -> Iterator[str]:
    try:
        children = [child for child in os.scandir(folder) if not _hidden(child.name)]
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
    # A run's renderings must never become targets of the next run.
    if any(child.name == "run.json" for child in children):
        return
    for child in children:
        if not child.is_dir():
            yield prefix + child.name
        elif (real := Path(child).resolve()) not in above:
            yield from _walk(Path(child), f"{prefix}{child.name}/", above | {real})


def _unzip(archive: Path, shown: str) -> Path:
    try:
        with archive.open("rb") as file:
            folder = cache_dir() / "unzipped" / hashlib.file_digest(file, "sha256").hexdigest()
        if folder.is_dir():
            return folder
        folder.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(archive) as zipped:
            sizes = [member.file_size for member in zipped.infolist()]
            if sum(sizes) > _MAX_UNPACKED or len(sizes) > _MAX_MEMBERS:
                raise InputError(f"{shown} holds over 2 GB or 20,000 files. Unpack it yourself.")
            with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
                (fresh := Path(scratch) / "files").mkdir()
                # zipfile makes no links, and drops ".." and leading slashes from names.
                zipped.extractall(fresh)
                if not folder.is_dir():
                    fresh.rename(folder)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot unpack {shown}: {error}.") from error
    return folder
