"""The dataset's `eval.yaml`, which declares it to the Hub as a benchmark."""

import yaml

from irg_bench.games.registry import GAMES, get_game

EVAL_FILE = "eval.yaml"
ALLOW_LIST = (
    f"The Hub uses {EVAL_FILE} only after it has allow-listed the benchmark and added irg-bench to "
    "its evaluation frameworks."
)


def eval_yaml() -> bytes:
    """One task for each track of each built-in game, with the id GAME-TRACK."""
    tasks = [
        {"id": f"{name}-{track.name}", "config": track.config, "split": "test"}
        for name in GAMES
        for track in get_game(name).tracks
    ]
    declared = {
        "name": "irg-bench",
        "description": "Dialogue games that measure how well two models build common ground.",
        "evaluation_framework": "irg-bench",
        "tasks": tasks,
    }
    return str(yaml.safe_dump(declared, sort_keys=False)).encode()
