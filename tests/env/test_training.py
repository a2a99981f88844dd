"""The training examples and the chat format, through TRL, on a tiny model."""

import runpy
import sys

import pytest

import irg_bench
from tests import toys
from tests.conftest import ROOT

trl = pytest.importorskip("trl")
from safetensors.torch import load_file  # noqa: E402

from tests.players import tiny_models  # noqa: E402

pytestmark = [pytest.mark.models, pytest.mark.slow]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return tiny_models.save(tmp_path_factory.mktemp("tiny"), tiny_models.idefics())


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr("irg_bench.api.get_judge", lambda *_: irg_bench.judges.get_judge("ssim"))
    monkeypatch.chdir(tmp_path)


def train(monkeypatch, script, *arguments):
    """Run an example, and check that it leaves a trained adapter that plays."""
    monkeypatch.setattr(sys, "argv", [script, *map(str, arguments), "--steps", "2"])
    names = runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")
    weights = load_file("adapter/adapter_model.safetensors")
    assert all(values.any() for name, values in weights.items() if "lora_B" in name)  # from zero
    spec = f"hf:{names['options'].model},adapter=adapter,max_tokens=4"
    run = irg_bench.play(spec, toys.draw, split="dev", limit=1, max_turns=1, out="played")
    assert run.episodes[0].finished
    return names["trainer"]


def test_the_sft_example_learns_only_the_replies(model, tmp_path, monkeypatch):
    run = toys.play(tmp_path, lambda request: "A cat.", limit=1)
    trainer = train(monkeypatch, "train_sft.py", run.path, "adapter", "--model", model)
    labels = trainer.data_collator([trainer.train_dataset[1]])["labels"][0]
    learned = trainer.processing_class.decode(labels[labels >= 0])
    assert learned.strip().startswith("A cat.")
    assert "rendering" not in learned


def test_the_grpo_example_is_rewarded_by_the_environment(model, monkeypatch):
    options = ("--model", model, "--generator", "python:tests.toys:draw", "--group", 2)
    trainer = train(monkeypatch, "train_grpo.py", "adapter", *options, "--budget", 6)
    rewards = [line["reward"] for line in trainer.state.log_history if "reward" in line]
    assert len(rewards) == 2
    assert all(0 < reward < 1 for reward in rewards)


def test_sft_trainer_takes_the_chat_format(model, tmp_path):
    rows = toys.play(tmp_path, limit=2).to_dataset(None, format="chat")
    config = trl.SFTConfig("out", max_steps=1, max_length=None, bf16=False, save_strategy="no")
    trainer = trl.SFTTrainer(str(model), train_dataset=rows, args=config)
    assert trainer.train().training_loss > 0
    batch = trainer.data_collator([rows[0]])
    assert "Turn 2: I see" in trainer.processing_class.decode(batch["input_ids"][0])
