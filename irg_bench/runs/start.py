"""Starting or resuming a run. Whatever can be refused is refused before the first call."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from irg_bench.errors import InputError
from irg_bench.games.registry import GAMES
from irg_bench.io.progress import Progress
from irg_bench.players import fingerprint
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

#: What a resumed run takes from the new command. The rest of its manifest stays as it was.
_UPDATED = ("players", "selection", "labels", "prompts_name")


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
    plan.check(limits)
    with writer.locked(out):
        writer.recover(out)
        stored = played_identities(out)
        with placed(pinned(plan.players, stored), limits, progress) as players:
            identities = {role: player.identify() for role, player in players.items()}
            if expected and identities != expected:
                raise InputError(f"A model of the grid was {expected} and is now {identities}.")
            manifest = plan.manifest(identities)
            existing = resumable(out, manifest, stored)
            if existing and is_finished(existing, manifest):
                progress.say(f"Every episode in {out} is finished already.")
                return _updated(existing, manifest, plan, progress), None
            prepare(players, identities, progress)
            if existing:
                folder = _updated(existing, manifest, plan, progress)
            else:
                folder = writer.create(out, manifest, plan.targets)
            gate = Gate(limits.max_calls, limits.max_cost, progress.say, elsewhere)
            with progress:
                return folder, Runner(folder, players, limits.concurrency, gate, progress).run()


def played_identities(out: Path) -> Identities:
    """The stored identity of each role that has answered a call in `out`."""
    if not (out / MANIFEST).exists():
        return {}
    folder = RunFolder.open(out)
    played = {call.role for log in folder.logs() for call in log.calls}
    return {role: identity for role, identity in folder.manifest.players.items() if role in played}


def pinned(players: Mapping[str, Player], stored: Identities) -> dict[str, Player]:
    """The players, kept to choices made at an earlier start, such as an automatic provider."""
    return {
        role: player.resuming(stored[role]) if role in stored else player
        for role, player in players.items()
    }


def resumable(out: Path, manifest: Manifest, played: Identities) -> RunFolder | None:
    """The run in `out` that `manifest` continues. Another run is refused, unless it is empty."""
    if not (out / MANIFEST).exists():
        return None
    folder = RunFolder.open(out)
    changes = folder.manifest.changes_to(manifest, played)
    other_rules = folder.manifest.prompts_hash != manifest.prompts_hash
    if not played and (changes or other_rules):
        return None
    if changes:
        listed = "".join(f"\n  - {change}" for change in changes)
        advice = f"\n{fingerprint.ADVICE}" if " version was code-" in listed else ""
        raise InputError(
            f"{out} holds a different run:{listed}\n"
            f"Give the earlier values to resume it, or another --out to start anew.{advice}"
        )
    # A built-in game's rules change with a release, but one's own change by an edit.
    if other_rules and not (manifest.game in GAMES and is_finished(folder, manifest)):
        raise InputError(_other_rules(out, folder.manifest, manifest))
    return folder


def _other_rules(out: Path, old: Manifest, new: Manifest) -> str:
    if old.game not in GAMES or old.irg_bench_version == new.irg_bench_version:
        cause = f"The rules or prompts of the {old.game} game have changed since {out} was begun"
        fix = "To go on with it, restore them"
    else:
        cause = f"{out} was begun by irg-bench {old.irg_bench_version}, under other rules"
        fix = (
            "To finish it, install that release in another environment (CHANGELOG.md says how) "
            "and run the same command there"
        )
    return (
        f"{cause}, and one score must not mix the two. {fix}. "
        "It can be scored as it is. To start anew, give another --out."
    )


def is_finished(folder: RunFolder, manifest: Manifest) -> bool:
    """Whether every target that `manifest` asks for has been played to its end in `folder`."""
    whole = folder.manifest.selection.ids_hash == manifest.selection.ids_hash
    return whole and all(log.finished for log in folder.logs())


def _updated(folder: RunFolder, new: Manifest, plan: Plan, progress: Progress) -> RunFolder:
    manifest = folder.manifest.model_copy(update={name: getattr(new, name) for name in _UPDATED})
    if restored := writer.restore_targets(folder, plan.targets):
        progress.say(f"Restored {restored} missing or damaged target image(s).")
    if added := len(plan.targets) - len(folder.target_lines):
        progress.say(f"Adding {added} target(s).")
        return writer.extend(folder, manifest, plan.targets)
    return folder if manifest == folder.manifest else writer.with_manifest(folder.path, manifest)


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
