"""What every kind of source is read into, and how that becomes targets with ids and a hash."""

import hashlib
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.images import ImageError, load_image
from irg_bench.targets.target import Target, content_hash, row_hash

NO_CATEGORY = "uncategorised"
FILE_HEADINGS = ("file", "image", "image_path", "image_file", "image_name", "file_path", "path")
FIELDS = {
    "id": (),
    "category": ("label", "class"),
    "difficulty": (),
    "description": ("caption", "text"),
    "spec": (),
    "license": ("licence",),
    "credit": (),
    "split": (),
}


@dataclass(frozen=True)
class ImageFile:
    #: What an error calls it.
    shown: str
    #: Its file's name, if the source kept that.
    name: str
    read: Callable[[], bytes]
    #: Stored in a row, and not as a file of its own.
    embedded: bool = False


@dataclass(frozen=True)
class Entry:
    where: str
    #: By the names in `FIELDS`; empty or absent where the source says nothing.
    fields: Mapping[str, str]
    files: tuple[ImageFile, ...]

    @property
    def category(self) -> str:
        return self.fields.get("category") or NO_CATEGORY


def notice(message: str) -> None:
    warnings.warn(message, stacklevel=2)


def some(names: Sequence[str]) -> str:
    """The first few of many names, for a message."""
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def make_targets(entries: Sequence[Entry]) -> tuple[tuple[Target, ...], str]:
    """The targets and their content hash. Files are read one at a time, and none is kept."""
    _check_categories(entries)
    checksums = [[_checksum(file.read()) for file in entry.files] for entry in entries]
    targets, hashes = [], []
    for entry, id, sums in zip(entries, _ids(entries, checksums), checksums, strict=True):
        stated = {name: text for name, text in entry.fields.items() if text}
        target = Target(
            id=id,
            category=entry.category,
            load_images=partial(_load, entry.files, sums),
            difficulty=stated.get("difficulty"),
            description=stated.get("description"),
            spec=stated.get("spec"),
            license=stated.get("license"),
            credit=stated.get("credit"),
        )
        files = map(_read_unchanged, entry.files, sums)
        hashes.append(row_hash(id, target.category, target.description, target.spec, files))
        targets.append(target)
    _note_lookalike_categories({target.category for target in targets})
    return tuple(targets), content_hash(hashes)


def _check_categories(entries: Sequence[Entry]) -> None:
    without = [entry.where for entry in entries if not entry.fields.get("category")]
    if 0 < len(without) < len(entries):
        raise InputError(
            f"These targets have no category, and others do: {some(without)}. Categories are "
            "weighted equally in the score, so give every target one."
        )


def _ids(entries: Sequence[Entry], checksums: Sequence[Sequence[str]]) -> list[str]:
    """Stated ids, or category/stem: what a folder and a dataset made from it have in common."""
    stated: dict[str, Entry] = {}
    for entry in entries:
        if (id := entry.fields.get("id")) and stated.setdefault(id, entry) is not entry:
            raise InputError(
                f"{entry.where}: id {id!r} is also that of {stated[id].where}. Make the ids differ."
            )
    marks = [
        _checksum(" ".join([*sums, entry.fields.get("spec", "")]).encode())[:12]
        for entry, sums in zip(entries, checksums, strict=True)
    ]
    plain = [_plain_id(entry, mark) for entry, mark in zip(entries, marks, strict=True)]
    uses, taken = Counter(plain), set(stated)
    ids = list(plain)
    # In an order that does not depend on the rows', so that shuffling them changes no id.
    for index in sorted(range(len(ids)), key=lambda i: entries[i].fields.get("description", "")):
        if not entries[index].fields.get("id"):
            base = plain[index] if uses[plain[index]] == 1 else f"{plain[index]}-{marks[index]}"
            ids[index], copy = base, 1
            while ids[index] in taken:
                copy += 1
                ids[index] = f"{base}-{copy}"
            taken.add(ids[index])
    return ids


def _plain_id(entry: Entry, mark: str) -> str:
    name = entry.files[0].name.replace("\\", "/") if entry.files else ""
    stem = as_text(PurePosixPath(name).stem) or mark
    prefix = "" if entry.category == NO_CATEGORY else f"{entry.category}/"
    return entry.fields.get("id") or prefix + stem


def as_text(file_name: str) -> str:
    """The same on macOS as elsewhere, and fit for JSON even if the name is not valid Unicode."""
    return unicodedata.normalize("NFC", file_name.encode(errors="replace").decode())


def _load(files: Sequence[ImageFile], sums: Sequence[str]) -> tuple[Image, ...]:
    return tuple(
        load_image(_read_unchanged(file, checksum), file.shown)
        for file, checksum in zip(files, sums, strict=True)
    )


def _read_unchanged(file: ImageFile, checksum: str) -> bytes:
    data = file.read()
    if _checksum(data) != checksum:
        raise ImageError(f"{file.shown} changed after the targets were loaded. Start again.")
    return data


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _note_lookalike_categories(categories: set[str]) -> None:
    # Categories are weighted equally, so a stray spelling would change the score.
    plain = {
        c: re.sub(r"[\s._-]", "", unicodedata.normalize("NFKC", c).casefold()) for c in categories
    }
    spellings = Counter(plain.values())
    if alike := sorted(repr(c) for c in categories if spellings[plain[c]] > 1):
        notice(f"These look alike, but count as separate categories: {some(alike)}.")
