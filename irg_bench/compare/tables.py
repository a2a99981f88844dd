"""A table of results, and its forms: text, CSV and LaTeX."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from irg_bench.compare.analysis.conditions import Level
from irg_bench.compare.analysis.estimates import Estimate
from irg_bench.report import formatting

Cell: TypeAlias = str | float | Estimate | None
Kind: TypeAlias = Literal["name", "count", "score", "share", "fine share", "ratio", "p"]

# "<" and "|" would come out as other signs, and a "[" after a row's end is read as a length.
_LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "×": r"$\times$",
    "−": "$-$",
    "–": "--",
    "…": r"\dots{}",
}


@dataclass(frozen=True)
class Column:
    title: str
    kind: Kind = "name"
    #: Its cells are conditions' labels. The CSV adds their roles and settings, with this prefix.
    levels: str | None = None
    csv_only: bool = False


CONDITION = Column("Condition", levels="")


@dataclass(frozen=True)
class ResultTable:
    #: Its files' name.
    name: str
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    #: The terminal leaves it out, and the page folds it.
    detail: bool = False

    def trimmed(self) -> "ResultTable":
        """Without the columns of names that are all empty."""
        kept = [n for n in range(len(self.columns)) if any(row[n] != "" for row in self.rows)]
        return self.with_columns(kept)

    def visible(self) -> "ResultTable":
        return self.with_columns([n for n, own in enumerate(self.columns) if not own.csv_only])

    def with_columns(self, kept: Sequence[int]) -> "ResultTable":
        rows = [[row[n] for n in kept] for row in self.rows]
        columns = [self.columns[n] for n in kept]
        return replace(self, columns=columns, rows=rows)

    def worded(self) -> list[list[tuple[str, str]]]:
        """Each cell's text, and that of its interval."""
        return [
            [_parts(cell, column.kind) for cell, column in zip(row, self.columns, strict=True)]
            for row in self.rows
        ]


def shown(cell: Cell, kind: Kind = "score") -> str:
    return " ".join(filter(None, _parts(cell, kind)))


def one_line(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def _parts(cell: Cell, kind: Kind) -> tuple[str, str]:
    if not isinstance(cell, Estimate):
        return _value(cell, kind), ""
    bounds = [_value(bound, kind).rstrip("%") for bound in cell.ci95 or ()]
    return _value(cell.value, kind), f"[{', '.join(bounds)}]" if bounds else ""


def _value(value: str | float | None, kind: Kind) -> str:
    if value is None:
        return formatting.NONE
    if isinstance(value, str) or kind == "name":
        return one_line(str(value))
    match kind:
        case "count":
            return f"{value:,}"
        case "share":
            return f"{round(100 * value)}%"
        case "fine share":
            return f"{formatting.number(100 * value)}%"
        case "ratio":
            return f"{round(value, 2) + 0.0:.2f}"
        case "p":
            return "<0.001" if value < 0.001 else f"{value:.3f}"
    return formatting.number(value)


def with_levels(
    table: ResultTable, levels: Mapping[str, Mapping[str, Level]], cite: str
) -> ResultTable:
    """Add a column for each role and setting of the rows' conditions, and one for `cite`."""
    names = list(next(iter(levels.values())))
    added = [
        (n, c, name) for n, c in enumerate(table.columns) if c.levels is not None for name in names
    ]
    columns = [
        *table.columns,
        *(Column(f"{c.levels}{name}") for _, c, name in added),
        Column("cite"),
    ]
    rows = [
        [*row, *(levels[str(row[n])][name] for n, _, name in added), cite] for row in table.rows
    ]
    return replace(table, columns=columns, rows=rows)


def as_csv(table: ResultTable) -> bytes:
    """Figures are not rounded, shares run from 0 to 1, and an interval is two columns."""
    wide = [any(isinstance(r[n], Estimate) for r in table.rows) for n in range(len(table.columns))]
    lines: list[list[str | float | None]] = [
        [
            column.title + part
            for column, bounded in zip(table.columns, wide, strict=True)
            for part in (("", " low", " high") if bounded else ("",))
        ]
    ]
    for row in table.rows:
        lines.append([])
        for cell, bounded in zip(row, wide, strict=True):
            value, bounds = (cell.value, cell.ci95) if isinstance(cell, Estimate) else (cell, None)
            lines[-1] += [value, *(bounds or (None, None))] if bounded else [value]
    text = io.StringIO()
    csv.writer(text).writerows([_inert(v) if isinstance(v, str) else v for v in r] for r in lines)
    return text.getvalue().encode(errors="replace")


def _inert(text: str) -> str:
    # A spreadsheet would run it as a formula.
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + one_line(text)


def as_latex(table: ResultTable, cite: str) -> bytes:
    """A `tabular` alone, so that the paper chooses the float, the size and the caption."""

    def cell(value: str, bounds: str, column: Column) -> str:
        if column.kind != "name":
            value, bounds = (re.sub(r"-(?=\d)", "−", part) for part in (value, bounds))
        return _latex(value) + (rf" {{\scriptsize {_latex(bounds)}}}" if bounds else "")

    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    alignment = "".join("l" if column.kind == "name" else "r" for column in table.columns)
    lines = [
        f"% {one_line(table.title)}. {one_line(table.note)}".rstrip(),
        f"% {one_line(cite)}",
        r"% Brackets are 95% intervals. Needs \usepackage{booktabs}.",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        line([_latex(one_line(column.title)) for column in table.columns]),
        r"\midrule",
        *(
            line([cell(*parts, column) for parts, column in zip(row, table.columns, strict=True)])
            for row in table.worded()
        ),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join([*lines, ""]).encode(errors="replace")


def _latex(text: str) -> str:
    return "".join(_LATEX.get(sign, sign) for sign in text)
