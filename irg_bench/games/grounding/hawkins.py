"""The tangram study of Hawkins, Frank and Goodman: the repository hawkrobe/tangrams.

An episode is one pair of people: the twelve figures, and what the director said in each round.
"""

import re
import tarfile
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from irg_bench.errors import InputError
from irg_bench.games.grounding.rounds import MAX_DESCRIPTION, Item, Round
from irg_bench.images import MAX_BYTES, read_image_file
from irg_bench.io import tables
from irg_bench.targets.entries import Entry, ImageFile

_TABLE = "data/tangramsSequential_collapsed.csv"
_LETTERS = "ABCDEFGHIJKL"
_PICTURES = [f"experiments/tangrams_sequential/stimuli/tangram_{letter}.png" for letter in _LETTERS]
_COLUMNS = ("gameid", "trialNum", "repetitionNum", "intendedName", "contents", "correct")
_FIELDS = {"category": "tangrams", "credit": "Hawkins et al., hawkrobe/tangrams"}


def read(path: Path) -> list[Entry] | None:
    """From the repository's archive, its folder or the one above, or its table. Else None."""
    if path.is_file() and re.search(r"\.(tar\.gz|tgz)$", path.name.lower()):
        return _from_archive(path)
    found = [path.resolve()] if path.name == Path(_TABLE).name else []
    if path.is_dir():
        found = [*path.glob(_TABLE), *sorted(path.glob(f"*/{_TABLE}"))]
    if not found:
        return None
    pictures = [read_image_file(found[0].parent.parent / name) for name in _PICTURES]
    return _entries(_table(found[0]), pictures, path)


def _from_archive(path: Path) -> list[Entry] | None:
    files = {}
    try:
        with tarfile.open(path) as tar:
            for member in tar:
                name = next((n for n in (_TABLE, *_PICTURES) if member.name.endswith(n)), None)
                wanted = name and member.isfile() and member.size <= MAX_BYTES
                if wanted and (file := tar.extractfile(member)):
                    files[name] = file.read()
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise InputError(f"Cannot unpack {path}: {error}. Download it again.") from error
    if _TABLE not in files:
        return None
    if lacking := [name for name in _PICTURES if name not in files]:
        raise InputError(f"{path} lacks {lacking[0]}. Download the whole repository.")
    with tempfile.TemporaryDirectory() as scratch:
        (copy := Path(scratch, Path(_TABLE).name)).write_bytes(files[_TABLE])
        return _entries(_table(copy), [files[name] for name in _PICTURES], path)


def _table(path: Path) -> tables.Sheet:
    return tables.read_table(path, dict.fromkeys(_COLUMNS, ()), [_COLUMNS])


def _entries(table: tables.Sheet, pictures: Sequence[bytes], source: Path) -> list[Entry]:
    files = tuple(
        ImageFile(f"{source} ({name})", name, data.__bytes__, embedded=True)
        for name, data in zip(_PICTURES, pictures, strict=True)
    )
    return [
        Entry(f"{source}, game {pair}", {**_FIELDS, "id": pair, "spec": _spec(rounds)}, files)
        for pair, rounds in _by_pair(table).items()
    ]


def _by_pair(table: tables.Sheet) -> dict[str, dict[int, list[Item]]]:
    """Each pair's targets by round, in the order played."""
    numbers = [table.counts(column) for column in ("repetitionNum", "trialNum", "correct")]
    pairs: dict[str, dict[int, list[Item]]] = defaultdict(lambda: defaultdict(list))
    rows = zip(table.rows, *numbers, strict=True)
    for row, round, _, correct in sorted(rows, key=lambda found: found[2] or 0):
        letter, said = row.text("intendedName").upper(), row.text("contents")
        if len(letter) != 1 or letter not in _LETTERS:
            raise row.error("intendedName", "is not a letter from A to L.")
        if not round:
            raise row.error("repetitionNum", "is not a round, from 1.")
        if not 0 < len(said) <= MAX_DESCRIPTION:
            raise row.error("contents", f"must have from 1 to {MAX_DESCRIPTION} characters.")
        items = pairs[row.text("gameid")][round]
        if any(item.candidate == _LETTERS.index(letter) for item in items):
            raise row.error("intendedName", "comes twice in this pair's round. Keep one row.")
        human = None if correct is None else bool(correct)
        items.append(Item(candidate=_LETTERS.index(letter), description=said, human_correct=human))
    return pairs


def _spec(rounds: Mapping[int, Sequence[Item]]) -> str:
    first, *later = (tuple(rounds[number]) for number in sorted(rounds))
    blank: tuple[dict[str, str], ...] = ({},) * len(_LETTERS)
    return Round(source="human", candidates=blank, targets=first, repeats=(*later,)).to_spec()
