import json

import numpy as np
import pytest

from benchmarks.vote_intervals import coverage
from irg_bench.images import load_image
from irg_bench.people.voting.booth import Booth
from irg_bench.people.voting.freezing import ensure_study
from irg_bench.people.voting.preference import estimate
from irg_bench.people.voting.results import results, triplets
from tests.voting.studies import closer, farther, make_run, rate


def rated(study, raters=("ann", "bob", "cat"), choose=closer):
    booth = Booth(study)
    for name in raters:
        rate(booth, name, choose)
    return study


def test_the_closer_system_is_preferred_on_final_renderings_alone(irg, runs):
    rated(rated(ensure_study(runs), ["contrary"], farther))
    found = json.loads(irg("vote", *runs, "--results", "--json").stdout)
    (comparison,) = found["comparisons"]
    assert (comparison["preferred"], comparison["share_a"]) == ("careful", pytest.approx(100))
    assert (comparison["votes_a"], comparison["votes_b"], comparison["raters"]) == (36, 0, 3)
    assert 50 < comparison["ci95"][0] < 80
    assert found["agreement"] == 100
    words = irg("vote", *runs, "--results").stdout
    assert "People prefer careful to sloppy." in words and "Excluded: contrary" in words


@pytest.mark.parametrize(("pairs", "raters"), [(200, []), (200, ["ann", "bob"]), (8, "abc")])
def test_too_few_raters_or_targets_give_no_interval_and_no_winner(irg, study_with, pairs, raters):
    study = rated(study_with(pairs=pairs), raters)
    (comparison,) = results(study)["comparisons"]
    assert (comparison["preferred"], comparison["ci95"]) == (None, None)
    assert "Too few votes to tell" in irg("vote", study.path, "--results").stdout


def test_ties_give_no_preference(study_with):
    study = rated(study_with(min_check_accuracy=0), choose=lambda *images: "tie")
    (comparison,) = results(study)["comparisons"]
    assert (comparison["verdict"], comparison["share_a"]) == ("unclear", pytest.approx(50))


def test_drawing_nothing_on_hard_targets_does_not_pay(irg, runs, tmp_path):
    picky = make_run(tmp_path / "picky", (1,), refuses=range(1, 12))
    study = rated(ensure_study([picky, runs[1]]))
    (comparison,) = results(study)["comparisons"]
    assert (comparison["votes_a"], comparison["votes_b"], comparison["settled"]) == (3, 0, 11)
    assert comparison["share_a"] == pytest.approx(100 / 12)
    assert "sloppy wins 91.7%" in irg("vote", study.path, "--results").stdout


def test_targets_count_equally_and_settled_ones_do_not_outweigh_those_still_to_be_voted_on():
    assert estimate([{"a": 1, "b": 1, "c": 1}, {"a": 0}]).share == 0.5
    assert estimate([{"a": 1}, {}, {}], settled=[0]).share == 0.75


def test_many_targets_do_not_make_up_for_raters_who_disagree():
    low, high = estimate([{"ann": 1, "bob": 1, "cat": 0}] * 500).interval()
    assert low < 0.5 < high


@pytest.mark.parametrize(
    "world", [(3, 30, 1, 0.3, 0), (10, 10, 0, 1.5, 1.5), (10, 40, 0.5, 0.3, 1.5), (30, 40, 0, 1, 0)]
)
def test_the_interval_holds_the_truth_of_simulated_raters(world):
    held, width = coverage(*world, studies=300)
    assert held >= 0.92
    assert width < (0.3 if world[0] == 30 else 0.85)


def test_triplets_hold_the_counted_votes_and_nothing_that_names_anyone(study_with):
    study = rated(rated(study_with(), ["contrary"], farther), ["ann", "bob"])
    found = triplets(study.path)
    assert len(found) == 16 and len({triplet.group for triplet in found}) == 12
    for triplet in found:
        images = [np.asarray(load_image(picture)) for picture in triplet.pictures]
        expected = (2, 0) if closer(*images) == "left" else (0, 2)
        assert (triplet.votes_a, triplet.votes_b, triplet.ties) == (*expected, 0)
        assert triplet.split is None and not triplet.republish
        assert "ann" not in repr(triplet) and "careful" not in repr(triplet)
