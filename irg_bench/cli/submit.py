"""`irg submit`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from irg_bench.cli.games import OwnGame
from irg_bench.cli.pack import (
    JudgeUsedOption,
    NameOption,
    NotesOption,
    TargetsOption,
    TrainedOption,
    describe,
    packed,
    stated,
)
from irg_bench.errors import InputError


def submit(
    source: Annotated[
        Path, typer.Argument(metavar="DIR|FILE.zip", help="A run folder or an archive.")
    ],
    to: Annotated[
        str,
        typer.Option(metavar="URL|OWNER/REPO", help="A running board, or its submissions dataset."),
    ],
    names: NameOption = None,
    trained_on_data: TrainedOption = None,
    judge_used: JudgeUsedOption = None,
    notes: NotesOption = "",
    targets: TargetsOption = None,
    game: OwnGame = None,
    send_token: Annotated[
        bool,
        typer.Option("--send-token", help="Sign in to the board with your Hub token."),
    ] = False,
) -> None:
    """Send a run to a leaderboard, and print where to follow the result."""
    from irg_bench.archive import Submission, open_archive
    from irg_bench.archive.submitting import destination
    from irg_bench.io.terminal import printable

    source = source.expanduser()
    submission = stated(names, trained_on_data, judge_used, notes)
    board = destination(to, send_token=send_token)
    with tempfile.TemporaryDirectory() as scratch:
        if source.is_dir():
            file = Path(scratch) / "run.zip"
            archive = packed(source, file, submission, targets)
        elif submission != Submission():
            raise InputError(
                "An archive already holds its names, statements and notes. "
                "To change them, give the run folder."
            )
        else:
            file = source
            with open_archive(file, targets or None) as archive:
                describe(archive)
        receipt = board.send(file, archive.content_id)
    print(printable(f"{receipt.message}\nFollow it at {receipt.url}"))
