"""Batched local play against one episode at a time, with SmolVLM-256M and the `blank` generator.

    python benchmarks/batching.py

Each side plays the same episodes in a process of its own, so that neither finds images that the
other has encoded. Loading the model is not timed.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import irg_bench

MODEL = "hf:HuggingFaceTB/SmolVLM-256M-Instruct"


def measure(batch_size: int, options: argparse.Namespace) -> tuple[float, list[str]]:
    """Seconds of play, and every instruction given."""
    from irg_bench.players.player import make_player

    describer = f"{MODEL},device={options.device},batch_size={batch_size}"
    make_player(describer, "chat").prepare()
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        run = irg_bench.play(
            describer,
            "blank",
            out=folder,
            targets=options.targets,
            split=None if options.targets else "dev",
            limit=options.episodes,
            max_turns=options.turns,
            budget=options.budget,
            concurrency=batch_size,
            progress=False,
        )
        seconds = time.perf_counter() - started
        if not all(episode.finished for episode in run.episodes):
            raise SystemExit(f"Not every episode finished. {run.stopped or ''}")
        return seconds, [turn.messages["describer"] for e in run.episodes for turn in e.turns]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=7)
    parser.add_argument("--turns", type=int, default=2)
    parser.add_argument("--budget", type=int, default=60)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--targets", help="in place of the dev split")
    options = parser.parse_args()
    results = []
    for batch_size in (1, options.episodes):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            seconds, said = process.submit(measure, batch_size, options).result()
        print(f"batch_size={batch_size}: {seconds:.1f} s for {len(said)} turns", flush=True)
        results.append((seconds, said))
    (alone, expected), (batched, found) = results
    same = sum(a == b for a, b in zip(expected, found, strict=False))
    print(f"Speed-up {alone / batched:.2f}×; {same} of {len(expected)} instructions identical.")


if __name__ == "__main__":
    main()
