"""`irg dataset build`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(
    help="Build the release, a fresh set or a training split.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@app.command()
def build(
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR", help="Output folder: new, empty, or an earlier build to replace."
        ),
    ],
    seed: Annotated[
        int | None,
        typer.Option(
            min=0,
            metavar="N",
            help="Generate fresh targets from this seed, with no real pictures. "
            "Default: rebuild the shipped release.",
        ),
    ] = None,
    train: Annotated[
        int,
        typer.Option(
            min=0,
            metavar="N",
            help="Add a train split of N generated targets to each of the targets and frontier "
            "configs.",
        ),
    ] = 0,
    config: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Build only this config: targets (the standard track), frontier, structures or "
            "grounding. May be repeated. Default: all.",
        ),
    ] = None,
    preferences: Annotated[
        list[str] | None,
        typer.Option(metavar="SOURCE", help="Add human votes from this source. May be repeated."),
    ] = None,
) -> None:
    """Build a dataset folder for load_dataset or irg run --targets."""
    from dataset_builder.assembly import build_dataset, differing_from_release
    from dataset_builder.preferences import LOCAL_FOLDER

    out = out.expanduser()
    parts = build_dataset(
        out,
        seed=seed,
        train=train,
        configs=config or (),
        preferences=preferences or (),
        progress=_progress,
    )
    for part in parts:
        print(f"{part.config:12} {part.split:10} {part.rows:>7,} rows  {part.content_hash[:12]}")
    if seed is None and (differing := differing_from_release(parts)):
        print(
            f"These configs differ from the shipped release: {', '.join(differing)}. Another "
            "matplotlib or Pillow can cause this. Scores on the two are not ranked together."
        )
    elif seed is None:
        print("The test and dev targets are identical to the shipped release.")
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
