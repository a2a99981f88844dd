"""Writing a run folder: one process at a time, and nothing half written."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.images import ImageError, image_hash, png_bytes
from irg_bench.io.files import PARTIAL_SUFFIX, append_lines, json_lines, read_lines, write_atomic
from irg_bench.players.limits import Stopped
from irg_bench.runs.folder import MANIFEST, TARGETS, RunFolder, TargetLine, image_path
from irg_bench.runs.log import CallLine, Line, TurnLine, read_log
from irg_bench.runs.manifest import Manifest
from irg_bench.targets.target import Target

_LOCK = ".lock"
_RESERVE = ".reserve"
_RESERVE_PER_CALL = 1 << 20
_STORING_THREADS = 4
_PENDING = ".pending"
# What a job script may put in the folder before the run starts.
_HARMLESS = (".log", ".out", ".err", ".toml")


def locked(path: Path) -> contextlib.AbstractContextManager[None]:
    return _locked(path, _refuse_foreign_files)


def locked_grid(path: Path) -> contextlib.AbstractContextManager[None]:
    return _locked(path, _refuse_a_run)


@contextlib.contextmanager
def _locked(path: Path, check: Callable[[Path], None]) -> Iterator[None]:
    """Hold the folder, making it if need be. The lock goes with the process, however it ends."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Give --out a folder.")
    is_new = not path.exists()
    path.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path / _LOCK, timeout=0)
    try:
        check(path)
        lock.acquire()
    except Timeout:
        raise InputError(
            f"Another process is playing in {path}. Wait for it to end, or use another --out."
        ) from None
    try:
        yield
    finally:
        unused = is_new and {entry.name for entry in path.iterdir()} <= {_LOCK}
        lock.release()
        if unused:
            with contextlib.suppress(OSError):
                (path / _LOCK).unlink(missing_ok=True)
                path.rmdir()


def _refuse_a_run(path: Path) -> None:
    if (path / MANIFEST).exists():
        raise InputError(f"{path} holds a single run, and this is a grid. Give --out a new folder.")


def _refuse_foreign_files(path: Path) -> None:
    names = {e.name for e in path.iterdir() if e.name[0] != "." and e.suffix not in _HARMLESS}
    if MANIFEST in names or not names:
        return
    if "episodes" not in names or not names <= {"episodes", "images", TARGETS}:
        raise InputError(f"{path} holds other files and is not a run. Give --out a new folder.")
    if any((path / "episodes").iterdir()):
        raise InputError(f"{path} has episodes but no {MANIFEST}. Restore it from a copy.")


def create(path: Path, manifest: Manifest, targets: Sequence[Target]) -> RunFolder:
    """Lay out a run in a folder that holds no answered call. The manifest is written last."""
    (path / "episodes").mkdir(exist_ok=True)
    for stale in [*path.glob("episodes/*.jsonl"), path / "report.html", path / MANIFEST]:
        stale.unlink(missing_ok=True)
    return _with_targets(path, manifest, targets)


def extend(folder: RunFolder, manifest: Manifest, targets: Sequence[Target]) -> RunFolder:
    """Add targets after the run's own. Logs go by number, so those must keep their places."""
    ids = [line.id for line in folder.target_lines]
    if ids != [target.id for target in targets[: len(ids)]]:
        raise InputError(f"{folder.path} has its targets in another order. Give another --out.")
    return _with_targets(folder.path, manifest, targets)


def restore_targets(folder: RunFolder, targets: Sequence[Target]) -> int:
    """Write again the target images that are missing or damaged. Returns how many."""
    restored = 0
    for number, (line, target) in enumerate(zip(folder.target_lines, targets, strict=False)):
        for index, name in enumerate(line.images):
            file = image_path(folder.path, name)
            try:
                # Reading every picture would slow every start.
                if not file.exists() or read_log(folder.log_path(number)).errors:
                    folder.image(name)
            except ImageError:
                file.unlink(missing_ok=True)
                _store(folder.path, target.load_images()[index])
                restored += 1
    return restored


def recover(path: Path) -> None:
    """Move into the logs the lines that were set aside when a write failed."""
    for pending in path.glob(f"episodes/*{_PENDING}"):
        log, records = pending.with_suffix(".jsonl"), list(read_lines(pending))
        try:
            if list(read_lines(log))[-len(records) :] != records:
                append_lines(log, records)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(log)) from error
        pending.unlink()


def _with_targets(path: Path, manifest: Manifest, targets: Sequence[Target]) -> RunFolder:
    def stored(target: Target) -> dict[str, Any]:
        fields = {k: v for k, v in vars(target).items() if k != "load_images"}
        hashes = tuple(_store(path, image) for image in target.load_images())
        return TargetLine(**fields, images=hashes).model_dump()

    # Decoding, hashing and waiting for the disk all release the GIL.
    with ThreadPoolExecutor(_STORING_THREADS) as pool:
        lines = list(pool.map(stored, targets))
    write_atomic(path / TARGETS, json_lines(lines))
    return with_manifest(path, manifest)


def with_manifest(path: Path, manifest: Manifest) -> RunFolder:
    write_atomic(path / MANIFEST, json.dumps(manifest.model_dump(), indent=2).encode() + b"\n")
    return RunFolder(path, manifest)


def _store(path: Path, image: Image) -> str:
    file = image_path(path, image_hash(image))
    if not file.exists():
        write_atomic(file, png_bytes(image))
    return image_hash(image)


class LogWriter:
    """Appends to episode logs from many threads, one thread a log.

    A failed write stops the run. The replies then in flight are paid for, so disk space is kept
    in reserve for them, and what its log still cannot take is set aside in a file of its own.
    """

    def __init__(self, folder: RunFolder, calls_at_once: int, stop: Callable[[str], None]) -> None:
        self._folder, self._stop = folder, stop
        self._reserve = folder.path / _RESERVE
        self._closed = False
        #: How many replies could not be written anywhere.
        self.lost = 0
        for leftover in folder.path.glob(f"images/.*{PARTIAL_SUFFIX}"):
            leftover.unlink()
        folder.log_path(0).parent.mkdir(exist_ok=True)  # copying tools drop empty folders
        try:
            with self._reserve.open("wb") as file:
                block = os.urandom(_RESERVE_PER_CALL)  # zeros take no space on some file systems
                for _ in range(calls_at_once + 1):
                    file.write(block)
        except OSError as error:
            self._reserve.unlink(missing_ok=True)
            raise OSError(error.errno, error.strerror, str(folder.path)) from error

    def append(self, number: int, lines: Sequence[Line], image: Image | None = None) -> None:
        """Return once the lines are in the log. Raises `Stopped` if they cannot be."""
        if self._closed:  # the run was abandoned, and the folder may be another process's
            raise Stopped
        log, records = self._folder.log_path(number), [x.model_dump(mode="json") for x in lines]
        sync = not all(isinstance(line, TurnLine) for line in lines)  # a replay can rebuild these
        for _ in range(2):
            try:
                self._store(image)
                return append_lines(log, records, sync=sync)
            except OSError as error:
                self._stop(f"Cannot write to {self._folder.path}: {error.strerror or error}.")
                with contextlib.suppress(OSError):
                    self._reserve.unlink()
        try:
            self._store(image)
            write_atomic(log.with_suffix(_PENDING), json_lines(records))
        except OSError:
            self.lost += sum(isinstance(line, CallLine) for line in lines)
        raise Stopped

    def _store(self, image: Image | None) -> None:
        """An image is written before the line that names it."""
        if image is not None:
            _store(self._folder.path, image)

    def close(self) -> None:
        self._closed = True
        self._reserve.unlink(missing_ok=True)
