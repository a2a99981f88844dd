"""The scripted director against questions that a matcher might ask from the pictures.

A line of `questions/CONTEXT.txt` is a question and its truth, as an expression over the attributes.
None must be answered Unclear. After "~", Unclear will also do; a false answer never does.
"""

import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench import ChatRequest
from irg_bench.games.grounding.baselines.players import director
from irg_bench.games.grounding.utterances import leak, verdict
from irg_bench.games.grounding.vocabulary import contexts

NAMES = ["baskets", "dogs", "tangrams"]
ANSWERS = {True: "Yes", False: "No", None: "Unclear"}


def lines(name):
    text = (Path(__file__).parent / "questions" / f"{name}.txt").read_text(encoding="utf-8")
    return [line.split(" | ") for line in text.splitlines()]


def candidates(name, count):
    rng, attributes = random.Random(0), contexts()[name].attributes
    return [{a.name: rng.choice(list(a.phrases)) for a in attributes} for _ in range(count)]


def reply(name, values, question, yes_or_no):
    facts = {"context": name, "attributes": values, "question": question, "yes_or_no": yes_or_no}
    facts["description"] = contexts()[name].describe(values)
    return director(ChatRequest(messages=(), facts=facts))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_no_answer_is_false_and_plain_questions_are_answered(name):
    wrong, some = {}, candidates(name, 60)
    for line, truth in lines(name):
        question = line.removeprefix("~ ")
        for values in some:
            allowed = {ANSWERS[eval(truth, {}, values)], *["Unclear"] * (question != line)}
            if (said := reply(name, values, question, True)) not in allowed:
                wrong[question] = (said, values)
    assert not wrong


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.slow
def test_a_free_reply_agrees_with_the_one_word_answer_and_may_be_passed_on(name):
    for line, _ in lines(name):
        question = line.removeprefix("~ ")
        for values in candidates(name, 4):
            said = reply(name, values, question, False)
            assert verdict(said) in ("", reply(name, values, question, True)), question
            assert len(said.split()) <= 50
            assert not leak(said)


@pytest.mark.parametrize("name", NAMES)
def test_the_longest_reply_fits_the_word_limit(name):
    attributes = contexts()[name].attributes
    values = {a.name: max(a.phrases, key=lambda v: len(a.phrases[v].split())) for a in attributes}
    said = reply(name, values, f"Is it wet, with {contexts()[name].phrases(values)}?", False)
    assert said.startswith("Unclear. What I can tell you")
    assert len(said.split()) <= 50


@given(st.sampled_from(NAMES), st.randoms(use_true_random=False), st.booleans())
def test_any_jumble_of_words_gets_a_reply(name, rng, yes_or_no):
    words = [word for line, _ in lines(name) for word in line.split()] + [*"(),?/"] * 50
    question = " ".join(rng.choices(words, k=rng.randint(0, 15)))
    assert reply(name, candidates(name, 1)[0], question, yes_or_no)


@pytest.mark.parametrize(
    "unit", ["(", "(a,", "up,", "up or ", "?", "a?", "head ", "no ", "vs ", "/"]
)
def test_junk_gets_a_reply(unit):
    [values] = candidates("tangrams", 1)
    assert reply("tangrams", values, (unit * 500)[:500], False)
