"""People picked which of two attempts to steer an image generator is closer to a goal picture."""

import hashlib
import tempfile
import warnings
from collections import Counter, defaultdict
from pathlib import Path

from dataset_builder.preferences import archive
from dataset_builder.preferences.downloads import download, linked_pictures
from irg_bench.errors import InputError
from irg_bench.io.files import cache_dir
from irg_bench.io.tables import MissingColumnsError, Sheet, read_table
from irg_bench.judges.calibration.triplets import Triplet

NAME = "steerability"
_GITHUB = "SarahBentley/Steerability"
_COMMIT = "d307113456f43dd0f8a2f4c6be3519bc0cda2614"
_FILE = "image_generation/data/improvement.csv"
_SHA256 = "42437ed80f6622a70abbccbfc01d7c98fcc4401a2c2da505f2297b5c2092c216"
_LINKS = ("goal_image", "first_attempt", "last_attempt")
_COLUMNS = (*_LINKS, "choice", "model")


def is_steerability(path: Path) -> bool:
    try:
        return any(_read(file) for file in _candidates(path))
    except MissingColumnsError:
        return False


def read_steerability(path: Path | None = None) -> list[Triplet]:
    """The triplets whose three pictures can be downloaded. Without `path`, so is the table."""
    if path and not _candidates(path):
        raise InputError(f"{path} is not the steerability study: it has no improvement.csv.")
    votes = _count(_read(_candidates(path)[0]) if path else _published())
    links = dict.fromkeys(link for _, *three in votes for link in three)
    pictures = linked_pictures(links, cache_dir() / "preferences" / NAME)
    triplets = [
        Triplet(
            reference=pictures[goal],
            a=pictures[first],
            b=pictures[last],
            votes_a=chosen[first],
            votes_b=chosen[last],
            source=NAME,
            category=model,
            group=goal,
            credit=f"Vafa et al., github.com/{_GITHUB}",
        )
        for (model, goal, first, last), chosen in votes.items()
        if {goal, first, last} <= pictures.keys()
    ]
    if dead := [link for link in links if link not in pictures]:
        notice = (
            f"{len(dead)} of the {len(links)} pictures of {NAME} cannot be downloaded, such as "
            f"{dead[0]}. That leaves {len(triplets)} of its {len(votes)} triplets. "
            "The next command tries those links again."
        )
        if not triplets:
            raise InputError(notice)
        warnings.warn(notice, stacklevel=1)
    return triplets


def _count(table: Sheet) -> dict[tuple[str, ...], Counter[str]]:
    """For each generator, goal and two attempts, the votes for each attempt."""
    votes: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for row in table.rows:
        for column in _LINKS:
            if not row.text(column).lower().startswith(("https://", "http://")):
                raise row.error(column, "is not an http or https link.")
        if row.text("choice") not in map(row.text, _LINKS[1:]):
            raise row.error("choice", "is neither first_attempt nor last_attempt.")
        votes[row.text("model"), *map(row.text, _LINKS)][row.text("choice")] += 1
    return votes


def _published() -> Sheet:
    # The table names its raters, so it is not kept.
    with tempfile.TemporaryDirectory() as folder:
        url, file = f"{archive.GITHUB}/{_GITHUB}/raw/{_COMMIT}/{_FILE}", Path(folder, "votes.csv")
        download(url, file, NAME)
        if hashlib.sha256(file.read_bytes()).hexdigest() != _SHA256:
            raise InputError(f"{url} is not the published table. Try again, or give {NAME}=PATH.")
        return _read(file)


def _candidates(path: Path) -> list[Path]:
    files = (path, path / Path(_FILE).name, path / _FILE)
    return [file for file in files if file.suffix.lower() == ".csv" and file.is_file()][:1]


def _read(file: Path) -> Sheet:
    return read_table(file, dict.fromkeys(_COLUMNS, ()), [_COLUMNS])
