"""`irg leaderboard`: run a board, and maintain it."""

import contextlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from irg_bench.cli.pack import JudgeUsedOption, NameOption, TrainedOption, names_by_role
from irg_bench.errors import InputError

if TYPE_CHECKING:
    from leaderboard.board import Board

app = typer.Typer(help="Run and maintain a leaderboard.", no_args_is_help=True)

StoreOption = Annotated[Path, typer.Option(metavar="DIR", help="The board's folder.")]
IdArgument = Annotated[
    str, typer.Argument(metavar="ID", help="An entry's id, or its first six characters.")
]
ReasonOption = Annotated[str, typer.Option(metavar="TEXT", help="Shown on the entry's page.")]
TargetsOption = Annotated[
    str | None,
    typer.Option(
        metavar="SOURCE",
        help="Also accept runs on these targets, named as for irg run. The board remembers them.",
    ),
]


def _open(store: Path, *, create: bool = False, targets: str | None = None) -> "Board":
    from leaderboard.board import Board

    board = Board(store)
    if not create and not board.store.path.is_dir():
        raise InputError(f"There is no board in {store}. Start one with serve or add.")
    if targets is not None:
        board.accept_targets(targets)
    return board


@app.command()
def serve(
    store: StoreOption,
    host: Annotated[str, typer.Option(help="Use 0.0.0.0 to allow other machines.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="Use 0 for any free port.")] = 7860,
    targets: TargetsOption = None,
) -> None:
    """Serve the board, and score submissions as they arrive."""
    try:
        from leaderboard.pages import server
    except ModuleNotFoundError as error:
        raise InputError(
            f"Serving needs {error.name}. Install irg-bench with its extra: irg-bench[leaderboard]"
        ) from None
    server.serve(_open(store, create=True, targets=targets).store.path, host=host, port=port)


@app.command()
def add(
    archive: Annotated[Path, typer.Argument(metavar="FILE.zip", help="An archive from irg pack.")],
    store: StoreOption,
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its submitter, who cannot vote on it.")
    ] = None,
    targets: TargetsOption = None,
) -> None:
    """Add an archive to the board and score it."""
    from irg_bench.archive.submitting import FIRST_STAYS
    from irg_bench.io.progress import Progress
    from leaderboard.listing import print_entry
    from leaderboard.rescoring import judge_failed, score_entry

    board = _open(store, create=True, targets=targets)
    receipt = board.submit(archive.expanduser(), user)
    known = f"Already on the board as {receipt.id}. {FIRST_STAYS}"
    typer.echo(known if receipt.duplicate else f"Stored as {receipt.id}.")
    with contextlib.redirect_stdout(sys.stderr):  # some judges' libraries print as they load
        scores = score_entry(board, board.row(receipt.id).entry, board.judge(), Progress())
    print_entry(board.row(receipt.id))
    if judge_failed(scores):
        raise typer.Exit(1)


@app.command()
def show(
    store: StoreOption,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print the ranking, and the entries that are not in it."""
    from leaderboard import listing, results

    with contextlib.redirect_stdout(sys.stderr):
        standings = _open(store).standings()
    if as_json:
        print(json.dumps(results.as_json(standings), indent=2, allow_nan=False))
    else:
        listing.print_standings(standings)


@app.command()
def rescore(
    store: StoreOption,
    judge: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Default: the newest version of the board's judge."),
    ] = None,
    targets: TargetsOption = None,
) -> None:
    """Check and score every entry again, then rank by this judge. Old tables are kept."""
    from irg_bench.io.terminal import printable
    from leaderboard import listing, maintenance

    board = _open(store, create=True, targets=targets)
    if undone := maintenance.rescore(board, judge):
        typer.echo(printable("\n".join(undone)), err=True)
        raise typer.Exit(1)
    listing.print_standings(board.standings())


@app.command()
def export(
    store: StoreOption,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="DIR", help="The site's folder.")
    ] = Path("site"),
) -> None:
    """Write the ranking as a static site."""
    from leaderboard.pages.site import write_site

    typer.echo(f"Wrote {write_site(_open(store), out.expanduser())}")


@app.command()
def votes(
    store: StoreOption,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="A new folder.")],
) -> None:
    """Export visitors' votes as a study folder, for --preferences."""
    from leaderboard.votes import write_study

    count = write_study(_open(store), out.expanduser())
    typer.echo(f"Wrote {count} vote(s). Use them with --preferences board={out}")


@app.command()
def clear(id: IdArgument, store: StoreOption, reason: ReasonOption = "") -> None:
    """Clear an entry's copy flag, so that it is ranked."""
    from leaderboard.listing import print_entry
    from leaderboard.records import Decision

    board = _open(store)
    id = board.whole_id(id)
    if not board.row(id).flags:
        raise InputError(f"{id} has no flag to clear; it is {board.row(id).status}.")
    board.decide(Decision(action="clear", entry=id, reason=reason))
    print_entry(board.row(id))


@app.command()
def hide(
    id: IdArgument,
    store: StoreOption,
    reason: ReasonOption = "",
    undo: Annotated[bool, typer.Option("--undo", help="Show it again.")] = False,
) -> None:
    """Hide an entry from all pages and downloads. Its files are kept."""
    from leaderboard.listing import print_entry
    from leaderboard.records import Decision

    board = _open(store)
    id = board.whole_id(id)
    board.decide(Decision(action="unhide" if undo else "hide", entry=id, reason=reason))
    print_entry(board.row(id))


@app.command()
def correct(
    id: IdArgument,
    store: StoreOption,
    names: NameOption = None,
    trained_on_data: TrainedOption = None,
    judge_used: JudgeUsedOption = None,
    notes: Annotated[str | None, typer.Option(metavar="TEXT", help="The new notes.")] = None,
) -> None:
    """Change an entry's display names, statements or notes. The change is recorded."""
    from leaderboard.listing import print_entry

    board = _open(store)
    id = board.whole_id(id)
    stated = {"trained_on_data": trained_on_data, "judge_used": judge_used, "notes": notes}
    changes = {name: value for name, value in stated.items() if value is not None}
    board.correct(id, {**changes, "names": names_by_role(names)})
    print_entry(board.row(id))


@app.command()
def verify(
    id: IdArgument,
    run: Annotated[
        Path, typer.Argument(metavar="DIR|FILE.zip", help="The re-run's folder or archive.")
    ],
    store: StoreOption,
    targets: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="The private targets, for an archive.")
    ] = None,
) -> None:
    """Verify an entry with your own run of its players on private targets."""
    from leaderboard import listing, maintenance

    board = _open(store)
    id = board.whole_id(id)
    maintenance.verify(board, id, run.expanduser(), targets)
    listing.print_entry(board.row(id))
