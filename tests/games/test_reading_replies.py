import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench.games.done import is_done, is_mixed
from irg_bench.games.reconstruction.baselines.players import instalments
from irg_bench.messages import visible_text
from irg_bench.tokens import count_tokens, cut_to_budget


@pytest.mark.parametrize(
    "reply",
    [
        "DONE",
        "Done.",
        "done!",
        "**DONE**",
        "`DONE`",
        "```\nDONE\n```",
        "```text\nDONE\n```",
        "```DONE```",
        '"DONE"',
        "[DONE]",
        "### DONE ✅",
        "\u200bDONE\ufeff",
        "Final answer: DONE",
        "<answer>DONE</answer>",
        "The rendering matches the target.\n\nDONE",
        "No changes are needed. **DONE**",
        "DONE. The two images match.",
        "The images match. Done.",
        "Looks perfect — DONE",
        "DONE - the images match",
        "No changes needed: DONE",
        "Make no changes. DONE",
        "Nothing needs to change.\r\nDONE\r\n",
        "Colour and layout match the target.\n\nDONE",
        "The font differs, but that is minor.\n\nDONE",
        "Everything is where it should be.\n\nDONE",
        "The bars match, and the legend does too.\n\nDONE",
        "I need to compare the two. They match, so I should reply with DONE.\n\nDONE",
        "There aren’t any missing parts.\n\nDONE",
        "The answer is DONE.",
        "Great job! We're DONE.",
        "It matches well. The font is slightly different, but the content is the same.\n\nDONE",
        "Comparing:\n- Label positions: correct\n- Colour scheme: correct\n\nDONE",
        "The missing arrow has been added and the wrong label is fixed.\n\nDONE",
        "Set A and Set B are labelled correctly.\n\nDONE",
        "DONE (the rendering matches the target)",
        "The rendering matches the target, so I will reply DONE.",
        '{"status": "DONE"}',
        "DONE<|im_end|>",
    ],
)
def test_done_is_accepted_as_models_write_it(reply):
    assert is_done(reply)


@pytest.mark.parametrize(
    "reply",
    [
        "The left half is done, now move the circle.",
        "Done. The circle should be larger, though.",
        "Well done",
        "Not DONE",
        "Almost done.",
        "Done?",
        "Left half: DONE",
        "Move the circle to the left.\nDONE",
        "The last box should read DONE",
        "Abandoned",
        "In the top left, add a circle. DONE",
        "Colour the roof red.\nDONE",
        "DONE. The circle should be larger, though.",
        "The bars do not match. Done.",
        "Once the circle is blue, we're done.",
        "The sun is too small.\nDONE",
        "Almost there. Slightly enlarge the circle. DONE",
        'The bottom box reads:\n"Done"',
        "Three columns:\n- To do\n- Doing\n- Done",
        "The label should say Total.\nDONE",
        "",
    ],
)
def test_the_word_done_in_a_correction_does_not_end_the_episode(reply):
    assert not is_done(reply)


@pytest.mark.parametrize(
    ("reply", "mixed"),
    [
        ("The circle is blue in the target, not red.\n\nDONE", True),
        ("The third bar is 45 rather than 60. Otherwise identical. DONE", True),
        ("The bars match. Move the legend up.\nDONE", True),
        ("**DONE**", False),
        ("They match now. DONE", False),
        ("Move the circle left. DONE", False),
        ("The left half is done, now move the circle.", False),
        ("Almost done.", False),
    ],
)
def test_done_is_mixed_beside_words_that_neither_just_approve_nor_just_correct(reply, mixed):
    assert is_mixed(reply) == mixed


@pytest.mark.parametrize(
    ("raw", "visible"),
    [
        ("<|begin_of_box|>DONE<|end_of_box|>", "DONE"),
        ("<think>hm</think>A cat.", "A cat."),
        ("The template opened it.</think>\n\nA cat.", "A cat."),
        ("<think>It never closes. A cat", ""),
        ("A cat. <THINK>or a dog", "A cat."),
        ("<think>a</think>A <thinking>b</thinking>cat.", "A cat."),
        ("[THINK]hm[/THINK]A cat.", "A cat."),
        ("I think x < 3.", "I think x < 3."),
    ],
)
def test_hidden_reasoning_is_stripped(raw, visible):
    assert visible_text(raw) == visible


def test_tokens_are_counted_as_gpt2_counts_them():
    from transformers import AutoTokenizer

    gpt2 = AutoTokenizer.from_pretrained("openai-community/gpt2")
    text = "A naïve café sign, 12.5% wide:\n\n  «赤い円» 🙂 isn't centred."
    assert count_tokens(text) == len(gpt2(text).input_ids)
    assert cut_to_budget("one two three four five six", 4) == "one two three four"


@given(st.text(), st.integers(4, 40))
def test_a_cut_message_is_a_start_of_the_reply_that_fits(text, budget):
    cut = cut_to_budget(text, budget)
    assert text.startswith(cut)
    assert count_tokens(cut) <= budget
    assert cut == text or count_tokens(text) > budget


@given(st.text("ab .,;\n赤🙂", max_size=200), st.integers(4, 30))
def test_instalments_fit_the_budget_and_lose_nothing(text, budget):
    parts = instalments(text, budget)
    assert all(0 < count_tokens(part) <= budget for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_instalments_break_between_sentences():
    text = "A red circle. It is 2.5 cm wide. A blue square lies under it."
    assert instalments(text, 14) == [
        "A red circle. It is 2.5 cm wide.",
        "A blue square lies under it.",
    ]
