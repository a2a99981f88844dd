"""Scores a folder of renderings named after their targets: images_made_elsewhere.py FOLDER"""

import sys
from pathlib import Path

import evaluate
from datasets import load_dataset

import irg_bench

folder = Path(sys.argv[1])
targets = load_dataset(irg_bench.dataset_path(), "targets", split="dev")
files = [folder / f"{id}.png" for id in targets["id"]]
# A target with no file scores 0, as it does when a generator refuses.
predictions = [file if file.exists() else None for file in files]

result = evaluate.load(irg_bench.metric_path()).compute(predictions=predictions, references=targets)
print(f"{result['score']:.1f}, with {result['outcomes']['invalid']} of {len(targets)} missing")
for name, category in result["by_category"].items():
    print(f"{name:16}{category['score']:6.1f}")
