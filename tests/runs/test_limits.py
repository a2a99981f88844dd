import threading

import pytest

import irg_bench
from irg_bench import InputError
from tests import toys
from tests.servers.loopback import Answer, Fault, Hang, Say, in_turn
from tests.servers.openai import OpenAIServer, completion

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:The cost limit counts")]

# The stand-in reports 100 tokens in and 30 out, so each call costs $0.10 + $0.15.
PRICED = "price.input=1000,price.output=5000"


def spec(server, options=PRICED):
    return f"openai:gpt-4o,base_url={server.url},{options}"


def test_max_calls_stops_exactly_counts_earlier_starts_and_resumes(tmp_path):
    for _ in range(2):
        run = toys.play(tmp_path, max_calls=5, concurrency=4)
        assert "--max-calls is 5" in run.stopped
        assert len(toys.lines(run.path, "call")) == 5
    assert toys.play(tmp_path, max_calls=16).stopped is None
    assert toys.story(run.path) == toys.story(toys.play(tmp_path, out="clean").path)


def test_max_cost_holds_with_many_calls_in_flight(tmp_path):
    with OpenAIServer(latency=0.05) as server:
        for _ in range(2):
            run = toys.play(tmp_path, spec(server), max_cost=0.8, concurrency=4)
            assert "--max-cost 0.8" in run.stopped
            assert len(server.paid) == 3
        used = toys.play(tmp_path, spec(server), max_cost=2).score("ssim")["usage"]
    assert len(server.paid) == used["describer"]["calls"] == 8
    assert used["describer"]["cost"] == pytest.approx(2)
    assert (used["describer"]["input_tokens"], used["describer"]["output_tokens"]) == (800, 240)
    assert used["describer"]["seconds"] >= 8 * 0.05
    assert (used["generator"]["images"], used["generator"]["cost"]) == (8, 0)


def test_a_paid_run_whose_first_episodes_are_all_invalid_stops_once(tmp_path):
    options = {"out": tmp_path, "split": "dev", "limit": 12, "concurrency": 1}
    with OpenAIServer(script=lambda call: Say("", finish="length")) as server:
        stopped = irg_bench.play(spec(server), "blank", **options)
        assert "first 10 episodes" in stopped.stopped and len(server.paid) == 30
        assert irg_bench.play(spec(server), "blank", **options).stopped is None


def test_a_reply_cut_at_its_cap_is_used_with_a_warning_and_counted(tmp_path, capsys):
    with OpenAIServer(script=lambda call: Say("Okay, so I", finish="length")) as server:
        run = toys.play(tmp_path, spec(server), limit=1)
    assert "stopped at its token cap" in capsys.readouterr().err
    assert run.score("ssim")["usage"]["describer"]["truncated"] == 2


def test_a_price_given_only_on_resume_counts_the_earlier_calls(tmp_path):
    with OpenAIServer() as server:
        toys.play(tmp_path, spec(server, "concurrency=1"), max_calls=4, concurrency=1)
        assert toys.play(tmp_path, spec(server), max_cost=0.5).stopped
    assert len(server.paid) == 2


def test_max_cost_is_refused_when_a_price_is_unknown(tmp_path):
    with pytest.raises(InputError, match=r"price of the describer.*price\.input="):
        toys.play(tmp_path, "openai:a-model-from-next-year", max_cost=1)


def test_calls_that_report_no_usage_count_as_the_most_that_they_can_cost(tmp_path):
    def uncounted(call):
        return Answer(200, {**completion(call, Say("A cat.")).body, "usage": None})

    with OpenAIServer(uncounted) as server:
        describer = spec(server, "price.input=0,price.output=1000,max_tokens=1000")
        for _ in range(2):
            run = toys.play(tmp_path, describer, max_cost=3)
            assert "3 call(s) that reported no usage" in run.stopped
            assert len(server.paid) == 3
    assert run.score("ssim")["usage"]["describer"]["cost"] is None


def test_a_cost_limit_is_passed_by_one_call_at_most_when_replies_grow(tmp_path):
    def growing(call):
        usage = {"prompt_tokens": 0, "completion_tokens": 100 if call.number < 9 else 16_000}
        return Answer(200, {**completion(call, Say("A cat.")).body, "usage": usage})

    targets = toys.target_folder(tmp_path, {"cats": 16}, size=(8, 8))
    with OpenAIServer(growing, latency=0.05) as server:
        describer = spec(server, "price.input=0,price.output=100")
        assert toys.play(tmp_path, describer, targets=targets, max_cost=1, concurrency=8).stopped
    assert len(server.paid) == 9 + 1  # $0.01 each, then one of $1.60


def test_one_reply_without_usage_counts_as_the_dearest(tmp_path):
    def second_uncounted(call):
        if call.number == 1:
            return Answer(200, {**completion(call, Say("A cat.")).body, "usage": None})

    with OpenAIServer(second_uncounted) as server:
        assert "$1.0000 is spent" in toys.play(tmp_path, spec(server), max_cost=1).stopped
        assert len(server.paid) == 4
        assert toys.play(tmp_path, spec(server), max_cost=2).stopped is None


def test_corrupt_images_are_paid_for_and_count_towards_the_limit(tmp_path):
    with OpenAIServer(lambda call: Say(image=b"\x89PNG, but no more")) as server:
        generator = f"openai:gpt-image-2.6-flare,base_url={server.url},price.image=0.1,retry.wait=0"
        for _ in range(2):
            with pytest.warns(match="counts the describer, python:describe, as free"):
                run = toys.play(tmp_path, generator=generator, max_cost=0.3)
            assert len(server.paid) == 3
    assert run.score("ssim")["usage"]["generator"]["cost"] == pytest.approx(0.3)


def test_a_drawing_that_the_machine_cannot_render_is_kept_and_stops_the_run(tmp_path, monkeypatch):
    from irg_bench.players.backend import CallFailed
    from irg_bench.players.svg import generator as svg

    def render(source, size, timeout, whole=False):
        if "rect" in source:
            raise CallFailed("The renderer was killed.")

    monkeypatch.setattr(svg, "render", render)
    with OpenAIServer(lambda call: "<svg><rect/></svg>") as server:
        run = toys.play(tmp_path, generator=f"svg:{spec(server)}", concurrency=1)
    (line,) = toys.lines(run.path, "failure")
    assert "renderer was killed" in run.stopped
    assert (line["text"], line["cost"], len(server.paid)) == ("<svg><rect/></svg>", 0.25, 1)


def test_an_exhausted_quota_stops_at_once_and_a_new_address_resumes(tmp_path):
    with OpenAIServer(in_turn(None, None, Fault("quota"))) as server:
        run = toys.play(tmp_path, spec(server), concurrency=1)
    assert "quota" in run.stopped
    assert len(server.paid) == 3
    with OpenAIServer() as server:
        run = toys.play(tmp_path, spec(server, "timeout=30"))
    assert len(server.paid) == 6
    assert all(episode.finished for episode in run.episodes)
    assert "127.0.0.1" not in (run.path / "run.json").read_text()


def test_a_retry_is_shown_and_logged(tmp_path, capsys):
    with OpenAIServer(in_turn(Fault("server"))) as server:
        run = toys.play(tmp_path, spec(server, "retry.wait=0"), limit=1)
    assert "Attempt 2 of 8" in capsys.readouterr().err
    assert len(toys.lines(run.path, "failure")) == 1
    assert run.episodes[0].outcome == "max_turns"


def test_an_outage_stops_the_run_and_failing_episodes_go_last_on_resume(tmp_path):
    targets = toys.target_folder(tmp_path, {"cats": 25}, size=(8, 8))
    hopeless = set()

    def describe(request):
        if len(hopeless) < 20:
            hopeless.add(request.seed)
        if request.seed in hopeless:
            raise RuntimeError("Down")
        return "A cat."

    assert "20 calls in a row" in toys.play(tmp_path, describe, targets=targets).stopped
    assert sum(e.finished for e in toys.play(tmp_path, describe, targets=targets).episodes) == 5


def test_episodes_run_together_and_each_player_keeps_its_own_limit(tmp_path):
    all_four, drawing, most = threading.Barrier(4, timeout=60), [], []

    def describe(request):
        all_four.wait()
        return "A cat."

    def slow_draw(call):
        drawing.append(call)
        threading.Event().wait(0.1)
        most.append(len(drawing))
        drawing.remove(call)

    with OpenAIServer(slow_draw) as server:
        generator = f"openai:gpt-image-2.6-flare,base_url={server.url},concurrency=2"
        run = toys.play(tmp_path, describe, generator, concurrency=4, max_turns=1)
    assert all(episode.finished for episode in run.episodes)
    assert max(most) <= 2


def test_the_cost_limit_covers_a_paid_judge_over_restarts(tmp_path, irg):
    with OpenAIServer(lambda call: '{"differences": "None.", "score": 90}') as server:
        command = [
            *("run", "--out", tmp_path / "run", "--targets", toys.target_folder(tmp_path)),
            *("--describer", spec(server), "--generator", "blank", "--max-turns", 1),
            *("--judge", f"vlm:{spec(server)}", "--max-cost"),
        ]
        for _ in range(2):
            assert (irg(*command, 1.5).exit_code, len(server.paid)) == (1, 4 + 2)
        assert (irg(*command, 2).exit_code, len(server.paid)) == (0, 4 + 4)


def test_a_gateway_on_localhost_needs_a_price_under_a_cost_limit(tmp_path):
    with OpenAIServer() as server:
        with pytest.raises(InputError, match="add price=0"):
            toys.play(tmp_path, spec(server, "timeout=30"), max_cost=1)
        assert toys.play(tmp_path, spec(server, "price=0"), max_cost=0).stopped is None


def test_errors_that_are_billed_count_towards_both_limits(tmp_path):
    with OpenAIServer(lambda call: Say("", finish="error")) as server:
        describer = spec(server, f"{PRICED},retry.wait=0")
        assert "--max-calls" in toys.play(tmp_path, describer, max_calls=3).stopped
        assert len(server.paid) == 3
        assert "--max-cost" in toys.play(tmp_path, describer, max_cost=1).stopped
        assert len(server.paid) == 4


def test_a_timeout_counts_as_its_maximum_and_leaves_the_known_cost_readable(tmp_path):
    with OpenAIServer(in_turn(None, Hang())) as server:
        describer = spec(server, f"{PRICED},timeout=2,retry.wait=0")
        run = toys.play(tmp_path, describer, max_cost=5, concurrency=1)
        assert toys.play(tmp_path, describer, max_cost=5).stopped
    used = run.score("ssim")["usage"]["describer"]
    assert (len(server.paid), used["cost"], used["unpriced_attempts"]) == (2, 0.25, 1)
