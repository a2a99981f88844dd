import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import irg_bench
from irg_bench import ChatRequest
from irg_bench.errors import InputError
from irg_bench.games.grounding.baselines import players as baselines
from irg_bench.games.grounding.baselines import siglip
from irg_bench.games.grounding.utterances import leak
from irg_bench.games.grounding.vocabulary import contexts
from irg_bench.intervals import grouped, interval
from tests.games.grounding.table import play, release
from tests.toys import picture

THINGS = {
    "baskets": "colour=green shape=round weave=diagonal handles=side contents=apples bow=red",
    "dogs": "coat=white markings=spots ears=floppy tail=down legs=short collar=none facing=left",
    "tangrams": "body=funnel head=diamond arm=left_up base=right small_triangles=feet",
}


def answer(context, question, yes_or_no=True, values=None):
    values = values or dict(pair.split("=") for pair in THINGS.get(context, "").split())
    facts = {"context": context, "attributes": values, "question": question}
    facts |= {"yes_or_no": yes_or_no, "description": "A tall dog with a black nose, no collar"}
    return baselines.director(ChatRequest(messages=(), facts=facts))


QUESTIONS = {
    ("baskets", "Yes"): """Is it green? | IS THE BASKET GREEN IN COLOR | Does it have handles?
        | Does target 1 have two handles? | Is it a round green basket? | Is there fruit in it?
        | Does it have small handles on the sides? | Is the weave criss-cross? | Is the bow red?
        | Does it contain apples? | Is it brown, green, or grey? | Is it without a lid?
        | Does it have a red or blue ribbon? | Is it round with a bow? | Is there anything inside?
        | Two are yellow. Is this one bowl-shaped? | Does it have at least one handle?""",
    ("baskets", "No"): """Is it red? | Is it empty? | Does it have a tall arched handle?
        | Is there a handle over the top? | Does it have no bow? | Is the bow green?
        | Is it green and rectangular? | Does it have a lid? | Are the stripes vertical?
        | Is it yellow or brown? | Is it holding bread? | Is it heavy and yellow?""",
    ("baskets", "Unclear"): """Is it heavy? | What colour is it? | Is the bow made of silk?
        | Does it have green apples? | Is there any red on it? | Does it have something red?
        | Doesn't it have a bow? | Is it diamond shaped? | Is the bow on the handle? | Is it?
        | Is it round with bread or square with a bow? | Does it lack a lid and a bow?
        | Is it a tall basket? | Is it green and heavy? | Is it greener than the last one?""",
    ("dogs", "Yes"): """Is the dog white? | Is it spotted? | Does it have black spots?
        | Are its ears floppy? | Is the tail pointing down? | Is it facing left?
        | Is it short-legged? | Is the dog's tail straight and low? | Is it missing a collar?""",
    ("dogs", "No"): """Is it wearing a collar? | Is its collar red? | Are the ears pointy?
        | Does it have a curly tail? | Is it facing to the right? | Is the coat plain?""",
    ("dogs", "Unclear"): """Does it have white spots? | Is it happy?
        | Does it have a black nose? | Is its body long? | Are the ears white?""",
    ("tangrams", "Yes"): """Is the head a diamond? | Is there a diamond on top?
        | Is the body an upside-down triangle? | Is the parallelogram on the left side?
        | Is the arm raised? | Does the bottom triangle point to the right?
        | Are the small triangles at the bottom?""",
    ("tangrams", "No"): """Does it have a square head? | Is the body a diamond? | Does it have ears?
        | Is the arm on the right? | Is the base pointing up?""",
    ("tangrams", "Unclear"): """Does it look like a dancer? | Is it a diamond? | Is it facing left?
        | Is the head on the left?""",
    (None, "Yes"): "Is it a tall dog? | Does it have a black nose?",
    (None, "Unclear"): "Does it have a collar? | Is it a black dog? | Is it short? | Is it?",
}


@pytest.mark.parametrize(("context", "expected"), QUESTIONS)
def test_the_scripted_director_answers_what_it_can_and_no_more(context, expected):
    questions = [question.strip() for question in QUESTIONS[context, expected].split("|")]
    assert {q: answer(context, q) for q in questions} == dict.fromkeys(questions, expected)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What colour is it?", "It has a green body."),
        ("What colour is the bow?", "It has a red bow."),
        ("How many handles does it have, and what is inside?", "It has two small side handles and"),
        ("Is it yellow?", "No. It has a green body."),
        ("Is it round or rectangular?", "It has a round bowl shape."),
        ("Is it yellow? Is it round?", "It has a green body and a round bowl shape."),
        ("Is the bow made of silk?", "Unclear. What I can tell you is that it has a red bow."),
        ("Can you tell me more?", "A tall dog"),
        ("Can you tell me more about the bow?", "It has a red bow."),
        ("Can you describe it in more detail, apart from the red bow?", "A tall dog"),
        ("What else can you tell me besides the bow?", "A tall dog"),
        ("What is the bow made of, silk?", "Unclear. What I can tell you is that it has a red bow"),
        ("Is the handle one tall arch or two small loops?", "It has two small side handles."),
        ("Does it have a lid, and which way does the weave run?", "It has a criss-cross weave"),
        ("I see two with a bow. What colour is yours?", "It has a green body."),
        ("What does it contain?", "It has apples inside."),
        ("How tall is the bow?", "Unclear. What I can tell you is that it has a red bow."),
        ("Is it heavy?", "Unclear."),
    ],
)
def test_in_free_dialogue_it_tells_the_attributes_asked_about(question, expected):
    assert answer("baskets", question, yes_or_no=False).startswith(expected)


@given(st.sampled_from(sorted(THINGS)), st.integers())
@pytest.mark.slow
def test_every_attributes_phrase_is_answered_truly_and_leaks_nothing(name, seed):
    context, rng = contexts()[name], random.Random(seed)
    values = {a.name: rng.choice(list(a.phrases)) for a in context.attributes}
    for attribute in context.attributes:
        for value, phrase in attribute.phrases.items():
            expected = "Yes" if value == values[attribute.name] else "No"
            assert answer(name, f"Does it have {phrase}?", values=values) == expected
            assert not leak(answer(name, f"Does it have {phrase}?", False, values))


@pytest.mark.parametrize(
    ("protocol", "split"),
    [("static", "test"), ("none", "test"), ("partial", "dev"), ("full", "dev")],
)
@pytest.mark.slow
def test_the_scripted_matcher_solves_every_round(protocol, split):
    for target in release(split)[:: 5 if protocol == "none" else 1]:
        measurement = play(target, "scripted", protocol=protocol).measurement
        assert (measurement.score, measurement.measures["calibration_error"]) == (100, 0)
        assert (measurement.measures["questions"] > 1) == (protocol in ("none", "partial"))


@pytest.mark.slow
def test_the_scripted_matcher_has_only_the_directors_word():
    scores = [
        play(target, "scripted", lambda request: "Unclear", protocol="none").measurement.score
        for target in release("dev")[-3:]
    ]
    assert sum(scores) / len(scores) < 30


@pytest.mark.slow
def test_a_random_matcher_scores_chance_within_its_interval():
    scores = [
        (t.category, play(t, "random", seed=n).measurement.score)
        for n, t in enumerate(release("test"))
    ]
    low, high = interval(grouped(scores))
    assert low < 100 * (1 / 18 + 1 / 13 + 1 / 12) / 3 < high < low + 6


@pytest.mark.models
def test_siglip_finds_the_picture_that_a_text_names():
    target = next(target for target in release("dev") if target.category == "dogs")
    basket = next(target for target in release("dev") if target.category == "baskets")
    pictures = [target.load_images()[0], basket.load_images()[0]]
    assert siglip.chances("a cartoon dog", pictures)[0] > 0.9
    assert siglip.chances("A basket. " + "It is woven. " * 40, pictures)[1] > 0.9


def play_own_images(folder, matcher, **options):
    rows = [{"file_name": f"{n}.png", "description": f"Thing {n}"} for n in range(2)]
    for number in range(2):
        picture(number).save(folder / f"{number}.png")
    (folder / "metadata.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return irg_bench.play(
        game="grounding",
        players={"matcher": matcher},
        targets=folder,
        out=folder / "run",
        progress=False,
        **options,
    )


def test_a_baseline_whose_model_is_missing_stops_the_run_and_gives_no_score(tmp_path, monkeypatch):
    monkeypatch.setattr(siglip, "MODEL", "no/such/model")
    run = play_own_images(tmp_path, "siglip")
    assert "no/such/model" in run.stopped
    assert run.score()["score"] is None


@pytest.mark.parametrize(
    ("matcher", "protocol", "message"),
    [
        ("scripted", "static", "these targets have none.*Give --matcher a model"),
        ("random", "none", "could never say No. Give --director a model"),
    ],
)
def test_a_baseline_that_needs_attributes_is_refused_before_any_call(
    tmp_path, matcher, protocol, message
):
    with pytest.raises(InputError, match=message):
        play_own_images(tmp_path, matcher, protocol=protocol)
    assert not (tmp_path / "run").exists()


def test_a_baseline_that_needs_a_description_is_refused_where_there_is_none(tmp_path):
    with pytest.raises(InputError, match="--protocol static"):
        irg_bench.play(
            game="grounding", players={"matcher": "siglip"}, protocol="none", out=tmp_path
        )


@pytest.mark.parametrize("protocol", ["full", "partial"])
def test_a_director_that_can_only_repeat_descriptions_is_warned_of(tmp_path, protocol):
    with pytest.warns(UserWarning, match="only confirm or repeat.*Give --director a model"):
        assert play_own_images(tmp_path, "random", protocol=protocol).score()["score"] is not None
