"""The comparison in the terminal."""

from dataclasses import replace

from rich.cells import cell_len

from irg_bench.compare.analysis.comparison import Comparison
from irg_bench.compare.analysis.estimates import Estimate
from irg_bench.compare.sections import LEGEND, sections, setup
from irg_bench.compare.tables import ResultTable, one_line
from irg_bench.io.terminal import console
from irg_bench.report.table import table as plain_table

_MOST_ROWS = 32
_MOST_INTERVALS = 4
_NAME_WIDTH = 10
_WIDE = 100
_FILE_WIDTH = 240


def print_comparison(comparison: Comparison) -> None:
    out = console()

    def say(text: str, style: str | None = None) -> None:
        out.print(one_line(text), style=style, soft_wrap=not out.is_terminal)

    for label, value in setup(comparison):
        say(f"{label + ':':<8}{value}")
    for notice in comparison.notices:
        say(notice, "bold")
    say(LEGEND, "dim")
    hidden = False
    for section in sections(comparison):
        out.print()
        say(section.title, "bold underline")
        for sentence in section.sentences:
            say(sentence)
        for table in section.tables:
            hidden |= table.detail
            if table.detail:
                continue
            brief = _brief(table.visible(), narrow=out.is_terminal and out.width < _WIDE)
            say(f"{brief.title}:", "italic")
            for part in _narrowed(brief):
                _print_table(part)
            if len(table.rows) > _MOST_ROWS:
                say(f"{len(table.rows) - _MOST_ROWS} more rows are in --json and -o FILE.html.")
            if table.note:
                say(table.note, "dim")
    if hidden:
        out.print()
        say("--json and -o FILE.html have every pair, turn and category.")
    out.print()
    out.print(one_line(f"Cite: {comparison.cite}"), soft_wrap=True)


def _brief(table: ResultTable, *, narrow: bool) -> ResultTable:
    """Without what repeats: a first column's names, and one number of targets for every row."""
    titles, title = [column.title for column in table.columns], table.title
    rows = [list(row) for row in table.rows]
    for above, row in zip(table.rows, rows[1:], strict=False):
        if row[0] == above[0] and titles[0] != "A":
            row[0] = ""
    if "Targets" in titles and len(counts := {row[titles.index("Targets")] for row in rows}) == 1:
        title += f" ({counts.pop()} target(s) each)"
        for row in rows:
            row[titles.index("Targets")] = ""
    if narrow and "Least" in titles:  # The widest tables; the range says more than the count.
        for row in rows:
            row[titles.index("Pairs")] = ""
    return replace(table, title=title, rows=rows).trimmed()


def _narrowed(table: ResultTable) -> list[ResultTable]:
    """A table with many intervals across, as several that repeat its columns of names."""
    columns = range(len(table.columns))
    names = [n for n in columns if table.columns[n].kind == "name"]
    figures = [n for n in columns if n not in names]
    if sum(isinstance(cell, Estimate) for cell in table.rows[0]) <= _MOST_INTERVALS + 1:
        return [table]
    return [
        table.with_columns(names + figures[start : start + _MOST_INTERVALS])
        for start in range(0, len(figures), _MOST_INTERVALS)
    ]


def _print_table(table: ResultTable) -> None:
    out, rows = console(), table.worded()[:_MOST_ROWS]
    if not out.is_terminal:  # A file has no width, and is easier to search with one line a row.
        out.width = _FILE_WIDTH
    names = [column.kind == "name" for column in table.columns]

    def widths(gap: str) -> list[int]:
        """The least that each column needs: names may wrap, but a figure is never broken."""
        needed = []
        for n, column in enumerate(table.columns):
            texts = [line for row in rows for line in gap.join(filter(None, row[n])).split("\n")]
            longest = max(map(cell_len, [*texts, *column.title.split()]))
            needed.append(min(longest, _NAME_WIDTH) if names[n] else longest)
        return needed

    def total(gap: str) -> int:
        return sum(widths(gap)) + 2 * len(names)

    # On a narrow terminal an interval goes under its figure.
    gap = " " if total(" ") + _NAME_WIDTH <= out.width else "\n"
    made = plain_table(
        [one_line(column.title) for column in table.columns],
        [[gap.join(filter(None, cell)) for cell in row] for row in rows],
    )
    made.padding, made.show_edge = (0, 1, 0, 0), False
    for column, is_name, width in zip(made.columns, names, widths(gap), strict=True):
        column.justify, column.width = ("left", None) if is_name else ("right", width)
    out.width = max(out.width, total(gap))
    out.print(made)
