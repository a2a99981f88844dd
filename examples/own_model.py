"""Scores your own describer, on one target, with the rule-based generator."""

import evaluate
from transformers import pipeline

import irg_bench

model = pipeline("image-text-to-text", "HuggingFaceTB/SmolVLM-256M-Instruct", dtype="float32")
metric = evaluate.load(irg_bench.metric_path())
small = {"split": "dev", "limit": 1, "max_turns": 1, "budget": 12}  # leave out for the benchmark
result = metric.compute(describer=model, generator="sketch", out="runs/own-model", **small)
print(result["score"], result["outcomes"])
