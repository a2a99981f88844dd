"""The `irg` command. Each file here is one command, and imports what it needs when it runs."""

import gc
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

from irg_bench import __version__
from irg_bench.cli import dataset, leaderboard, run
from irg_bench.cli.compare import compare
from irg_bench.cli.games import prompts
from irg_bench.cli.judge import app as judge_app
from irg_bench.cli.pack import pack
from irg_bench.cli.publish import publish
from irg_bench.cli.report import report
from irg_bench.cli.score import score
from irg_bench.cli.submit import submit
from irg_bench.cli.vote import vote
from irg_bench.errors import InputError
from irg_bench.io.terminal import escape_what_cannot_be_encoded, printable

app = typer.Typer(
    help="How well can a describer talk an image generator into redrawing a picture?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"irg-bench {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


app.command(context_settings=run.CONTEXT)(run.run)
app.command()(score)
app.command()(report)
app.command()(prompts)
app.add_typer(judge_app, name="judge")
app.command()(compare)
app.command()(vote)
app.command()(pack)
app.command()(submit)
app.command()(publish)
app.add_typer(dataset.app, name="dataset")
app.add_typer(leaderboard.app, name="leaderboard")


def main(arguments: Sequence[str] | None = None) -> None:
    # A notice is for the user, who has no use for the line of our code that raised it.
    warnings.formatwarning = lambda message, *where, **line: f"Warning: {message}\n"
    escape_what_cannot_be_encoded()
    gc.set_threshold(20_000)  # at Python's 700, a fifth of start-up goes on collecting garbage
    try:
        app(arguments, prog_name="irg")
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        print(f"Error: {error.strerror or error}{where}", file=sys.stderr)
        wrong_path = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)
        sys.exit(2 if isinstance(error, (*wrong_path, PermissionError)) else 1)
