from collections import Counter

import pytest

from irg_bench.errors import InputError
from irg_bench.people.voting.booth import Booth, Finish
from irg_bench.people.voting.results import results
from irg_bench.people.voting.votes import pseudonym
from tests.voting.studies import farther, rate, stored_votes


def votes_on(study, *kinds):
    return [vote for vote in stored_votes(study) if study.design.pairs[vote["pair"]].kind in kinds]


def test_each_pair_gets_its_votes_from_different_raters_and_then_the_study_is_full(study_with):
    study = study_with(votes_per_pair=2, completion_code="C0DE")
    booth = Booth(study)
    assert [rate(booth, name).completion_code for name in ("ann", "bob")] == ["C0DE", "C0DE"]
    assert rate(booth, "late") == Finish(0, "")
    cast = Counter((vote["pair"], vote["rater"]) for vote in votes_on(study, "final", "turn"))
    assert cast == {(pair, name): 1 for pair in range(12 + 4) for name in ("ann", "bob")}


def test_sides_order_and_the_place_of_checks_differ_between_raters(study_with):
    study = study_with(votes_per_pair=12)
    booth = Booth(study)
    for number in range(12):
        rate(booth, f"rater {number}")
    finals = votes_on(study, "final")
    assert {vote["choice"] for vote in finals} == {"a"}
    assert 40 < sum(vote["left"] == "a" for vote in finals) < 104
    by_rater = {}
    for vote in stored_votes(study):
        by_rater.setdefault(vote["rater"], []).append(vote["pair"])
    assert len(set(map(tuple, by_rater.values()))) == 12
    first_checks = {[pair >= 16 for pair in seen].index(True) for seen in by_rater.values()}
    assert len(first_checks) > 2 and first_checks <= set(range(1, 11))


def test_short_sittings_cover_new_pairs_repeat_some_and_always_hold_a_check(study_with):
    study = study_with(pairs_per_rater=4, check_every=50)
    booth = Booth(study)
    assert [rate(booth, name).votes for name in ("ann", "bob")] == [5, 5]
    tally = Counter(vote["pair"] for vote in votes_on(study, "final", "turn"))
    assert sorted(tally.values()) == [1] * 6 + [2]
    assert [vote["rater"] for vote in votes_on(study, "check")] == ["ann", "bob"]


def test_raters_at_once_are_shown_different_pairs(study_with):
    booth = Booth(study_with(votes_per_pair=1))
    shown = set()
    for name in map(str, range(16)):
        booth.join(name)
        shown.add(frozenset(booth.images(booth.next(name).id).values()))
    assert len(shown) == 16


def test_the_pairs_of_an_excluded_rater_go_to_somebody_else(study_with):
    study = study_with(votes_per_pair=1, min_median_seconds=1)
    booth = Booth(study)
    rate(booth, "contrary", farther)
    rate(booth, "hasty", seconds=0.2)
    rate(booth, "ann")
    found = results(study)
    assert found["pairs_complete"] == found["votes"] == 16
    contrary, hasty, ann = (rater["excluded"] for rater in found["raters"])
    assert "attention checks" in contrary and "0.20 s" in hasty and ann is None


def test_a_rater_who_finished_keeps_the_code_when_another_is_excluded(study_with):
    study = study_with(votes_per_pair=1, check_every=1000, completion_code="C0DE")
    booth = Booth(study)
    rate(booth, "contrary", farther, most=2)
    finish = rate(booth, "ann")
    assert finish.completion_code == "C0DE" and booth.is_full
    rate(booth, "contrary", farther)
    assert not booth.is_full
    assert booth.next("ann") == Booth(study).next("ann") == finish


def test_a_study_of_one_target_still_has_a_check_that_can_be_passed(study_with):
    study = study_with(pairs=1)
    rate(Booth(study), "ann")
    assert [vote["choice"] for vote in votes_on(study, "check")] == ["a"]


def test_a_pseudonym_has_one_spelling():
    assert pseudonym(" Zoe\u0308  K ") == pseudonym("zoë k") == "zoë k"


@pytest.mark.parametrize("typed", ["", "  ", "=SUM(A1)", "a\x1b[2J", "a" * 65])
def test_an_unusable_pseudonym_is_refused(typed):
    with pytest.raises(InputError):
        pseudonym(typed)
