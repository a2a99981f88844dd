import numpy as np
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

from irg_bench.judges.calibration.agreement import Judged, agreement, best_preference
from irg_bench.judges.calibration.check import sample
from irg_bench.judges.calibration.triplets import Triplet


def triplet(votes_a, votes_b, group="g", **more):
    fields = {"reference": b"r", "a": b"a", "b": b"b", "source": "s", "category": "c"} | more
    return Triplet(votes_a=votes_a, votes_b=votes_b, group=str(group), **fields)


def sure(a, b):
    return 0.9 if a > b else 0.1


def test_accuracy_and_kappa_are_the_textbook_ones():
    rng = np.random.default_rng(0)
    people = rng.random(200) < 0.7
    judge = people ^ (rng.random(200) < 0.2)
    judged = [
        Judged(triplet(int(p), int(not p), group), float(j), 0.5)
        for group, (p, j) in enumerate(zip(people, judge, strict=True))
    ]
    found, share = agreement(judged, sure), np.mean(people == judge)
    assert found["accuracy"]["value"] == pytest.approx(share)
    table = [[np.sum((people == p) & (judge == j)) for j in (0, 1)] for p in (0, 1)]
    assert found["kappa"]["value"] == pytest.approx(cohens_kappa(np.array(table)).kappa)
    reach = 1.96 * np.sqrt(share * (1 - share) / 200)
    assert found["accuracy"]["ci95"] == pytest.approx([share - reach, share + reach], abs=0.012)


def test_repeating_a_groups_triplets_does_not_narrow_the_interval():
    once = [Judged(triplet(1, 0, group), group % 3, 0.5) for group in range(12)]
    assert agreement(once * 20, sure)["accuracy"] == agreement(once, sure)["accuracy"]


def test_equal_scores_earn_half_and_an_even_vote_has_no_majority():
    judged = [Judged(triplet(3, 0), 5, 5), Judged(triplet(3, 1), 6, 5), Judged(triplet(2, 2), 1, 5)]
    found = agreement(judged, sure)
    assert (found["triplets"], found["decided"]) == (3, 2)
    assert found["accuracy"] == {"value": 0.75, "ci95": None}


def test_figures_that_do_not_exist_are_none():
    assert agreement([], sure)["accuracy"]["value"] is None
    unanimous = [Judged(triplet(1, 0, group), 2, 1) for group in range(5)]
    assert agreement(unanimous, sure)["kappa"] == {"value": None, "ci95": None}
    assert agreement(unanimous, sure)["accuracy"] == {"value": 1, "ci95": None}


def test_raters_agreement_counts_pairs_of_real_people():
    # Of the six pairs among four people who vote 3 to 1, three agree.
    votes = [triplet(3, 1), triplet(1, 0), triplet(9, 0, derived=True)]
    assert agreement([Judged(t, 1, 2) for t in votes], sure)["rater_agreement"]["value"] == 0.5


def test_calibration_error_is_the_gap_between_confidence_and_votes():
    judged = [Judged(triplet(7, 3), 2, 1), Judged(triplet(3, 7), 1, 2)]
    assert agreement(judged, sure)["calibration_error"] == pytest.approx(0.2)
    assert best_preference(judged)(2, 1) == pytest.approx(0.7, abs=1e-3)


def test_a_limit_takes_the_same_few_of_each_source_and_none_without_votes():
    votes = [triplet(1, 0, n, source=source) for source in "xy" for n in range(20)]
    few = sample([*votes, triplet(0, 0, source="z")], 5)
    assert [t.source for t in few] == list("xxxxxyyyyy")
    assert set(few) < set(sample(votes, 6))
