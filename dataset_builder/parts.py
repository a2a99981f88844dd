"""A config's splits as parquet files that `load_dataset` opens."""

import hashlib
import itertools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from irg_bench.targets.target import content_hash, row_hash

FORMAT_VERSION = 1
_ROWS_A_GROUP = 100
_GROUPS_A_FILE = 100


@dataclass(frozen=True, kw_only=True)
class Part:
    """One split of one config."""

    config: str
    split: str
    #: From the dataset's folder.
    paths: tuple[str, ...]
    rows: int
    content_hash: str


def write_part(
    folder: Path, config: str, split: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]
) -> Part:
    """Writes rows of text and encoded pictures, holding only a few in memory at a time.

    A column called `image` or `…_image` holds one picture, and `images` a list of them.
    """
    schema, remaining = _schema(columns), iter(rows)
    groups = iter(lambda: list(itertools.islice(remaining, _ROWS_A_GROUP)), [])
    hashes: list[str] = []
    paths: list[str] = []
    (folder / config).mkdir(exist_ok=True)
    for first in groups:
        unnamed = folder / config / split
        with pq.ParquetWriter(unnamed, schema, compression="zstd") as writer:
            for group in itertools.chain([first], itertools.islice(groups, _GROUPS_A_FILE - 1)):
                hashes += _hashes(group)
                cells = [{name: _cell(row[name]) for name in columns} for row in group]
                writer.write_table(pa.Table.from_pylist(cells, schema))
        # `datasets` caches a local folder by its card, so a changed file needs a changed name.
        with unnamed.open("rb") as file:
            sha = hashlib.file_digest(file, "sha256").hexdigest()
        paths.append(f"{config}/{split}-{len(paths):03}-{sha[:12]}.parquet")
        unnamed.rename(folder / paths[-1])
    whole = content_hash(hashes)
    return Part(config=config, split=split, paths=(*paths,), rows=len(hashes), content_hash=whole)


def _hashes(rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    for row in rows:
        files = row["images"] if "images" in row else [row["image"]]
        yield row_hash(row["id"], row["category"], row.get("description"), row["spec"], files)


def _cell(value: object) -> object:
    if isinstance(value, list):
        return [_cell(item) for item in value]
    return {"bytes": value, "path": None} if isinstance(value, bytes) else value


def _column(name: str) -> tuple[Any, dict[str, Any]]:
    """Its type for Arrow, and for `datasets`."""
    image = pa.struct([("bytes", pa.binary()), ("path", pa.string())])
    if name == "images":
        return pa.list_(image), {"feature": {"_type": "Image"}, "_type": "List"}
    if name.split("_")[-1] == "image":
        return image, {"_type": "Image"}
    return pa.string(), {"dtype": "string", "_type": "Value"}


def _schema(columns: Sequence[str]) -> Any:
    features = {name: _column(name)[1] for name in columns}
    return pa.schema(
        [(name, _column(name)[0]) for name in columns],
        {
            "huggingface": json.dumps({"info": {"features": features}}),
            "irg_bench": json.dumps({"format_version": FORMAT_VERSION}),
        },
    )
