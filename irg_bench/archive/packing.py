"""Packing a run folder: only what a board needs, checked as the board will check it."""

import json
import os
import uuid
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from irg_bench.archive.format import (
    EPISODES,
    FORMAT_VERSION,
    HEADER,
    CallRecord,
    Header,
    Submission,
)
from irg_bench.archive.privacy import public_name, public_options, public_text, public_versions
from irg_bench.archive.problems import Problems, some
from irg_bench.archive.reading import Archive, open_archive
from irg_bench.archive.records import checked
from irg_bench.archive.replay import replay
from irg_bench.archive.targets import Source
from irg_bench.errors import InputError, unknown
from irg_bench.games.episode import Turn
from irg_bench.games.game import derive_seed
from irg_bench.images import png_bytes
from irg_bench.io.files import PARTIAL_SUFFIX
from irg_bench.runs.folder import RunFolder
from irg_bench.runs.log import Log

_IMAGE = "images/{}.png"


def pack(run: RunFolder, out: Path, submission: Submission, targets: Source = None) -> Archive:
    """Write `out` and return it, closed; or raise `Refused` and leave `out` as it was."""
    if out.suffix.lower() != ".zip" or out.is_dir():
        raise InputError(f"{out} is not the name of a zip file. Give one, as in -o run.zip.")
    header = _header(run, submission)
    out.parent.mkdir(parents=True, exist_ok=True)
    partial = out.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            with zipfile.ZipFile(file, "w") as zipped:
                _write(zipped, run, header)
            file.flush()
            os.fsync(file.fileno())
        archive = open_archive(partial, targets)
        archive.close()
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)
    return archive


def _write(zipped: zipfile.ZipFile, run: RunFolder, header: dict[str, Any]) -> None:
    zipped.writestr(_entry(HEADER), json.dumps(header, indent=2, ensure_ascii=False) + "\n")
    hashes: set[str] = set()
    with zipped.open(_entry(EPISODES), "w") as file:
        for episode, log in _episodes(run):
            file.write(json.dumps(episode, ensure_ascii=False).encode() + b"\n")
            hashes.update(call.image for call in log.calls if call.image)
    for hash in sorted(hashes):
        zipped.writestr(_entry(_IMAGE.format(hash)), png_bytes(run.image(hash)))


def _entry(name: str) -> zipfile.ZipInfo:
    """Nothing of the clock or the machine, so that the same run gives the same bytes."""
    entry = zipfile.ZipInfo(name)
    entry.create_system, entry.external_attr = 3, 0o100644 << 16
    entry.compress_type = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
    return entry


def _header(run: RunFolder, submission: Submission) -> dict[str, Any]:
    manifest = run.manifest
    for role in submission.names.keys() - manifest.players.keys():
        raise unknown("role", role, manifest.players)
    players = {role: _player(identity, run.path) for role, identity in manifest.players.items()}
    for role, name in submission.names.items():
        players[role]["display_name"] = public_text(name, run.path)
    header = {
        "format_version": FORMAT_VERSION,
        "harness": f"irg-bench {manifest.irg_bench_version}",
        "game": manifest.game,
        "track": run.game.track_of(manifest.dataset.config).name,
        "settings": manifest.settings,
        "prompts_hash": manifest.prompts_hash,
        "seed": manifest.seed,
        "dataset": manifest.dataset.model_dump(include={"split", "content_hash"}),
        "players": players,
        "trained_on_data": submission.trained_on_data,
        "judge_used": submission.judge_used,
        "notes": public_text(submission.notes.replace("\r\n", "\n"), run.path),
    }
    # A slip in a name is reported before a gigabyte is written.
    problems = Problems()
    if not checked(Header, header, HEADER, problems):
        raise problems.refusal()
    return header


def _player(identity: dict[str, Any], run: Path) -> dict[str, Any]:
    versions = {k: v for k, v in identity.items() if k not in ("name", "baseline", "options")}
    return {
        "name": public_name(identity["name"]),
        "options": public_options(identity.get("options", {}), run),
        "versions": public_versions(versions, run),
    }


def _episodes(run: RunFolder) -> Iterator[tuple[dict[str, Any], Log]]:
    """Failures, reasons, details, warnings and times stay behind: they quote the machine."""
    altered = []
    for number, (line, log) in enumerate(zip(run.target_lines, run.logs(), strict=True)):
        calls = [
            CallRecord.model_construct(
                role=call.role,
                text=public_text(call.text, run.path),
                image=call.image,
                stop=call.stop,
            )
            for call in log.calls
        ]
        episode: dict[str, Any] = {
            "id": line.id,
            "calls": [_with_file(call.model_dump(exclude_defaults=True)) for call in calls],
        }
        turns: Sequence[Turn] = log.turns
        if [call.text for call in calls] != [call.text for call in log.calls]:
            altered.append(line.id)
            turns = _turns_after(run, number, calls)
        # A crash can fall between a reply and its turn, so only a finished log has them all.
        if log.finished:
            episode["turns"] = [
                _with_file({"messages": dict(turn.messages), "image": turn.image}) for turn in turns
            ]
        if log.end:
            episode["outcome"] = log.end.outcome
        yield episode, log
    if altered:
        warnings.warn(
            f"What looked like a key, a local path or a private address was removed from the "
            f"replies of {some(altered)}.",
            stacklevel=1,
        )


def _turns_after(run: RunFolder, number: int, calls: list[CallRecord]) -> Sequence[Turn]:
    target, manifest = run.target(number), run.manifest
    settings = run.game.settings.of(manifest.settings)
    play = run.game.play(target, settings, derive_seed(manifest.seed, target.id))
    return replay(play, calls, run.image).turns


def _with_file(record: dict[str, Any]) -> dict[str, Any]:
    return {**record, "image": _IMAGE.format(record["image"])} if record.get("image") else record
