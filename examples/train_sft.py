"""Fine-tunes a LoRA adapter on the replies in a run: python train_sft.py RUN OUT. Needs trl."""

import argparse

import torch
from peft import LoraConfig
from transformers import AutoProcessor
from trl import SFTConfig, SFTTrainer

import irg_bench

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("run", help="a run folder, played on training targets")
parser.add_argument("out", help="where the adapter goes")
parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
parser.add_argument("--steps", type=int, default=100)
parser.add_argument("--min-score", type=float, default=0, help="skip episodes that scored less")
options = parser.parse_args()

# One row for each reply, with the exact request, so that the loss covers only the reply.
rows = irg_bench.load_run(options.run).to_dataset(format="prompt-completion")
rows = rows.filter(lambda score: (score or 0) >= options.min_score, input_columns="score")

trainer = SFTTrainer(
    options.model,
    # As in hf:, SmolVLM sees a 512 px picture as one tile.
    processing_class=AutoProcessor.from_pretrained(options.model, do_image_splitting=False),
    train_dataset=rows,
    peft_config=LoraConfig(r=8, target_modules=r".*(text|language)_model.*\.[qv]_proj"),
    args=SFTConfig(
        options.out,
        max_steps=options.steps,
        per_device_train_batch_size=1,
        learning_rate=5e-4,
        max_length=None,  # a cut could fall inside a picture
        bf16=torch.cuda.is_available(),
        gradient_checkpointing=False,  # it would run backwards through the frozen vision tower
        logging_steps=1,
        save_strategy="no",
    ),
)
trainer.train()
trainer.save_model()
print(f"Play it with --describer hf:{options.model},adapter={options.out}")
