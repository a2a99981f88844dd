"""What the official judge costs.

    python benchmarks/judge.py cost      CPU time a rendering, for each official judge
    python benchmarks/judge.py memory    resident memory from 1,400 renderings to 14,000

Both score the release's targets against copies that each differ from all the others, so nothing
but the target's features can come from a cache. In full, `memory` takes hours on a slow core;
`--real-every N` runs the networks for one image in N, and everything else for all of them.
"""

import argparse
import copy
import functools
import itertools
import json
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from PIL import Image, ImageDraw

from irg_bench.images import load_image
from irg_bench.judges import get_judge
from irg_bench.judges.cache import score_pairs
from irg_bench.judges.official import learned, maps
from irg_bench.judges.official.judge import RELEASES
from irg_bench.judges.official.text import reading
from irg_bench.targets import load_targets
from irg_bench.targets.release import dataset_path

TURNS = 10


@functools.cache
def target_files() -> list[bytes]:
    files = sorted(Path(dataset_path(), "targets").glob("test*.parquet"))
    return [cell["bytes"] for file in files for cell in pq.read_table(file)["image"].to_pylist()]


@functools.lru_cache(maxsize=1)
def target(number: int) -> Image.Image:
    return load_image(target_files()[number % len(target_files())])


def rendering(of: Image.Image, number: int) -> Image.Image:
    image = of.rotate(1 + number % 5, fillcolor="white")
    ImageDraw.Draw(image).text((20, 20), str(number), fill="red")
    return load_image(image)


def cost(count: int, config: str) -> dict[str, object]:
    """Episodes of `count` renderings, one a category. Reading each target is part of the cost.

    The judges take turns, so that other work on the machine slows both alike.
    """
    seconds = dict.fromkeys(RELEASES, 0.0)
    chosen = {each.category: each for each in load_targets(None, config=config).targets}
    for name in seconds:
        get_judge(name).score(target(0), [rendering(target(0), 0)])  # loads the weights
    for (wanted,) in (each.load_images() for each in chosen.values()):
        drawn = [rendering(wanted, number) for number in range(count)]
        for name in seconds:
            started = time.process_time()
            get_judge(name).score(wanted, drawn)
            seconds[name] += time.process_time() - started
    each = {name: round(1000 * total / count / len(chosen)) for name, total in seconds.items()}
    return {"cpu_ms_a_rendering": each, "ratio": each[RELEASES[-1]] / each[RELEASES[0]]}


def thinned(work: Callable[..., Any], every: int) -> Callable[..., Any]:
    """Between real results, fresh copies of the last: as large, and kept wherever it would be."""
    calls, last = itertools.count(), None

    def sometimes(*arguments: object, **named: object) -> Any:
        nonlocal last
        if next(calls) % every == 0:
            last = work(*arguments, **named)
        return copy.deepcopy(last)

    return sometimes


def memory(count: int, real_every: int) -> dict[str, object]:
    """One call of `score_pairs`, as for a run of ten-turn episodes, read at each tenth."""
    if real_every > 1:
        for module in (maps, learned, reading):
            module.read = thinned(module.read, real_every)

    def load(name: str) -> Image.Image:
        of, _, number = name.partition(" ")
        return rendering(target(int(of)), int(number)) if number else target(int(of))

    peaks: dict[int, int] = {}

    def note(done: int, total: int) -> None:
        if done * 10 >= (len(peaks) + 1) * total:
            peaks[done] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024  # KiB on Linux
            print(f"{done} renderings: {peaks[done]} MiB", flush=True)

    pairs = ((f"{n // TURNS}", f"{n // TURNS} {n}") for n in range(count))
    with tempfile.TemporaryDirectory() as folder:
        verdicts = score_pairs(get_judge("irg"), pairs, load, Path(folder), note)
    scored = sum(verdict.score is not None for verdict in verdicts.values())
    return {"scored": scored, "real_every": real_every, "peak_mib_after": peaks}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("cost", "memory"))
    parser.add_argument("--renderings", type=int, help="5 a target for cost; 14,000 for memory")
    parser.add_argument("--config", default="targets", help="for cost: targets or frontier")
    parser.add_argument("--real-every", type=int, default=1, metavar="N")
    options = parser.parse_args()
    if options.what == "cost":
        found = cost(options.renderings or 5, options.config)
    else:
        found = memory(options.renderings or 14_000, options.real_every)
    print(json.dumps(found, indent=2))
