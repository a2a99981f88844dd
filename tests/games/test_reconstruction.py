import dataclasses
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irg_bench import ChatRequest, DrawRequest, Reply
from irg_bench.games.episode import Episode
from irg_bench.games.reconstruction.game import GAME
from irg_bench.targets.target import Target
from irg_bench.tokens import count_tokens
from tests.toys import picture

TARGET = picture("target")


def episode(said, drawn=(), target=TARGET, **settings):
    """Play with scripted replies. Returns the ending and each role's requests."""
    row = Target(id="t", category="c", description="A secret.", load_images=lambda: (target,))
    replies = {"describer": iter(said), "generator": iter(drawn)}
    requests = {"describer": [], "generator": []}
    game = GAME.play(row, GAME.settings.of(settings), 0)
    reply = None
    while True:
        try:
            call = game.send(reply)
        except StopIteration as ended:
            return ended.value, requests["describer"], requests["generator"]
        requests[call.role].append(call.request)
        usual = "More." if call.role == "describer" else Reply(image=picture(call.request.seed))
        reply = next(replies[call.role], usual)
        reply = Reply(reply) if isinstance(reply, str) else reply


@pytest.mark.parametrize("mode", ["edit", "regenerate"])
def test_the_generator_never_receives_the_target(mode):
    """With the same words said, nothing that the generator gets depends on the target."""
    said = ["A cat.", "", "Bigger.", "Greener."]
    *_, one = episode(said, [Reply("no")], target=picture(1), mode=mode, max_turns=4)
    *_, other = episode(said, [Reply("no")], target=picture(2), mode=mode, max_turns=4)
    assert len(one) == 5
    assert one == other
    assert "secret" not in repr([dataclasses.asdict(request) for request in one])


def test_the_describer_sees_the_dialogue_the_target_and_only_the_latest_rendering():
    drawn = [Reply(image=picture(n)) for n in range(3)]
    _, asked, _ = episode(["A cat.", "Bigger."], drawn, max_turns=3, budget=77)
    first, *middle, last = asked[2].messages
    assert [m.text for m in middle if m.role == "assistant"] == ["A cat.", "Bigger."]
    assert [image for m in asked[2].messages for image in m.images] == [TARGET, picture(1)]
    assert first.content[0].endswith("Target image:")
    assert last.content[0].endswith("latest rendering (number 2):")
    assert "77 tokens" in first.text


def test_done_beside_a_remark_is_asked_for_again_once_and_never_drawn():
    mixed = "The font differs, but the rest matches.\n\nDONE"
    for second in ("DONE", mixed):
        ending, asked, drawn = episode(["A cat.", mixed, second])
        assert (ending.outcome, len(asked), len(drawn)) == ("done", 3, 1)
        assert "DONE alone" in asked[2].messages[-1].text
    *_, drawn = episode(["A cat.", mixed, "Use a serif font.", "DONE"])
    assert [request.prompt for request in drawn] == ["A cat.", "Use a serif font."]


def test_edit_mode_gives_the_last_rendering_and_the_new_instruction():
    *_, drawn = episode(["A cat.", "Bigger."], [Reply("<svg/>", picture(5))], max_turns=2)
    assert (drawn[0].prompt, drawn[0].previous, drawn[0].size) == ("A cat.", None, TARGET.size)
    assert (drawn[1].prompt, drawn[1].previous) == ("Bigger.", picture(5))
    assert drawn[1].previous_text == "<svg/>"


def test_regenerate_mode_gives_every_instruction_and_no_rendering():
    *_, drawn = episode(["A {cat}.", "Bigger.", "Greener."], mode="regenerate", max_turns=3)
    prompt = drawn[2].prompt
    assert drawn[2].previous is None
    assert prompt.index("A {cat}.") < prompt.index("Bigger.") < prompt.index("Greener.")


def test_reasoning_is_not_counted_and_the_rest_is_cut_to_the_budget():
    said = ["<think>" + "hm " * 500 + "</think>one two three four five six"]
    ending, asked, drawn = episode(said, budget=5, max_turns=2)
    assert drawn[0].prompt == asked[1].messages[1].text == "one two three four five"
    assert ending.turns[0].data == {"tokens": 5, "cut": True}


def test_done_ends_the_episode_without_another_rendering():
    ending, _, drawn = episode(["A cat.", "<think>Move it?</think>**DONE**"])
    assert (ending.outcome, len(ending.turns), len(drawn)) == ("done", 1, 1)


def test_done_before_any_rendering_is_asked_again_with_the_reason():
    ending, asked, drawn = episode(["DONE", "A cat on a red mat.\nDONE", "DONE"])
    assert "DONE before anything was made" in asked[1].messages[-1].text
    assert drawn[0].prompt.startswith("A cat")
    assert ending.outcome == "done"


@pytest.mark.parametrize(
    ("reply", "outcome", "reason", "calls"),
    [
        (Reply(""), "invalid", "was empty", 3),
        (Reply("", stop="length", detail="MAX_TOKENS"), "invalid", "truncated.*MAX_TOKENS", 3),
        (Reply("<think>Let me see"), "invalid", "reasoning but no answer", 3),
        (Reply("I cannot.", stop="refusal"), "refused", "describer refused.*I cannot", 1),
        (Reply(stop="context_overflow"), "invalid", "context overflowed", 1),
    ],
)
def test_unusable_replies_stay_distinct_and_no_request_is_repeated(reply, outcome, reason, calls):
    ending, asked, _ = episode(["A cat.", reply, reply, reply])
    assert (ending.outcome, len(ending.turns)) == (outcome, 1)
    assert re.search(reason, ending.reason)
    assert len({request.messages[-1].text for request in asked[1:]}) == len(asked[1:]) == calls


def test_a_truncated_reply_that_holds_an_answer_is_used():
    *_, drawn = episode([Reply("A cat on a", stop="length")], max_turns=1)
    assert drawn[0].prompt == "A cat on a"


def test_a_generator_with_no_image_is_told_why_and_gets_new_seeds():
    ending, _, drawn = episode(["A cat."], [Reply("Sure!", detail="NO_IMAGE")] * 3)
    assert (ending.outcome, ending.turns[0].image) == ("invalid", None)
    assert "no image (NO_IMAGE)" in ending.reason
    assert "no image" in drawn[1].retry_reason
    assert len({request.seed for request in drawn}) == 3


def test_a_blind_describer_sees_the_target_and_no_rendering():
    ending, asked, drawn = episode([], control="blind", max_turns=3)
    assert [[i for m in request.messages for i in m.images] for request in asked] == [[TARGET]] * 3
    assert "cannot see" in asked[2].messages[-1].text
    assert drawn[2].previous is not None
    assert len(ending.turns) == 3


def test_redraw_draws_the_ordinary_first_prompt_again_with_new_seeds():
    ending, asked, drawn = episode(["A cat."], control="redraw", max_turns=3)
    _, ordinary, first = episode(["A cat."], max_turns=3)
    assert (asked, drawn[0]) == (ordinary[:1], first[0])
    assert [(r.prompt, r.instructions, r.previous) for r in drawn] == [
        ("A cat.", ("A cat.",), None)
    ] * 3
    assert len({request.seed for request in drawn}) == len(ending.turns) == 3


def test_one_message_has_the_whole_dialogues_budget():
    ending, asked, drawn = episode(["word " * 99], control="one-message", max_turns=3, budget=10)
    assert "30 tokens" in asked[0].messages[0].text
    assert [request.prompt for request in drawn] == [" ".join(["word"] * 30)]
    assert (ending.outcome, len(asked)) == ("max_turns", 1)


STOPS = st.sampled_from(["end"] * 8 + ["length", "refusal", "context_overflow"])
SAID = st.builds(Reply, st.text() | st.sampled_from(["", "DONE", "word " * 60]), stop=STOPS)
DRAWN = st.builds(Reply, image=st.sampled_from([None, picture(1), picture(2)]), stop=STOPS)


@given(st.lists(SAID), st.lists(DRAWN), st.integers(1, 5), st.integers(4, 30))
def test_whatever_players_reply_the_limits_hold(said, drawn, max_turns, budget):
    ending, asked, requested = episode(said, drawn, max_turns=max_turns, budget=budget)
    assert len(ending.turns) <= max_turns
    assert max(len(asked), len(requested)) <= 3 * max_turns
    assert all(isinstance(request, ChatRequest) for request in asked)
    for request in requested:
        assert isinstance(request, DrawRequest)
        assert all(0 < count_tokens(text) <= budget for text in request.instructions)
    if ending.outcome in ("done", "max_turns"):
        assert ending.turns
        assert all(turn.image for turn in ending.turns)


def measured(said, scores, drawn=(), **settings):
    ending, *_ = episode(said, drawn, **settings)
    facts = {"id": "t", "category": "c", "difficulty": None, "target_images": ("target",)}
    played = Episode(**facts, **vars(ending), settings=settings or None)
    return GAME.measure(played, dict(zip(GAME.pairs(played), scores, strict=True)))


def test_mean_turn_is_over_the_protocols_turns_and_an_ended_episode_keeps_its_last():
    found = measured(["one two three", "one two", "DONE"], [20, 60], max_turns=5)
    assert (found.measures["mean_turn"], found.tokens) == ((20 + 4 * 60) / 5, (3, 5))


def test_a_redrawn_message_is_counted_once():
    found = measured(["one two three"], [10, 20, 60], max_turns=3, control="redraw")
    assert (found.measures["mean_turn"], found.tokens) == (30, (3, 3, 3))


def test_an_episode_with_no_rendering_has_a_mean_of_0_and_its_tokens():
    found = measured(["one two"], [], [Reply(stop="refusal")], max_turns=5)
    assert (found.by_turn, found.measures["mean_turn"], found.tokens) == ((0,), 0, (2,))


def test_mean_turn_is_unknown_without_the_settings_or_a_turns_score():
    assert measured(["A.", "DONE"], [50]).measures["mean_turn"] is None
    assert measured(["A.", "B."], [None, 50], max_turns=2).measures["mean_turn"] is None
