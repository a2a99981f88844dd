from dataclasses import replace

import pytest

from dataset_builder.preferences.sources import load_source
from irg_bench.errors import InputError
from irg_bench.images import image_hash, load_image
from leaderboard import limits, votes
from leaderboard.board import Board, TryLater
from leaderboard.records import Decision
from tests.leaderboard.boards import add


@pytest.fixture
def ids(board, maker):
    users = {1: "Ann", 2: "bob", 3: "cy"}
    return {user: add(board, maker.seeded(seed), user).entry.id for seed, user in users.items()}


def test_nobody_is_shown_their_own_entry_or_a_pair_twice(board, ids):
    seen = []
    while trial := votes.next_trial(board, " ANN "):
        votes.cast(board, trial, "ann", "tie")
        seen.append(trial.pair)
    assert {r.system for pair in seen for r in (pair.a, pair.b)} == {ids["bob"], ids["cy"]}
    assert len({frozenset((pair.a.image, pair.b.image)) for pair in seen}) == len(seen) >= 4


def test_a_pair_drawn_for_one_name_cannot_be_answered_under_another(board, ids):
    with pytest.raises(InputError, match="another name"):
        votes.cast(board, votes.next_trial(board, "guest"), "ann", "left")


@pytest.mark.filterwarnings("ignore:board has no triplets")
def test_votes_are_a_preference_source_that_keeps_their_sides(board, ids, command, tmp_path):
    trial = replace(votes.next_trial(board, "dee"), left="b")
    pair, winner = trial.pair, trial.pair.b.image
    votes.cast(board, trial, "dee", "left")
    votes.cast(board, trial, "dee", "right")  # a second vote changes nothing
    swapped = pair.model_copy(update={"a": pair.b, "b": pair.a})
    votes.cast(board, votes.Trial(votes.voter_of("eve"), swapped, "b"), "eve", "right")

    assert command("votes", "--out", tmp_path / "study").exit_code == 0

    [triplet] = load_source(f"board={tmp_path / 'study'}")
    sides = [(triplet.a, triplet.votes_a), (triplet.b, triplet.votes_b)]
    counts = {image_hash(load_image(png)): count for png, count in sides}
    assert (counts, triplet.source) == ({winner: 2, pair.a.image: 0}, "board")
    assert '"dee"' not in (tmp_path / "study" / "votes.jsonl").read_text()


def test_votes_on_a_hidden_entry_are_left_out(board, ids, command, tmp_path):
    trial = votes.next_trial(board, "dee")
    votes.cast(board, trial, "dee", "left")
    board.decide(Decision(action="hide", entry=trial.pair.a.system))
    assert command("votes", "--out", tmp_path / "study").exit_code == 2


def test_a_space_limits_each_accounts_votes(board, ids, monkeypatch):
    monkeypatch.setattr(limits, "VOTES", limits.Limit("votes", 1, hours=1))
    space = Board(board.store.path, on_space=True, targets=board.targets)
    for user in ("dee", "eve"):
        votes.cast(space, votes.next_trial(space, user), user, "left")
    with pytest.raises(TryLater):
        votes.cast(space, votes.next_trial(space, "dee"), "dee", "left")
