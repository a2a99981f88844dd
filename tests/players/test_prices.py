"""Expected prices are worked by hand from the providers' rates, in dollars a million tokens."""

import pytest
from genai_prices.data import providers

from irg_bench.messages import Usage
from irg_bench.players.backend import Billing
from irg_bench.players.prices import price_of
from tests.servers.providers import backend

M = 1_000_000
TEXT = Usage(input_tokens=3 * M, cached_tokens=M, output_tokens=M, reasoning_tokens=M // 2)
PICTURE = Usage(
    input_tokens=3000,
    input_image_tokens=2000,
    output_tokens=1000,
    output_image_tokens=1000,
    images=1,
)


def price(spec, kind="chat", **own):
    return price_of(backend(spec, kind).billing, own)


@pytest.mark.parametrize(
    ("spec", "dollars"),
    [
        ("openai:gpt-4o", 2 * 2.5 + 1.25 + 10),
        ("openai:gpt-4o,base_url=https://api.openai.com/v1", 2 * 2.5 + 1.25 + 10),
        ("anthropic:claude-haiku-4-5-20251001", 2 * 1 + 0.1 + 5),
        ("gemini:gemini-3.1-pro-preview", 2 * 4 + 0.4 + 18),  # the tier above 200,000 tokens
    ],
)
def test_listed_text_prices(spec, dollars):
    assert price(spec)(TEXT) == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("spec", "dollars"),
    [
        ("openai:gpt-image-2.5-flare", (1000 * 5 + 2000 * 8 + 1000 * 30) / M),
        ("gemini:gemini-2.5-flash-image", (3000 * 0.3 + 1000 * 30) / M),
    ],
)
def test_image_tokens_are_priced_at_image_rates(spec, dollars):
    assert price(spec, "draw")(PICTURE) == pytest.approx(dollars)


@pytest.mark.parametrize(
    ("spec", "kind"),
    [
        ("openai:gpt-99", "chat"),
        ("anthropic:claude-haiku-4-5-turbo", "chat"),
        ("gemini:gemini-2.5-pro-max", "chat"),
        ("openai:gpt-4o,base_url=https://gateway.example.com/v1", "chat"),
        ("openai:gpt-4o,base_url=https://api.openai.com.example.com/v1", "chat"),
        ("openai:gpt-4o,base_url=https://eu.api.openai.com/v1", "chat"),
        ("openai:gpt-4o,base_url=https://mine.openai.azure.com/openai/v1", "chat"),
        ('openai:gpt-4o,extra_body={"service_tier":"priority"}', "chat"),
        ("anthropic:claude-haiku-4-5,base_url=http://127.0.0.1:4000", "chat"),
        ("inference:Qwen/Qwen2.5-7B-Instruct", "chat"),
        ("openai:gpt-5-image", "draw"),
        ("gemini:gemini-2.5-flash", "draw"),
    ],
)
def test_a_price_in_doubt_is_unknown(spec, kind):
    assert price(spec, kind) is None


@pytest.mark.parametrize(
    "spec",
    [
        "openai:openai/gpt-4o,base_url=https://openrouter.ai/api/v1",
        "inference:Qwen/Qwen2.5-7B-Instruct,provider=together",
    ],
)
def test_a_known_gateway_has_its_own_list(spec):
    assert price(spec)(TEXT) > 0


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "[::1]", "192.168.1.9", "gpu7", "a.local"]
)
def test_a_server_on_the_users_own_network_has_no_price_unless_they_price_it(host):
    spec = f"openai:gpt-4o,base_url=http://{host}:8000/v1"
    assert price(spec) is None
    assert price(spec, input=0, output=0)(TEXT) == 0
    assert price(spec, output=2) is None  # half a price would undercount


@pytest.mark.parametrize(
    ("own", "dollars"),
    [
        ({"input": 1, "output": 2}, 3 + 2),
        ({"input": 1, "cached": 0, "output": 2}, 2 + 2),
        ({"output": 2}, 2 * 2.5 + 1.25 + 2),
        ({"cached": 0.5}, 2 * 2.5 + 0.5 + 10),
    ],
)
def test_the_users_figures_win_and_the_list_fills_in(own, dollars):
    assert price("openai:gpt-4o", **own)(TEXT) == pytest.approx(dollars)


def test_half_of_a_price_for_an_unlisted_model_is_no_price():
    assert price("openai:gpt-99", input=1) is None
    assert price("openai:gpt-99", image=1) is None
    assert price("inference:acme/painter", "draw", input=1, output=1) is None


def test_a_price_a_picture_replaces_the_price_of_its_tokens():
    assert price("inference:acme/painter", "draw", image=0.04)(PICTURE) == 0.04
    listed = price("gemini:gemini-2.5-flash-image", "draw", image=0.04)
    assert listed(PICTURE) == pytest.approx(0.04 + 3000 * 0.3 / M)


def test_every_listed_model_prices_any_mix_of_tokens_without_failing():
    mixed = Usage(
        input_tokens=100,
        cached_tokens=80,
        input_image_tokens=70,
        output_tokens=50,
        reasoning_tokens=10,
        output_image_tokens=20,
    )
    priced = 0
    for provider in providers:
        for model in provider.models[
            :: 1 if provider.id in ("openai", "google", "anthropic") else 5
        ]:
            if function := price_of(Billing(provider.id, model.id), {}):
                assert 0 <= function(mixed) < 1, model.id
                priced += 1
    assert priced > 200


def test_tokens_written_to_a_cache_cost_a_quarter_more():
    price = price_of(Billing("anthropic", "claude-sonnet-4-5"), {})
    plain = price(Usage(input_tokens=1000))
    assert price(Usage(input_tokens=1000, cache_write_tokens=1000)) == pytest.approx(1.25 * plain)
    # Which of the written tokens were images is not reported.
    assert price(Usage(input_tokens=1000, cache_write_tokens=900, input_image_tokens=800)) > plain
