"""`irg publish`."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

_BOARD_TOKEN = "IRG_BOARD_TOKEN"


def publish(
    owner: Annotated[str, typer.Option(metavar="NAME", help="Your Hub account or organisation.")],
    preferences: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SOURCE",
            help="Include this source's human votes, if its licence allows. Repeatable.",
        ),
    ] = None,
    free_plan: Annotated[
        bool,
        typer.Option(
            "--free-plan", help="Leave out the board and the demo, which need a paid Hub plan."
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Upload nothing; write the files to --out.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A new or empty folder, for --dry-run.")
    ] = None,
) -> None:
    """Create or update the dataset, judge, metric and leaderboard on the Hugging Face Hub."""
    from dataset_builder.for_upload import write_for_upload
    from irg_bench.errors import InputError
    from leaderboard.publish import requirements
    from leaderboard.publish.benchmark import ALLOW_LIST
    from leaderboard.publish.folders import write_folders
    from leaderboard.publish.repositories import repositories
    from leaderboard.publish.upload import sign_in, upload

    repos = repositories(owner, free_plan=free_plan)
    if dry_run != (out is not None):
        raise InputError("--dry-run and --out go together. Give both, or neither to upload.")
    out = out and out.expanduser()
    if out and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is in use. Give --out a new or empty folder.")
    api = None if dry_run else sign_in(owner)
    if api and "board" in repos:
        needs = requirements.space_requirements() + requirements.platform_requirements()
        requirements.check_resolves(needs)

    def write_dataset(folder: Path) -> None:
        write_for_upload(folder, preferences or (), repos["dataset"].id)

    with tempfile.TemporaryDirectory() as scratch:
        write_folders(Path(scratch), repos, write_dataset)
        if api:
            for line in upload(api, Path(scratch), repos, os.environ.get(_BOARD_TOKEN)):
                print(line, flush=True)
        elif out:
            for role, repo in repos.items():
                shutil.copytree(Path(scratch, repo.folder), out / repo.folder)
                print(f"{role:12} {out / repo.folder}  would be {repo.path}")
    print(ALLOW_LIST)
    if api and "board" in repos and not os.environ.get(_BOARD_TOKEN):
        print(
            f"The board starts once it has a token that can write to {repos['store'].id} and "
            f"{repos['submissions'].id}. Unless you have done so, publish again with that token in "
            f"{_BOARD_TOKEN}, or add it to the Space as the secret HF_TOKEN."
        )
