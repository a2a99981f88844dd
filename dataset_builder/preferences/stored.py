"""Triplets as parquet files that `load_dataset` opens, and back."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from irg_bench.errors import InputError, check_format_version
from irg_bench.io.files import cache_dir, digest, write_atomic
from irg_bench.judges.calibration.triplets import SPLITS, Picture, Split, Triplet, encoded

FORMAT_VERSION = 1
#: What may be republished lies in the first folder, and all else in the second.
OPEN_FOLDER = "preferences"
LOCAL_FOLDER = "preferences-local-only"

_IMAGES = ("reference", "a", "b")
_VALUES = {
    **dict.fromkeys(("votes_a", "votes_b", "ties"), "int32"),
    "derived": "bool",
    **dict.fromkeys(("source", "category", "group", "license", "credit"), "string"),
    "republish": "bool",
}
_FEATURES = {name: {"_type": "Image"} for name in _IMAGES} | {
    name: {"dtype": dtype, "_type": "Value"} for name, dtype in _VALUES.items()
}
_SCHEMA = pa.schema(
    [(name, pa.struct([("bytes", pa.binary()), ("path", pa.string())])) for name in _IMAGES]
    + [(name, pa.type_for_alias(dtype)) for name, dtype in _VALUES.items()],
    {
        "huggingface": json.dumps({"info": {"features": _FEATURES}}),
        "irg_bench": json.dumps({"format_version": FORMAT_VERSION}),
    },
)
_ROW_GROUP_BYTES = 96_000_000
_KEPT_IN_MEMORY = 500_000_000


def write_file(path: Path, triplets: Sequence[Triplet]) -> str:
    """Writes the triplets and returns the hash of their contents."""
    hashes = []
    rows: list[dict[str, Any]] = []
    size = 0
    # With room for a whole row group in its dictionary, parquet stores a recurring image once.
    with pq.ParquetWriter(
        path, _SCHEMA, dictionary_pagesize_limit=2 * _ROW_GROUP_BYTES, write_statistics=False
    ) as writer:
        for triplet in triplets:
            files = [encoded(picture) for picture in triplet.pictures]
            values = {name: getattr(triplet, name) for name in _VALUES}
            hashes.append(digest([values, [hashlib.sha256(file).hexdigest() for file in files]]))
            cells = [{"bytes": file, "path": None} for file in files]
            rows.append(dict(zip(_IMAGES, cells, strict=True)) | values)
            size += sum(map(len, files))
            if size >= _ROW_GROUP_BYTES or len(hashes) == len(triplets):
                writer.write_table(pa.Table.from_pylist(rows, _SCHEMA))
                rows, size = [], 0
    return digest(hashes)


def stored_files(folder: Path) -> list[tuple[Split, Path]]:
    """The files of a built dataset, or of one of its two preference folders."""
    own = folder.resolve().name in (OPEN_FOLDER, LOCAL_FOLDER)
    places = [folder / OPEN_FOLDER, folder / LOCAL_FOLDER, *[folder] * own]
    return [
        (split, file)
        for split in SPLITS
        for place in places
        for file in sorted(place.glob(f"{split}-*-{'[0-9a-f]' * 12}.parquet"))
    ]


def read_stored(folder: Path) -> list[Triplet]:
    pictures: dict[str, Picture] = {}
    held = 0

    def shared(data: bytes) -> Picture:
        nonlocal held
        key = hashlib.sha256(data).hexdigest()
        if key not in pictures:
            held += len(data)
            pictures[key] = data if held <= _KEPT_IN_MEMORY else _set_aside(key, data)
        return pictures[key]

    return [
        Triplet(
            reference=shared(row["reference"]["bytes"]),
            a=shared(row["a"]["bytes"]),
            b=shared(row["b"]["bytes"]),
            split=split,
            **{name: row[name] for name in _VALUES},
        )
        for split, file in stored_files(folder)
        for row in _rows(file)
    ]


def _set_aside(key: str, data: bytes) -> Path:
    path = cache_dir() / "preferences" / "images" / key[:2] / key
    if not path.exists():
        write_atomic(path, data)
    return path


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    try:
        with pq.ParquetFile(path) as file:
            notes = json.loads((file.schema_arrow.metadata or {}).get(b"irg_bench", b"{}"))
            check_format_version(notes.get("format_version"), FORMAT_VERSION, path)
            for batch in file.iter_batches(64):
                yield from batch.to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} is damaged. Build the dataset again.") from error
