"""The memory and time that a board needs to take in a full-size archive.

    python benchmarks/intake.py [--no-score]

The archive has ten different 512-pixel renderings for every test target, noisy enough to bring it
close to the limit of 1 GB. Every message is over the budget, and one is of the largest size. The
board runs in a process of its own, and the script fails if that takes 2 GB of memory.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
from PIL import Image

from irg_bench.games.registry import get_game
from irg_bench.targets import load_targets

LIMIT_MB = 2000
TURNS, BUDGET = 10, 200
NOISY_ROWS = 450
STORE_ONLY = (
    "import sys; from leaderboard.board import Board; Board(sys.argv[2]).submit(sys.argv[1], None)"
)


def write_archive(path: Path, limit: int | None) -> int:
    """Returns the number of renderings."""
    game, found = get_game("reconstruction"), load_targets(None)
    rng = np.random.default_rng(0)
    header = {
        "format_version": 1,
        "game": game.name,
        "prompts_hash": game.prompts_hash,
        "dataset": {"split": found.split, "content_hash": found.content_hash},
        "players": {role: {"name": "probe:noise"} for role in game.roles},
    }
    lines = []
    with zipfile.ZipFile(path, "w") as archive:
        for number, target in enumerate(found.targets[:limit]):
            calls, turns = [], []
            for turn in range(TURNS):
                name = f"images/{number}-{turn}.png"
                pixels = np.zeros((512, 512, 3), np.uint8)
                pixels[:NOISY_ROWS] = rng.integers(256, size=(NOISY_ROWS, 512, 3), dtype=np.uint8)
                with archive.open(name, "w") as file:
                    Image.fromarray(pixels).save(file, "PNG", compress_level=1)
                words = ["cat"] * (250_000 if number == turn == 0 else 1000)  # a token each
                calls.append({"role": "describer", "text": " ".join(words)})
                calls.append({"role": "generator", "image": name})
                turns.append({"messages": {"describer": " ".join(words[:BUDGET])}, "image": name})
            lines.append(json.dumps({"id": target.id, "calls": calls, "turns": turns}) + "\n")
        archive.writestr("episodes.jsonl", "".join(lines))
        archive.writestr("submission.json", json.dumps(header))
    return len(lines) * TURNS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--no-score", action="store_true", help="check and store it only")
    parser.add_argument("--limit", type=int, help="fewer targets, for a quick trial")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        file, store = f"{folder}/full.zip", f"{folder}/store"
        renderings = write_archive(Path(file), options.limit)
        print(f"{renderings} renderings, {Path(file).stat().st_size / 1e6:.0f} MB", flush=True)
        add = ["-m", "irg_bench", "leaderboard", "add", file, "--store", store]
        board = [sys.executable, *(["-c", STORE_ONLY, file, store] if options.no_score else add)]
        started = time.perf_counter()
        measured = subprocess.run(
            [sys.executable, Path(__file__).with_name("resources.py"), *board],
            stdout=subprocess.PIPE,
            check=True,
        )
        seconds = time.perf_counter() - started
    cpu, megabytes = map(float, measured.stdout.split())
    print(f"{seconds:.0f} s, {cpu:.0f} CPU s, {megabytes:.0f} MB at the peak")
    if megabytes >= LIMIT_MB:
        sys.exit(f"That is over the limit of {LIMIT_MB} MB.")


if __name__ == "__main__":
    main()
