"""Rows of a dataset: parquet and Arrow files, WebDataset shards, or a `datasets.Dataset`."""

import itertools
import json
import posixpath
import tarfile
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from irg_bench import images
from irg_bench.errors import InputError
from irg_bench.io.tables import locate_columns
from irg_bench.io.text import decode
from irg_bench.targets.entries import FIELDS, FILE_HEADINGS, Entry, ImageFile
from irg_bench.targets.tree import Tree, suffix

_BATCH = 16
_KEPT_IN_MEMORY = 16_000_000


class NoImagesError(InputError):
    """The rows have no column of images, so the file may be about something else."""


class _Spool:
    """Images set aside in a nameless file: parquet cannot give one back without its neighbours."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_KEPT_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def keep(self, data: bytes) -> Callable[[], bytes]:
        start, size = self._file.seek(0, 2), len(data)
        self._file.write(data)

        def read() -> bytes:
            with self._lock:
                self._file.seek(start)
                return self._file.read(size)

        return read


def read_data_files(tree: Tree, names: Sequence[str]) -> list[Entry]:
    spool = _Spool()
    entries: list[Entry] = []
    tree.expect(names)
    for name in names:
        rows = _Rows(tree, name, posixpath.join(tree.shown, name), spool)
        try:
            entries += _READERS[suffix(name)](tree.path(name), rows)
        except (pa.ArrowException, tarfile.TarError, OSError, json.JSONDecodeError) as error:
            raise InputError(f"Cannot read {rows.shown}: {str(error).rstrip('.')}.") from error
    return entries


def read_dataset(dataset: Any, tree: Tree) -> list[Entry]:
    """Arrow format gives the stored bytes, so that no image is decoded and encoded again."""
    schema = dataset.features.arrow_schema
    batches = dataset.with_format("arrow").iter(_BATCH)
    return list(_Rows(tree, "", "The dataset", _Spool()).read(schema, lambda _: batches))


class _Rows:
    def __init__(self, tree: Tree, name: str, shown: str, spool: _Spool) -> None:
        self.tree, self.name, self.shown, self.spool = tree, name, shown, spool

    def read(self, schema: Any, batches: Callable[[list[str]], Iterable[Any]]) -> Iterator[Entry]:
        columns = {f: schema.names[i[0]] for f, i in locate_columns(schema.names, FIELDS).items()}
        pictures = self._image_column(schema, optional="spec" in columns)
        notes = json.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
        features = notes.get("info", {}).get("features", {})
        labels = {c: f.get("names") for c, f in features.items() if isinstance(f, dict)}
        wanted = [*columns.values(), *([pictures] if pictures else [])]
        rows = (row for batch in batches(wanted) for row in batch.select(wanted).to_pylist())
        for number, row in enumerate(rows):
            where = f"{self.shown}, row {number}"
            fields = {field: _text(row[c], labels.get(c)) for field, c in columns.items()}
            cell = row.get(pictures)
            cells = cell if isinstance(cell, list) else [] if cell is None else [cell]
            yield Entry(where, fields, tuple(self.file(cell, where) for cell in cells))

    def file(self, cell: object, where: str) -> ImageFile:
        data, path = (cell["bytes"], cell["path"]) if isinstance(cell, dict) else (cell, cell)
        path = path if isinstance(path, str) else ""
        if isinstance(data, bytes) and data:
            shown = f"{where} ({path})" if path else where
            return ImageFile(shown, path, self.spool.keep(data), embedded=True)
        if path and (name := self.tree.find(path, self.name)):
            return self.tree.image(name)
        raise InputError(
            f"{where} holds no image, and {path[:200]!r} is not a file of the dataset. "
            "Embed the images, or keep them in the dataset's folder."
        )

    def _image_column(self, schema: Any, *, optional: bool) -> str | None:
        typed = [field.name for field in schema if _holds_images(field.type)]
        if len(typed) > 1:
            named = locate_columns(typed, {"image": ("images", "target")})
            if not named:
                raise InputError(
                    f"{self.shown} has several image columns: {', '.join(typed)}. Call one `image`."
                )
            return str(typed[named["image"][0]])
        by_name = locate_columns(schema.names, {"file_name": FILE_HEADINGS})
        if found := typed or [schema.names[i] for i in by_name.get("file_name", [])]:
            return str(found[0])
        if optional:
            return None
        raise NoImagesError(f"{self.shown} has no image column. It has: {', '.join(schema.names)}.")


def _holds_images(kind: Any) -> bool:
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return _holds_images(kind.value_type)
    return bool(pa.types.is_struct(kind)) and {field.name for field in kind} == {"bytes", "path"}


def _text(value: object, labels: Sequence[str] | None = None) -> str:
    if labels and isinstance(value, int):
        return labels[value] if 0 <= value < len(labels) else ""
    if isinstance(value, Mapping | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return "" if value is None else str(value)


def _parquet(path: Path, rows: _Rows) -> list[Entry]:
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        return list(rows.read(file.schema_arrow, lambda c: file.iter_batches(_BATCH, columns=c)))


def _arrow(path: Path, rows: _Rows) -> list[Entry]:
    with pa.memory_map(str(path)) as file:
        seekable = file.read(6) == b"ARROW1"
        file.seek(0)
        table = (pa.ipc.open_file if seekable else pa.ipc.open_stream)(file).read_all()
        return list(rows.read(table.schema, lambda _: table.to_batches(_BATCH)))


def _web_dataset(path: Path, rows: _Rows) -> list[Entry]:
    """A tar of samples: KEY.png, with perhaps KEY.json, KEY.txt and KEY.cls after it."""
    entries = []
    with tarfile.open(path) as tar:
        members = [m for m in tar if m.isfile() and not posixpath.basename(m.name).startswith(".")]
        for key, sample in itertools.groupby(members, lambda m: posixpath.splitext(m.name)[0]):
            where = f"{rows.shown}, sample {key}"
            stated: dict[str, object] = {}
            files = []
            for member in sample:
                if member.size > images.MAX_BYTES or not (stream := tar.extractfile(member)):
                    raise InputError(f"{where} is over the limit of 50 MB an image. Reduce it.")
                kind, data = suffix(member.name), stream.read()
                if kind in images.SUFFIXES:
                    files.append(rows.file({"bytes": data, "path": member.name}, where))
                elif kind == ".json" and isinstance(record := json.loads(data), dict):
                    stated |= record
                elif kind in (".txt", ".cls"):
                    text = decode(data, where).strip()
                    stated["text" if kind == ".txt" else "class"] = text
            values = list(stated.values())
            fields = {f: _text(values[i[0]]) for f, i in locate_columns(stated, FIELDS).items()}
            entries.append(Entry(where, fields, tuple(files)))
    return entries


_READERS = {".parquet": _parquet, ".arrow": _arrow, ".tar": _web_dataset}
