"""The `irg` command. Each file here is one command, and imports what it needs when it runs."""

import sys
from collections.abc import Sequence

import typer

from irg_bench.errors import InputError

app = typer.Typer(
    help="How well can a describer talk an image generator into redrawing a picture?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="irg")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        where = f": {error.filename}" if error.filename else ""
        print(f"Error: {error.strerror or error}{where}", file=sys.stderr)
        wrong_path = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError)
        sys.exit(2 if isinstance(error, (*wrong_path, PermissionError)) else 1)
