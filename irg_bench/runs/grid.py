"""Playing a grid of ordinary runs, one after another, under one limit on calls and cost."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from irg_bench.games.registry import get_game
from irg_bench.io.progress import Progress
from irg_bench.players.limits import Spent
from irg_bench.players.player import Player
from irg_bench.runs import writer
from irg_bench.runs.config import Cell, Common
from irg_bench.runs.folder import MANIFEST, RunFolder
from irg_bench.runs.plan import Limits, Plan, make_plan
from irg_bench.runs.start import is_finished, placed, prepare, resumable, start

_FAILED_RUNS = 3


@dataclass(frozen=True)
class Grid:
    cells: Sequence[Cell]
    #: A cell's plan, with players that have loaded nothing yet.
    plan: Callable[[Cell], Plan]


def make_grid(common: Common, cells: Sequence[Cell]) -> Grid:
    game = get_game(common.game)
    targets = game.load_targets(common.targets, common.split, game.track(common.track))
    categories = [common.category] if isinstance(common.category, str) else common.category

    def plan(cell: Cell) -> Plan:
        return make_plan(
            common.game,
            cell.players,
            cell.settings,
            track=common.track,
            targets=targets,
            split=common.split,
            categories=categories,
            limit=common.limit,
            seed=cell.seed,
        )

    return Grid(cells, plan)


def play_grid(
    grid: Grid, out: Path, limits: Limits, progress: Progress
) -> tuple[list[RunFolder], str | None]:
    """Returns the runs that were started, and why the grid stopped if it stopped early."""
    with writer.locked_grid(out):
        identities = _check(grid, out, limits, progress)
        spent = {path.name: _spent(path, {}) for path in _runs_in(out)}
        if others := sorted(spent.keys() - {cell.name for cell in grid.cells}):
            progress.say(
                f"{len(others)} run(s) in {out}, such as {others[0]}, are not in this grid. "
                "They are left alone, and count towards the limits."
            )
        for cell in grid.cells:
            if cell.name in spent:
                spent[cell.name] = _spent(out / cell.name, grid.plan(cell).players)
        folders, failed = [], 0
        for number, (cell, plan) in enumerate(_sharing_players(grid), 1):
            progress.say(f"Run {number} of {len(grid.cells)}: {cell.name}")
            elsewhere = [used for name, used in spent.items() if name != cell.name]
            before = Spent(sum(s.calls for s in elsewhere), sum(s.dollars for s in elsewhere))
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
    for cell in grid.cells:
        plan = grid.plan(cell)
        plan.check_prices(limits)
        new = {r: p for r, p in plan.players.items() if (r, cell.players[r]) not in identities}
        with placed(new, limits, progress) as players:
            identities |= {(r, cell.players[r]): p.identify() for r, p in players.items()}
        manifest = plan.manifest({r: identities[r, spec] for r, spec in cell.players.items()})
        existing = resumable(out / cell.name, manifest)
        if not (existing and is_finished(existing, plan)):
            to_play |= dict.fromkeys(cell.players.items(), cell)
            any_paid |= not all(player.free for player in plan.players.values())
    # Trying a local model means loading it once more, which only money at stake is worth.
    for (role, spec), cell in to_play.items() if any_paid else ():
        with placed({role: grid.plan(cell).players[role]}, limits, progress) as players:
            prepare(players, {role: identities[role, spec]}, progress)
    return identities


def _sharing_players(grid: Grid) -> Iterator[tuple[Cell, Plan]]:
    """A run takes over the last run's loaded players. Those that it does not need are freed."""
    held: dict[tuple[str, str], Player] = {}
    for cell in grid.cells:
        plan = grid.plan(cell)
        held = {key: held.get(key) or plan.players[key[0]] for key in cell.players.items()}
        yield cell, replace(plan, players={role: player for (role, _), player in held.items()})


def _runs_in(out: Path) -> list[Path]:
    return sorted(file.parent for file in out.glob(f"*/{MANIFEST}"))


def _spent(path: Path, players: Mapping[str, Player]) -> Spent:
    costs = []
    for log in RunFolder.open(path).logs():
        costs += [line.cost_at(players.get(line.role)) for line in log.calls]
        costs += [line.cost for line in log.failures if line.billed]
    dearest = max(filter(None, costs), default=0)
    return Spent(len(costs), sum(dearest if cost is None else cost for cost in costs))
