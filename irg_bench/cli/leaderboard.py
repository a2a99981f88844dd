"""`irg leaderboard`: run a board, and maintain it."""

import contextlib
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from irg_bench.errors import InputError

if TYPE_CHECKING:
    from leaderboard.board import Board

app = typer.Typer(help="Run a leaderboard, and maintain it.", no_args_is_help=True)

StoreOption = Annotated[Path, typer.Option(metavar="DIR", help="The board's folder.")]
IdArgument = Annotated[str, typer.Argument(metavar="ID", help="An entry, as show lists it.")]
ReasonOption = Annotated[str, typer.Option(metavar="TEXT", help="Shown on the entry's page.")]


def _open(store: Path, *, create: bool = False) -> "Board":
    from leaderboard.board import Board

    board = Board(store)
    if not create and not board.store.path.is_dir():
        raise InputError(f"There is no board in {store}. Start one with serve or add.")
    return board


@app.command()
def serve(
    store: StoreOption,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 7860,
) -> None:
    """Serve the board, and score submissions as they come."""
    try:
        from leaderboard.pages import server
    except ModuleNotFoundError as error:
        raise InputError(
            f"Serving needs {error.name}. Install irg-bench with its extra: irg-bench[leaderboard]"
        ) from None
    server.serve(store, host=host, port=port)


@app.command()
def add(
    archive: Annotated[Path, typer.Argument(metavar="FILE.zip", help="From irg pack.")],
    store: StoreOption,
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="Its submitter, who cannot vote on it.")
    ] = None,
) -> None:
    """Take an archive in and score it, as the web form does."""
    from irg_bench.archive.submitting import FIRST_STAYS
    from irg_bench.io.progress import Progress
    from leaderboard.listing import print_entry
    from leaderboard.rescoring import judge_failed, score_entry

    board = _open(store, create=True)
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
        typer.Option(metavar="NAME", help="As for irg score. Default: the board's, at its newest."),
    ] = None,
) -> None:
    """Score every entry with a judge, then rank by it. Earlier scores are kept."""
    from irg_bench.io.terminal import printable
    from leaderboard import listing, maintenance

    board = _open(store, create=True)
    if undone := maintenance.rescore(board, judge):
        typer.echo(printable("\n".join(undone)), err=True)
        typer.echo("The board's judge is unchanged. The same command tries again.", err=True)
        raise typer.Exit(1)
    listing.print_standings(board.standings())


@app.command()
def export(
    store: StoreOption,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR")] = Path("site"),
) -> None:
    """Write the ranking as a static site."""
    from leaderboard.pages.site import write_site

    typer.echo(f"Wrote {write_site(_open(store), out.expanduser())}")


@app.command()
def votes(
    store: StoreOption,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="A new folder.")],
) -> None:
    """Write visitors' votes as a study, which --preferences reads."""
    from leaderboard.votes import write_study

    count = write_study(_open(store), out.expanduser())
    typer.echo(f"Wrote {count} vote(s). Use them with --preferences board={out}")


@app.command()
def clear(id: IdArgument, store: StoreOption, reason: ReasonOption = "") -> None:
    """Let an entry that was flagged as a copy into the ranking."""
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
    """Take an entry off every page and download. Its files stay."""
    from leaderboard.listing import print_entry
    from leaderboard.records import Decision

    board = _open(store)
    id = board.whole_id(id)
    board.decide(Decision(action="unhide" if undo else "hide", entry=id, reason=reason))
    print_entry(board.row(id))


@app.command()
def verify(
    id: IdArgument,
    run: Annotated[Path, typer.Argument(metavar="DIR|FILE.zip", help="The re-run.")],
    store: StoreOption,
    targets: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="The private targets, for an archive.")
    ] = None,
) -> None:
    """Attach your re-run of an entry's players on privately seeded targets."""
    from leaderboard import listing, maintenance

    board = _open(store)
    id = board.whole_id(id)
    maintenance.verify(board, id, run.expanduser(), targets)
    listing.print_entry(board.row(id))
