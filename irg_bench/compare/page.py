"""The comparison's page, one HTML file, and the folder of figures and tables beside it."""

import json
from pathlib import Path

from irg_bench.compare.analysis.comparison import Comparison
from irg_bench.compare.figures import plots
from irg_bench.compare.gallery import gallery
from irg_bench.compare.sections import LEGEND, PICTURES, picture_section, sections, setup
from irg_bench.compare.tables import as_csv, as_latex, with_levels
from irg_bench.errors import InputError
from irg_bench.io.files import write_atomic
from irg_bench.report.page import template

_RESULTS = "comparison.json"


def write_page(comparison: Comparison, html: Path) -> str:
    """Returns what to tell the user."""
    folder = html.with_name(f"{html.stem}-files")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and the figures would go there. Give another -o.")
    parts, figures = sections(comparison), plots(comparison)
    if pictures := gallery(comparison):
        figures[PICTURES] = pictures
        parts.append(picture_section(comparison))
    levels = {row.label: row.levels for row in comparison.conditions}
    files: dict[str, bytes] = {}
    for table in (table for section in parts for table in section.tables):
        files[f"{table.name}.csv"] = as_csv(with_levels(table, levels, comparison.cite))
        files[f"{table.name}.tex"] = as_latex(table.visible(), comparison.cite)
    for plot in (plot for own in figures.values() for plot in own):
        files |= {f"{plot.name}.{kind}": data for kind, data in plot.files.items()}
    page = template("comparison.html").render(
        comparison=comparison,
        setup=setup(comparison),
        legend=LEGEND,
        sections=parts,
        figures=figures,
        folder=folder.name,
    )
    # A figure left from an earlier comparison would pass for one of this.
    for name in _written_before(folder) - files.keys():
        (folder / name).unlink(missing_ok=True)
    results = {**comparison.as_json(), "files": sorted(files)}
    files[_RESULTS] = json.dumps(results, indent=2, allow_nan=False).encode()
    for name, data in files.items():
        write_atomic(folder / name, data)
    write_atomic(html, page.encode(errors="replace"))
    return f"Report: {html.absolute()}\nFigures and tables: {folder.absolute()}"


def _written_before(folder: Path) -> set[str]:
    try:
        listed = set(json.loads((folder / _RESULTS).read_bytes())["files"])
    except (OSError, ValueError, LookupError, TypeError):
        return set()
    return {file.name for file in folder.iterdir() if file.is_file()} & listed
