"""The one reader for tables that people write: CSV as any program saves it, JSON Lines and xlsx.

What has one reading is read; what has two is refused, with the file, the line and the value.
"""

import csv
import difflib
import io
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from irg_bench.errors import InputError
from irg_bench.io.text import decode

SUFFIXES = frozenset({".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".xlsx", ".xlsm"})
#: Spreadsheets that we recognise only to say how to convert them.
OTHER_SUFFIXES = frozenset({".xls", ".xlsb", ".ods", ".numbers"})

#: Our name for each column, and the other headings that it may have, the most telling first.
Columns: TypeAlias = Mapping[str, Sequence[str]]
#: A float where the format itself says that the cell is a number.
Cell: TypeAlias = str | float
_Lines: TypeAlias = Iterable[tuple[int, Sequence[Cell]]]

_TITLE_ROWS = 50
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NO_NUMBER = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none"})
_EDGES = re.compile(r"^[\s\ufeff\u200b\x1a]+|[\s\ufeff\u200b\x1a]+$")


class MissingColumnsError(InputError):
    """The file has no header with the columns that we need, so it may be about something else."""


@dataclass(frozen=True)
class Row:
    file: Path
    line: int
    cells: Mapping[str, Cell]

    @property
    def where(self) -> str:
        return f"{self.file}, line {self.line}"

    def text(self, column: str) -> str:
        """The cell's text, or "" if it is empty or the table has no such column."""
        cell = self.cells.get(column, "")
        return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")

    def error(self, column: str, problem: str) -> InputError:
        return InputError(f"{self.where}: {column} {self.text(column)[:200]!r} {problem}")

    def relative_path(self, column: str) -> str:
        """The file that a cell names, with forward slashes."""
        if not self.text(column):
            raise InputError(f"{self.where}: {column} is empty. Name a file, or remove the row.")
        return self.text(column).replace("\\", "/")

    def path(self, column: str) -> Path:
        """The existing file that a cell names, from the table's folder."""
        if found := find_file(self.file.parent, self.relative_path(column)):
            return found
        raise self.error(column, "is not a file. Paths start from the table's folder.")


@dataclass(frozen=True)
class Sheet:
    #: Those of the wanted columns that the table has, by our names.
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    #: Programs separate by semicolons where the comma is the decimal mark.
    semicolons: bool = False

    def numbers(self, column: str) -> list[float | None]:
        """A column's numbers, None where there is none. 1,234 is read as its neighbours show."""
        texts = [c for row in self.rows if isinstance(c := row.cells.get(column), str)]
        plain = [t for t in texts if _NUMBER.fullmatch(t) and not _MAYBE_THOUSANDS.fullmatch(t)]
        marks = {mark for text in plain for mark in ".," if mark in text}
        if not marks and not self.semicolons:
            marks = {"."}
        return [_number(row, column, marks) for row in self.rows]

    def counts(self, column: str) -> list[int | None]:
        """A column's whole numbers, from 0 up."""
        counts = []
        for row in self.rows:
            if _MAYBE_THOUSANDS.fullmatch(row.text(column)):
                raise row.error(column, "is not a clear count. Write it in digits alone.")
            value = _number(row, column, set())
            if value is not None and not (value.is_integer() and 0 <= value < 2**31):
                raise row.error(column, "is not a count. Write a whole number, 0 or more.")
            counts.append(None if value is None else int(value))
        return counts


def read_table(path: Path, columns: Columns, needed: Sequence[Sequence[str]]) -> Sheet:
    """The rows of a table whose header has all the columns of one entry in `needed`."""
    if path.suffix.lower() in OTHER_SUFFIXES:
        raise InputError(f"Cannot read {path.suffix} files. Save {path} as CSV or xlsx.")
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    reader = _Reader(path, columns, needed)
    if data.startswith(b"PK\x03\x04"):
        return reader.workbook(data)
    text = decode(data, path)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line} holds a NUL byte. Save the table as CSV UTF-8.")
    return reader.records(text) if re.match(r"\s*(\[\s*)?\{", text) else reader.separated(text)


def locate_columns(headings: Iterable[object], columns: Columns) -> dict[str, list[int]]:
    """The positions of each wanted column, whatever the case and spacing of its heading."""
    folded = [_fold(heading) for heading in headings]
    found = {}
    for column, others in columns.items():
        if best := next((h for h in map(_fold, (column, *others)) if h in folded), None):
            found[column] = [i for i, heading in enumerate(folded) if heading == best]
    return found


def loosely(name: str) -> str:
    """A file name as Windows and macOS compare them."""
    return unicodedata.normalize("NFC", name).casefold()


def find_file(folder: Path, name: str) -> Path | None:
    """The file `name`, or the only one that differs from it in case or in how accents are coded."""
    try:
        if (folder / name).is_file():
            return folder / name
        for part in Path(name).parts:
            if (folder / part).exists():
                folder /= part
            else:
                [folder] = [p for p in folder.iterdir() if loosely(p.name) == loosely(part)]
    except (OSError, ValueError):
        return None
    return folder if folder.is_file() else None


@dataclass(frozen=True)
class _Reader:
    path: Path
    columns: Columns
    needed: Sequence[Sequence[str]]

    def separated(self, text: str) -> Sheet:
        lines = io.StringIO(text).readlines()
        stated = re.match(r'"?sep=(.)', text, re.IGNORECASE)
        separators = stated[1] if stated else ",;\t|"
        csv.field_size_limit(max(csv.field_size_limit(), len(text)))
        for start, line in enumerate(lines[:_TITLE_ROWS]):
            known = {
                s: self._known(next(csv.reader([line], delimiter=s, skipinitialspace=True)))
                for s in separators
            }
            if known[separator := max(known, key=known.__getitem__)]:
                return self._table(self._split(lines, start, separator), separator == ";")
        raise self._no_header(text.strip().partition("\n")[0])

    def records(self, text: str) -> Sheet:
        if text.lstrip().startswith("["):
            found = list(enumerate(self._json(text, 1), 1))
        elif self.path.suffix.lower() == ".json" and not re.search(r"\}\s*\n\{", text):
            found = [(1, self._json(text, 1))]
        else:
            lines = enumerate(map(_cell, text.split("\n")), 1)
            found = [(n, self._json(str(line), n)) for n, line in lines if line]
        for line, record in found:
            if not isinstance(record, dict):
                raise InputError(f"{self.path}, line {line}: {record!r:.80} is not a JSON object.")
        keys = list(dict.fromkeys(key for _, record in found for key in record))
        if not self._known(keys):
            raise self._no_header(", ".join(keys))
        return self._table([(1, keys), *((n, [_cell(r.get(k)) for k in keys]) for n, r in found)])

    def workbook(self, data: bytes) -> Sheet:
        import openpyxl

        try:
            with warnings.catch_warnings(action="ignore"):  # about styles that it drops
                book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
        except Exception as error:  # zip, XML and openpyxl's own errors
            raise InputError(f"{self.path} is not a whole xlsx file. Save it again.") from error
        tables, first = {}, ""
        for sheet in (s for s in book.worksheets if s.sheet_state == "visible"):
            grid = [[_cell(value) for value in row] for row in sheet.iter_rows(values_only=True)]
            # A cell merged downwards applies to each of its rows.
            for area in sheet.merged_cells.ranges:
                for row in grid[area.min_row : area.max_row]:
                    row[area.min_col - 1] = grid[area.min_row - 1][area.min_col - 1]
            first = first or ", ".join(map(str, next(filter(any, grid), [])))
            starts = [i for i, row in enumerate(grid[:_TITLE_ROWS]) if self._known(row)]
            if starts:
                tables[sheet.title] = list(enumerate(grid, 1))[starts[0] :]
        if len(tables) > 1:
            raise InputError(f"{self.path} has a table in sheets {', '.join(tables)}. Keep one.")
        if not tables:
            raise self._no_header(first)
        return self._table(tables.popitem()[1])

    def _split(self, lines: Sequence[str], start: int, separator: str) -> _Lines:
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
        line = start + 1
        try:
            for cells in reader:
                yield line, [_cell(cell) for cell in cells]
                line = start + reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {line}: the quotes in {lines[line - 1].strip()[:200]!r} do not "
                "pair up. Put quotes round the whole cell, and double those inside it."
            ) from error

    def _table(self, lines: _Lines, semicolons: bool = False) -> Sheet:
        (header_line, header), *body = lines
        places = locate_columns(header, self.columns)
        for column, positions in places.items():
            if len(positions) > 1:
                raise InputError(
                    f"{self.path}, line {header_line}: two columns are named {column!r}. Keep one."
                )
        self._note_misspellings(header, places)
        rows = []
        for line, cells in body:
            # Files that were joined together repeat their header.
            if all(cell == "" for cell in cells) or list(cells) == list(header):
                continue
            if extra := [cell for cell in cells[len(header) :] if cell != ""]:
                raise InputError(
                    f"{self.path}, line {line}: {extra[0]!r} lies beyond the last column. "
                    "Put quotes round any cell that holds the separator."
                )
            named = {column: cells[i] for column, (i,) in places.items() if i < len(cells)}
            rows.append(Row(self.path, line, named))
        if not rows:
            raise InputError(f"{self.path} has a header and no rows.")
        return Sheet(tuple(places), tuple(rows), semicolons)

    def _note_misspellings(self, header: Sequence[Cell], places: Mapping[str, list[int]]) -> None:
        used = {i for (i,) in places.values()}
        unused = {_fold(heading): heading for i, heading in enumerate(header) if i not in used}
        for column in self.columns.keys() - places.keys():
            if close := difflib.get_close_matches(_fold(column), unused, n=1, cutoff=0.75):
                message = f"The column {unused[close[0]]!r} of {self.path} is not used."
                warnings.warn(f"{message} Did you mean {column!r}?", stacklevel=1)

    def _known(self, headings: Iterable[object]) -> int:
        """How many of our columns a line names, if it names enough to be the header."""
        found = locate_columns(headings, self.columns)
        return len(found) if any(set(names) <= found.keys() for names in self.needed) else 0

    def _no_header(self, first: str) -> InputError:
        wanted = "; or ".join(", ".join(names) for names in self.needed)
        found = f"It begins {first[:200]!r}." if first else "It is empty."
        return MissingColumnsError(f"{self.path} needs a header with: {wanted}. {found}")

    def _json(self, text: str, line: int) -> Any:
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            at = getattr(error, "lineno", 1) - 1
            shown = text.split("\n")[at].strip()[:200]
            raise InputError(f"{self.path}, line {line + at}: {shown!r} is not JSON.") from error


def _fold(heading: object) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(heading))).casefold()


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return "" if math.isnan(value) else value
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else _EDGES.sub("", unicodedata.normalize("NFC", str(value)))


def _number(row: Row, column: str, decimal_marks: set[str]) -> float | None:
    text = row.text(column).replace("−", "-")
    if text.lower() in _NO_NUMBER:
        return None
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
        raise row.error(column, "is not a number. Write it without units or thousands marks.")
    typed = not isinstance(row.cells[column], str)
    if not typed and _MAYBE_THOUSANDS.fullmatch(text) and decimal_marks != {text[-4]}:
        digits = text[:-4] + text[-3:]
        raise row.error(column, f"could mean {digits} or {value:g}. Write {digits} or {text}0.")
    return value
