"""`irg pack`, and the options that it shares with `irg submit`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from irg_bench.cli.games import OwnGame
from irg_bench.cli.score import RunArgument
from irg_bench.errors import InputError

if TYPE_CHECKING:
    from irg_bench.archive import Archive, Submission

Answer = Literal["yes", "no"] | None

NameOption = Annotated[
    list[str] | None,
    typer.Option(
        "--name",
        metavar="ROLE=NAME",
        help="A display name, as in describer='My model'. Repeatable.",
    ),
]
TrainedOption = Annotated[
    Answer, typer.Option(help="Was any player trained or tuned on irg-bench's data?")
]
JudgeUsedOption = Annotated[Answer, typer.Option(help="Was the judge used during play?")]
NotesOption = Annotated[str, typer.Option(metavar="TEXT", help="Shown with the entry.")]
TargetsOption = Annotated[
    str | None,
    typer.Option(metavar="SOURCE", help="The run's targets, if they are not the shipped ones."),
]


def pack(
    folder: RunArgument,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="FILE.zip", help="The archive to write.")
    ],
    names: NameOption = None,
    trained_on_data: TrainedOption = None,
    judge_used: JudgeUsedOption = None,
    notes: NotesOption = "",
    targets: TargetsOption = None,
    game: OwnGame = None,
) -> None:
    """Pack a run into a zip archive for a leaderboard, and validate it."""
    from rich.filesize import decimal

    submission = stated(names, trained_on_data, judge_used, notes)
    packed(folder.expanduser(), out.expanduser(), submission, targets)
    print(f"Wrote {out} ({decimal(out.expanduser().stat().st_size)}).")


def stated(names: list[str] | None, trained: Answer, judged: Answer, notes: str) -> "Submission":
    from irg_bench.archive import Submission

    return Submission(
        names=names_by_role(names),
        trained_on_data=trained or "not stated",
        judge_used=judged or "not stated",
        notes=notes,
    )


def names_by_role(names: list[str] | None) -> dict[str, str]:
    by_role: dict[str, str] = {}
    for given in names or []:
        role, equals, name = given.partition("=")
        if not equals or role.strip() in by_role:
            raise InputError("Give --name as ROLE=NAME, once a role: --name describer='My model'.")
        by_role[role.strip()] = name
    return by_role


def packed(folder: Path, out: Path, submission: "Submission", targets: str | None) -> "Archive":
    from irg_bench.archive.packing import pack
    from irg_bench.runs.folder import RunFolder

    archive = pack(RunFolder.open(folder), out, submission, targets or None)
    describe(archive)
    if targets:
        print("A board accepts it only if it was given the same --targets.")
    judged = bool(archive.game.renderings)
    if "not stated" in (submission.trained_on_data, judged and submission.judge_used):
        hint = "Use --trained-on-data yes|no" + " and --judge-used yes|no" * judged + "."
        print(f"The board will show what is not stated as such. {hint}", file=sys.stderr)
    return archive


def describe(archive: "Archive") -> None:
    from irg_bench.io.terminal import printable

    submission = archive.submission
    baselines = {role for role, player in archive.manifest.players.items() if player["baseline"]}
    lines = [
        *(
            f"{role.capitalize()}: {name}" + (" (baseline)" if role in baselines else "")
            for role, name in submission.names.items()
        ),
        f"Trained on irg-bench's data: {submission.trained_on_data}",
        *[f"Judge used during play: {submission.judge_used}"] * bool(archive.game.renderings),
        f"Episodes: {len(archive.episodes())}",
        f"Content id: {archive.content_id}",
    ]
    if archive.unranked_because:
        lines.append("The archive is valid, but a board will not rank it:")
        lines += [f"  - {reason}" for reason in archive.unranked_because]
    else:
        track = archive.game.track_of(archive.manifest.dataset.config)
        lines.append(
            f"The archive is valid and can be ranked: a complete run of the {track.name} track."
        )
    print(printable("\n".join(lines)))
