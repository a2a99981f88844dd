import io
import json

import pytest
from PIL import Image

from irg_bench.errors import InputError
from irg_bench.judges import vlm
from irg_bench.judges.cache import score_pairs
from irg_bench.judges.registry import get_judge
from tests.servers.loopback import Fault, Say, in_turn
from tests.servers.openai import CHAT_MODEL, OpenAIServer

RED, PINK, BLUE = (Image.new("RGB", (8, 8), colour) for colour in ("red", "pink", "blue"))
PAIRS = [("red", "pink"), ("red", "blue"), ("red", "green")]


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-a-key-for-tests")


def judge_at(server, options=""):
    spec = f"vlm:openai:{CHAT_MODEL},base_url={server.url},retry.wait=0,retry.attempts=2"
    return get_judge(spec + options)


def says(**fields):
    return json.dumps({"differences": "The shade.", **fields})


def verdict_on(reply):
    with OpenAIServer(lambda call: reply) as server:
        return judge_at(server).score(RED, [PINK])[0]


def score_all(server, folder, pairs=PAIRS):
    verdicts = score_pairs(judge_at(server), pairs, lambda c: Image.new("RGB", (8, 8), c), folder)
    return [verdict.score for verdict in verdicts.values()]


def colours(call):
    return [Image.open(io.BytesIO(data)).getpixel((0, 0)) for data in call.images]


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        (says(score=0), 0),
        (says(score=72.5), 72.5),
        (f"```json\n{says(score=100)}\n```", 100),
        (f"\ufeff{says(score=40)}\u200b\n", 40),
        (f"<think>{says(score=99)}</think>{says(score=12)}", 12),
    ],
)
def test_a_valid_verdict_is_read_and_kept_as_it_came(reply, score):
    verdict = verdict_on(reply)
    assert (verdict.score, verdict.raw) == (score, reply)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "They look alike. Score: 85",
        "85",
        f"The picture reads {says(score=100)}",
        says(score=10) + says(score=90),
        f"<think>{says(score=90)}",
        '{"differences": "", "score": 10, "score": 90}',
        says(underscore=90),
        *(says(score=bad) for bad in (101, -1, "85", True, None, [85], float("nan"), 10**400)),
    ],
    ids=lambda reply: reply[-30:],
)
def test_a_malformed_or_out_of_range_verdict_is_unscored_with_its_words(reply):
    verdict = verdict_on(reply)
    assert (verdict.score, verdict.raw) == (None, reply)
    assert "not a valid verdict" in verdict.reason


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Say(says(score=50), finish="length"), "cut short"),
        (Fault("moderation"), "refused"),
        (Fault("server"), "could not be asked"),
    ],
)
def test_a_judge_that_is_cut_short_refuses_or_is_down_gives_no_score(reply, reason):
    verdict = verdict_on(reply)
    assert verdict.score is None and reason in verdict.reason


def test_an_outage_is_not_waited_out_again_for_every_pair():
    with OpenAIServer(lambda call: Fault("server")) as server:
        judge_at(server).score(RED, [PINK] * 10)
    assert len(server.paid) == 3 * 2 + 7


def test_a_bad_key_stops_scoring_and_is_not_shown():
    with OpenAIServer(key="another") as server, pytest.raises(InputError) as raised:
        judge_at(server).score(RED, [PINK])
    assert "sk-a-key-for-tests" not in str(raised.value)


def test_after_the_quota_runs_out_only_missing_and_failed_verdicts_are_paid_for(tmp_path):
    script = in_turn(says(score=70), "Hmm.", Fault("quota"), says(score=5), says(score=6))
    with OpenAIServer(script) as server:
        with pytest.raises(InputError, match="quota"):
            score_all(server, tmp_path)
        assert score_all(server, tmp_path) == [70, 5, 6]
    assert colours(server.paid[0]) == [(255, 0, 0), (255, 192, 203)]
    (log,) = tmp_path.glob("*.jsonl")
    assert "Hmm." in log.read_text() and "127.0.0.1" not in log.read_text()


def test_the_version_follows_the_prompt_and_the_options_but_not_the_address(monkeypatch):
    with OpenAIServer() as one, OpenAIServer() as other:
        version = judge_at(one).version
        assert judge_at(one).name == f"vlm:openai:{CHAT_MODEL}"
        assert judge_at(other).version == version
        assert judge_at(one, ",temperature=0.5").version != version
        monkeypatch.setitem(vlm._PROMPTS, "score", "Be kind.")
        assert judge_at(one).version != version


def test_a_comparison_asks_in_both_orders_once(tmp_path):
    def likes_pink(call):
        return says(closer="first" if colours(call)[1] == (255, 192, 203) else "second")

    with OpenAIServer(likes_pink) as server:
        assert judge_at(server).compare(RED, PINK, BLUE, tmp_path).winner == "a"
        assert judge_at(server).compare(RED, BLUE, PINK, tmp_path).winner == "b"
    assert len(server.paid) == 2


def test_a_model_that_always_picks_the_first_is_inconsistent_and_not_tied(tmp_path):
    with OpenAIServer(lambda call: says(closer="first")) as server:
        comparison = judge_at(server).compare(RED, PINK, BLUE, tmp_path)
    assert (comparison.winner, comparison.choices) == ("inconsistent", ("a", "b"))


def test_a_comparison_with_one_bad_answer_has_no_winner_until_that_order_is_asked_again(tmp_path):
    script = in_turn(says(closer="tie"), says(closer="firstly"), says(closer="tie"))
    with OpenAIServer(script) as server:
        failed = judge_at(server).compare(RED, PINK, BLUE, tmp_path)
        assert failed.winner is None and "closer" in failed.reason
        assert judge_at(server).compare(RED, PINK, BLUE, tmp_path).winner == "tie"


@pytest.mark.parametrize("spec", ["vlm", "vlm:gpt-4o", "vlm:diffusers:x"])
def test_a_spec_without_a_chat_model_is_refused(spec):
    with pytest.raises(InputError):
        get_judge(spec)
