from dataclasses import replace

import pytest

from dataset_builder.preferences.sources import load_source
from irg_bench.images import image_hash, load_image
from irg_bench.people.voting.study import VoteStudy
from irg_bench.people.voting.votes import exclusion, read_votes
from leaderboard import limits, votes
from leaderboard.board import Board, TryLater
from leaderboard.records import Decision
from tests.leaderboard.boards import add


@pytest.fixture
def ids(board, maker):
    users = {1: "Ann", 2: "bob", 3: "cy"}
    return {user: add(board, maker.seeded(seed), user).entry.id for seed, user in users.items()}


def vote(board, user, right=True):
    """One vote: a tie, or on an attention check the right or the wrong side."""
    if trial := votes.next_trial(board, user):
        on_check = "left" if (trial.left == "a") == right else "right"
        votes.cast(board, trial, user, on_check if trial.pair.kind == "check" else "tie")
    return trial and trial.pair


@pytest.mark.slow
def test_nobody_is_shown_their_own_entry_or_a_pair_twice(board, ids):
    seen = [pair for pair in iter(lambda: vote(board, " ANN "), None) if pair.kind != "check"]
    assert {r.system for pair in seen for r in (pair.a, pair.b)} == {ids["bob"], ids["cy"]}
    assert len({frozenset((pair.a.image, pair.b.image)) for pair in seen}) == len(seen) >= 4


@pytest.mark.slow
def test_a_pair_may_be_answered_under_a_new_name_but_not_by_its_submitter(board, ids):
    trial = votes.next_trial(board, "guest")
    with pytest.raises(votes.NotCounted, match="your own"):
        votes.cast(board, trial, board.row(trial.pair.a.system).entry.user, "left")
    votes.cast(board, trial, "dee", "left")
    assert len(votes.votes_by(board, "dee")) == 1


@pytest.mark.slow
def test_a_voter_who_fails_the_attention_checks_is_excluded(board, ids, command, tmp_path):
    for user, right in (("dee", True), ("eve", False)):
        kinds = [vote(board, user, right).kind for _ in range(4)]
        assert kinds.count("check") == 1 and kinds[0] != "check"
    assert command("votes", "--out", tmp_path / "study").exit_code == 0

    study = VoteStudy.open(tmp_path / "study")
    study.check_images()
    excluded = {rater: exclusion(study, ballot) for rater, ballot in read_votes(study).items()}
    assert excluded == {
        votes.voter_of("dee"): None,
        votes.voter_of("eve"): "passed 0 of 1 attention checks",
    }


@pytest.mark.filterwarnings("ignore:board has no triplets")
@pytest.mark.slow
def test_votes_are_a_preference_source_that_keeps_their_sides(board, ids, command, tmp_path):
    trial = replace(votes.next_trial(board, "dee"), left="b")
    pair, winner = trial.pair, trial.pair.b.image
    votes.cast(board, trial, "dee", "left")
    with pytest.raises(votes.NotCounted, match="already voted"):
        votes.cast(board, trial, "dee", "right")
    swapped = pair.model_copy(update={"a": pair.b, "b": pair.a})
    votes.cast(board, replace(trial, pair=swapped), "eve", "right")

    assert command("votes", "--out", tmp_path / "study").exit_code == 0

    [triplet] = load_source(f"board={tmp_path / 'study'}")
    sides = [(triplet.a, triplet.votes_a), (triplet.b, triplet.votes_b)]
    counts = {image_hash(load_image(png)): count for png, count in sides}
    assert (counts, triplet.source) == ({winner: 2, pair.a.image: 0}, "board")
    assert '"dee"' not in (tmp_path / "study" / "votes.jsonl").read_text()


@pytest.mark.slow
def test_votes_on_a_hidden_entry_are_left_out(board, ids, command, tmp_path):
    trial = votes.next_trial(board, "dee")
    votes.cast(board, trial, "dee", "left")
    board.decide(Decision(action="hide", entry=trial.pair.a.system))
    assert command("votes", "--out", tmp_path / "study").exit_code == 2


@pytest.mark.slow
def test_a_space_limits_each_accounts_votes(board, ids, monkeypatch):
    monkeypatch.setattr(limits, "VOTES", limits.Limit("votes", 1, hours=1))
    space = Board(board.store.path, on_space=True, targets=board.targets)
    for user in ("dee", "eve"):
        votes.cast(space, votes.next_trial(space, user), user, "left")
    with pytest.raises(TryLater):
        votes.cast(space, votes.next_trial(space, "dee"), "dee", "left")
