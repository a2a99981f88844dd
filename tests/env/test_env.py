import gc
import json
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import irg_bench
from irg_bench import Env, EnvError, InputError
from irg_bench.games.game import Measurement
from irg_bench.games.registry import get_game
from irg_bench.images import image_hash
from irg_bench.runs.log import request_hash
from tests import toys
from tests.env.policies import erratic, pixels, roll
from tests.servers.loopback import Fault, Say
from tests.servers.openai import CHAT_MODEL, OpenAIServer

CASES = {
    "describer": ("reconstruction", {"generator": toys.draw}),
    "generator": ("reconstruction", {"describer": toys.describe}),
    "robot": ("structures", {"programmer": "scripted"}),
    "programmer": ("structures", {"robot": "scripted"}),
    "matcher": ("grounding", {}),
    "director": ("grounding", {"matcher": "scripted"}),
}
SETTINGS = {
    "reconstruction": {
        "max_turns": st.integers(1, 4),
        "budget": st.sampled_from([8, 200]),
        "mode": st.sampled_from(["edit", "regenerate"]),
        "control": st.sampled_from(["none", "none", "blind", "redraw", "one-message"]),
    },
    "structures": {"max_turns": st.sampled_from([1, 3, 15])},
    "grounding": {"max_turns": st.just(2), "protocol": st.sampled_from(["static", "none"])},
}


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    return toys.target_folder(tmp_path_factory.mktemp("env"), {"cats": 1, "dogs": 5})


@pytest.fixture
def make(pictures):
    def make(generator=toys.draw, **options):
        return Env(generator=generator, **{"targets": pictures, "judge": pixels, **options})

    return make


@pytest.mark.slow
@pytest.mark.parametrize("role", CASES)
def test_the_return_is_the_score_that_play_gives(role, pictures, tmp_path_factory):
    game, others = CASES[role]
    scores = set()

    @settings(max_examples=4 if game == "grounding" else 15)
    @given(
        st.fixed_dictionaries(SETTINGS[game]),
        st.sampled_from([0.2, 0, 0.7]),
        st.sampled_from(["turn", "final"]),
        st.integers(0, 1000),
    )
    def check(rules, rate, reward, seed):
        source = {"targets": pictures} if game == "reconstruction" else {"split": "dev"}
        common = {"game": game, **source, **rules}
        common |= {"descriptions": "model"} if role == "director" else {}
        env = Env(players=others, judge=pixels, reward=reward, **common)
        assert env.role == role
        policy = erratic(role, rate)
        requests, rewards, info = roll(env, policy, seed=seed)

        out, players = tmp_path_factory.mktemp("run"), {**others, role: policy}
        run = irg_bench.play(
            players=players, id=info["id"], seed=seed, out=out, progress=False, **common
        )
        score = run.score(pixels)["score"]
        assert sum(rewards) == pytest.approx(score / 100, abs=1e-12)
        assert (info["score"], info["outcome"]) == (score, run.episodes[0].outcome)
        sent = [call["request"] for call in toys.lines(out, "call") if call["role"] == role]
        assert [request_hash(request) for request in requests] == sent
        assert reward == "turn" or not any(rewards[:-1])
        scores.add(score)

    check()
    assert len(scores) > 1 or role == "programmer"  # which never finds a board by chance


@pytest.mark.models
def test_the_defaults_give_the_official_score(tmp_path):
    env = Env(generator="sketch", split="dev")
    env.reset(seed=0, options={"id": "scene-dev-01"})
    first = env.step("A red barn on the left.")
    last = env.step("DONE")

    def describer(request):
        return "DONE" if toys.turn_of(request) > 1 else "A red barn on the left."

    run = irg_bench.play(describer, "sketch", split="dev", id="scene-dev-01", out=tmp_path)
    assert first[1] == run.score()["score"] / 100 > 0
    assert last[:4] == (None, 0, True, False)


def test_rewards_are_changes_in_score_and_the_turn_limit_truncates(make):
    scores = iter([40, 70, 55])
    env = make(judge=lambda target, rendering: next(scores), max_turns=3)
    env.reset(seed=1)
    steps = [env.step(text) for text in ("", "One.", "Two.", "", "Three.")]
    assert [step[1] for step in steps] == pytest.approx([0, 0.4, 0.3, 0, -0.15])
    assert [step[2:4] for step in steps] == [(False, False)] * 4 + [(True, True)]
    assert "could not be used" in steps[0][0].messages[-1].text
    with pytest.raises(InputError, match="reset"):
        env.step("Four.")


def test_a_final_reward_judges_once_and_nothing_is_written(make, tmp_path, monkeypatch):
    monkeypatch.setenv("IRG_CACHE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    asked = []

    def judge(target, rendering):
        asked.append(rendering)
        return 30

    judge.version = 1  # which would let `irg score` cache its verdicts
    _, rewards, _ = roll(make(judge=judge, reward="final", max_turns=4), toys.describe)
    assert (rewards, len(asked)) == ([0, 0, 0, 0.3], 1)
    assert not list(tmp_path.iterdir())


def test_a_game_that_scores_its_best_rendering_has_them_all_judged(make):
    def best(episode, scores):
        return Measurement(max(scores.values()), tuple(scores.values()))

    game = replace(get_game("reconstruction"), name="best-of", measure=best)
    scores = iter([10, 80, 20])
    env = make(game=game, judge=lambda a, b: next(scores), reward="final", max_turns=3)
    assert roll(env, toys.describe)[1] == [0, 0, 0.8]


@pytest.mark.parametrize("verdict", [None, float("nan"), 101, ZeroDivisionError])
def test_a_failed_judge_raises(make, verdict):
    env = make(judge=lambda a, b: 1 / 0 if verdict is ZeroDivisionError else verdict)
    env.reset()
    with pytest.raises(EnvError, match="The judge gave no score"):
        env.step("A cat.")
    with pytest.raises(InputError, match="reset"):
        env.step("A cat.")


@pytest.mark.slow
@pytest.mark.parametrize("failure", [Fault("server"), Fault("quota"), Say("")])
def test_a_failed_provider_raises_and_the_next_episode_plays(make, failure, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-key")
    down, svg = False, '<svg xmlns="http://www.w3.org/2000/svg"><circle r="9"/></svg>'
    with OpenAIServer(script=lambda call: failure if down else svg) as server:
        spec = f"svg:openai:{CHAT_MODEL},base_url={server.url},retry.wait=0,retry.attempts=2"
        env = make(spec, max_turns=1)
        before = roll(env, toys.describe, seed=0)[1]
        down = True
        with pytest.raises(EnvError, match="The generator"):
            roll(env, toys.describe, seed=0)
        down = False
        assert roll(env, toys.describe, seed=0)[1] == before != [0]


def test_a_generator_that_is_empty_for_one_prompt_ends_the_episode_as_in_a_run(make):
    env = make(lambda request: "" if request.prompt == "Hard." else toys.draw(request))
    env.reset()
    earned = env.step("Easy.")[4]["score"]
    _, reward, terminated, _, info = env.step("Hard.")
    assert (reward, terminated, info["outcome"], info["score"]) == (0, True, "invalid", earned)


def test_an_episode_that_ends_before_the_callers_move_raises(pictures):
    env = Env(describer=lambda request: "DONE", targets=pictures, judge=pixels)
    with pytest.raises(EnvError, match="before the generator's first move"):
        env.reset()


@pytest.mark.slow
def test_environments_share_players_judge_and_limits(make):
    class Generator:
        busy, overlaps = threading.Lock(), 0

        def draw(self, request):
            self.overlaps += self.busy.locked()
            with self.busy:
                time.sleep(0.002)
            return toys.draw(request)

    generator = Generator()
    envs = [make(generator.draw, max_turns=2, max_calls=12, judge="ssim") for _ in range(6)]
    assert len({id(env._setup.judge) for env in envs}) == 1
    with ThreadPoolExecutor(6) as pool:
        returns = set(pool.map(lambda env: sum(roll(env, toys.describe, seed=3)[1]), envs))
    assert (len(returns), generator.overlaps) == (1, 0)
    with pytest.raises(EnvError, match="12 calls are made"):
        roll(envs[0], toys.describe)

    alive = weakref.ref(generator)
    del envs, generator
    gc.collect()
    assert alive() is None


def test_judges_with_the_same_code_are_not_confused(make):
    class Judge:
        def __call__(self, target, rendering):
            return self.weights()

    envs = []
    for value in (20, 60):
        (judge := Judge()).weights = iter([value]).__next__
        envs.append(make(judge=judge, max_turns=1))
    assert [roll(env, toys.describe)[1] for env in envs] == [[0.2], [0.6]]


def test_the_caller_cannot_change_the_games_pictures(make):
    def vandal(request):
        for image in (image for message in request.messages for image in message.images):
            image.paste("black", (0, 0, *image.size))
        return "A cat."

    env = make(max_turns=2)
    assert roll(env, vandal, seed=0)[1] == roll(env, lambda request: "A cat.", seed=0)[1]


def test_seeds_repeat_and_categories_are_equally_likely(make):
    def drawn(env, count, **first):
        infos = [env.reset(**first)[1], *(env.reset()[1] for _ in range(count))]
        return [(info["id"], info["seed"]) for info in infos]

    many = drawn(make(), 300, seed=5)
    assert many[:6] == drawn(make(seed=5), 5) != drawn(make(), 5, seed=6)
    assert drawn(make(), 1) != drawn(make(), 1)
    assert make().reset(seed=many[9][1])[1]["id"] == many[9][0]
    assert 120 < sum(id.startswith("cats") for id, _ in many) < 180  # one target of the six


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "track"),
    [
        ("reconstruction", None),
        ("reconstruction", "frontier"),
        ("structures", None),
        ("grounding", None),
    ],
)
def test_without_a_split_targets_are_fresh(game, track):
    rules = get_game(game)
    released = rules.load_targets(None, "test", rules.track(track)).targets
    env = Env(game=game, track=track, judge=pixels)
    targets = [env._targets.draw(seed) for seed in range(4)]
    specs = {json.dumps(json.loads(target.spec)) for target in targets}
    assert len(specs) == 4
    assert not specs & {json.dumps(json.loads(t.spec)) for t in released if t.spec}
    assert {target.category for target in targets} <= {target.category for target in released}
    request, info = env.reset(seed=2)
    assert (info["id"], env.ids) == (targets[2].id, [])
    if game == "reconstruction":
        assert image_hash(request.messages[0].images[0]) == image_hash(targets[2].load_images()[0])


@pytest.mark.slow
def test_fresh_targets_keep_to_a_category_and_have_both_difficulties():
    env = Env(category="Geometry", judge=pixels)
    kinds = {(t.category, t.difficulty) for t in map(env._targets.draw, range(8))}
    assert kinds == {("geometry", "easy"), ("geometry", "hard")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"describer": "reference", "generator": "sketch"}, "Leave out yours"),
        ({"reward": "last"}, "Unknown reward 'last'"),
        ({"max_turn": 2}, "max_turns"),
        ({"seed": -1}, "whole number"),
        ({"limit": 2}, "Give split="),
        ({"category": "photo"}, "Unknown generated category"),
        ({"players": {"robot": "scripted"}}, "Unknown role"),
        ({"targets": irg_bench.dataset_path()}, "has a test split"),
        ({"game": "structures", "players": {"programmer": "human"}}, "A person"),
    ],
)
def test_a_wrong_setup_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Env(**options)


def test_a_wrong_call_is_refused_and_the_episode_goes_on(make):
    env = make(max_turns=1)
    with pytest.raises(InputError, match="reset"):
        env.step("A cat.")
    env.reset(options={"id": "CATS/0"})
    for options, message in (({"id": "cats/9"}, r"env\.ids"), ({"target": 1}, "Unknown option")):
        with pytest.raises(InputError, match=message):
            env.reset(options=options)
    for action in (None, ["A cat."], Image.new("RGB", (8, 8))):
        with pytest.raises(InputError, match="return a str"):
            env.step(action)
    assert env.step("A cat.")[4]["id"] == "cats/0"
