"""`irg dataset build`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(help="Build the dataset.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def build(
    out: Annotated[
        Path,
        typer.Option(metavar="DIR", help="A new or empty folder, or an earlier build to replace."),
    ],
    seed: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help="Make fresh, unseen targets for every game. Without it, the release.",
        ),
    ] = None,
    train: Annotated[
        int, typer.Option(min=0, metavar="N", help="Add a training split of N targets in all.")
    ] = 0,
    preferences: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="Add human votes from this source. May be repeated."),
    ] = None,
) -> None:
    """Write a folder that load_dataset and --targets open."""
    from dataset_builder.assembly import build_dataset, matches_release
    from dataset_builder.preferences import LOCAL_FOLDER

    out = out.expanduser()
    parts = build_dataset(
        out, seed=seed, train=train, preferences=preferences or (), progress=_progress
    )
    for part in parts:
        print(f"{part.config:12} {part.split:10} {part.rows:>7,} rows  {part.content_hash[:12]}")
    if seed is None and matches_release(parts):
        print("The test and dev targets are identical to the shipped release.")
    elif seed is None:
        print(
            "The test and dev targets differ from the shipped release, as they may under another "
            "matplotlib or Pillow. Scores on the two are not ranked together."
        )
    if (out / LOCAL_FOLDER).exists():
        print(f"{out / LOCAL_FOLDER} holds sources that may not be republished. Do not upload it.")
    print(f"Wrote {out}")


def _progress(rows: Iterable[dict[str, Any]], split: str, count: int) -> Iterable[dict[str, Any]]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    if not console.is_terminal:
        console.print(f"Drawing {split}: {count:,} targets")
        return rows
    return track(rows, f"Drawing {split}", total=count, console=console, transient=True)
