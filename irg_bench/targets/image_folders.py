"""Image files, with subfolders or a metadata table to say what they are."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from irg_bench import images
from irg_bench.errors import InputError
from irg_bench.io import tables
from irg_bench.targets.entries import (
    FIELDS,
    FILE_HEADINGS,
    NO_CATEGORY,
    Entry,
    as_text,
    notice,
    some,
)
from irg_bench.targets.tree import Tree, suffix

TABLE_SUFFIXES = tables.SUFFIXES | tables.OTHER_SUFFIXES
UNSUPPORTED = frozenset(
    {".heic", ".heif", ".jxl", ".jp2", ".jpe", ".apng", ".ico", ".tga", ".pbm", ".pnm", ".dcm"}
    | {".svg", ".svgz", ".pdf", ".eps", ".ai", ".emf", ".wmf", ".psd", ".xcf", ".exr", ".hdr"}
    | {".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf", ".rw2"}
)
CONVERT = "Convert to PNG or JPEG."
_COLUMNS = {"file_name": FILE_HEADINGS, **FIELDS}


def read_images(tree: Tree, names: Sequence[str], split: str) -> list[Entry]:
    """An entry for each image among `names`, and for each row of their metadata tables."""
    pictures = [name for name in names if suffix(name) in images.SUFFIXES]
    chosen = set(names)
    listed: list[tuple[str, Entry]] = []
    found = _metadata(tree, names)
    for table_name, table in found.items():
        rows = _listed(tree, table_name, table)
        # A table above the splits' folders also lists the images of the other splits.
        listed += [(name, entry) for name, entry in rows if table_name in chosen or name in chosen]
    named = {name for name, _ in listed}
    unlisted = [name for name in pictures if name not in named]
    if found and unlisted:
        notice(
            f"{some(list(found))} in {tree.shown} has no row for {some(unlisted)}. They are "
            "targets too; to play only the rows, give the table itself as the targets."
        )
    if others := [name for name in names if suffix(name) in UNSUPPORTED and name not in named]:
        message = f"{tree.shown} holds pictures in formats that cannot be read: {some(others)}."
        if not pictures and not listed:
            raise InputError(f"{message} {CONVERT}")
        notice(f"{message} They are left out. {CONVERT}")
    listed += [(name, Entry(tree.image(name).shown, {}, (tree.image(name),))) for name in unlisted]
    return _with_categories(listed, split)


def read_listed_images(tree: Tree, table_name: str) -> list[Entry]:
    """An entry for each row of one table."""
    return _with_categories(_listed(tree, table_name, _read(tree, table_name)), "")


def _read(tree: Tree, name: str) -> tables.Sheet:
    return tables.read_table(tree.path(name), _COLUMNS, [["file_name"]])


def _metadata(tree: Tree, names: Sequence[str]) -> dict[str, tables.Sheet]:
    """Tables called metadata, in these folders or above; failing those, any that lists files."""
    folders = {parent for name in names for parent in PurePosixPath(name).parents}
    near = [
        n for n in tree.names if suffix(n) in TABLE_SUFFIXES and PurePosixPath(n).parent in folders
    ]
    usual = [n for n in near if PurePosixPath(n).name.lower().startswith("metadata.")]
    found = {name: _read(tree, name) for name in usual}
    if not found:
        ignored = []
        # Loose JSON files beside images are mostly other programs' notes.
        others = [name for name in near if suffix(name) != ".json"]
        for name in [n for n in others if n in names] or others:
            if suffix(name) in tables.OTHER_SUFFIXES:
                ignored.append(name)
                continue
            try:
                found[name] = _read(tree, name)
            except tables.MissingColumnsError:
                ignored.append(name)
        if ignored and not found:
            notice(
                f"Not used as metadata: {some(ignored)} in {tree.shown}. A metadata table is CSV, "
                "JSON Lines or xlsx, and has a file_name column."
            )
    for folder in {PurePosixPath(name).parent for name in found}:
        if len(rivals := [name for name in found if PurePosixPath(name).parent == folder]) > 1:
            raise InputError(
                f"{tree.shown} has several tables of its images: {some(rivals)}. Keep one, or "
                "give that table as the targets."
            )
    return found


def _listed(tree: Tree, table_name: str, table: tables.Sheet) -> list[tuple[str, Entry]]:
    listed = []
    first_line: dict[tuple[str, str], int] = {}
    for row in table.rows:
        if not tree.folder:
            row = replace(row, file=Path(tree.shown, table_name))
        name = tree.find(row.relative_path("file_name"), table_name)
        if name is None:
            raise row.error(
                "file_name", "is not a file of these targets. Paths start from the table's folder."
            )
        if suffix(name) in UNSUPPORTED:
            raise row.error("file_name", f"is in a format that cannot be read. {CONVERT}")
        # Rows with ids of their own may share an image on purpose.
        if (line := first_line.setdefault((name, row.text("id")), row.line)) != row.line:
            raise row.error("file_name", f"is also on line {line}. Keep one of the rows.")
        fields = {column: row.text(column) for column in FIELDS}
        listed.append((name, Entry(row.where, fields, (tree.image(name),))))
    return listed


def _with_categories(listed: Sequence[tuple[str, Entry]], split: str) -> list[Entry]:
    """Where no table states a category, it is the first subfolder that tells images apart."""
    folders = [
        [part for part in PurePosixPath(name).parent.parts if part.lower() != split]
        for name, _ in listed
    ]
    while len({parts[0] for parts in folders if parts}) == 1 and min(map(len, folders)) > 1:
        folders = [parts[1:] for parts in folders]
    named = [
        as_text(parts[0]) if parts and parts[0] not in ("..", "/") else "" for parts in folders
    ]
    stated = [entry.fields.get("category", "") for _, entry in listed]
    # A folder such as img/, whose images are stated to be of other categories, is not one.
    plain = {folder for folder, own in zip(named, stated, strict=True) if own and own != folder}
    categories = [
        own or ("" if folder in plain else folder)
        for folder, own in zip(named, stated, strict=True)
    ]
    if not any(stated) and any(named) and not all(named):
        loose = [name for (name, _), folder in zip(listed, named, strict=True) if not folder]
        notice(f"Outside every subfolder, so a category of their own in the score: {some(loose)}.")
        categories = [category or NO_CATEGORY for category in categories]
    return [
        replace(entry, fields={**entry.fields, "category": category})
        for (_, entry), category in zip(listed, categories, strict=True)
    ]
