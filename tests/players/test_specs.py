import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench import InputError
from irg_bench.players.player import make_player
from irg_bench.players.specs import Spec, parse_spec


def test_a_spec_splits_at_its_first_colon_and_outside_json():
    text = 'openai:qwen3:8b,base_url=http://127.0.0.1:11434/v1, extra_body={"a": [1, 2]},size=1x1'
    options = {"base_url": "http://127.0.0.1:11434/v1", "extra_body": {"a": [1, 2]}, "size": "1x1"}
    assert parse_spec(text) == Spec("openai", "qwen3:8b", options)


def test_a_commit_that_looks_like_a_number_stays_text():
    assert parse_spec("hf:m,revision=1234e56").options == {"revision": "1234e56"}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(["a", "b.c", "top_p"]), JSON))
def test_any_json_value_survives(options):
    text = "x:y" + "".join(f",{name}={json.dumps(value)}" for name, value in options.items())
    assert parse_spec(text).options == options


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("opnai:gpt", "Did you mean 'openai:'"),
        ("openai", "needs a model"),
        ("diffusers:m", "cannot chat"),
        ("openai:m,temprature=1", "Did you mean 'temperature'"),
        ("openai:m,retry.atempts=1", "Did you mean 'retry.attempts'"),
        ("openai:m,concurrency=0", "concurrency"),
        ("openai:m,price.input=-1", "price.input"),
        ("openai:m,top_p=1,top_p=1", "twice"),
        ("openai:m,hot", "not name=value"),
        ("openai:m,extra_body={a:1}", "not valid JSON"),
        ("python:nowhere_at_all:f", "working directory"),
        ("python:players.py", "python:module:name"),
        ("python:tests.toys:descibe", "Did you mean 'describe'"),
        ("python:tests.toys:describe,puase=1", "puase"),
    ],
)
def test_a_wrong_spec_names_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        make_player(text, "chat").identify()


def test_a_key_in_a_spec_is_refused_and_not_repeated():
    with pytest.raises(InputError, match="environment variable") as refused:
        parse_spec("openai:m,api_key=sk-123456789")
    assert "sk-123" not in str(refused.value)
