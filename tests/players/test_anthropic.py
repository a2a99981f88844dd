import pytest

from irg_bench.errors import InputError
from irg_bench.players.player import make_player
from tests.servers.loopback import Answer, in_turn
from tests.servers.providers import ANTHROPIC, asking, backend


@pytest.mark.parametrize(
    ("options", "sent"),
    [
        ("", {}),
        ("thinking=2048", {"thinking": {"type": "enabled", "budget_tokens": 2048}}),
        (
            "thinking=adaptive,reasoning_effort=high,max_tokens=64000",
            {
                "thinking": {"type": "adaptive"},
                "output_config": {"effort": "high"},
                "max_tokens": 64000,
            },
        ),
    ],
)
def test_options_take_the_apis_own_form_and_no_seed_is_sent(options, sent):
    with ANTHROPIC.playing(options=options) as (player, server):
        player(asking(seed=5))
    body = server.paid[0].body
    del body["messages"], body["model"]
    assert body == {"max_tokens": 16384, **sent}


def test_temperature_is_refused_as_the_api_has_none():
    with pytest.raises(InputError, match="Unknown option"):
        backend("anthropic:claude-haiku-4-5,temperature=0")


def test_a_refusal_keeps_its_explanation_and_a_full_window_is_an_overflow():
    refusal = {"stop_reason": "refusal", "stop_details": {"explanation": "Not this."}}
    full = {"stop_reason": "model_context_window_exceeded"}
    script = in_turn(*(Answer(200, {"content": [], **ending}) for ending in (refusal, full)))
    with ANTHROPIC.playing(script) as (player, _):
        first, second = player(asking()), player(asking())
    assert (first.detail, second.stop) == ("refusal: Not this.", "context_overflow")


def test_a_paid_reply_with_no_token_counts_warns_that_its_cost_is_unknown():
    answer = Answer(200, {"content": [{"type": "text", "text": "Red."}], "stop_reason": "end_turn"})
    with ANTHROPIC.serving(lambda call: answer) as server:
        paid = make_player(ANTHROPIC.spec(server, "price.input=1,price.output=5"), "chat")
        assert "cost is unknown" in paid(asking()).warnings[0]
        assert not make_player(ANTHROPIC.spec(server, "price=0"), "chat")(asking()).warnings
