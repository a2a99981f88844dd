"""The ranking as a static site, which any file host can serve."""

import re
from pathlib import Path

from irg_bench.errors import InputError
from irg_bench.io.files import write_atomic
from leaderboard import results
from leaderboard.board import Board
from leaderboard.pages import views

_ENTRY_PAGE = re.compile(r"[0-9a-f]{16}\.html")
_DOWNLOAD = re.compile(r"[0-9a-f]{12}-[0-9a-f]{12}\.(csv|parquet)")
_MARK = b'<meta name="generator" content="irg-bench">'


def write_site(board: Board, folder: Path) -> Path:
    """Write the site, or bring an earlier export up to date. Returns its front page."""
    standings, index = board.standings(), folder / "index.html"
    if index.exists() and _MARK not in index.read_bytes():
        raise InputError(f"{index} is not an earlier export, so it is kept. Choose another --out.")
    rows = {id: row for id, row in standings.rows.items() if row.status != "hidden"}
    for id, row in rows.items():
        parts = [views.entry(standings, row, static=True)]
        page = views.document(row.entry.title, parts, home="../index.html")
        write_atomic(folder / views.entry_link(id, static=True), page.encode())
    # The page of an entry that has since been hidden must not stay up.
    for file in folder.glob("submissions/*.html"):
        if _ENTRY_PAGE.fullmatch(file.name) and file.stem not in rows:
            file.unlink()
    for file in folder.glob("tables/*.*"):
        if _DOWNLOAD.fullmatch(file.name):
            file.unlink()
    for name, listed in [
        ("results", results.all_rows(standings)),
        *((f"tables/{table.key}", table.rows) for table in standings.tables),
    ]:
        write_atomic(folder / f"{name}.csv", results.as_csv(listed))
        write_atomic(folder / f"{name}.parquet", results.as_parquet(listed))

    parts = [] if standings.tables else [views.ranking(standings, None, static=True)]
    for table in standings.tables:
        parts.append(views.ranking(standings, table, static=True))
        if table in standings.current:
            parts += [views.grid(table, static=True)] * (len(table.rows[0].entry.names) > 1)
            parts.append(views.curves(table.rows[: views.MOST_CURVES]))
    parts += [views.unranked(standings.unranked, static=True), views.about(standings, static=True)]
    write_atomic(index, views.document("Leaderboard", parts).encode())
    return index
