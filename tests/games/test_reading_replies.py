import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench.games.done import ask_or_done
from irg_bench.games.reconstruction.baselines.players import instalments
from irg_bench.messages import Reply, visible_text
from irg_bench.tokens import count_tokens, cut_to_budget

ALONE = [
    "DONE",
    "Done.",
    "done!",
    "**DONE**",
    "`DONE`",
    "```\nDONE\n```",
    "```text\r\nDONE\r\n```",
    "```DONE```",
    '"DONE"',
    "[DONE]",
    "(done)",
    "### DONE ✅",
    "\u200bDONE\ufeff",
    "**Final answer:** DONE",
    "<answer>DONE</answer>",
    "$\\boxed{\\text{DONE}}$",
    '{"status": "DONE"}',
    "DONE<|im_end|>",
    "DONE\nDONE",
    "DONE</s>",
    "DONE<eos>",
    "DONE<\uff5cend▁of▁sentence\uff5c>",
    "DONE<|end▁of▁turn|>",
    "\\textbf{DONE}",
    "\\[\\boxed{\\mathrm{DONE}}\\]",
    "\\textcolor{green}{DONE}",
    "<final>DONE</final>",
    "<p><em>Done</em>.</p>",
    "<DONE>",
    "<done/>",
]
APART = [
    "It does not look the same. Done",
    "The colours don't quite match. Done.",
    "It matches now.\n\n**DONE**\n\nThanks for playing!",
    "Change the nut to blue. DONE",
    "The rendering matches the target.\n\nDONE",
    "DONE. The two images match.",
    "Done. The circle should be larger, though.",
    "Looks perfect — DONE",
    "DONE - the images match",
    "No changes needed: DONE",
    "Nothing needs to change.\r\nDONE\r\n",
    "DONE (the rendering matches the target)",
    "Die Bilder sind gleich. DONE",
    "图像一致。DONE",
    "<check>They match</check><final>DONE</final>",
    '<circle r="4"/><text x="5" y="9">Done</text>',
    "A long check. " * 1000 + "\nDONE",
]
CLOSING = ["The last box should read DONE", "They match, so I will reply DONE.", "Not DONE"]
ABSENT = [
    "The left half is done, now move the circle.",
    "Label the last box DONE and make it red.",
    "The columns read: To do, Doing, Done.",
    "Draw a well-done steak.",
    "Well done",
    "Almost done.",
    "Done?",
    "Abandoned",
    "Add <text>Done</text> under the box",
    "Label the last box <b>Done</b>.",
    'Add <text x="5">Done</text>',
    "Write \\textbf{Done} under the box",
    "<done>false</done>",
]
ANALYSIS = "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant"


def heard(*replies, may_end=True):
    """What the game makes of these replies, and the reason given with each call."""
    asking, reasons = ask_or_done(lambda attempt, reason: reason, may_end=may_end), []
    try:
        for reply in (None, *map(Reply, replies)):
            reasons.append(asking.send(reply))
    except StopIteration as end:
        return end.value, reasons
    raise AssertionError("It asked once more.")


@pytest.mark.parametrize("reply", ALONE)
def test_done_alone_ends_the_dialogue_however_decorated(reply):
    assert heard(reply) == (None, [""])
    assert heard(reply, "A cat.", may_end=False)[0] == "A cat."


@pytest.mark.parametrize("reply", APART, ids=lambda reply: reply[:40])
def test_done_beside_other_words_is_asked_for_again_once_and_then_stands(reply):
    said, reasons = heard(reply, "Make it blue.")
    assert said == "Make it blue." and "DONE alone" in reasons[1]
    assert heard(reply, reply)[0] is None
    assert heard(reply, may_end=False)[0] == reply.strip()


@pytest.mark.parametrize("reply", CLOSING)
def test_done_that_closes_a_sentence_is_asked_for_again_once_and_then_is_a_message(reply):
    assert heard(reply, "DONE")[0] is None
    assert heard(reply, reply)[0] == reply


@pytest.mark.parametrize("reply", ABSENT)
def test_the_word_within_a_sentence_is_a_message(reply):
    assert heard(reply) == (reply, [""])


def test_asking_again_about_done_never_loses_the_episode():
    assert heard("", "Fine. DONE", "Fine. DONE")[0] is None
    assert heard("", "", "Fine. DONE")[0] is None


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
        ("A cat.</s>", "A cat."),
        ("A cat.<eos>", "A cat."),
        ("A cat.<\uff5cend▁of▁sentence\uff5c>", "A cat."),
        (f"{ANALYSIS}<|channel|>final <|constrain|>JSON<|message|>{{}}<|return|>", "{}"),
        (f"{ANALYSIS}<|channel|>final json<|message|>{{}}", "{}"),
        ("I think x < 3.", "I think x < 3."),
    ],
)
def test_hidden_reasoning_is_stripped(raw, visible):
    assert visible_text(raw) == visible


@pytest.mark.models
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
