import itertools
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from irg_bench import Reply
from irg_bench.errors import InputError
from irg_bench.games.grounding.game import GAME
from irg_bench.games.grounding.rounds import deals, read_round
from irg_bench.images import image_hash
from irg_bench.runs.log import request_hash
from irg_bench.targets.target import Target
from tests.games.grounding.table import answers, ask, choose, play, release, small_round
from tests.toys import picture

ROUND = small_round()
PROTOCOLS = ["static", "full", "partial", "none"]
REFUSAL = Reply("I can't.", stop="refusal")


def said(played, role):
    return [turn.messages[role] for turn in played.turns if turn.messages[role]]


def last_text(request):
    return request.messages[-1].text


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_matcher_never_receives_the_answer(protocol):
    """With the same words said, nothing that it gets depends on which candidates are meant."""
    replies = [ask("Is it big?"), choose((1, 2, 50)), "", ask("Is it red?"), choose((1, 3), (2, 4))]
    one, other = (
        play(small_round(key), replies, ["Yes", "No"], protocol=protocol, rounds=2).calls["matcher"]
        for key in [(2, 0, 3), (1, 3, 0)]
    )
    assert len(one) > 6
    assert [(c.request, c.facts) for c in one] == [(c.request, c.facts) for c in other]


def test_the_director_gets_the_target_and_nothing_of_the_matchers_order():
    replies = [ask("Is it big?"), choose((1, 2, 50)), ask("Is it red?")]
    one, other = (play(ROUND, replies, ["Yes"], seed=seed, protocol="full") for seed in (0, 1))
    assert one.turns[0].data["grid"] != other.turns[0].data["grid"]
    first, second = one.requests("director")
    assert [r.messages for r in other.requests("director")] == [first.messages, second.messages]
    assert first.messages[0].images == [ROUND.load_images()[2]]
    assert "Thing A" in last_text(first)
    assert "Is it big?" in last_text(first)
    assert "Thing A" not in last_text(second)


def test_position_in_the_grid_tells_nothing():
    round = read_round(release("dev")[0].spec)
    for item in round.targets[:3]:
        places = Counter(next(deals(round, 1, s)).grid.index(item.candidate) for s in range(900))
        assert len(places) == 18
        assert chisquare(list(places.values())).pvalue > 0.001


def test_the_grid_is_the_same_on_every_machine_and_is_not_shrunk():
    """Its hash is in every log, so a change here stops old runs from resuming."""
    target = next(target for target in release("dev") if target.id == "baskets-dev-00")
    [grid] = play(target).requests("matcher")[0].messages[0].images
    assert grid.size == (5 * 230 + 6, 4 * 262 + 6)
    assert image_hash(grid)[:16] == "53b21fdef52362ee"


def test_choosing_the_numbers_above_the_targets_pictures_scores_100():
    for seed in range(3):
        replies = [choose((n, number, 90)) for n, number in enumerate(answers(ROUND, seed), 1)]
        played = play(ROUND, replies, seed=seed)
        assert (played.episode.outcome, played.measurement.score) == ("done", 100)


@pytest.mark.parametrize(
    ("protocol", "opening"),
    [("static", "description"), ("full", "description"), ("partial", "least_distinguishing")],
)
def test_each_protocol_has_its_opening(protocol, opening):
    target = release("dev")[0]
    items = json.loads(target.spec)["targets"]
    played = play(target, protocol=protocol)
    assert said(played, "director") == [item[opening] for item in items]
    assert items[0][opening] in last_text(played.requests("matcher")[0])
    assert (items[0]["description"] in last_text(played.requests("matcher")[0])) == (
        protocol != "partial"
    )
    assert not played.calls["director"]


def test_partial_falls_back_on_what_the_descriptions_share():
    assert said(play(ROUND, protocol="partial"), "director") == ["which is plain"] * 3


def test_under_none_one_question_passes_and_only_one_word_comes_back():
    replies = [ask("Is it red? Is it round?"), ask("What is it?")]
    director = ["Yes, it is the red thing with a bow.", "A red thing.", "unclear"]
    played = play(ROUND, replies, director, protocol="none")
    assert said(played, "matcher") == ["Is it red?", "What is it?"]
    assert said(played, "director") == ["Yes", "Unclear"]
    assert "not Yes, No or Unclear" in last_text(played.requests("director")[2])
    shown = " ".join(message.text for message in played.requests("matcher")[-1].messages)
    assert "Thing" not in shown
    assert "bow" not in shown


def test_under_static_a_question_is_not_passed_on():
    played = play(ROUND, [ask("Is it red?")])
    assert "choose now, with one JSON object" in last_text(played.requests("matcher")[1])
    assert not played.calls["director"]
    assert GAME.cast(GAME.settings.of({})).keys() == {"matcher"}


def test_both_players_are_cut_at_fifty_words_after_their_reasoning():
    words = [f"w{n}" for n in range(80)]
    long = " ".join(words)
    played = play(ROUND, [ask(long)], [f"<think>number 3</think>{long}"], protocol="full")
    assert played.turns[0].messages["matcher"].split() == words[:50]
    assert played.turns[1].messages["director"].split() == words[:50]
    assert "w50" not in last_text(played.requests("director")[0])
    assert "w50" not in repr(played.requests("matcher")[1].messages)


def test_a_leak_never_reaches_the_partner():
    replies = [ask("Is it number 2?"), ask("Is it red?")]
    played = play(ROUND, replies, ["It is in the top row.", "It is red."], protocol="full")
    assert "'number 2' names a number" in last_text(played.requests("matcher")[1])
    assert said(played, "matcher") == ["Is it red?"]
    assert played.turns[1].messages["director"] == "It is red."
    assert "number 2" not in repr(played.requests("director"))
    assert "top row" not in repr(played.requests("matcher"))


def test_the_turn_limit_forces_a_choice():
    played = play(ROUND, [ask("Is it red?")] * 3 + [choose((1, 2))], protocol="none", max_turns=2)
    assert len(played.calls["director"]) == 2
    assert "Choose now" in last_text(played.requests("matcher")[2])
    assert played.turns[2].data["selections"][0]["candidate"] == 2
    assert played.episode.outcome == "max_turns"
    assert played.measurement.measures["share_forced"] == pytest.approx(1 / 3)


def test_asking_and_choosing_at_once_is_asked_again_and_at_last_is_a_choice():
    both = choose((1, 2, 40), utterance="Is it red?")
    played = play(ROUND, [both] * 3 + [choose((2, 3), utterance="Got it.")], protocol="full")
    assert "do one" in last_text(played.requests("matcher")[2])
    assert [turn.data["selections"][0]["candidate"] for turn in played.turns] == [2, 3, 1]
    assert not played.calls["director"]


def test_a_number_off_the_grid_is_asked_again_and_later_targets_cannot_be_chosen():
    played = play(ROUND, [choose((1, 0)), choose((1, 5)), choose((1, 4), (2, 3), (0, 1))])
    assert "from 1 to 4" in last_text(played.requests("matcher")[1])
    assert played.turns[0].data["selections"] == [{"target": 1, "candidate": 4, "confidence": None}]


def test_a_ranked_list_of_candidates_is_asked_again():
    played = play(ROUND, [choose((1, 2, 70), (1, 3, 30)), choose((1, 2, 70))])
    assert "several candidates" in last_text(played.requests("matcher")[1])
    assert played.turns[0].data["selections"][0]["candidate"] == 2


@pytest.mark.parametrize(
    ("failure", "outcome"), [([REFUSAL], "refused"), (["", "Hmm.", "<think>"], "invalid")]
)
def test_a_matcher_that_fails_loses_that_target_alone(failure, outcome):
    first, _, third = answers(ROUND)
    played = play(ROUND, [choose((1, first)), *failure, choose((3, third))])
    assert played.episode.outcome == outcome
    assert "Targets forfeited: 1" in played.episode.reason
    assert played.measurement.score == pytest.approx(200 / 3)
    roles = [message.role for message in played.requests("matcher")[-1].messages]
    assert roles == ["user", "assistant", "user"]


def test_an_episode_that_is_cut_short_keeps_its_choices_and_the_rest_are_wrong():
    target = small_round(range(5), 5)
    overflow = Reply(stop="context_overflow")
    played = play(target, [choose((1, answers(target)[0]))] + [overflow] * 9, rounds=2)
    assert len(played.calls["matcher"]) == 4
    assert played.episode.outcome == "invalid"
    assert played.measurement.score == 10
    assert played.measurement.measures["share_unanswered"] == 0.9


@pytest.mark.parametrize("failure", [[REFUSAL], ["", "Number 3.", "Number 3."]])
def test_a_director_that_fails_is_replaced_in_plain_sight(failure):
    replies = [ask("Is it red?"), ask("Is it big?")]
    replies += [choose((n, number)) for n, number in enumerate(answers(ROUND), 1)]
    played = play(ROUND, replies, failure, protocol="full")
    assert said(played, "director")[1:3] == ["Unclear", "Yes"]
    assert played.measurement.score == 100
    assert played.measurement.measures["share_director_failed"] == 0.5
    assert played.episode.outcome in ("refused", "invalid")
    assert "Director's messages replaced: 1" in played.episode.reason
    assert "The director failed" in GAME.presentation.view(played.episode)[1].note


def test_a_director_can_write_the_descriptions_without_seeing_the_stored_ones():
    played = play(ROUND, director=["Red.", "Blue.", REFUSAL], descriptions="model")
    assert said(played, "director") == ["Red.", "Blue.", "Thing C2, which is plain"]
    assert played.measurement.measures["share_director_failed"] == pytest.approx(1 / 3)
    request = played.requests("director")[0]
    target, sheet = request.messages[0].images
    assert target == ROUND.load_images()[2]
    assert sheet != played.requests("matcher")[0].messages[0].images[0]
    assert "Thing" not in last_text(request)


def test_repeated_rounds_are_reshuffled_and_remembered():
    target = small_round(range(6), 8)
    names = [f"Name {letter}." for letter in "abcdefghijkl"]
    played = play(target, director=names, descriptions="model", rounds=2)
    first, second = played.turns[0].data, played.turns[6].data
    assert first["grid"] != second["grid"]
    assert first["order"] != second["order"]
    last = played.requests("matcher")[-1]
    assert sum(len(message.images) for message in last.messages) == 2
    assert "Name a." in last.messages[0].text
    assert names[second["order"][0]] in last_text(played.requests("director")[6])


def test_each_request_extends_the_one_before_so_that_providers_can_cache_it():
    requests = play(ROUND, [ask("Is it red?")], protocol="full", rounds=2).requests("matcher")
    for earlier, later in itertools.pairwise(requests):
        assert later.messages[: len(earlier.messages)] == earlier.messages


def test_the_worst_case_of_calls_is_reached():
    chosen = {"protocol": "none", "max_turns": 2, "descriptions": "model", "rounds": 2}
    turns = [ask("Is it red?"), ask("Is it big?"), "Candidate: 1"] * 6
    played = play(ROUND, [r for t in turns for r in ("", "", t)], ["", "", "Yes"] * 18, **chosen)
    assert GAME.most_calls(ROUND, GAME.settings.of(chosen)) == {
        "director": (18, len(played.calls["director"])),
        "matcher": (18, len(played.calls["matcher"])),
    }


REPLIES = st.lists(
    st.sampled_from([REFUSAL, "", "No", "Is it number 1?", ask("Is it red?"), "2", "9"])
    | st.builds(
        choose, *[st.tuples(st.integers(0, 4), st.integers(1, 4), st.integers(0, 100))] * 2
    ),
    max_size=25,
)


@settings(max_examples=30)
@given(REPLIES, REPLIES, st.sampled_from(PROTOCOLS), st.sampled_from(["stored", "model"]))
@pytest.mark.slow
def test_any_replies_give_a_bounded_game_that_replays(matcher, director, protocol, descriptions):
    chosen = {"protocol": protocol, "descriptions": descriptions, "max_turns": 2}
    played, again = (play(ROUND, matcher, director, **chosen) for _ in range(2))
    assert played.episode == again.episode
    for role, calls in played.calls.items():
        assert len(calls) <= GAME.most_calls(ROUND, GAME.settings.of(chosen))[role][1]
        assert request_hash(calls[-1].request) == request_hash(again.calls[role][-1].request)
    if protocol == "none":
        assert set(said(played, "director")) <= {"Yes", "No", "Unclear"}
    by_turn = played.measurement.by_turn
    assert list(by_turn) == sorted(by_turn)
    assert 0 <= by_turn[-1] == played.measurement.score <= 100
    assert len(GAME.presentation.view(played.episode)) == 4


@pytest.mark.parametrize(
    ("spec", "pictures", "message"),
    [
        (None, [1], "columns file_name and description"),
        ("{", [1], "Invalid JSON"),
        (small_round((0, 0)).spec, [1, 2, 3, 4], "different candidates"),
        (small_round((0, 4)).spec, [1, 2, 3, 4], "different candidates"),
        (small_round(()).spec, [1, 2, 3, 4], "one or more"),
        (ROUND.spec, [1, 2, 3], "3 image.*4 candidates"),
        (ROUND.spec, [1, 1, 3, 4], "Thing B.* twice"),
    ],
)
def test_a_round_that_cannot_be_played_is_refused(spec, pictures, message):
    loaded = tuple(map(picture, pictures))
    with pytest.raises(InputError, match=message):
        target = Target(id="t", category="c", spec=spec, load_images=lambda: loaded)
        GAME.check(target, GAME.settings())
