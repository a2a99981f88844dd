"""Starting a run, or resuming it: everything that can be refused is, before the first call."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from irg_bench.errors import InputError
from irg_bench.io.progress import Progress
from irg_bench.players.backend import CallFailed
from irg_bench.players.limits import Gate, Spent
from irg_bench.players.player import Player
from irg_bench.runs import writer
from irg_bench.runs.cluster import on_cluster
from irg_bench.runs.folder import MANIFEST, RunFolder
from irg_bench.runs.manifest import Manifest, player_label
from irg_bench.runs.plan import Limits, Plan
from irg_bench.runs.runner import Runner

Identities: TypeAlias = Mapping[str, dict[str, Any]]


def start(
    plan: Plan,
    out: Path,
    limits: Limits,
    progress: Progress,
    elsewhere: Spent | None = None,
    expected: Identities | None = None,
) -> tuple[RunFolder, str | None]:
    """Play what is left of `plan` in `out`. Returns the folder, and why it stopped if early.

    A grid says what its other runs have spent, and which players it began with.
    """
    plan.check_prices(limits)
    with writer.locked(out), placed(plan.players, limits, progress) as players:
        identities = {role: player.identify() for role, player in players.items()}
        if expected and identities != expected:
            raise InputError(f"A model changed during the grid: {expected} is now {identities}.")
        manifest = plan.manifest(identities)
        existing = resumable(out, manifest)
        if existing and is_finished(existing, plan):
            progress.say(f"Every episode in {out} is finished already.")
            return existing, None
        prepare(players, identities, progress)
        if existing is None:
            folder = writer.create(out, manifest, plan.targets)
        elif len(existing.target_lines) < len(plan.targets):
            progress.say(f"Adding {len(plan.targets) - len(existing.target_lines)} target(s).")
            grown = {"players": manifest.players, "selection": manifest.selection}
            folder = writer.extend(
                existing, existing.manifest.model_copy(update=grown), plan.targets
            )
        elif existing.manifest.players != manifest.players:
            changed = existing.manifest.model_copy(update={"players": manifest.players})
            folder = writer.with_manifest(out, changed)
        else:
            folder = existing
        gate = Gate(limits.max_calls, limits.max_cost, progress.say, elsewhere)
        with progress:
            Runner(folder, players, limits.concurrency, gate, progress).run()
        stopped_early = gate.reason and not all(log.finished for log in folder.logs())
        return folder, gate.reason if stopped_early else None


def resumable(out: Path, manifest: Manifest) -> RunFolder | None:
    """The run in `out` that `manifest` continues. Another run is refused, unless it is empty."""
    if not (out / MANIFEST).exists():
        return None
    folder = RunFolder.open(out)
    played = {call.role for log in folder.logs() for call in log.calls}
    changes = folder.manifest.changes_to(manifest, played)
    if changes and not played:
        return None
    if changes:
        listed = "".join(f"\n  - {change}" for change in changes)
        raise InputError(
            f"{out} holds a different run:{listed}\n"
            "Give the earlier values to resume it, or another --out to start anew."
        )
    return folder


def is_finished(folder: RunFolder, plan: Plan) -> bool:
    whole = len(folder.target_lines) == len(plan.targets)
    return whole and all(log.finished for log in folder.logs())


def placed(
    players: Mapping[str, Player], limits: Limits, progress: Progress
) -> contextlib.AbstractContextManager[Mapping[str, Player]]:
    """The players where they are to run: here, or on the cluster."""
    if limits.cluster and players:
        return on_cluster(limits.cluster, players, progress)
    return contextlib.nullcontext(players)


def prepare(players: Mapping[str, Player], identities: Identities, progress: Progress) -> None:
    # Hosted players first, so that a missing key is reported before weights take minutes to load.
    for role in sorted(players, key=lambda role: players[role].backend.billing is None):
        progress.say(f"{role.capitalize()}: {player_label(identities[role])}")
        try:
            players[role].prepare()
        except CallFailed as error:
            raise InputError(f"The {role} is not ready: {error}") from error
