"""Anyone's table of triplets with votes, or of pairs with ratings."""

import os
import statistics
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dataset_builder.preferences.licences import allows_republishing
from dataset_builder.preferences.ratings import comparisons
from irg_bench.errors import InputError
from irg_bench.io.tables import Row, Sheet, read_table
from irg_bench.judges.calibration.triplets import Split, Triplet

_COLUMNS = {
    "reference": ("ref", "target", "anchor", "reference_path", "ref_path"),
    "a": ("image_a", "left", "image_1", "a_path", "left_path"),
    "b": ("image_b", "right", "image_2", "b_path", "right_path"),
    "votes_a": ("a_votes", "votes_left", "left_votes"),
    "votes_b": ("b_votes", "votes_right", "right_votes"),
    "ties": ("votes_tie", "votes_ties", "tie_votes", "tie"),
    "choice": ("winner", "chosen"),
    "image": ("candidate", "rendering"),
    "rating": ("similarity", "score"),
    "scale_min": (),
    "scale_max": (),
    "category": ("subset",),
    "group": (),
    "split": (),
    "license": ("licence",),
    "credit": (),
}
_SHAPES = (
    ("reference", "a", "b", "votes_a", "votes_b"),
    ("reference", "a", "b", "choice"),
    ("a", "b", "rating"),
    ("reference", "image", "rating"),
)
_CHOICES = {"a": 0, "left": 0, "b": 1, "right": 1, "tie": 2}
_SPLITS: dict[str, Split] = {
    "train": "train",
    **dict.fromkeys(("validation", "valid", "val", "dev"), "validation"),
    "test": "test",
}


def read_own_table(path: Path, source: str) -> list[Triplet]:
    table = read_table(path.parent.resolve() / path.name, _COLUMNS, _SHAPES)
    if {"reference", "a", "b"} <= set(table.columns):
        if not any(set(shape) <= set(table.columns) for shape in _SHAPES[:2]):
            raise InputError(f"{path} has three images a row. Add votes_a and votes_b, or choice.")
        return _from_votes(table, source)
    return _from_ratings(table, source)


def stated_split(row: Row) -> Split:
    if split := _SPLITS.get(row.text("split").lower()):
        return split
    raise row.error("split", "is not train, validation or test.")


def _from_votes(table: Sheet, source: str) -> list[Triplet]:
    merged: dict[tuple[object, ...], Triplet] = {}
    unvoted = []
    for row, (votes_a, votes_b, ties) in zip(table.rows, _votes(table), strict=True):
        if not votes_a + votes_b + ties:
            unvoted.append(row)
            continue
        new = replace(
            _triplet([_file(row, c) for c in ("reference", "a", "b")], [row], table, source),
            votes_a=votes_a,
            votes_b=votes_b,
            ties=ties,
        )
        # A table may have a row a rater, with the sides in either order.
        key = (new.reference, frozenset((new.a, new.b)), new.split, new.category)
        if old := merged.get(key):
            new = new if new.a == old.a else new.swapped()
            new = replace(
                old,
                votes_a=old.votes_a + new.votes_a,
                votes_b=old.votes_b + new.votes_b,
                ties=old.ties + new.ties,
                republish=old.republish and new.republish,
            )
        merged[key] = new
    _note_left_out(unvoted, "votes")
    return list(merged.values())


def _votes(table: Sheet) -> list[tuple[int, int, int]]:
    votes = []
    if {"votes_a", "votes_b"} <= set(table.columns):
        counts = map(table.counts, ("votes_a", "votes_b", "ties"))
        for row, a, b, ties in zip(table.rows, *counts, strict=True):
            if (a is None) != (b is None):
                raise row.error("votes_a" if a is None else "votes_b", "is no count. Write 0.")
            votes.append((a or 0, b or 0, ties or 0))
        return votes
    for row in table.rows:
        side = _CHOICES.get(row.text("choice").lower())
        if side is None and row.text("choice"):
            raise row.error("choice", "is not a, b or tie.")
        votes.append((int(side == 0), int(side == 1), int(side == 2)))
    return votes


def _from_ratings(table: Sheet, source: str) -> list[Triplet]:
    directed = not {"a", "b"} <= set(table.columns)
    rated: dict[tuple[str, str], list[tuple[Row, float]]] = defaultdict(list)
    files: dict[str, Path] = {}
    unrated = []
    for row, rating in zip(table.rows, table.numbers("rating"), strict=True):
        if rating is None:
            unrated.append(row)
        else:
            pair = [_file(row, c) for c in (("reference", "image") if directed else ("a", "b"))]
            x, y = (_name(file, row) for file in pair)
            files[x], files[y] = pair
            rated[(x, y) if directed or x < y else (y, x)].append((row, rating))
    _note_left_out(unrated, "rating")
    if not rated:
        return []
    means = {pair: statistics.fmean(r for _, r in found) for pair, found in rated.items()}
    triplets = []
    for names in comparisons(means, _scale(table), directed=directed):
        rows = [(rated.get((names[0], n)) or rated[n, names[0]])[0][0] for n in names[1:]]
        triplets.append(
            replace(_triplet([files[n] for n in names], rows, table, source), derived=True)
        )
    return triplets


def _scale(table: Sheet) -> float:
    """The width of the rating scale: as stated, or else from the lowest rating to the highest."""
    ratings = list(zip(table.rows, table.numbers("rating"), strict=True))
    values = [r for _, r in ratings if r is not None]
    ends = []
    for column, seen in (("scale_min", min(values)), ("scale_max", max(values))):
        stated = {value for value in table.numbers(column) if value is not None}
        if len(stated) > 1:
            raise InputError(f"{table.rows[0].file} has several values of {column}. Use one scale.")
        ends.append(stated.pop() if stated else seen)
    for row, rating in ratings:
        if rating is not None and not ends[0] <= rating <= ends[1]:
            raise row.error("rating", f"is outside the scale, {ends[0]:g} to {ends[1]:g}.")
    return ends[1] - ends[0]


def _triplet(files: Sequence[Path], rows: Sequence[Row], table: Sheet, source: str) -> Triplet:
    """A triplet that `a` wins, with what the rows that it comes from say about it."""

    def stated(column: str) -> str:
        return "; ".join(dict.fromkeys(filter(None, (row.text(column) for row in rows))))

    splits = {stated_split(row) for row in rows} if "split" in table.columns else set()
    return Triplet(
        reference=files[0],
        a=files[1],
        b=files[2],
        votes_a=1,
        votes_b=0,
        source=source,
        category=rows[0].text("category") or source,
        group=rows[0].text("group") or _name(files[0], rows[0]),
        split=splits.pop() if len(splits) == 1 else None,
        license=stated("license"),
        credit=stated("credit"),
        republish=all(allows_republishing(row.text("license")) for row in rows),
    )


def _file(row: Row, column: str) -> Path:
    return Path(os.path.normpath(row.path(column)))


def _name(file: Path, row: Row) -> str:
    """The same wherever the folder is moved to, so that splits and samples stay as they are."""
    folder = row.file.parent
    same_drive = file.anchor == folder.anchor
    return Path(os.path.relpath(file, folder) if same_drive else file).as_posix()


def _note_left_out(rows: Sequence[Row], what: str) -> None:
    if rows:
        message = f"Rows with no {what} are left out: {len(rows)}, from {rows[0].where}."
        warnings.warn(message, stacklevel=1)
