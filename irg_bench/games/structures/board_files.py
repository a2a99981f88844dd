"""JSON files of boards for `--targets`: Kranti et al.'s layout, or records with `pieces`."""

import difflib
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from irg_bench.errors import InputError
from irg_bench.games.structures.board import SIZE, Board
from irg_bench.games.structures.specs import build, category_of, read_spec, spec_of, whole_number
from irg_bench.io.text import decode
from irg_bench.targets.entries import Entry

_MARKS = ("shapes", "colors", "combo_name", "pieces", "spec")
_LISTS = ("shapes", "colors", "x", "y")
_KEPT = ("id", "difficulty", "description", "license", "credit", "split")


def read_boards(path: Path) -> list[Entry] | None:
    """None for a file that is about something else."""
    if path.suffix.lower() not in (".json", ".jsonl", ".ndjson") or not path.is_file():
        return None
    try:
        text = decode(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if not re.search(f'"(shape|{"|".join(_MARKS)})"', text, re.IGNORECASE):
        return None
    entries = []
    seen: Counter[str] = Counter()
    for number, record in enumerate(_records(_documents(text, path)), 1):
        where = f"{path}, board {number}"
        fields = {name: str(record[name]) for name in _KEPT if record.get(name) is not None}
        if "pieces" in record:
            board = build(record["pieces"], where)
        elif "spec" in record:
            spec = record["spec"]
            board = read_spec(spec if isinstance(spec, str) else json.dumps(spec), where)
        else:
            board = _from_lists(record, where)
            name = str(record.get("combo_name") or "board").strip().lower()
            seen[name] += 1
            fields = {"id": f"{name}-{seen[name]}", "description": _instructions(record), **fields}
        fields |= {"category": category_of(board), "spec": spec_of(board)}
        entries.append(Entry(where, fields, ()))
    return entries or None


def _documents(text: str, path: Path) -> list[Any]:
    """One JSON value, or several in a row as in JSON Lines."""
    decoder, found, end = json.JSONDecoder(), [], 0
    content = re.compile(r"[^\s\ufeff\x1a]")
    try:
        while start := content.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            found.append(value)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}. Correct it.") from None
    return found


def _records(documents: list[Any]) -> Iterator[Mapping[str, Any]]:
    """Boards at any depth, in the file's order: Kranti et al. group them by kind and size."""
    waiting: list[Any] = [documents]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += [[value]] if _is_board(value) else reversed(value.values())
        elif isinstance(value, list) and any(map(_is_board, value)):
            # Its neighbours too, so that a misspelt board is refused and not passed over.
            for record in value:
                if isinstance(record, dict) and record:
                    yield {key.strip().lower(): item for key, item in record.items()}
        elif isinstance(value, list):
            waiting += reversed(value)


def _is_board(value: object) -> bool:
    """Whether it has a board's field, or a list of pieces under any name."""
    return isinstance(value, dict) and any(
        key.strip().lower() in _MARKS or any(map(_is_piece, _listed(item)))
        for key, item in value.items()
    )


def _is_piece(value: object) -> bool:
    return isinstance(value, dict) and {"shape", "row"} <= {key.strip().lower() for key in value}


def _from_lists(record: Mapping[str, Any], where: str) -> Board:
    for side in ("rows", "cols"):
        if whole_number(record.get(side, SIZE), f"{where}: {side}") != SIZE:
            raise InputError(f"{where} has {record[side]} {side}, and the game has {SIZE}.")
    if repeats := [key for key in record if key.startswith("repeat") and record[key]]:
        raise InputError(f"{where} has {repeats[0]}, which is not read. List every piece instead.")
    lists: list[Any] = [record.get(name) for name in _LISTS]
    if not all(isinstance(one, list) and len(one) == len(lists[0]) for one in lists):
        hints = [
            f" Is {key!r} meant to be {close[0]!r}?"
            for key in record
            if (close := difflib.get_close_matches(key, {"pieces", *_LISTS} - record.keys(), 1))
        ]
        raise InputError(
            f"{where} must have pieces, or the lists {', '.join(_LISTS)}, all of one length."
            + "".join(hints[:1])
        )
    directions = record.get("orientations")
    if not isinstance(directions, list) or len(directions) != len(lists[0]):
        directions = [None] * len(lists[0])
    pieces = [
        {
            "shape": f"{direction} {shape}" if direction else shape,
            "colour": colour,
            "row": whole_number(x, f"{where}: x") + 1,
            "column": whole_number(y, f"{where}: y") + 1,
        }
        for shape, colour, x, y, direction in zip(*lists, directions, strict=True)
    ]
    return build(pieces, where)


def _instructions(record: Mapping[str, Any]) -> str:
    """What a person wrote as the Programmer, or "" if the record has none."""
    dialogues = record.get("dialogues")
    for dialogue in dialogues.values() if isinstance(dialogues, dict) else ():
        turns = dialogue.get("instructions") if isinstance(dialogue, dict) else None
        said = [t.get("<Programmer>") for t in _listed(turns) if isinstance(t, dict)]
        if text := "\n".join(one.strip() for one in said if isinstance(one, str)):
            return text
    return ""


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
