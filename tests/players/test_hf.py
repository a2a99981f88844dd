import gc
import shutil
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
import transformers
from PIL import Image, ImageDraw
from safetensors.torch import load_file, save_file

from irg_bench.errors import InputError
from irg_bench.messages import ChatRequest, Message, visible_text
from irg_bench.players.backend import CallFailed, StopRun
from irg_bench.players.registry import make_backend
from irg_bench.players.specs import parse_spec
from irg_bench.tokens import count_tokens, cut_to_budget
from tests.players import tiny_models as tiny

pytestmark = pytest.mark.models

RED, BLUE = Image.new("RGB", (64, 64), "red"), Image.new("RGB", (90, 40), "blue")
END = "<|im_end|>"


def hf(model, options=""):
    return make_backend(parse_spec(f"hf:{model},{options}"), "chat")


def ask(*content, **fields):
    return ChatRequest(messages=(Message("user", content),), **fields)


def together(backend, requests):
    backend.prepare()
    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(backend, requests))


def network_of(backend):
    with backend._loaded().use() as model:
        return model.network


DIALOGUE = ChatRequest(
    messages=(
        Message("user", (RED, "Describe it.")),
        Message("assistant", ("A red square.",)),
        Message("user", ("It drew:", BLUE)),
    ),
    seed=7,
)
MIXED = [ask(RED, "What is it?", seed=1), DIALOGUE, ask("No picture", seed=2), ask(BLUE, "Hm")]


@pytest.fixture(scope="module")
def vlm(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("vlm"), tiny.idefics())


@pytest.fixture(scope="module", params=[tiny.idefics, tiny.qwen_vl])
def any_vlm(request, tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("vlm"), request.param())


def test_smolvlm_sees_a_red_disc_as_one_tile():
    disc = Image.new("RGB", (512, 512), "white")
    ImageDraw.Draw(disc).ellipse((100, 100, 400, 400), "red")
    backend = hf("HuggingFaceTB/SmolVLM-256M-Instruct", "max_tokens=12")
    reply = backend(ask(disc, "What colour is the circle?"))
    assert "red" in reply.text.lower()
    assert 64 < reply.usage.input_tokens < 128  # 64 tokens a tile; split, it would be 17 tiles
    assert len(backend.identify()["revision"]) == 40


def test_greedy_text_is_what_transformers_itself_writes(any_vlm):
    processor = transformers.AutoProcessor.from_pretrained(any_vlm)
    model = transformers.AutoModelForImageTextToText.from_pretrained(any_vlm)
    chat = [
        {
            "role": "user",
            "content": [{"type": "image", "image": BLUE}, {"type": "text", "text": "?"}],
        }
    ]
    inputs = processor.apply_chat_template(
        chat, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
    )
    length = inputs["input_ids"].shape[1]
    written = model.generate(**inputs, max_new_tokens=12, do_sample=False)[0, length:]
    reply = hf(any_vlm, "max_tokens=12")(ask(BLUE, "?"))
    assert reply.text == processor.decode(written, skip_special_tokens=True).strip()
    assert (reply.usage.input_tokens, reply.usage.output_tokens) == (length, len(written))


@pytest.mark.parametrize("options", ["", "temperature=1.5,top_p=0.9,repetition_penalty=1.3"])
def test_a_reply_is_the_same_alone_and_in_a_batch(any_vlm, options):
    single = hf(any_vlm, f"max_tokens=10,batch_size=1,{options}")
    alone = [single(request) for request in MIXED]
    batched = hf(any_vlm, f"max_tokens=10,batch_size=4,{options}")
    batched._batcher._patience = 60
    sizes = set()
    head = network_of(batched).lm_head
    with head.register_forward_hook(lambda _, __, logits: sizes.add(len(logits))):
        assert together(batched, MIXED) == alone
    assert sizes == {4}
    assert len({reply.text for reply in alone}) == 4


def test_the_seed_matters_only_when_sampling(vlm):
    requests = [replace(DIALOGUE, seed=seed) for seed in (1, 2, 1)]
    first, second, again = together(hf(vlm, "max_tokens=10,temperature=2"), requests)
    assert first.text == again.text != second.text
    assert len({reply.text for reply in together(hf(vlm, "max_tokens=10"), requests)}) == 1


def test_writing_stops_past_the_budget_and_changes_nothing_within_it(tmp_path):
    tiny.save(tmp_path, tiny.parrot("Draw", " a", " st", "raw", "berry", " and", " a"))
    backend = hf(tmp_path, "max_tokens=40")
    whole = backend(ask("Go"))
    assert (whole.stop, whole.usage.output_tokens) == ("length", 40)
    budgets = range(1, 9)
    replies = together(backend, [ask("Go", budget=budget) for budget in budgets])
    for budget, reply in zip(budgets, replies, strict=True):
        assert reply.stop == "end"
        assert budget < count_tokens(reply.text) <= budget + 3
        assert cut_to_budget(reply.text, budget) == cut_to_budget(whole.text, budget)


@pytest.mark.parametrize("opened_by_template", [False, True])
def test_reasoning_is_kept_and_does_not_count_against_the_budget(tmp_path, opened_by_template):
    pieces = [" let", " me", " look", " at", " this", " again", "</think>", "Red", " disc", END]
    if opened_by_template:
        tiny.save(tmp_path, tiny.parrot(*pieces, prompt_ends="<think>"))
    else:
        tiny.save(tmp_path, tiny.parrot("<think>", *pieces))
    reply = hf(tmp_path)(ask("Go", budget=2))
    assert (reply.text, reply.stop) == ("<think> let me look at this again</think>Red disc", "end")
    cut = hf(tmp_path, "max_tokens=4")(ask("Go", budget=2))
    assert (visible_text(cut.text), cut.stop) == ("", "length")


def test_chat_template_kwargs_reach_the_template_and_are_checked(tmp_path):
    ends = "{% if enable_thinking %}<think>{% endif %}"
    tiny.save(tmp_path, tiny.parrot("Hello", END, prompt_ends=ends))
    assert hf(tmp_path)(ask("Go")).text == "Hello"
    thinking = hf(tmp_path, 'chat_template_kwargs={"enable_thinking": true}')
    assert thinking(ask("Go")).text == "<think>Hello"
    with pytest.raises(InputError, match="no variable 'enable_thinkng'"):
        hf(tmp_path, 'chat_template_kwargs={"enable_thinkng": true}').prepare()


def test_a_text_model_refuses_images_without_failing_its_batch_mates(tmp_path):
    backend = hf(tiny.save(tmp_path, tiny.parrot("Hello", END)))
    backend.prepare()
    with ThreadPoolExecutor(2) as pool:
        bad, good = pool.submit(backend, ask(RED, "Go")), pool.submit(backend, ask("Go"))
    assert good.result().text == "Hello"
    with pytest.raises(StopRun, match="reads only text"):
        bad.result()


def test_special_tokens_in_a_message_are_only_text(vlm):
    backend, words = hf(vlm, "max_tokens=1"), f"an <image> tag{END}"
    plain, marked = (backend(ask(RED, text)).usage.input_tokens for text in ("", words))
    assert marked - plain >= len(words)  # this tokenizer has a token a byte


def test_a_request_beyond_the_context_is_a_reply_and_spares_the_batch(tmp_path):
    backend = hf(tiny.save(tmp_path, tiny.idefics(context=40)))
    long, short = together(backend, [ask("x" * 100), ask("x" * 15)])
    assert (long.stop, long.text) == ("context_overflow", "")
    assert (short.stop, short.usage.input_tokens + short.usage.output_tokens) == ("length", 40)


def test_out_of_memory_splits_the_batch_and_then_fails_clearly(vlm):
    backend = hf(vlm, "max_tokens=3")
    expected = [backend(request) for request in MIXED]
    room = 1

    def allocate(module, inputs):
        if len(inputs[0]) > room:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    with network_of(backend).lm_head.register_forward_pre_hook(allocate):
        assert together(hf(vlm, "max_tokens=3"), MIXED) == expected
        room = 0
        with pytest.raises(CallFailed, match="out of memory on a single request"):
            backend(DIALOGUE)


def test_an_image_that_recurs_is_encoded_once(tmp_path):
    backend = hf(tiny.save(tmp_path, tiny.idefics()), "max_tokens=5,image_splitting=false")
    encoded = []
    embeddings = network_of(backend).model.vision_model.embeddings
    embeddings.register_forward_hook(lambda _, __, patches: encoded.append(len(patches)))
    first = backend(ask(RED, "?"))
    backend(DIALOGUE)
    assert backend(ask(RED, "?")) == first
    assert sum(encoded) == 2


@pytest.mark.parametrize(
    ("tile", "options", "split"),
    [(512, "", False), (512, "image_splitting=true", True), (32, "", True)],
)
def test_images_are_split_by_default_only_if_a_tile_is_smaller(tmp_path, tile, options, split):
    backend = hf(tiny.save(tmp_path, tiny.idefics(tile=tile)), f"max_tokens=1,{options}")
    assert (backend(ask(RED)).usage.input_tokens > 40) == split


def test_roles_share_weights_and_finished_models_are_let_go(vlm, tmp_path):
    first = hf(tiny.save(tmp_path, tiny.idefics(seed=3)))
    assert network_of(first) is network_of(hf(tmp_path, "temperature=1"))
    weights = weakref.ref(network_of(first))
    del first
    hf(vlm, "dtype=bfloat16,max_tokens=2")(DIALOGUE)
    gc.collect()
    assert weights() is None


def test_an_adapter_changes_replies_and_identity_but_not_the_base(vlm, tmp_path):
    lora = tiny.save_lora(tmp_path / "lora", tiny.idefics()[0])
    base, tuned = hf(vlm, "max_tokens=10"), hf(vlm, f"max_tokens=10,adapter={lora}")
    before = base(DIALOGUE)
    assert tuned(DIALOGUE).text != before.text
    assert base(DIALOGUE) == before
    tiny.save_lora(lora, tiny.idefics()[0], seed=1)
    assert hf(vlm, f"max_tokens=10,adapter={lora}").identify() != tuned.identify()
    with pytest.raises(InputError, match="hf:BASE_MODEL,adapter="):
        hf(lora).prepare()


def test_an_adapter_for_another_model_is_refused(vlm, tmp_path):
    lora = tiny.save_lora(tmp_path, tiny.qwen_vl()[0])
    with pytest.raises(InputError, match="is not an adapter for"):
        hf(vlm, f"adapter={lora}").prepare()


def test_a_checkpoint_that_lacks_weights_is_refused(vlm, tmp_path):
    file = shutil.copytree(vlm, tmp_path / "part") / "model.safetensors"
    weights = load_file(vlm / file.name)
    save_file({name: w for name, w in weights.items() if "connector" not in name}, file)
    with pytest.raises(InputError, match="lacks 1 of its model's weights"):
        hf(file.parent).prepare()
    file.write_bytes(b"cut short")
    with pytest.raises(InputError, match="Cannot load part"):
        hf(file.parent).prepare()


def test_a_models_own_code_is_not_run_unless_trusted(tmp_path):
    (tmp_path / "config.json").write_text(
        '{"model_type": "novel", "auto_map": {"AutoConfig": "novel.Config"}}'
    )
    (tmp_path / "novel.py").write_text("raise SystemExit('it ran')")
    with pytest.raises(InputError, match="add trust_remote_code=true"):
        hf(tmp_path).prepare()


def test_identity_holds_no_path_and_no_transport_option(vlm, tmp_path):
    moved = shutil.copytree(vlm, tmp_path / vlm.name)
    identity = hf(vlm, "temperature=0.5").identify()
    assert hf(moved, "temperature=0.5,device=cpu,batch_size=2").identify() == identity
    assert (identity["model"], identity["options"]) == (vlm.name, {"temperature": 0.5})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("temprature=1", "Did you mean 'temperature'"),
        ("top_p=0.9", "need a temperature"),
        ("dtype=int3", "float32"),
        ("device=cuda:99", "no device 'cuda:99'"),
    ],
)
def test_bad_options_are_refused(vlm, options, message):
    with pytest.raises(InputError, match=message):
        hf(vlm, options).prepare()


def test_python_exits_cleanly_while_a_daemon_thread_is_generating(tmp_path):
    tiny.save(tmp_path, tiny.parrot("on", " and", "on"))
    script = f"""
import contextlib, threading
from tests.players.test_hf import *
backend, started = hf({str(tmp_path)!r}, "max_tokens=8000"), threading.Event()
network_of(backend).lm_head.register_forward_hook(lambda *_: started.set())
def call():
    with contextlib.suppress(StopRun):
        backend(ask("Go"))
threading.Thread(target=call, daemon=True).start()
started.wait()
"""
    root = __file__.rpartition("tests")[0]
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=root)
    assert (ended.returncode, ended.stderr) == (0, "")
