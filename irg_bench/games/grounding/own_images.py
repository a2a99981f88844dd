"""A user's images with a table of descriptions, dealt into rounds."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from irg_bench import images
from irg_bench.errors import InputError
from irg_bench.games.grounding.rounds import MAX_CANDIDATES, MAX_DESCRIPTION, Item, Round
from irg_bench.io import tables
from irg_bench.io.files import digest
from irg_bench.targets.entries import FIELDS, FILE_HEADINGS, Entry, as_text, notice, some
from irg_bench.targets.image_folders import CONVERT, TABLE_SUFFIXES, UNSUPPORTED
from irg_bench.targets.layouts import DATA_SUFFIXES
from irg_bench.targets.tree import Tree, local_tree, suffix

#: Where the table names no rounds, none gets more candidates than this.
_USUAL_MOST = 18
_COLUMNS = {
    "file_name": FILE_HEADINGS,
    "hint": ("least_distinguishing",),
    "round": (),
    **{name: FIELDS[name] for name in ("description", "category", "split", "license", "credit")},
}
_NEEDED = [["file_name", "description"]]


@dataclass(frozen=True)
class _Candidate:
    #: Its file, from the top of the targets' folder.
    name: str
    row: tables.Row

    @property
    def description(self) -> str:
        return " ".join(self.row.text("description").split())


def read(path: Path) -> list[Entry] | None:
    """None unless `path` is a table, or a folder of images with one."""
    if path.is_dir():
        tree = local_tree(path)
        if any(suffix(name) in DATA_SUFFIXES for name in tree.names):
            return None
        found = _tables(tree)
    elif suffix(path.name) in TABLE_SUFFIXES:
        tree = local_tree(path.parent, [path.name])
        found = {path.name: tables.read_table(path, _COLUMNS, _NEEDED)}
    else:
        return None
    if not found:
        return None
    candidates = [_candidate(tree, name, row) for name, t in found.items() for row in t.rows]
    listed = {candidate.name for candidate in candidates}
    if others := [n for n in tree.names if suffix(n) in images.SUFFIXES and n not in listed]:
        notice(f"Left out, as no row names them: {some(others)} in {tree.shown}.")
    return [_entry(tree, *round) for round in _rounds(candidates)]


def _tables(tree: Tree) -> dict[str, tables.Sheet]:
    found, unfit = {}, []
    for name in (name for name in tree.names if suffix(name) in TABLE_SUFFIXES):
        # Loose JSON files beside images are mostly other programs' notes.
        if suffix(name) == ".json" and PurePosixPath(name).stem.lower() != "metadata":
            continue
        try:
            found[name] = tables.read_table(tree.path(name), _COLUMNS, _NEEDED)
        except tables.MissingColumnsError as error:
            unfit.append(error)
    if unfit and not found:
        raise unfit[0]
    return found


def _candidate(tree: Tree, table: str, row: tables.Row) -> _Candidate:
    if (name := tree.find(row.relative_path("file_name"), table)) is None:
        raise row.error("file_name", "is not a file. Paths start from the table's folder.")
    if suffix(name) in UNSUPPORTED:
        raise row.error("file_name", f"is in a format that cannot be read. {CONVERT}")
    for column in ("description", "hint"):
        if len(row.text(column)) > MAX_DESCRIPTION:
            raise row.error(column, f"is over {MAX_DESCRIPTION} characters. Shorten it.")
    return _Candidate(name, row)


def _rounds(candidates: Sequence[_Candidate]) -> Iterator[tuple[str, str, str, list[_Candidate]]]:
    """Each round's split, category, name and candidates, whatever the order of the rows."""
    groups = defaultdict(list)
    for candidate in sorted(candidates, key=lambda candidate: digest(as_text(candidate.name))):
        row = candidate.row
        split = row.text("split").lower()
        category = row.text("category") or _subfolder(candidate.name, split)
        groups[split, _label(category), _label(row.text("round"))].append(candidate)
    for (split, category, name), group in sorted(groups.items()):
        _refuse_repeats(group)
        if name:
            yield split, category, name, group
            continue
        if any(other[:2] == (split, category) and other[2] for other in groups):
            raise InputError(f"{group[0].row.where} has no round, and others do. Give it one.")
        # Like cards, the targets first, so that every round gets its share of them.
        group.sort(key=lambda candidate: not candidate.description)
        count = math.ceil(len(group) / _USUAL_MOST)
        yield from ((split, category, str(n + 1), group[n::count]) for n in range(count))


def _label(text: str) -> str:
    """One spelling for "Dogs." and "dogs", or 1.0 and 1, which would otherwise split a round."""
    label = unicodedata.normalize("NFKC", text).lower().rstrip(".")
    whole = re.fullmatch(r"(\d+)(?:[.,]0+)?(?:e\+?0+)?", label)
    return whole[1] if whole else label


def _subfolder(name: str, split: str) -> str:
    folders = [part for part in PurePosixPath(name).parent.parts if part.lower() != split]
    return "" if not folders or folders[0] in ("..", "/") else as_text(folders[-1])


def _refuse_repeats(group: Sequence[_Candidate]) -> None:
    first: dict[str, _Candidate] = {}
    for candidate in group:
        if (other := first.setdefault(candidate.name, candidate)) is not candidate:
            raise candidate.row.error("file_name", f"is also in {other.row.where}. Keep one row.")


def _entry(tree: Tree, split: str, category: str, name: str, group: list[_Candidate]) -> Entry:
    where, id = group[0].row.where, "/".join(filter(None, (category, split, f"round-{name}")))
    if not 2 <= len(group) <= MAX_CANDIDATES:
        raise InputError(
            f"{where}: {id} has {len(group)} image(s), and a round takes from 2 to "
            f"{MAX_CANDIDATES}. Images meet in a round if they share their category (by default "
            "their subfolder) and their value in the column round."
        )
    targets = tuple(
        Item(
            candidate=n, description=c.description, least_distinguishing=c.row.text("hint") or None
        )
        for n, c in enumerate(group)
        if c.description
    )
    if not targets:
        raise InputError(f"{where}: no image of {id} has a description. Describe one or more.")
    [(description, uses)] = Counter(item.description.casefold() for item in targets).most_common(1)
    if uses > 1:
        notice(f"{uses} targets of {id} have the same description: {description[:80]!r}.")
    spec = Round(candidates=tuple({} for _ in group), targets=targets).to_spec()
    fields = {"id": id, "category": category, "split": split, "spec": spec}
    for column in ("license", "credit"):
        fields[column] = "; ".join(sorted({c.row.text(column) for c in group} - {""}))
    return Entry(where, fields, tuple(tree.image(candidate.name) for candidate in group))
