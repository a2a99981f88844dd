"""A model in memory must play as the same weights do when a spec loads them."""

import diffusers
import pytest
import torch
import transformers
from peft import LoraConfig, get_peft_model

from irg_bench import InputError
from tests import toys
from tests.players import tiny_models, tiny_pipelines

pytestmark = [
    pytest.mark.models,
    pytest.mark.filterwarnings("ignore:__array__ implementation"),  # in a scheduler
]


@pytest.fixture
def play(tmp_path):
    def play(describer, generator="blank", out=None):
        out = out or f"run{len(list(tmp_path.iterdir()))}"
        return toys.play(tmp_path, describer, generator, out, limit=2, budget=6, progress=False)

    return play


def turns(run):
    assert {episode.outcome for episode in run.episodes} == {"max_turns"}
    return [(turn.messages, turn.image) for episode in run.episodes for turn in episode.turns]


@pytest.mark.slow
def test_a_model_a_pair_and_a_pipeline_describe_as_their_checkpoint_does(play, tmp_path):
    folder = tiny_models.save(tmp_path / "vlm", tiny_models.idefics())
    pipeline = transformers.pipeline("image-text-to-text", str(folder))
    expected = turns(play(f"hf:{folder}"))
    for describer in (pipeline, pipeline.model, tiny_models.idefics()):
        assert turns(play(describer)) == expected
    sampled = play((pipeline, {"temperature": 1}))
    assert turns(sampled) == turns(play(f"hf:{folder},temperature=1")) != expected
    manifest = (sampled.path / "run.json").read_text()
    assert '"hf:vlm"' in manifest
    assert str(tmp_path) not in manifest


@pytest.mark.slow
def test_a_model_in_training_is_handed_back_as_it_was_and_changed_weights_do_not_resume(play):
    model, processor = tiny_models.idefics()
    lora = LoraConfig(target_modules=["v_proj"], init_lora_weights=False, lora_dropout=0.9)
    model = get_peft_model(model, lora).train()
    model.base_model.model.model.vision_model.eval()
    processor.tokenizer.padding_side = "right"
    modes = [layer.training for layer in model.modules()]

    first = turns(play((model, processor), out="kept"))

    assert [layer.training for layer in model.modules()] == modes
    assert processor.tokenizer.padding_side == "right"
    assert turns(play((model, processor))) == first == turns(play((model, processor), out="kept"))
    with model.disable_adapter(), pytest.raises(InputError, match="describer weights was"):
        play((model, processor), out="kept")
    with torch.no_grad():
        next(model.parameters()).add_(0.01)
    with pytest.raises(InputError, match="describer weights was"):
        play((model, processor), out="kept")


@pytest.mark.slow
def test_a_diffusers_pipeline_draws_as_its_checkpoint_does(play, metric, tmp_path):
    folder = tiny_pipelines.save("sd", tmp_path)
    pipeline = diffusers.DiffusionPipeline.from_pretrained(folder)
    pipeline.name = "mine"
    expected = turns(play(toys.describe, f"diffusers:{folder},steps=2"))
    assert turns(play(toys.describe, (pipeline, {"steps": 2}))) == expected
    assert not getattr(pipeline, "_progress_bar_config", {})

    players = {"describer": toys.describe, "generator": (pipeline, {"steps": 1})}
    result = metric.compute(
        references=[toys.picture(0)], max_turns=1, out=tmp_path / "m", **players
    )
    assert result["players"]["generator"]["name"] == "diffusers:mine"
    assert result["unscored"] == 0


def test_a_model_that_cannot_play_is_refused_with_the_fix(play):
    model, processor = tiny_models.idefics()
    for players, message in [
        ((model,), r"Give \(model, processor\)"),
        ((toys.describe, (model, processor)), "swapped"),
        (((model, processor, {"dtype": "float16"}),), "loaded already"),
        (((model, processor, {"temprature": 1}),), "Did you mean 'temperature'"),
        (((model.model, processor),), "does not write text"),
        (((model, processor.image_processor),), "no chat template"),
    ]:
        with pytest.raises(InputError, match=message):
            play(*players)
