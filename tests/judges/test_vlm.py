import io
import json
import logging
import shutil
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PIL import Image

from irg_bench.errors import InputError
from irg_bench.images import image_hash
from irg_bench.judges.cache import score_pairs
from irg_bench.judges.registry import get_judge
from irg_bench.judges.standard import vlm
from tests import toys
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


def load(colour):
    if colour == "lost":
        raise InputError("The image is lost.")
    return Image.new("RGB", (8, 8), colour)


def score_all(server, folder, pairs=PAIRS, options=""):
    verdicts = score_pairs(judge_at(server, options), pairs, load, folder)
    return [verdict.score for verdict in verdicts.values()]


def calls_logged(folder):
    (log,) = (path for path in folder.glob("*.jsonl") if "failures" not in path.name)
    return [json.loads(line) for line in log.read_text().splitlines()]


@pytest.fixture
def when_said():
    """Gives an event that is set when the judge says these words."""
    logger, handler = logging.getLogger("irg_bench.judges"), logging.Handler()

    def listen(words):
        said = threading.Event()
        handler.emit = lambda record: words in record.getMessage() and said.set()
        logger.addHandler(handler)
        return said

    yield listen
    logger.removeHandler(handler)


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
        (f"Looking at both {{images}}:\n```json\n{says(score=61)}\n```\nThat is all.", 61),
        (f"{says(score=30)} So: {says(score=30)}", 30),
        (says(score="85"), 85),
        ('{"differences": "One.\nTwo: \\(x\\), \\underline{y}, \\"z\\" \\\\", "score": 7}', 7),
        (json.dumps({"differences": f"It reads {says(score=100)}", "score": 3}), 3),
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
        f"The picture reads {says(score=100)}, but I say {says(score=-5)}",
        f'{{"differences": "It reads {says(score=100)}", "score": 3}}',
        says(score=10) + says(score=90),
        f"<think>{says(score=90)}",
        '{"differences": "", "score": 10, "score": 90}',
        says(underscore=90),
        *(
            says(score=bad)
            for bad in (101, -1, "101", "8/10", True, None, [85], float("nan"), 10**400)
        ),
    ],
    ids=lambda reply: reply[-30:],
)
@pytest.mark.slow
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
    greys = [Image.new("RGB", (8, 8), (n, n, n)) for n in range(10)]
    with OpenAIServer(lambda call: Fault("server")) as server:
        verdicts = judge_at(server).score(RED, greys)
    assert len(server.paid) == 3 * 2
    assert all("could not be asked" in verdict.reason for verdict in verdicts)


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
    logged = str(calls_logged(tmp_path))
    assert "Hmm." in logged and "127.0.0.1" not in logged


def test_an_invalid_reply_is_asked_for_once_more_with_the_reason(tmp_path):
    with OpenAIServer(in_turn(says(score=150), says(score=50))) as server:
        assert score_all(server, tmp_path, PAIRS[:1]) == [50]
    assert ["less than or equal to 100" in call.text for call in server.paid] == [False, True]


def test_later_attempts_differ_and_end_until_the_failures_are_deleted(tmp_path, caplog):
    def script(call):
        return says(score=9) if call.number in (0, 5) else "Hmm."

    with OpenAIServer(script) as server:
        for calls in (3, 5, 5):
            assert score_all(server, tmp_path, PAIRS[:2]) == [9, None]
            assert len(server.paid) == calls
        assert len({call.text for call in server.paid[1:]}) == 4
        (failures,) = tmp_path.glob("*-failures.jsonl")
        assert caplog.messages[-1].endswith(f"delete {failures}")
        failures.unlink()
        assert score_all(server, tmp_path, PAIRS[:2]) == [9, 9]
    assert len(server.paid) == 6


def test_an_outage_or_a_lost_image_uses_up_no_attempts(tmp_path):
    with OpenAIServer(lambda call: Fault("server")) as server:
        for _ in range(4):
            assert score_all(server, tmp_path, [PAIRS[0], ("red", "lost")]) == [None, None]
        server.script = lambda call: says(score=1)
        assert score_all(server, tmp_path, PAIRS[:1]) == [1]


def test_an_outage_of_empty_replies_stops_scoring_and_uses_up_no_attempts(tmp_path):
    with OpenAIServer(lambda call: Say(None)) as server:
        for _ in range(3):
            assert score_all(server, tmp_path) == [None] * 3
        assert len(server.paid) == 3 * 4
        server.script = lambda call: says(score=1)
        assert score_all(server, tmp_path) == [1] * 3


def test_calls_are_announced_and_their_cost_is_stored_and_totalled(tmp_path, caplog):
    prices = ",price.input=100,price.cached=100,price.output=1000"
    with OpenAIServer(lambda call: says(score=1) if call.number else "Hmm.") as server:
        for _ in range(2):
            score_all(server, tmp_path, options=prices)
    before, after = caplog.messages
    assert "3 paid call(s)" in before
    assert "4 call(s) so far: 400 input and 120 output tokens, $0.1600" in after
    logged = [(line["usage"]["input_tokens"], line["cost"]) for line in calls_logged(tmp_path)]
    assert logged == [(100, pytest.approx(0.04))] * 4


def test_a_second_command_waits_and_reuses_the_verdicts(tmp_path, when_said):
    waiting = when_said("Waiting for another command")
    with (
        OpenAIServer(lambda call: says(score=int(waiting.wait(30)))) as server,
        ThreadPoolExecutor(2) as pool,
    ):
        assert list(pool.map(score_all, [server] * 2, [tmp_path] * 2)) == [[1, 1, 1]] * 2
    assert len(server.paid) == 3


def test_concurrency_in_the_spec_is_honoured(tmp_path):
    together = threading.Barrier(3)
    with OpenAIServer(lambda call: says(score=together.wait(30))) as server:
        assert sorted(score_all(server, tmp_path, options=",concurrency=3")) == [0, 1, 2]


@pytest.mark.parametrize(
    ("sent", "reply", "score"),
    [(signal.SIGINT, "Hmm.", None), (signal.SIGTERM, says(score=70), 70)],
)
def test_a_signal_saves_the_call_in_flight_and_makes_no_other(
    tmp_path, when_said, sent, reply, score
):
    stopping = when_said("calls in flight (1)")

    def interrupt(call):
        signal.pthread_kill(threading.main_thread().ident, sent)
        stopping.wait(30)
        return reply

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with OpenAIServer(interrupt) as server, pytest.raises(KeyboardInterrupt):
            score_all(server, tmp_path)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert ([line["score"] for line in calls_logged(tmp_path)], len(server.paid)) == ([score], 1)


def test_a_folder_that_cannot_be_written_gives_way_to_the_users_cache(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("IRG_CACHE", str(tmp_path / "cache"))
    with OpenAIServer(lambda call: "Hmm." if call.number else says(score=1)) as server:
        for _ in range(3):
            assert score_all(server, tmp_path / "file" / "scores", PAIRS[:2]) == [1, None]
    assert len(server.paid) == 1 + 4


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
    script = in_turn(says(closer="tie"), *[says(closer="firstly")] * 2, says(closer="tie"))
    with OpenAIServer(script) as server:
        failed = judge_at(server).compare(RED, PINK, BLUE, tmp_path)
        assert failed.winner is None and "closer" in failed.reason
        assert judge_at(server).compare(RED, PINK, BLUE, tmp_path).winner == "tie"


@pytest.mark.parametrize("spec", ["vlm", "vlm:gpt-4o", "vlm:diffusers:x"])
def test_a_spec_without_a_chat_model_is_refused(spec):
    with pytest.raises(InputError):
        get_judge(spec)


def test_verdicts_stored_by_the_first_release_are_not_paid_for_again(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("verdicts_1"), tmp_path / "scores")
    images = {image_hash(image): image for image in (RED, PINK, BLUE)}
    red, pink, blue = images
    pairs = [(red, pink), (red, blue)]
    stored = score_pairs(get_judge("ssim"), pairs, pytest.fail, folder)
    assert [verdict.raw for verdict in stored.values()] == ["0.333445", "0.333400"]
    with OpenAIServer(lambda call: "Hmm.") as server:
        assert judge_at(server).compare(RED, PINK, BLUE, folder).winner == "a"
        for _ in range(2):
            found = score_pairs(judge_at(server), pairs, images.__getitem__, folder)
            assert [verdict.score for verdict in found.values()] == [70, None]
    assert len(server.paid) == 4 - 2, "two of the pair's four attempts are stored"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "limit"),
    [("score", "--max-calls=3"), *((c, "--max-cost=0.13") for c in ("report", "compare", "check"))],
)
def test_a_limit_stops_the_judge_and_the_next_command_goes_on(
    irg, tmp_path, monkeypatch, caplog, command, limit
):
    monkeypatch.setenv("IRG_CACHE", str(tmp_path / "cache"))
    runs = [toys.play(tmp_path, out=f"run{seed}", seed=seed, max_turns=1).path for seed in (0, 1)]
    rows = ["reference,faithful,wrong", "cats/0.png,cats/1.png,dogs/0.png"]
    (table := tmp_path / "pictures" / "probes.csv").write_text(
        "\n".join([*rows, "dogs/1.png,cats/1.png,dogs/0.png"])
    )
    words, calls = {
        "score": (["score", runs[0]], 4),
        "report": (["report", runs[0]], 4),
        "compare": (["compare", *runs], 8),
        "check": (["judge", "check", "--probes=0", "--probe-table", table], 4),
    }[command]
    with OpenAIServer(lambda call: says(score=50)) as server:
        prices = "price.input=100,price.cached=100,price.output=1000"  # $0.04 a call
        words += ["--judge", f"vlm:openai:{CHAT_MODEL},base_url={server.url},{prices}"]
        irg(*words, limit)
        assert len(server.paid) == 3
        assert limit.partition("=")[0] in caplog.text
        assert (irg(*words).exit_code, len(server.paid)) == (0, calls)


def test_a_cost_limit_needs_the_judges_price(irg, tmp_path):
    with OpenAIServer() as server:
        judge = f"vlm:openai:some-model,base_url={server.url}"
        result = irg("score", toys.play(tmp_path).path, "--judge", judge, "--max-cost", 1)
    assert (result.exit_code, server.paid) == (2, [])
    assert "needs the price of the judge" in result.stderr
