"""What callers pass as predictions and references, read into the one stored form of an image.

This happens before `evaluate` sees anything: its own encoding takes an image that was opened from
a file for that file, whatever has been drawn on it since.
"""

import math
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any, TypeAlias

import datasets

from irg_bench.errors import InputError
from irg_bench.images import load_image, png_bytes
from irg_bench.io.tables import locate_columns
from irg_bench.targets.entries import FIELDS

MAX_TURNS = 100
_TEXTS = {name: aliases for name, aliases in FIELDS.items() if name != "split"}
_CELL = datasets.Image(decode=False)
REFERENCE = datasets.Features({"image": _CELL} | dict.fromkeys(_TEXTS, datasets.Value("string")))
FEATURES = datasets.Features({"predictions": datasets.List(_CELL), "references": dict(REFERENCE)})

#: A PNG as `datasets` stores it.
Cell: TypeAlias = dict[str, Any]
#: `image`, and text for each of the dataset's columns, empty where there is none.
Reference: TypeAlias = dict[str, Any]


def read_predictions(predictions: Any) -> list[list[Cell | None]]:
    """For each target, its turns' renderings."""
    found = enumerate(_each(predictions, "predictions"))
    return [read_prediction(prediction, f"predictions[{number}]") for number, prediction in found]


def read_prediction(prediction: Any, where: str) -> list[Cell | None]:
    if prediction is None:
        return []
    if not isinstance(prediction, list | tuple) and getattr(prediction, "ndim", 0) != 4:
        return [_cell(prediction, where)]
    if len(prediction) > MAX_TURNS:
        raise InputError(f"{where} has {len(prediction)} turns; the limit is {MAX_TURNS} a target.")
    turns = enumerate(prediction)
    return [None if image is None else _cell(image, f"{where}[{turn}]") for turn, image in turns]


def read_references(references: Any, categories: Any = None) -> list[Reference]:
    rows = enumerate(_rows(references))
    found = [read_reference(row, f"references[{number}]") for number, row in rows]
    if categories is None:
        _note_lost_categories(references)
        return found
    names = list(_each(categories, "categories"))
    if len(names) != len(found):
        raise InputError(f"There are {len(found)} references and {len(names)} categories.")
    return [with_category(row, name) for row, name in zip(found, names, strict=True)]


def read_reference(row: Any, where: str) -> Reference:
    if isinstance(row, tuple) and len(row) == 2 and isinstance(row[1], str | int):
        row = {"image": row[0], "category": row[1]}
    if not isinstance(row, Mapping) or row.keys() <= {"bytes", "path"}:
        row = {"image": row}
    names, values = [str(name) for name in row], list(row.values())
    columns = locate_columns(names, {"image": ("target",), **_TEXTS})
    given = {field: values[numbers[0]] for field, numbers in columns.items()}
    if given.get("image") is None:
        raise InputError(f"{where} has no image. Give an image, or a row with an `image` column.")
    texts = {field: _text(given.get(field)) for field in _TEXTS}
    return {"image": _cell(given["image"], where), **texts}


def with_category(reference: Reference, category: object) -> Reference:
    return reference if category is None else reference | {"category": _text(category)}


def _rows(references: Any) -> Iterator[Any]:
    if isinstance(references, datasets.DatasetDict | datasets.IterableDatasetDict):
        splits = ", ".join(map(str, references))
        raise InputError(f"references has the splits {splits}. Give one of them.")
    if isinstance(references, datasets.Dataset | datasets.IterableDataset):
        features = (references.features or {}).items()
        labels = {name: f.names for name, f in features if isinstance(f, datasets.ClassLabel)}
        for row in references.with_format(None):
            yield row | {n: _label(row[n], names) for n, names in labels.items()}
    elif hasattr(references, "iterrows"):  # a pandas table would yield its headings
        yield from references.to_dict("records")
    elif isinstance(references, Mapping) and _is_batch(references):
        for values in zip(*references.values(), strict=True):
            yield dict(zip(references, values, strict=True))
    else:
        yield from _each(references, "references")


def _label(number: int | None, names: list[str]) -> str | None:
    return names[number] if number is not None and number >= 0 else None


def _is_batch(columns: Mapping[str, Any]) -> bool:
    """Whether it is what slicing a dataset gives: a list for each column."""
    lists = all(isinstance(column, list | tuple) for column in columns.values())
    return lists and len({len(column) for column in columns.values()}) == 1


def _each(values: Any, name: str) -> Iterable[Any]:
    one = isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Iterable)
    is_picture = getattr(values, "ndim", 0) == 3 and values.shape[2] <= 4
    if one or is_picture:
        raise InputError(f"{name} must be a list with an item for each target; for one, [item].")
    return values  # type: ignore[no-any-return]


def _cell(source: Any, where: str) -> Cell:
    if isinstance(source, Mapping) and not source.keys() & {"bytes", "path"}:
        source = source.get("image", source)
    name = f"{where} ({os.fspath(source)})" if isinstance(source, str | os.PathLike) else where
    return {"bytes": png_bytes(load_image(source, name)), "path": None}


def _text(value: object) -> str:
    if isinstance(value, Sized) and not isinstance(value, str) and hasattr(value, "item"):
        value = value.item()  # a label that came through a DataLoader
    missing = value is None or (isinstance(value, float) and math.isnan(value))
    return "" if missing else str(value)


def _note_lost_categories(references: object) -> None:
    columns = getattr(getattr(references, "source", None), "column_names", None)
    if isinstance(references, datasets.Column) and "category" in (columns or ()):
        warnings.warn(
            "references is a column of images, so the score is a plain mean. To weight categories "
            "equally, as `irg score` does, give the dataset itself.",
            stacklevel=4,
        )
