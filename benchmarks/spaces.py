"""Does each Space start in a clean environment, from its own requirements?

    python -m benchmarks.spaces

It needs a package index, the judge's weights and several gigabytes of disk. Spaces with the same
requirements share one environment, which is deleted at the end. The apps listen on loopback.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

from benchmarks.space_apps import running
from leaderboard.publish.requirements import platform_requirements

_METRIC = """
import sys, tempfile, zipfile, glob
site = tempfile.mkdtemp(dir=sys.argv[1])
zipfile.ZipFile(glob.glob("*.whl")[0]).extractall(site)
sys.path.insert(0, site)
import evaluate
metric = evaluate.load("./irg-bench.py")
players = {"describer": "reference", "generator": "sketch", "progress": False}
print(round(metric.compute(split="dev", limit=2, out=site + "/run", **players)["score"], 1))
"""


def install(folder: Path, requirements: Path) -> Path:
    venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    options = ["--quiet", "--no-compile", "--requirement", requirements]
    options += platform_requirements()
    subprocess.run([python, "-m", "pip", "install", *options], check=True)
    return python


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        publish = [sys.executable, "-m", "irg_bench", "publish", "--owner", "lab"]
        quiet = {"check": True, "stdout": subprocess.DEVNULL}
        subprocess.run([*publish, "--dry-run", "--out", scratch / "out"], **quiet)
        clean = {"PYTHONPATH": "", "IRG_CACHE": str(scratch / "cache")}
        spaces = sorted((scratch / "out" / "spaces").iterdir())
        alike = itertools.groupby(spaces, lambda space: (space / "requirements.txt").read_text())
        for number, (_, group) in enumerate(alike):
            folders, began = list(group), time.monotonic()
            python = install(scratch / f"venv{number}", folders[0] / "requirements.txt")
            print(f"Installed the requirements in {time.monotonic() - began:.0f} s", flush=True)
            for folder in folders:
                began = time.monotonic()
                with running([python], folder, clean):
                    print(f"{folder.name} served its page after {time.monotonic() - began:.0f} s")
        command = [python, "-c", _METRIC, scratch]
        score = subprocess.check_output(command, cwd=spaces[0], env=os.environ | clean, text=True)
        print(f"The published metric played two targets and gave {score.strip()}")


if __name__ == "__main__":
    main()
