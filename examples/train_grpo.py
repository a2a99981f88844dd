"""Trains a describer's first message with GRPO and LoRA: python train_grpo.py OUT. Needs trl."""

import argparse

import torch
from datasets import Dataset
from peft import LoraConfig
from transformers import AutoProcessor
from trl import GRPOConfig, GRPOTrainer

import irg_bench

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("out", help="where the adapter goes")
parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
parser.add_argument("--generator", default="sketch")
parser.add_argument("--steps", type=int, default=100)
parser.add_argument("--group", type=int, default=4, help="replies sampled for each target")
parser.add_argument("--budget", type=int, default=60, help="tokens in a reply")
options = parser.parse_args()

# With no split, each seed gives a fresh generated target.
env = irg_bench.Env(generator=options.generator, max_turns=1, budget=options.budget)


def row(seed):
    (message,) = env.reset(seed=seed)[0].messages
    content = [
        {"type": "text", "text": part} if isinstance(part, str) else {"type": "image"}
        for part in message.content
    ]
    return {"prompt": [{"role": "user", "content": content}], "images": message.images}


def rows(batch):
    made = [row(seed) for seed in batch["seed"]]
    return {**batch, **{name: [one[name] for one in made] for name in ("prompt", "images")}}


def score(completions, seed, **_):
    """Each reply's benchmark score over 100. An unusable reply draws nothing, and gets 0."""
    rewards = []
    for completion, own_seed in zip(completions, seed, strict=True):
        env.reset(seed=own_seed)
        rewards.append(env.step(completion[0]["content"])[1])
    return rewards


trainer = GRPOTrainer(
    options.model,
    reward_funcs=score,
    # As in hf:, SmolVLM sees a 512 px picture as one tile.
    processing_class=AutoProcessor.from_pretrained(
        options.model, do_image_splitting=False, padding_side="left"
    ),
    train_dataset=Dataset.from_dict({"seed": range(options.steps)}).with_transform(rows),
    peft_config=LoraConfig(r=8, target_modules=r".*(text|language)_model.*\.[qv]_proj"),
    args=GRPOConfig(
        options.out,
        max_steps=options.steps,
        num_generations=options.group,
        per_device_train_batch_size=options.group,
        max_completion_length=options.budget,
        learning_rate=1e-4,
        bf16=torch.cuda.is_available(),
        gradient_checkpointing=False,  # it would run backwards through the frozen vision tower
        logging_steps=1,
        save_strategy="no",
    ),
)
trainer.train()
trainer.save_model()
print(f"Play it with --describer hf:{options.model},adapter={options.out}")
