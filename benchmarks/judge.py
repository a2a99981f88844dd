"""What the official judge costs.

    python benchmarks/judge.py cost      a rendering against a bare DINOv2-small forward pass
    python benchmarks/judge.py memory    resident memory from 1,400 renderings to 14,000

Both score the release's targets against copies that each differ from all the others, so nothing
but the target's features can come from a cache. In full, `memory` takes hours on a slow core;
`--real-every N` does the arithmetic for one image in N, and everything else for all of them.
"""

import argparse
import copy
import functools
import itertools
import json
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from PIL import Image, ImageDraw

from irg_bench.images import load_image
from irg_bench.judges import backbone, get_judge
from irg_bench.judges.cache import score_pairs
from irg_bench.judges.official import learned, maps, structure
from irg_bench.targets.release import dataset_path

TURNS = 10


@functools.cache
def target_files() -> list[bytes]:
    files = sorted(Path(dataset_path(), "targets").glob("test*.parquet"))
    return [cell["bytes"] for file in files for cell in pq.read_table(file)["image"].to_pylist()]


@functools.lru_cache(maxsize=1)
def target(number: int) -> Image.Image:
    return load_image(target_files()[number % len(target_files())])


def rendering(of: int, number: int) -> Image.Image:
    image = target(of).rotate(1 + number % 5, fillcolor="white")
    ImageDraw.Draw(image).text((20, 20), str(number), fill="red")
    return load_image(image)


def timed(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    return 1000 * (time.perf_counter() - wall), 1000 * (time.process_time() - cpu)


def cost(count: int) -> dict[str, object]:
    """The two take turns, so that other work on the machine slows both alike."""
    import torch
    from transformers import Dinov2Model

    model = Dinov2Model.from_pretrained(backbone.REPOSITORY, revision=backbone.REVISION).eval()
    pixels, judge = torch.rand(1, 3, backbone.SIDE, backbone.SIDE), get_judge("irg")
    forward = torch.inference_mode()(model)
    forward(pixels)
    bare, judged = [], []
    for number in range(count):
        of = number // TURNS * 23
        wanted, drawn = target(of), rendering(of, number)
        judge.score(wanted, [wanted])
        bare.append(timed(forward, pixels))
        judged.append(timed(judge.score, wanted, [drawn]))
    result: dict[str, object] = {"renderings": count, "threads": torch.get_num_threads()}
    for column, clock in enumerate(("wall", "cpu")):
        one, other = (statistics.median(row[column] for row in rows) for rows in (bare, judged))
        result[clock] = {"bare_ms": round(one), "irg_ms": round(other), "ratio": other / one}
    return result


def thinned(work: Callable[..., Any], every: int) -> Callable[..., Any]:
    """Between real results, fresh copies of the last: as large, and kept wherever it would be."""
    calls, last = itertools.count(), None

    def sometimes(*arguments: object) -> Any:
        nonlocal last
        if next(calls) % every == 0:
            last = work(*arguments)
        return copy.deepcopy(last)

    return sometimes


def memory(count: int, real_every: int) -> dict[str, object]:
    """One call of `score_pairs`, as for a run of ten-turn episodes, read at each tenth."""
    if real_every > 1:
        for module, name in (
            (maps, "read"),
            (learned, "read"),
            (structure, "compare"),
            (learned, "compare"),
        ):
            setattr(module, name, thinned(getattr(module, name), real_every))

    def load(name: str) -> Image.Image:
        of, _, number = name.partition(" ")
        return rendering(int(of), int(number)) if number else target(int(of))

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
    parser.add_argument("--renderings", type=int, help="60 for cost and 14,000 for memory")
    parser.add_argument("--real-every", type=int, default=1, metavar="N")
    options = parser.parse_args()
    if options.what == "cost":
        found = cost(options.renderings or 60)
    else:
        found = memory(options.renderings or 14_000, options.real_every)
    print(json.dumps(found, indent=2))
