"""What judges give to identical, lightly changed and unrelated images.

python benchmarks/judge_scales.py JUDGE... --figures FILE... --photos FILE...

Each image is a target, and the next in its list is its unrelated image.
"""

import argparse
import io
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import numpy as np
from PIL import Image

from irg_bench.images import load_image
from irg_bench.judges.judge import Verdict
from irg_bench.judges.registry import get_judge


def jpeg(image: Image.Image) -> Image.Image:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=75)
    return load_image(buffer.getvalue())


def cell(verdicts: Sequence[Verdict]) -> str:
    score = f"{mean(verdict.score for verdict in verdicts):.1f}"
    return f"{score} ({mean(float(v.raw) for v in verdicts):.2f})" if verdicts[0].raw else score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judges", nargs="+")
    parser.add_argument("--figures", nargs="+", type=Path, required=True)
    parser.add_argument("--photos", nargs="+", type=Path, required=True)
    given = parser.parse_args()
    blank = Image.new("RGB", (256, 256), "white")
    noise = load_image(np.random.default_rng(0).integers(0, 256, (256, 256, 3), dtype=np.uint8))
    print("Mean score (raw measure) of: JPEG 75 | unrelated | blank | noise")
    for name in given.judges:
        judge = get_judge(name)
        for kind in ("figures", "photos"):
            images = [load_image(path) for path in getattr(given, kind)]
            rows = [
                judge.score(target, [jpeg(target), other, blank, noise])
                for target, other in zip(images, [*images[1:], images[0]], strict=True)
            ]
            cells = map(cell, zip(*rows, strict=True))
            print("|", " | ".join([judge.name, kind, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
