"""Writing files so that a crash or a full disk never leaves a record that looks whole."""

import contextlib
import hashlib
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from irg_bench.errors import InputError

_BINARY = getattr(os, "O_BINARY", 0)
PARTIAL_SUFFIX = ".partial"


def digest(value: object) -> str:
    """The SHA-256 of a JSON value, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, allow_nan=False).encode()).hexdigest()


def cache_dir() -> Path:
    """Where downloads and verdicts are kept between commands."""
    if chosen := os.environ.get("IRG_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "irg-bench"


def card_path(name: str) -> Path:
    """A file of `cards/`, which lies inside the package in a wheel and beside it in a clone."""
    package = Path(__file__).parents[1]
    return (package if (package / "cards").is_dir() else package.parent) / "cards" / name


def write_atomic(path: Path, data: bytes) -> None:
    """Replace `path` with `data`, or leave it as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    _sync_folder(path.parent)


def json_lines(records: Iterable[object]) -> bytes:
    return b"".join(json.dumps(r, allow_nan=False).encode() + b"\n" for r in records)


def append_lines(path: Path, records: Iterable[object], *, sync: bool = True) -> None:
    """Add records to a JSON Lines file and, with `sync`, wait until they are on disk.

    The caller makes sure that only one writer appends at a time.
    """
    data = json_lines(records)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | _BINARY, 0o666)
    try:
        end = _drop_torn_line(descriptor)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
            if sync:
                os.fsync(descriptor)
        except OSError:
            with contextlib.suppress(OSError):
                os.ftruncate(descriptor, end)
            raise
    finally:
        os.close(descriptor)
    if end == 0:
        _sync_folder(path.parent)


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """The whole records of a JSON Lines file. A last line cut short by a crash is not one."""
    if not path.exists():
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            record = _parse(line)
            if record is not None:
                yield record
            elif line.endswith(b"\n") and line.strip():
                raise InputError(f"{path} is damaged at line {number}. Restore it from a copy.")


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _drop_torn_line(descriptor: int) -> int:
    """Make the file end with a whole line, and move to that end."""
    end = os.lseek(descriptor, 0, os.SEEK_END)
    if end == 0:
        return 0
    os.lseek(descriptor, end - 1, os.SEEK_SET)
    if os.read(descriptor, 1) == b"\n":
        return end
    os.lseek(descriptor, 0, os.SEEK_SET)
    with os.fdopen(descriptor, "rb", closefd=False) as file:
        tail = file.read().rpartition(b"\n")[2]
    if _parse(tail) is not None:
        return end + os.write(descriptor, b"\n")
    os.ftruncate(descriptor, end - len(tail))
    return os.lseek(descriptor, 0, os.SEEK_END)


def _sync_folder(folder: Path) -> None:
    # Windows and some network file systems cannot sync a folder.
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
