"""A stranger's zip file, read in place and never further than a limit."""

import contextlib
import io
import re
import stat
import threading
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from irg_bench.archive.format import (
    HEADER,
    HIDDEN,
    MAX_ARCHIVE_BYTES,
    MAX_FILES,
    MAX_UNPACKED_BYTES,
)
from irg_bench.archive.problems import Fault, Problems, Refused, quoted
from irg_bench.runs.folder import MANIFEST

_BLOCK = 1 << 20
# Room for the most files, with long names, and macOS's twin of each.
_MAX_LISTING_BYTES = 10_000_000
_TOO_MANY = f"The archive is over the limit of {MAX_FILES:,} files."
_LITTER = re.compile(r"(^|/)(__MACOSX/|\._[^/]*$|\.DS_Store$|Thumbs\.db$|desktop\.ini$)")
_LEAVES = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)")
_ENCRYPTED = 0x41
# What zipfile raises on damaged input. RuntimeError covers NotImplementedError.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


class _GuardedFile(io.BufferedReader):
    """zipfile takes the whole listing in one read, before its entries can be counted."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _MAX_LISTING_BYTES:
            raise Refused([_TOO_MANY])
        return super().read(size)


class Members:
    """The files of a zip, by their names below the folder that holds submission.json."""

    def __init__(self, archive: zipfile.ZipFile, entries: dict[str, zipfile.ZipInfo]) -> None:
        self._archive, self._entries = archive, entries
        self._lock = threading.Lock()

    def read(self, name: str, limit: int) -> bytes:
        with self._lock:
            return b"".join(self._blocks(name, limit))

    def lines(self, name: str, limit: int, line_limit: int) -> Iterator[bytes]:
        pending = bytearray()
        for block in self._blocks(name, limit):
            for piece in io.BytesIO(block):
                pending += piece
                if len(pending) > line_limit:
                    raise Fault(f"A line is over the limit of {_megabytes(line_limit)}.")
                if piece.endswith(b"\n"):
                    yield bytes(pending)
                    pending.clear()
        if pending:
            yield bytes(pending)

    def _blocks(self, name: str, limit: int) -> Iterator[bytes]:
        if self._archive.fp is None:  # or it would be reported as damage
            raise ValueError("The archive has been closed.")
        entry = self._entries.get(name)
        if entry is None:
            raise Fault("The archive has no such file.")
        if reason := _unreadable(entry):
            raise Fault(reason)
        if entry.file_size > limit:
            raise Fault(f"The file is over the limit of {_megabytes(limit)}.")
        # zipfile stops at the stated size and then checks the sum, so a size cannot lie low.
        left = entry.file_size
        try:
            with self._archive.open(entry) as file:
                while block := file.read(_BLOCK):
                    left -= len(block)
                    yield block
        except _DAMAGE:
            left = -1
        if left:
            raise Fault("The file is damaged, or its stated size is wrong. Pack it again.")


@contextlib.contextmanager
def open_zip(path: Path, problems: Problems) -> Iterator[Members]:
    """Adds unsafe entries to `problems`, and raises `Refused` if nothing can be read."""
    if not path.is_file():
        what = "a folder; make an archive of it with irg pack" if path.is_dir() else "not a file"
        raise Refused([f"{path} is {what}."])
    size = path.stat().st_size
    if size > MAX_ARCHIVE_BYTES:
        raise Refused(["The archive is over the limit of 1 GB."])
    with _GuardedFile(io.FileIO(path)) as file:
        try:
            archive = zipfile.ZipFile(file)
        except Refused:
            raise
        except _DAMAGE:
            raise Refused(
                ["This is not a zip file, or not the whole of one. Make one with irg pack."]
            ) from None
        with archive:
            entries = _entries(archive.infolist(), problems)
            _check_totals(archive.infolist(), len(entries), size, problems)
            yield Members(archive, _unwrapped(entries, problems))


def _entries(listed: list[zipfile.ZipInfo], problems: Problems) -> dict[str, zipfile.ZipInfo]:
    entries: dict[str, zipfile.ZipInfo] = {}
    for entry in listed:
        given = entry.orig_filename.replace("\\", "/")
        name = "/".join(part for part in given.split("/") if part not in ("", "."))
        kind = stat.S_IFMT(entry.external_attr >> 16)
        if _LEAVES.search(given):
            problems.add(given, "The path leaves the archive's folder.")
        elif HIDDEN.search(given) or "\n" in given:
            problems.add(quoted(given), "The name holds a control or invisible character.")
        elif kind not in (0, stat.S_IFREG, stat.S_IFDIR):
            problems.add(name, "This is a link or a device. An archive holds plain files only.")
        elif given.endswith("/") or kind == stat.S_IFDIR or _LITTER.search(name):
            continue
        elif entries.setdefault(name, entry) is not entry:
            problems.add(name, "The archive holds more than one file of this name.")
        elif reason := _unreadable(entry):
            problems.add(name, reason)
    return entries


def _unreadable(entry: zipfile.ZipInfo) -> str:
    if entry.flag_bits & _ENCRYPTED:
        return "The file is encrypted. Zip it with no password."
    # zipfile sets no bound on what a block of bzip2 or LZMA unpacks to.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "The file is compressed by another method than deflate. Zip it with the usual one."
    if entry.compress_size > 2 * entry.file_size + 1000:
        return "The file's stated size is wrong. Pack it again."
    return ""


def _check_totals(listed: list[zipfile.ZipInfo], files: int, size: int, problems: Problems) -> None:
    faults = {
        f"It is over the limit of {MAX_FILES:,} files.": files > MAX_FILES,
        "It is over the limit of 2 GB unpacked.": (
            sum(entry.file_size for entry in listed) > MAX_UNPACKED_BYTES
        ),
        "Its files overlap, or their stated sizes are wrong.": (
            sum(entry.compress_size for entry in listed) > size
        ),
    }
    for fault in filter(faults.get, faults):
        problems.add("The archive", fault)
    if any(faults.values()):
        raise problems.refusal()


def _unwrapped(
    entries: dict[str, zipfile.ZipInfo], problems: Problems
) -> dict[str, zipfile.ZipInfo]:
    headers = [name for name in entries if name.rpartition("/")[2] == HEADER]
    if len(headers) == 1:
        folder = headers[0].removesuffix(HEADER)
        return {n.removeprefix(folder): e for n, e in entries.items() if n.startswith(folder)}
    if headers:
        fault = f"It holds {len(headers)} files named {HEADER}. Send one run at a time."
    elif any(name.rpartition("/")[2] == MANIFEST for name in entries):
        fault = "It is a zipped run folder. Make an archive with: irg pack DIR -o FILE.zip"
    elif any(name.lower().endswith(".zip") for name in entries):
        fault = "It holds another zip file. Send that one, without zipping it again."
    else:
        fault = f"It has no {HEADER}. Make an archive with: irg pack DIR -o FILE.zip"
    problems.add("The archive", fault)
    raise problems.refusal()


def _megabytes(size: int) -> str:
    return f"{size / 1e6:g} MB"
