"""Comparing run folders: in the terminal, and as a page with figures and tables for a paper."""

from collections.abc import Sequence
from pathlib import Path

from irg_bench.compare.reading import compare_folders
from irg_bench.compare.terminal import print_comparison
from irg_bench.io.progress import Progress
from irg_bench.players.limits import Gate

__all__ = ["compare_folders", "print_comparison", "write_comparison"]


def write_comparison(
    folders: Sequence[Path], html: Path, progress: Progress, judge: str | None, gate: Gate
) -> None:
    """Print the comparison and write its page, figures and tables."""
    from irg_bench.compare.page import write_page

    comparison = compare_folders(folders, [judge] if judge else [], progress, gate)
    print_comparison(comparison)
    print(write_page(comparison, html))
