"""Renderings scored a second, on one core and on two (Linux only).

python -m benchmarks.scoring RUN [--judge NAME] [--pairs N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(run: str, name: str, most: int) -> None:
    from irg_bench.judges import get_judge
    from irg_bench.judges.cache import score_pairs
    from irg_bench.runs.folder import RunFolder

    folder, judge = RunFolder.open(run), get_judge(name)
    pairs = list(dict.fromkeys(p for e in folder.episodes() for p in folder.game.pairs(e)))
    with tempfile.TemporaryDirectory() as cache:
        score_pairs(judge, pairs[-1:], folder.image, Path(cache))  # loads the weights
        timed = pairs[:-1][:most]
        wall, cpu = time.perf_counter(), time.process_time()
        score_pairs(judge, timed, folder.image, Path(cache))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(
        f"{judge.name}, {len(os.sched_getaffinity(0))} core(s), {len(timed)} renderings: "
        f"{len(timed) / wall:.2f} a second, {1000 * cpu / len(timed):.0f} ms of CPU each"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--judge", default="irg")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--cores", type=int, help="Measure only this many cores.")
    given = parser.parse_args()
    if given.cores:
        # Before the imports, since the numeric libraries count the cores as they load.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: given.cores])
        measure(given.run, given.judge, given.pairs)
    else:
        for cores in "12":
            command = [sys.executable, "-m", "benchmarks.scoring", *sys.argv[1:]]
            subprocess.run([*command, "--cores", cores], check=True)
