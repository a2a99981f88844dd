"""A score as the `.eval_results` file of a model repository on the Hub."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import yaml

from irg_bench.archive.standard import changed_settings, reasons_not_to_rank
from irg_bench.errors import InputError
from irg_bench.games.registry import get_game
from irg_bench.io.files import write_atomic
from irg_bench.judges import DEFAULT_JUDGE, Judge, get_judge
from irg_bench.runs.folder import RunFolder
from irg_bench.scoring.cite import is_shipped
from irg_bench.scoring.episodes import judge_record

#: Stands in the file when the user names no dataset.
NO_DATASET = "OWNER/irg-bench"
_SPLIT = "test"


def check_reportable(run: RunFolder, judge: Judge, dataset: str) -> None:
    """The Hub ranks every result of a task together, so only standard ones may be written."""
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", dataset):
        raise InputError(f"--dataset takes a Hub id, such as my-lab/irg-bench, not {dataset!r}.")
    if reasons := list(_reasons(run, judge)):
        raise InputError(
            "--eval-results needs a whole run of the standard protocol, since the Hub ranks all "
            f"results of a task together. {' '.join(reasons)}"
        )


def write_eval_results(run: RunFolder, summary: Mapping[str, Any], dataset: str, out: Path) -> None:
    if summary["provisional"]:
        raise InputError(f"{out} is not written, because some episodes have no score.")
    players = "; ".join(f"{role} {run.manifest.player_label(role)}" for role in summary["players"])
    entry = {
        "dataset": {"id": dataset, "task_id": f"{summary['game']}-{summary['track']}"},
        "value": round(summary["score"], 2),
        "date": datetime.now(UTC).date().isoformat(),
        "notes": f"{players}; {summary['cite']}",
    }
    try:
        write_atomic(out, yaml.safe_dump([entry], sort_keys=False).encode())
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error


def _reasons(run: RunFolder, judge: Judge) -> Iterator[str]:
    game, manifest = run.game, run.manifest
    yield from reasons_not_to_rank(game, manifest, run.episodes(), _SPLIT)
    # A board gives each of the following a table of its own, and the Hub has only one.
    if game.version != get_game(game.name).version:
        yield "It was played under an earlier release's rules."
    changed = changed_settings(game, manifest.settings, game.track_of(manifest.dataset.config))
    for name in sorted(changed.keys() & set(game.ranking.table_settings)):
        yield f"Its {name} is {changed[name]}, which is not the default."
    for role in sorted(manifest.players.keys() & set(game.ranking.table_roles)):
        player, default = manifest.players[role], game.roles[role].default
        if not (player["baseline"] and player["name"] == default):
            yield f"Its {role} is {player['name']}, and the default is {default}."
    if not is_shipped(game, manifest.dataset):
        yield "Its targets are not the benchmark's."
    official = get_judge(DEFAULT_JUDGE)
    if judge_record(game, judge) != judge_record(game, official):
        yield f"Its judge is {judge.name}, and the official one is {official.name}."
