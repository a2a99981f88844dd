"""The engine against a loopback server that answers after one second.

    python -m benchmarks.loopback [--inspect]    wall time, and CPU time a turn
    python -m benchmarks.loopback --scale        140 episodes against 1,400

Every figure is of a whole process, from its start to its exit. The server runs in this one.
"""

import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.openai_server import CHAT_MODEL, IMAGE_MODEL, OpenAIServer
from irg_bench.images import png_bytes
from irg_bench.targets import load_targets

LATENCY = 1.0
CONCURRENCY = 32
INSTRUCTION = "Move the tall blue bar a little to the left, and make its label larger. " * 9


@dataclass(frozen=True)
class Measured:
    wall: float
    cpu: float
    megabytes: float


def pictures(side: int, count: int, mark: int) -> list[bytes]:
    """The release's pictures, each with a mark of its own, so that the store cannot skip any."""
    targets = load_targets(None).targets
    made = []
    for number in range(count):
        image = targets[number % len(targets)].load_images()[0].resize((side, side))
        image.paste((number % 256, number // 256, mark), (0, 0, 8, 8))
        made.append(png_bytes(image))
    return made


def measure(command: list[str], server: OpenAIServer, calls: int) -> Measured:
    before, started = len(server.calls), time.monotonic()
    environment = {**os.environ, "OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": "benchmark"}
    with tempfile.TemporaryFile() as output:
        # A process inherits its parent's peak memory, so a small one in between reports it.
        report = Path(__file__).with_name("resources.py")
        result = subprocess.run(
            [sys.executable, report, *command],
            env=environment,
            stdout=subprocess.PIPE,
            stderr=output,
        )
        wall = time.monotonic() - started
        output.seek(0)
        if result.returncode or len(server.calls) - before != calls:
            sys.exit(
                f"{len(server.calls) - before} of {calls} calls: {output.read()[-2000:].decode()}"
            )
    cpu, megabytes = map(float, result.stdout.split())
    return Measured(wall, cpu, megabytes)


def target_folder(parent: Path, episodes: int) -> Path:
    folder = parent / f"targets{episodes}"
    folder.mkdir()
    for number, file in enumerate(pictures(512, episodes, 0)):
        (folder / f"{number}.png").write_bytes(file)
    return folder


def irg(server: OpenAIServer, targets: Path, turns: int) -> Measured:
    command = [
        *(sys.executable, "-m", "irg_bench", "run", "--no-score", "--targets", str(targets)),
        *("--out", f"{targets}-run", "--max-turns", str(turns), "--concurrency", str(CONCURRENCY)),
        *("--describer", f"openai:{CHAT_MODEL}", "--generator", f"openai:{IMAGE_MODEL}"),
    ]
    return measure(command, server, 2 * turns * len(list(targets.iterdir())))


def ideal(episodes: int, turns: int) -> float:
    """An episode's calls follow one another, and 32 episodes run at once."""
    return math.ceil(episodes / CONCURRENCY) * turns * 2 * LATENCY


def main() -> None:
    parser = argparse.ArgumentParser(description="The engine against a loopback server.")
    parser.add_argument("--inspect", action="store_true", help="also run the loop in inspect_ai")
    parser.add_argument("--scale", action="store_true", help="compare 140 and 1,400 episodes")
    parser.add_argument("--side", type=int, default=512, help="of the pictures that it draws")
    options = parser.parse_args()
    server = OpenAIServer(INSTRUCTION, pictures(options.side, 1400, 1), LATENCY)
    with tempfile.TemporaryDirectory() as name:
        if options.scale:
            scale(server, Path(name))
        else:
            speed(server, Path(name), options.inspect)


def speed(server: OpenAIServer, folder: Path, inspect: bool) -> None:
    episodes, turns = 140, 10
    targets, best = target_folder(folder, episodes), ideal(episodes, turns)
    results = {"irg-bench": irg(server, targets, turns)}
    if inspect:
        script = str(Path(__file__).with_name("inspect_loop.py"))
        arguments = [targets, folder / "inspect", turns, CONCURRENCY, CHAT_MODEL, IMAGE_MODEL]
        command = [sys.executable, script, *map(str, arguments)]
        results["inspect_ai"] = measure(command, server, 2 * turns * episodes)
    print(f"{episodes} episodes of {turns} turns; the ideal is {best:.0f} s")
    for name, result in results.items():
        print(
            f"{name:<11} {result.wall:6.1f} s = {result.wall / best:.3f} x ideal, "
            f"{1000 * result.cpu / episodes / turns:5.1f} ms of CPU a turn"
        )


def scale(server: OpenAIServer, folder: Path, turns: int = 3) -> None:
    for episodes in (140, 1400):
        result = irg(server, target_folder(folder, episodes), turns)
        print(
            f"{episodes:>5} episodes of {turns} turns: {result.wall / episodes:.3f} s an episode "
            f"({result.wall / ideal(episodes, turns):.3f} x ideal), "
            f"{1000 * result.cpu / episodes:.0f} ms of CPU an episode, {result.megabytes:.0f} MB"
        )


if __name__ == "__main__":
    main()
