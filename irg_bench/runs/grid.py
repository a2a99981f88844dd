"""Playing a grid of ordinary runs, one after another, under one limit on calls and cost."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from irg_bench.errors import InputError
from irg_bench.games.registry import load_game
from irg_bench.io.progress import Progress
from irg_bench.players.limits import Spent
from irg_bench.players.player import Player
from irg_bench.runs import writer
from irg_bench.runs.config import Cell, Common
from irg_bench.runs.folder import MANIFEST, RunFolder
from irg_bench.runs.manifest import Manifest
from irg_bench.runs.plan import Limits, Plan, as_list, make_plan
from irg_bench.runs.start import (
    is_finished,
    pinned,
    placed,
    played_identities,
    prepare,
    resumable,
    start,
)

_FAILED_RUNS = 3


@dataclass(frozen=True)
class Grid:
    cells: Sequence[Cell]
    #: A cell's plan, with players that have loaded nothing yet.
    plan: Callable[[Cell], Plan]

    def spent(self, out: Path) -> dict[str, Spent]:
        """What each run in `out` has used, whether or not it is in this grid."""
        cells = {cell.name: cell for cell in self.cells if (out / cell.name / MANIFEST).exists()}
        return {
            name: _spent(out / name, self.plan(cells[name]).players if name in cells else {})
            for name in {*cells, *(file.parent.name for file in out.glob(f"*/{MANIFEST}"))}
        }


def make_grid(common: Common, cells: Sequence[Cell]) -> Grid:
    game = load_game(common.game)
    targets = game.load_targets(common.targets, common.split, game.track(common.track))

    def plan(cell: Cell) -> Plan:
        made = make_plan(
            game,
            cell.players,
            cell.settings,
            track=common.track,
            targets=targets,
            split=common.split,
            categories=as_list(common.category),
            limit=common.limit,
            seed=cell.seed,
            ids=as_list(common.id),
            prompts=cell.prompts,
        )
        return replace(made, labels=cell.labels)

    return Grid(cells, plan)


def play_grid(
    grid: Grid, out: Path, limits: Limits, progress: Progress
) -> tuple[list[RunFolder], str | None]:
    """Returns the runs that were started, and why the grid stopped if it stopped early."""
    with writer.locked_grid(out):
        for cell in grid.cells:
            writer.recover(out / cell.name)
        identities = _check(grid, out, limits, progress)
        spent = grid.spent(out)
        if others := sorted(spent.keys() - {cell.name for cell in grid.cells}):
            progress.say(
                f"{len(others)} run(s) in {out}, such as {others[0]}, are not in this grid. "
                "They are left alone, and count towards the limits."
            )
        folders, failed = [], 0
        for number, (cell, plan) in enumerate(_sharing_players(grid, identities), 1):
            progress.say(f"Run {number} of {len(grid.cells)}: {cell.name}")
            before = sum((used for name, used in spent.items() if name != cell.name), Spent())
            expected = {role: identities[role, spec] for role, spec in cell.players.items()}
            folder, stopped = start(plan, out / cell.name, limits, progress, before, expected)
            folders.append(folder)
            if not stopped and not any(log.finished for log in folder.logs()):
                failed += 1
                if failed == _FAILED_RUNS and number < len(grid.cells):
                    stopped = f"Every episode of {_FAILED_RUNS} runs ended in an error."
            if stopped:
                return folders, stopped
            spent[cell.name] = _spent(folder.path, plan.players)
    return folders, None


def _check(
    grid: Grid, out: Path, limits: Limits, progress: Progress
) -> dict[tuple[str, str], dict[str, Any]]:
    """Refuse now whatever a later run would refuse. Returns each (role, spec)'s identity."""
    identities: dict[tuple[str, str], dict[str, Any]] = {}
    to_play: dict[tuple[str, str], Cell] = {}
    any_paid = False
    played = {cell.name: played_identities(out / cell.name) for cell in grid.cells}
    stored = {f.parent: RunFolder.open(f.parent).manifest for f in out.glob(f"*/{MANIFEST}")}
    # Runs that have been played go first, so that the others follow their choice of provider.
    for cell in sorted(grid.cells, key=lambda cell: not played[cell.name]):
        plan = grid.plan(cell)
        plan.check(limits)
        new = {r: p for r, p in plan.players.items() if (r, cell.players[r]) not in identities}
        with placed(pinned(new, played[cell.name]), limits, progress) as players:
            identities |= {(r, cell.players[r]): p.identify() for r, p in players.items()}
        manifest = plan.manifest({r: identities[r, spec] for r, spec in cell.players.items()})
        is_new = not (out / cell.name).exists()
        if is_new and (earlier := _under_another_label(grid, stored, cell, manifest)):
            # Not renamed for the user: a server may hold new weights under the old name.
            raise InputError(
                f"{earlier} has the same players and settings as the new run {cell.name}. If only "
                f"a label has changed, rename it to {cell.name}, and nothing is played again. "
                "If this is another model, give another --out."
            )
        existing = resumable(out / cell.name, manifest, played[cell.name])
        if not (existing and is_finished(existing, manifest)):
            to_play |= dict.fromkeys(cell.players.items(), cell)
            any_paid |= not all(player.free for player in plan.players.values())
    # Trying a local model means loading it once more, which only money at stake is worth.
    for (role, spec), cell in to_play.items() if any_paid else ():
        player = grid.plan(cell).players[role].resuming(identities[role, spec])
        with placed({role: player}, limits, progress) as players:
            prepare(players, {role: identities[role, spec]}, progress)
    return identities


def _under_another_label(
    grid: Grid, stored: Mapping[Path, Manifest], cell: Cell, manifest: Manifest
) -> Path | None:
    """Return a folder outside the grid that holds this same run, if there is one."""
    names = {other.name.lower() for other in grid.cells if other is not cell}
    for path, old in sorted(stored.items()):
        if path.name.lower() in names or old.prompts_hash != manifest.prompts_hash:
            continue
        if not old.changes_to(manifest, old.players):
            return path
    return None


def _sharing_players(
    grid: Grid, identities: Mapping[tuple[str, str], dict[str, Any]]
) -> Iterator[tuple[Cell, Plan]]:
    """A run takes over the last run's loaded players. Those that it does not need are freed."""
    held: dict[tuple[str, str], Player] = {}
    for cell in grid.cells:
        plan = grid.plan(cell)
        held = {
            key: held.get(key) or plan.players[key[0]].resuming(identities[key])
            for key in cell.players.items()
        }
        yield cell, replace(plan, players={role: player for (role, _), player in held.items()})


def _spent(path: Path, players: Mapping[str, Player]) -> Spent:
    billed = [each for log in RunFolder.open(path).logs() for each in log.costs(players)]
    highest = max((cost or 0 for _, cost, _ in billed), default=0)
    costs = [(at_most or highest) if cost is None else cost for _, cost, at_most in billed]
    return Spent(len(costs), sum(costs))
