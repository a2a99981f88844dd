"""Each analysis recovers a planted effect, finds none where there is none, and resists its trap."""

import itertools

import numpy as np
import pandas
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from benchmarks.simulated.runs import dialogue, ease, grid, run, study, targets
from irg_bench.compare.analysis.budget import budgets
from irg_bench.compare.analysis.comparison import compare
from irg_bench.compare.analysis.conditions import Unanswered
from irg_bench.compare.analysis.hardness import hardness
from irg_bench.compare.analysis.iteration import iteration
from irg_bench.compare.analysis.ranking import compare_pairs
from irg_bench.compare.analysis.variance import variance_shares

JUDGES = [{"name": "one", "version": "1", "note": ""}]
LISTED = targets(20)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def usual(rng):
    return ease(rng, LISTED)


def test_the_better_describer_is_found_and_equal_generators_are_not_told_apart(rng):
    describers, generators = compare_pairs(study(*grid(rng, 20, describer=-2)[0])).effects
    assert (describers.a, describers.pairs, describers.difference.sign) == ("b", 2, 1)
    assert describers.difference.estimate.value == pytest.approx(4, abs=1)
    assert generators.difference.sign == 0
    assert generators.difference.targets_needed > 140 > describers.difference.targets_needed


def test_a_describer_gets_no_credit_for_having_had_the_better_generator(usual):
    runs = [
        run(LISTED, usual, "a", "weak"),
        run(LISTED, usual + 1, "b", "weak"),
        run(LISTED, usual + 30, "a", "strong"),
    ]
    effect = compare_pairs(study(*runs)).effects[0]
    assert (effect.a, effect.difference.estimate.value) == ("b", pytest.approx(1))
    assert isinstance(variance_shares(study(*runs)), Unanswered)


def test_runs_that_differ_in_everything_are_compared_but_nothing_is_credited(usual):
    found = compare_pairs(study(run(LISTED, usual), run(LISTED, usual + 5, "b", budget=20)))
    assert (found.pairs[0].differs_in, found.effects) == (["describer", "budget"], [])


def test_only_pairs_that_answer_a_question_are_tested():
    cells = itertools.product("ab", "xy", (20, 50, 200), ("edit", "regenerate"))
    runs = [run(LISTED[:4], [1, 2, 3, 4], d, g, budget=b, mode=m) for d, g, b, m in cells]
    # Six pairs of players in each of six protocols; then three of budgets; then one of modes.
    assert len(compare_pairs(study(*runs)).pairs) == 6 * 6 + 8 * 3 + 12


def test_shares_of_variance_match_the_planted_ones_and_an_analysis_of_variance(rng):
    runs, truth = grid(rng, 60, describer=6, generator=2, interaction=3, category=2)
    found = variance_shares(study(*runs))
    rows = [
        (s.score, n // 2, n % 2, s.episode.category) for n in range(4) for s in runs[n].episodes
    ]
    data = pandas.DataFrame(rows, columns=list("ydgc"))
    squares = anova_lm(ols("y ~ C(d) * C(g) + c", data).fit())["sum_sq"]
    for name, term in zip(truth, ("C(d)", "C(g)", "C(d):C(g)", "c"), strict=True):
        assert found.shares[name].value == pytest.approx(truth[name], abs=0.04)
        assert found.shares[name].value == pytest.approx(squares[term] / squares.sum(), abs=0.01)
    assert found.lead.ci95[0] > 0


def test_a_share_that_is_not_there_has_an_interval_from_zero_that_is_not_empty(rng):
    for share in variance_shares(study(*grid(rng, 20)[0])).shares.values():
        assert share.ci95[0] == 0 < share.ci95[1] < 0.15


def test_repeats_do_not_inflate_the_shares(rng):
    runs, truth = grid(rng, 60, describer=8, seeds=4)
    found = variance_shares(study(*runs)).shares["describer"].value
    assert found == pytest.approx(truth["describer"], abs=0.025)


def test_shares_come_from_the_whole_part_of_a_ragged_grid(rng, usual):
    runs = grid(rng, 20, describer=3)[0]
    found = variance_shares(
        study(*runs, run(LISTED, usual + 30, "c"), run(LISTED, usual, budget=9))
    )
    assert found.shares == variance_shares(study(*runs)).shares
    assert len(found.left_out) == 2


def test_with_one_generator_its_modes_are_crossed_instead(usual):
    cells = itertools.product("ab", ("edit", "regenerate"))
    runs = [run(LISTED, usual + 12 * (mode == "edit"), d, mode=mode) for d, mode in cells]
    assert variance_shares(study(*runs)).shares["mode"].value == pytest.approx(0.5, abs=0.1)


def test_early_stops_do_not_bend_the_curve():
    (course,) = iteration(study(run(LISTED[:2], [[90], [10, 40, 20]]))).courses
    assert [turn.value for turn in course.by_turn] == [50, 65, 55]
    assert (course.gain.estimate.value, course.share_worse.value) == (5, 0.5)
    assert (course.best_turn.value, course.best_minus_final.value) == (65, 10)


def test_iterating_is_found_to_help_to_hurt_and_to_do_nothing(rng, usual):
    steps = {"helps": 2, "hurts": -2, "idle": 0}
    runs = [dialogue(rng, LISTED, usual, step, generator=name) for name, step in steps.items()]
    found = iteration(study(*runs))
    assert [course.gain.sign for course in found.courses] == [1, -1, 0]
    assert found.missing_controls == ["blind", "redraw", "one-message"]


def test_each_control_is_set_against_its_own_dialogue(rng, usual):
    found = iteration(
        study(
            dialogue(rng, LISTED, usual, 3),
            dialogue(rng, LISTED, usual, 3, control="blind"),
            dialogue(rng, LISTED, usual, turns=1, control="one-message"),
            dialogue(rng, LISTED, usual - 30, control="redraw", budget=20),
        )
    )
    assert {c.control: c.difference.sign for c in found.controls} == {"blind": 0, "one-message": 1}
    assert (found.unmatched, found.missing_controls) == (["budget 20, redraw"], ["redraw"])


def test_a_lucky_best_turn_is_no_better_than_the_best_of_as_many_redrawings(rng, usual):
    redraw = dialogue(rng, LISTED, usual, turns=10, control="redraw")
    found = iteration(study(dialogue(rng, LISTED, usual, turns=3), redraw))
    assert found.courses[0].best_minus_final.ci95[0] > 3
    assert [(c.measure, c.difference.sign) for c in found.controls] == [("final", 0), ("best", 0)]


def test_the_hardest_category_and_difficulty_are_found(rng):
    found = hardness(study(run(LISTED, ease(rng, LISTED, category=4, difficulty=5))))
    for hardest, name in ((found.categories[0], "scenes"), (found.difficulties[0], "hard")):
        assert hardest.name == name
        assert hardest.p_corrected < 0.001


def test_equal_categories_and_difficulties_are_not_told_apart(usual):
    found = hardness(study(run(LISTED, usual)))
    assert min(group.p_corrected for group in found.categories + found.difficulties) > 0.05


def test_a_difficulty_is_not_blamed_for_the_category_in_which_it_is_common():
    cells = [("bars", "easy")] * 9 + [("bars", "hard"), ("pies", "easy")] + [("pies", "hard")] * 9
    listed = [(str(n), *cell) for n, cell in enumerate(cells)]
    found = hardness(study(run(listed, [80] * 10 + [20] * 10)))
    assert [group.score.value for group in found.difficulties] == [50, 50]


def test_a_budget_that_raises_only_the_first_rendering_lowers_the_gain(rng, usual):
    short = dialogue(rng, LISTED, usual - 9, 3, budget=20)
    (series,) = budgets(study(dialogue(rng, LISTED, usual, budget=100), short), "budget").overall
    assert series.budgets == [20, 100]
    assert {m: d.sign for m, d in series.changes.items()} == {"first": 1, "final": 0, "gain": -1}


def test_a_budget_gets_no_credit_for_the_describer_that_had_it(usual):
    runs = [run(LISTED, usual, budget=b) for b in (20, 50)]
    runs += [run(LISTED, usual + 20, "b", budget=b) for b in (50, 200)]
    found = budgets(study(*runs), "budget").overall
    assert [(s.label, s.changes["final"].estimate.value) for s in found] == [("a", 0), ("b", 0)]


@pytest.mark.slow
def test_judges_that_agree_and_one_that_reverses_a_pair(rng, usual):
    leads = {"one": (0, 5, 10, 15), "two": (0, 7, 9, 30), "odd": (5, 0, 10, 15)}
    scores = {j: [usual + lead + rng.normal(0, 1, 140) for lead in own] for j, own in leads.items()}
    runs = {
        judge: [run(LISTED, own, name) for own, name in zip(scores[judge], "abcd", strict=True)]
        for judge in leads
    }
    found = compare(runs, JUDGES).agreement
    same, odd, _ = found.agreements
    assert (same.kendall, same.confirmed, same.reversed) == (1, 6, [])
    assert (odd.kendall, odd.reversed) == (pytest.approx((5 - 1) / 6), [("b", "a")])
    rho = stats.spearmanr(np.ravel(scores["one"]), np.ravel(scores["odd"])).statistic
    assert odd.spearman == pytest.approx(rho)
    assert found.placings[-1].ranks == {"one": 4, "two": 4, "odd": 3}


def test_a_judge_that_failed_on_hard_targets_does_not_look_kinder():
    def runs(scores):
        return [run(LISTED[:3], scores, name) for name in "ab"]

    found = compare({"one": runs([0, 60, 80]), "two": runs([[None], 60, 80])}, JUDGES)
    assert [score.value for score in found.agreement.placings[0].scores.values()] == [70, 70]
    assert "two gave no score to 2 episodes" in found.notices[0]
