"""How long `irg compare` takes on 20 scored runs of 140 episodes of ten turns.

python -m benchmarks.comparison
"""

import itertools
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks import lexicon
from benchmarks.simulated import runs as simulation

rng = np.random.default_rng(0)
listed = simulation.targets(20)
usual = simulation.ease(rng, listed, category=3)
sentences = [text for text, _ in lexicon.sample("development")]
runs = []
for describer, generator, budget in itertools.product("ab", "xy", (10, 25, 50, 100, 200)):
    # Messages nearly fill their budget, and seldom repeat.
    said = [[" ".join(rng.choice(sentences, budget // 10)) for _ in range(10)] for _ in listed]
    players = {"describer": describer, "generator": generator}
    runs.append(
        simulation.dialogue(rng, listed, usual, 0.5, 10, said=said, budget=budget, **players)
    )

with tempfile.TemporaryDirectory() as folder:
    simulation.write(Path(folder), runs)
    command = [sys.executable, "-m", "irg_bench", "compare", folder, "--judge", "ssim"]
    for name, extra in {"Terminal": [], "With -o": ["-o", f"{folder}/page.html"]}.items():
        started = time.perf_counter()
        subprocess.run([*command, *extra], check=True, stdout=subprocess.DEVNULL)
        print(f"{name}: {time.perf_counter() - started:.1f} s")
