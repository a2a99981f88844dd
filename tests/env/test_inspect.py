import base64
import logging
import sys
from importlib.metadata import entry_points

import pytest

import irg_bench
from irg_bench import ChatRequest, InputError, Message, Reply
from irg_bench.games.game import derive_seed
from irg_bench.images import image_hash, load_image
from irg_bench.players.retries import Retry
from irg_bench.targets import load_targets
from tests import exact_toys, toys
from tests.env.policies import pixels
from tests.servers.openai import CHAT_MODEL, OpenAIServer

inspect_ai = pytest.importorskip("inspect_ai")
from inspect_ai.log import read_eval_log  # noqa: E402
from inspect_ai.model import ModelOutput, ModelUsage, get_model  # noqa: E402

from irg_bench.integrations import inspect_model, inspect_tasks  # noqa: E402

pytestmark = pytest.mark.slow

JUDGE = "python:tests.env.policies:pixels"
STOPS = {
    "end": "stop",
    "length": "max_tokens",
    "refusal": "content_filter",
    "context_overflow": "model_length",
}


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, caplog):
    """Inspect reads any .env above the working folder, and sets up the root logger."""
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.root.level)  # which is restored afterwards
    monkeypatch.setattr(logging.root, "handlers", [*logging.root.handlers])
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "INSPECT_LOG_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name.lower()))


def picture(part):
    return load_image(base64.b64decode(part.image.partition(",")[2]))


def mock(player):
    """`mockllm`, answering as `player` would."""

    def message(sent):
        parts = [sent.content] if isinstance(sent.content, str) else sent.content
        return Message(
            sent.role,
            tuple(p if isinstance(p, str) else getattr(p, "text", 0) or picture(p) for p in parts),
        )

    def answer(messages, *_):
        reply = player(ChatRequest(messages=tuple(map(message, messages))))
        reply = Reply(reply) if isinstance(reply, str) else reply
        output = ModelOutput.from_content("mockllm", reply.text, STOPS[reply.stop])
        output.usage = ModelUsage(input_tokens=90, output_tokens=10, total_tokens=100)
        return output

    return get_model("mockllm/model", custom_outputs=answer, memoize=False)


def evaluate(task, player, **options):
    (log,) = inspect_ai.eval(task, model=mock(player), display="none", **options)
    return log


def figures(log):
    return {name: metric.value for name, metric in log.results.scores[0].metrics.items()}


def moody(request):
    """What it says depends on every text and picture that it is shown."""
    seen = [[m.text, *map(image_hash, m.images)] for m in request.messages]
    mood = derive_seed(seen)
    endings = ["DONE", Reply("No.", stop="refusal"), Reply(stop="context_overflow")]
    return [*endings, Reply("<think>", stop="length"), *[f"Draw {mood}."] * 5][mood % 9]


def test_the_same_replies_give_the_score_of_a_run(tmp_path):
    targets = str(toys.target_folder(tmp_path, {"cats": 2, "dogs": 9}))
    options = {"generator": "python:tests.toys:draw", "targets": targets, "max_turns": 3, "seed": 4}
    log = evaluate(inspect_tasks.reconstruction(judge=JUDGE, **options), moody)
    run = irg_bench.play(moody, out=tmp_path / "run", **options)
    expected = run.score(pixels)
    low, high = expected["ci95"]
    assert figures(log) == {"score": expected["score"], "ci95_low": low, "ci95_high": high}
    scores = {sample.id: sample.scores["irg_score"] for sample in log.samples}
    outcomes = {id: score.answer for id, score in scores.items()}
    assert outcomes == {episode.id: episode.outcome for episode in run.episodes}
    assert len(set(outcomes.values())) == 4
    unweighted = sum(score.value for score in scores.values()) / len(scores)
    assert abs(unweighted - expected["score"]) > 0.1
    assert log.eval.metadata["protocol"] == expected["protocol"]


@pytest.mark.parametrize(
    ("game", "role", "player"),
    [
        ("structures", "robot", exact_toys.colour_blind),
        ("grounding", "matcher", exact_toys.first_candidate),
    ],
)
def test_the_sibling_games_give_the_score_of_a_run(tmp_path, game, role, player):
    options = {"split": "dev", "limit": 4 if game == "structures" else 2}
    log = evaluate(getattr(inspect_tasks, game)(**options), player)
    run = irg_bench.play(game=game, players={role: player}, out=tmp_path / "run", **options)
    assert 0 < figures(log)["score"] == run.score()["score"] < 100


def broken(target, rendering):
    raise RuntimeError("Out of memory.")


def test_a_failed_judge_leaves_samples_unscored_and_the_log_scores_again(tmp_path):
    options = {"generator": "python:tests.toys:draw", "max_turns": 2}
    options["targets"] = str(toys.target_folder(tmp_path))
    task = inspect_tasks.reconstruction(judge=f"python:{__name__}:broken", **options)
    log = evaluate(task, lambda request: "A cat.")
    assert (log.status, log.results.scores[0].unscored_samples) == ("success", 4)
    assert "Out of memory" in log.samples[0].scores["irg_score"].explanation

    again = inspect_ai.score(
        read_eval_log(log.location),
        inspect_tasks.irg_score(JUDGE),
        action="overwrite",
        display="none",
    )
    run = irg_bench.play(lambda request: "A cat.", out=tmp_path / "run", **options)
    assert figures(again)["score"] == run.score(pixels)["score"]


def test_a_failed_generator_is_an_error_and_no_score(tmp_path):
    targets = str(toys.target_folder(tmp_path))
    task = inspect_tasks.reconstruction(generator=lambda r: 1 / 0, targets=targets, judge=JUDGE)
    log = evaluate(task, lambda request: "A cat.")
    assert (log.status, log.results) == ("error", None)
    assert "The generator failed" in log.error.message


def test_an_outage_of_inspects_model_is_an_error_and_no_score(tmp_path, monkeypatch):
    monkeypatch.setattr(inspect_model, "_RETRY", Retry(wait=0))
    options = {"generator": toys.draw, "targets": str(toys.target_folder(tmp_path)), "max_turns": 1}
    replies = iter(["A cat."])
    task = inspect_tasks.reconstruction(judge=JUDGE, **options)
    log = evaluate(task, lambda request: next(replies, ""), max_samples=1, fail_on_error=False)
    assert [bool(sample.scores) for sample in log.samples] == [True, False, False, False]
    assert all("empty replies" in sample.error.message for sample in log.samples[1:])


def test_a_model_that_is_empty_on_the_first_target_alone_scores_as_in_a_run(tmp_path):
    options = {"generator": toys.draw, "targets": str(toys.target_folder(tmp_path)), "max_turns": 1}
    hard = image_hash(load_targets(options["targets"]).targets[0].load_images()[0])

    def player(request):
        return "" if hard in map(image_hash, request.messages[0].images) else "A cat."

    log = evaluate(inspect_tasks.reconstruction(judge=JUDGE, **options), player, max_samples=1)
    assert [s.scores["irg_score"].answer for s in log.samples] == ["invalid", *["max_turns"] * 3]
    run = irg_bench.play(player, out=tmp_path / "run", **options)
    assert figures(log)["score"] == run.score(pixels)["score"]


def test_a_paid_judge_counts_towards_the_limits(tmp_path):
    options = {"generator": toys.draw, "targets": str(toys.target_folder(tmp_path)), "max_turns": 1}
    with OpenAIServer(script=lambda call: '{"differences": "None.", "score": 50}') as server:
        judge = f"vlm:openai:{CHAT_MODEL},base_url={server.url}"
        task = inspect_tasks.reconstruction(judge=judge, limit=2, max_calls=3, **options)
        log = evaluate(task, lambda request: "A cat.", max_samples=1)
    assert (len(server.paid), log.results.scores[0].unscored_samples) == (1, 1)


@pytest.mark.parametrize("limit", [{"token_limit": 250}, {"message_limit": 5}])
def test_a_sample_cut_short_by_a_limit_keeps_its_last_rendering(tmp_path, limit):
    options = {"generator": toys.draw, "targets": str(toys.target_folder(tmp_path)), "limit": 1}
    task = inspect_tasks.reconstruction(judge=JUDGE, **options)
    log = evaluate(task, lambda request: "A cat.", **limit)
    run = irg_bench.play(lambda request: "A cat.", out=tmp_path / "run", max_turns=2, **options)
    assert figures(log)["score"] == run.score(pixels)["score"]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"describer": "reference"}, "cannot play the generator"), ({"max_turn": 3}, "max_turns")],
)
def test_wrong_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        inspect_tasks.reconstruction(split="dev", **options)


def test_the_command_line_finds_the_task_and_logs_the_pictures(tmp_path, monkeypatch):
    assert entry_points(group="inspect_ai")["irg_bench"].load() is inspect_tasks
    generator = "python:tests.toys:draw,pause=0"  # Inspect splits it at the comma
    options = {"generator": generator, "track": "frontier", "split": "dev", "limit": 2}
    options |= {"max_turns": 2}
    flags = [f"-T{name}={value}" for name, value in {**options, "judge": JUDGE}.items()]
    command = ["eval", "irg_bench/reconstruction", "--model", "mockllm/model", *flags]
    command += ["--display", "none", "--log-dir", str(tmp_path / "logs")]
    (program,) = entry_points(group="console_scripts", name="inspect")
    monkeypatch.setattr(sys, "argv", ["inspect", *command])
    # mockllm would download a vocabulary to count tokens with.
    monkeypatch.setattr("inspect_ai.model._model.count_text_tokens", len)
    with pytest.raises(SystemExit) as ended:
        program.load()()
    assert not ended.value.code
    log = read_eval_log(next((tmp_path / "logs").glob("*.eval")), resolve_attachments=True)
    assert log.status == "success", log.error.message

    said = "Default output from mockllm/model"
    run = irg_bench.play(lambda request: said, out=tmp_path / "run", **options)
    assert figures(log)["score"] == run.score(pixels)["score"]
    episode = run.episodes[0]
    (sample,) = (sample for sample in log.samples if sample.id == episode.id)
    parts = [part for m in sample.messages if m.role == "user" for part in m.content]
    shown = [image_hash(picture(part)) for part in parts if part.type == "image"]
    assert shown == [*episode.target_images, *(turn.image for turn in episode.turns)]
