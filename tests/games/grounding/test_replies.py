import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench.games.grounding.replies import Move, Selection, read_move
from irg_bench.games.grounding.utterances import leak, verdict, within_limit
from irg_bench.games.version_1 import grounding as version_1


def selections(text, current=3):
    return [(s.target, s.candidate, s.confidence) for s in read_move(text, current).selections]


@pytest.mark.parametrize(
    "text",
    [
        '{"utterance": "", "selections": [{"target": 3, "candidate": 7, "confidence": 85}]}',
        '```json\n{"selections": [{"target": 3, "candidate": 7, "confidence": 85}]}\n```',
        '{"Selections": [{"TARGET": "3", "Candidate": "#7", "Confidence": "85%"}]}',
        '{"utterance": null, "selections": [{"confidence": 0.85, "index": 7.0, "ordinal": 3},]}',
        "{'utterance': '', 'selections': [{'target': 3, 'candidate': 7, 'confidence': 85}]}",
        "{target: 3, candidate: 7, confidence: 85%}",
        "{“target”: 3, “candidate”: 7, “confidence”: 85}",
        '[{"target_ordinal": 3, "candidate_index": 7, "confidence": 85}]',
        '{"selection": 7, "confidence": 85}',
        '{"selections": [7], "confidence": 85}',
        '{"selections": {"target": 3, "candidate": "Candidate 7", "confidence": "85/100"}}',
        '{"selections": [{"target": 3, "candidate": 7, "confidence": 85}',
        '{"reasoning": "Not {2}; candidate: 4 has a lid", "candidate": 7, "confidence": 85}',
        'Candidate 2 is {almost} right. Isn\'t it?\n{"candidate": 7, "confidence": 85}\nDone {ok}.',
        "Target: 3\nCandidate: 7\nConfidence: 85",
        "**Candidate:** 7\n**Confidence:** 85%",
        "target 3: candidate 7, confidence 0.85",
        '{"selections": [{"candidate": 7, "confidence": 85}], "ruled_out": [{"candidate": 2}]}',
        "7, 85%",
        "7\nConfidence: 85",
    ],
)
def test_a_choice_is_read_as_models_write_it(text):
    assert selections(text) == [(3, 7, 85)]


@pytest.mark.parametrize(
    "text", ["7", "7.", "**7**", "#7", "Candidate 7", "$\\boxed{7}$", '{"candidate": 7}']
)
def test_a_choice_with_no_confidence_is_given_none(text):
    assert selections(text) == [(3, 7, None)]


@pytest.mark.parametrize(
    ("written", "read"),
    [("1", 1), ("1.0", 100), ("0", 0), ("100", 100), ('"0.5%"', 0.5), ("0.07", 7), ("72.5", 72.5)]
    + [(bad, None) for bad in ("150", "-5", '"high"', "NaN", "1e999", "null", "true")],
)
def test_confidence_is_a_percentage_or_a_fraction_and_is_never_clamped(written, read):
    assert selections(f'{{"candidate": 7, "confidence": {written}}}') == [(3, 7, read)]


@pytest.mark.parametrize(
    "text",
    [
        "Candidate 2 and candidate 7 both fit.",
        "Candidate 5 has no handle, so it is wrong. I need more information.",
        "Number 14 has the wrong weave. That leaves 7.",
        '{"candidate": 5, "fits": false} I need more information.',
        '{"notes": [{"candidate": 5}]}',
        '{"candidate": 2}\nNo: {"selections": [{"target": 3, "candidate": 1',
        "It is 2 or 7.",
        "I would pick candidate 2 or candidate 7.",
        "It is not candidate 7.",
        "I would not choose 7.",
        "As 4 was target 1, my answer is 7.",
        '{"notes": [{"candidate": 2, "fits": true}], "utterance": "Is it red?", "selections": []}',
        "Candidate 7 doesn't match.",
        "Is it candidate 7?",
        "Candidate 7 is close. Does it have a lid?",
        "It has 2 handles and 3 apples.",
        "Candidate 7 is similar to candidate 2.",
        "Candidates 2, 5 and 7 are green.",
        "I think it is 2 handles that matter.",
        "I need to narrow it down to 2 candidates.",
        "1. A green basket\n2. A brown basket",
        '{"selections": [{"target": 3, "candidate": 1',
        '{"selections": [{"target": <number>, "candidate": <number>, "confidence": <0 to 100>}]}',
        '{"selections": [{"target": 3, "candidate": null, "confidence": 0}]}',
        '{"selections": [{"target": 3, "candidate": [2, 7]}]}',
        '{"utterance": "I choose candidate: 7", "selections": []}',
        '{"candidate": __import__("os").getpid()}',
    ],
)
def test_no_choice_is_guessed(text):
    assert selections(text) == []


@pytest.mark.parametrize(
    "text",
    [
        '{"utterance": "Does it have a lid?", "selections": []}',
        '{"Question": "Does it have a lid?"}',
        "{'utterance': 'Does it have a lid?'}",
        "Does it have a lid?",
        "**Question:** Does it have a lid?",
    ],
)
def test_a_question_is_read(text):
    assert read_move(text, 3) == Move("Does it have a lid?")


@pytest.mark.parametrize(
    "text",
    [
        "Target 3 is number 7 (85% sure).",
        "I choose candidate 7 with 85% confidence.",
        "Candidate 2 has a lid, and candidate 4 is green. So my answer is 7. Confidence: 85/100",
        "It is not candidate 2. Candidate 7 fits. I am 85 percent sure.",
        "The answer is No. 7; confidence 85",
        "I pick 7 because it does not have a lid. Confidence: 85",
        "Candidate 4 was target 1. I choose candidate 7 (confidence 85).",
        "Candidate 14 is close but has a lid, so the match is 7. Confidence: 85",
        "The answer is $\\boxed{7}$, with confidence 85.",
        "Candidate 7 has 2 handles. I am 85% sure.",
    ],
)
def test_a_choice_in_a_sentence_is_read_only_in_archives_of_version_1(text):
    assert read_move(text, 3) == Move()
    assert version_1.read_move(text, 3).selections == (Selection(3, 7, 85),)


CHOICE = '{"selections": [{"target": 3, "candidate": 7, "confidence": 85}]}'


@pytest.mark.parametrize(
    "layout",
    [
        "If I were sure I would write {}, but I am not. Does it have a handle?",
        "If I were sure I would write `{}`.",
        "If I were sure I would write\n```json\n{}\n```\nbut I am not.",
        "If I were sure I would write:\n{}\nDoes it have a handle?",
        "{} would be a guess.",
    ],
)
def test_json_within_a_sentence_is_read_only_in_archives_of_version_1(layout):
    assert read_move(layout.format(CHOICE), 3) == Move()
    assert version_1.read_move(layout.format(CHOICE), 3).selections == (Selection(3, 7, 85),)


@pytest.mark.parametrize(
    "layout",
    [
        "Is it 2? No, only 7 has a lid. {}",
        "- 2: no lid\n- 7: a lid\n\n{}",
        "**My final answer:** `{}`",
        "Here it is:\n```json\n{}\n```\nOnly 7 has a lid.",
        "Only 7 has a lid. ```json {}```",
        "<output>{}</output>",
    ],
)
def test_json_that_stands_apart_from_the_reasoning_is_read(layout):
    assert selections(layout.format(CHOICE)) == [(3, 7, 85)]


def test_a_revision_in_an_object_of_its_own_is_kept():
    revision, choice = '{"target": 1, "candidate": 2}', '{"target": 3, "candidate": 7}'
    assert selections(f"{revision}\n{choice}") == [(1, 2, None), (3, 7, None)]
    assert selections(f"{choice}\nAlso:\n{revision}") == [(3, 7, None), (1, 2, None)]


NUMBERS = st.integers(1, 36)
CHOICES = st.builds(Selection, NUMBERS, NUMBERS, st.none() | st.integers(0, 100))


@given(
    st.text(), st.lists(CHOICES, max_size=4, unique=True), st.sampled_from([None, 2]), st.booleans()
)
@pytest.mark.slow
def test_any_well_formed_reply_reads_back_exactly(utterance, chosen, indent, escaped):
    move = Move(utterance.strip() + "?", tuple(chosen))
    text = json.dumps(json.loads(move.to_json()), indent=indent, ensure_ascii=escaped)
    assert read_move(f"Here it is:\n```json\n{text}\n```", 1) == move


PIECES = [*"{}[]:,\"'\\ \n?.%#7", "candidate", "target", "utterance", "confidence", "\\ud83d", "٣"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | st.text())
@pytest.mark.slow
def test_whatever_is_read_can_be_logged(text):
    json.dumps(json.loads(read_move(text, 1).to_json().encode()), allow_nan=False)


@pytest.mark.parametrize("unit", ["[", '{"a":', '\\"', "9", " ", "candidate ", "{}"])
def test_a_megabyte_of_junk_is_no_choice(unit):
    junk = unit * (1_000_000 // len(unit))
    assert selections(junk) == []
    assert len(within_limit(junk)) <= 500


@pytest.mark.parametrize(
    "text",
    [
        "Is it number 5?",
        "Is it Number Five?",
        "It's #12.",
        "Is it 3 or 7?",
        "Pick candidate **4**",
        "Is it basket 9?",
        "Is it image \uff15?",
        "Look in the second row.",
        "Row 2, column 3",
        "Is it in the top row?",
        "Which column is it in?",
        "It is at the top left of your grid.",
        "The bottom-right one.",
        "Is it the third one?",
        "Is it in the top left corner?",
        "Is it on the left?",
        "What number is it?",
        "Is the target number 5 in your list?",
        "Is target #5?",
    ],
)
def test_an_index_or_a_position_is_caught(text):
    assert leak(text)


@pytest.mark.parametrize(
    "text",
    [
        "Does it have 2 handles?",
        "Is the diamond at the top left of the figure?",
        "It looks like the number 4.",
        "Is it a figure 8 shape?",
        "The top row of dots is red.",
        "Is it woven in a grid pattern?",
        "Is its head on the left?",
        "It is on the left, beside the head.",
        "No. 2 handles, one on each side.",
        "Is it the same colour as target 2?",
        "What is the number of handles?",
        "For target #2, is it green?",
        "Is target number 2 green?",
        "The body is a figure 8, like an hourglass.",
        "It is the first one I described, the skater.",
        "2",
    ],
)
def test_talk_of_the_object_itself_is_no_leak(text):
    assert leak(text) == ""


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("yes", "Yes"),
        ("**NO.**", "No"),
        ("Yes, and it has a red bow.", "Yes"),
        ('```json\n{"answer": "No"}\n```', "No"),
        ("The picture shows a bow.\n\nAnswer: Yes.", "Yes"),
        ("unclear - I cannot see", "Unclear"),
        ("The basket is green. Yes.", "Yes"),
        ("No, wait. It is green.\n\nFinal answer: Yes", ""),
        ("\\boxed{No}", "No"),
        ("Yes. No handle is there.", ""),
        ("I may say yes or no.", ""),
        ("No idea.", ""),
        ("Yes and no.", ""),
        ("Yes, No or Unclear", ""),
        ("No handle is there, but a bow is.", ""),
        ("Nothing is in it.", ""),
        ("It has a red bow.", ""),
    ],
)
def test_a_verdict_is_one_of_three_words(text, word):
    assert verdict(text) == word
