from collections import Counter

import pytest

from irg_bench.games.grounding.game import GAME
from tests.games.grounding.table import answers, ask, choose, play, release, small_round
from tests.toys import picture

ROUND = small_round((4, 1, 0, 3, 2), 8)
RIGHT = answers(ROUND)
#: Candidates that are no target.
WRONG, OTHER, _ = sorted(set(range(1, 9)) - set(RIGHT))


def table(name, *played):
    totals = Counter()
    for one in played:
        totals.update(one.measurement.counts)
    [breakdown] = [
        breakdown for breakdown in GAME.presentation.breakdowns if breakdown.name == name
    ]
    return [(row.label, row.value, row.count, row.x) for row in breakdown.rows(totals)]


def stating(*choices):
    """Each choice is whether it is right, and its confidence."""
    numbered = enumerate(choices)
    return play(ROUND, [choose((n + 1, RIGHT[n] if ok else WRONG, c)) for n, (ok, c) in numbered])


def test_calibration_error_of_a_worked_example():
    # 90 to 100: mean 95, 2 of 3 right. 80 to 90: 89, right. 0 to 10: 0, wrong.
    # (3 × |66.7 − 95| + 1 × |100 − 89| + 1 × 0) / 5 = (85 + 11) / 5
    played = stating((True, 100), (True, 90), (False, 95), (True, 89), (False, 0))
    assert played.measurement.measures["calibration_error"] == pytest.approx(19.2)
    assert played.measurement.measures["confidence"] == pytest.approx(74.8)
    assert table("reliability", played) == [
        ("0 to under 10", 0, 1, 0),
        ("80 to under 90", 100, 1, 89),
        ("90 to 100", pytest.approx(200 / 3), 3, 95),
    ]


def test_calibration_is_pooled_over_episodes_and_not_averaged():
    lucky, unlucky = (stating(*[(right, 50)] * 5) for right in (True, False))
    totals = Counter(lucky.measurement.counts)
    assert GAME.presentation.pooled(totals)["calibration_error"] == 50
    totals.update(unlucky.measurement.counts)
    assert GAME.presentation.pooled(totals)["calibration_error"] == 0


def test_a_choice_with_no_confidence_is_scored_and_left_out_of_calibration():
    measurement = stating((True, 80), *[(True, None)] * 4).measurement
    assert measurement.score == 100
    assert measurement.measures["calibration_error"] == 20
    assert measurement.measures["share_no_confidence"] == 0.8


def test_self_repairs_of_a_worked_example():
    played = play(
        ROUND,
        [
            choose((1, WRONG, 50)),
            choose((2, RIGHT[1], 50), (1, OTHER, 50)),  # wrong → wrong
            choose((1, RIGHT[0], 70), utterance="Is it red?"),  # wrong → right
            choose((3, RIGHT[2], 50), (2, WRONG, 10)),  # right → wrong
            choose((4, WRONG, 50), (3, RIGHT[2], 90), (1, RIGHT[0], None)),  # only restated
            choose((5, WRONG, 50), (4, RIGHT[3], None)),  # wrong → right
        ],
        protocol="full",
    )
    assert table("self_repairs", played) == [
        ("wrong → right", 40, 2, None),
        ("right → wrong", 20, 1, None),
        ("wrong → wrong", 20, 1, None),
    ]
    assert played.measurement.score == 60
    assert played.measurement.measures["share_revised"] == 0.6
    assert played.measurement.measures["confidence"] == (70 + 10 + 90 + 50) / 4
    note = GAME.presentation.view(played.episode)[2].note
    assert f"Chose {WRONG} with confidence 10: wrong." in note
    assert f"Revised from {RIGHT[1]} to {WRONG} (right → wrong)." in note


def test_questions_and_accuracy_by_turn():
    question = ask("Is it plain?")
    replies = [choose((1, RIGHT[0])), question, ask("Is it wet?"), choose((2, RIGHT[1])), question]
    replies += [choose((3, RIGHT[2])), choose((4, WRONG)), choose((5, WRONG))]
    played = play(ROUND, replies, protocol="none")
    assert played.measurement.by_turn == (20, 40, 60)
    measures = played.measurement.measures
    assert (measures["questions"], measures["share_chance"]) == (0.6, 0.125)
    assert measures["share_unclear"] == pytest.approx(1 / 3)
    assert GAME.presentation.view(played.episode)[2].text.splitlines() == [
        *("Matcher: Is it plain?", "Director: Yes", "Matcher: Is it wet?", "Director: Unclear")
    ]


@pytest.mark.parametrize("protocol", ["none", "partial", "full"])
def test_a_question_that_the_director_cannot_answer_counts_as_unclear(protocol):
    dogs = next(target for target in release("dev") if target.category == "dogs")
    questions = ["Are its legs muddy?", "Is it happy?", "Is it brown?", "Is it tall?"]
    played = play(dogs, map(ask, questions), protocol=protocol)
    assert played.measurement.measures["share_unclear"] == 0.5


def test_a_models_unclear_counts_whatever_follows_it():
    said = ["Unclear, the picture is too small.", "No, though the rest is unclear."]
    played = play(ROUND, [ask("Is it wet?")] * 2, said, protocol="full")
    assert played.measurement.measures["share_unclear"] == 0.5


def test_change_over_rounds():
    replies = [choose((n + 1, RIGHT[n] if n < 4 else WRONG)) for n in range(5)]
    director = ["one two three four"] * 5 + ["one"] * 5
    played = play(ROUND, replies, director, descriptions="model", rounds=2)
    # In round 2 the matcher always says 1, which is right once or never.
    second = 20 * (played.turns[5].data["grid"][0] < 5)
    assert table("by_round", played) == [("Round 1", 80, 5, 1), ("Round 2", second, 5, 2)]
    assert [row[1] for row in table("words_by_round", played)] == [100, 25]
    assert played.measurement.score == (80 + second) / 2
    assert table("by_round", play(ROUND)) == table("human_by_round", played) == []


def test_the_report_shows_the_grid_that_the_matcher_saw():
    played = stating(*[(True, 50)] * 5)
    stored = {hash: picture(n, (16, 16)) for n, hash in enumerate(played.episode.target_images)}
    grid, *targets = GAME.presentation.view(played.episode)
    assert grid.image(stored.get) == played.requests("matcher")[0].messages[0].images[0]
    assert len({panel.image for panel in targets}) == 5
