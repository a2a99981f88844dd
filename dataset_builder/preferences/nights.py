"""NIGHTS: people picked which of two generated photos is more like a reference."""

from pathlib import Path

from dataset_builder.preferences.own_tables import stated_split
from irg_bench.errors import InputError
from irg_bench.io.tables import MissingColumnsError, Sheet, read_table
from irg_bench.judges.calibration.triplets import Triplet

_COLUMNS = ("ref_path", "left_path", "right_path", "right_vote", "votes", "split")
# As its authors do.
_FEWEST_VOTES = 6


def is_nights(path: Path) -> bool:
    try:
        return any(_table(file) for file in _candidates(path))
    except MissingColumnsError:
        return False


def read_nights(path: Path) -> list[Triplet]:
    if not (found := _candidates(path)):
        raise InputError(f"{path} is not an unpacked NIGHTS: it has no data.csv.")
    table = _table(found[0])
    triplets = []
    for row, votes, left, right in zip(
        table.rows, *map(table.counts, ("votes", "left_vote", "right_vote")), strict=True
    ):
        if votes is None:
            raise row.error("votes", "is not a count.")
        if votes < _FEWEST_VOTES:
            continue
        if right not in (0, 1) or left not in (None, 1 - (right or 0)):
            raise row.error("right_vote", "must be 0 or 1, and left_vote the other.")
        triplets.append(
            Triplet(
                reference=row.path("ref_path"),
                a=row.path("left_path"),
                b=row.path("right_path"),
                # Only triplets on which all agreed were published, so counts would overstate
                # how well people agree.
                votes_a=int(right == 0),
                votes_b=int(right == 1),
                derived=True,
                source="nights",
                category="nights",
                group=row.relative_path("ref_path"),
                split=stated_split(row),
                credit="Fu et al. 2023, NIGHTS",
            )
        )
    return triplets


def _candidates(path: Path) -> list[Path]:
    files = (path, path / "data.csv", path / "nights" / "data.csv")
    return [file for file in files if file.suffix == ".csv" and file.is_file()][:1]


def _table(file: Path) -> Sheet:
    return read_table(file, dict.fromkeys((*_COLUMNS, "left_vote"), ()), [_COLUMNS])
