"""One simulated study for each analysis, giving every interval with the value it should cover."""

import math
from collections import defaultdict

import numpy as np
from scipy import stats

from benchmarks.simulated import runs as made
from irg_bench.compare.analysis.budget import budgets
from irg_bench.compare.analysis.hardness import hardness
from irg_bench.compare.analysis.iteration import iteration
from irg_bench.compare.analysis.ranking import compare_pairs
from irg_bench.compare.analysis.variance import variance_shares
from irg_bench.compare.analysis.vocabulary import vocabulary


def difference(rng, size):
    runs, _ = made.grid(rng, size, describer=2, category=3, seeds=2)
    for effect in compare_pairs(made.study(*runs)).effects:
        truth = {"a": 4, "b": -4}.get(effect.a, 0)
        yield f"Difference, {effect.factor}", effect.difference.estimate, truth


def shares(rng, size):
    for name, planted in {
        "none": {},
        "small": {"describer": 0.8, "generator": 0.4, "interaction": 0.6, "category": 0.5},
        "large": {"describer": 12, "generator": 5, "interaction": 3, "category": 3},
    }.items():
        runs, truth = made.grid(rng, size, **planted)
        found = variance_shares(made.study(*runs))
        for source, share in found.shares.items():
            yield f"Share of {source}, {name}", share, truth[source]
        yield f"Difference of shares, {name}", found.lead, truth["describer"] - truth["generator"]


def turns(rng, size):
    listed = made.targets(size)
    usual = made.ease(rng, listed, category=3)
    found = iteration(
        made.study(
            made.dialogue(rng, listed, usual, step=2),
            made.dialogue(rng, listed, usual, control="redraw"),
            made.dialogue(rng, listed, usual, describer="b"),
            made.dialogue(rng, listed, usual, describer="b", control="redraw"),
        )
    )
    course = found.courses[0]
    yield "Score at a turn", course.by_turn[1], 52
    yield "Gain", course.gain.estimate, 6
    yield "Share of turns worse", course.share_worse, stats.norm.cdf(-2 / (5 * math.sqrt(2)))
    # The mean of the largest of four standard normal draws is 1.029.
    yield "Best minus final, by luck alone", found.courses[2].best_minus_final, 5 * 1.029
    controlled = {(row.label, row.measure): row.difference.estimate for row in found.by_pair}
    yield "Final against redraw", controlled["a", "final"], 6
    yield "Best against redraw, no effect", controlled["b", "best"], 0


def groups(rng, size):
    listed = made.targets(size)
    for name, planted, truth in [
        ("categories", {"category": 2}, {"scenes": -7}),
        ("difficulties", {"category": 2, "difficulty": 4}, {"hard": -6}),
    ]:
        usual = made.ease(rng, listed, **planted)
        for group in getattr(hardness(made.study(made.run(listed, usual))), name):
            if group.name in truth:
                yield f"One of the {name} minus the rest", group.against_others, truth[group.name]


def budget(rng, size):
    listed = made.targets(size)
    usual = made.ease(rng, listed)
    short = made.dialogue(rng, listed, usual - 9, step=2, budget=20)
    changes = (
        budgets(made.study(short, made.dialogue(rng, listed, usual)), "budget").overall[0].changes
    )
    for measure, truth in {"first": 9, "final": 3, "gain": -6}.items():
        yield f"Budget's effect on {measure}", changes[measure].estimate, truth


def words(rng, size):
    listed = made.targets(size)
    found = vocabulary(made.study(made.talk(rng, listed, made.ease(rng, listed))))
    yield "Share of corrections of a kind", found.speakers[0].kinds["surface"], 0.3
    for row in found.followed:
        if row.adjusted.ci95:
            yield f"Gain after {row.kind} words, no effect", row.adjusted, 0
    helped = vocabulary(made.study(made.talk(rng, listed, made.ease(rng, listed), helps=6)))
    if helped.followed[0].adjusted.ci95:
        yield "Gain after spatial words that help", helped.followed[0].adjusted, 6


def floor(rng, size):
    """Weak players: most scores are near 0 and a few are high. No interval does well here."""
    listed = made.targets(size)
    weak, weaker = (rng.lognormal(level, 1, len(listed)) for level in (1, 0))
    (pair,) = compare_pairs(made.study(made.run(listed, weak), made.run(listed, weaker, "b"))).pairs
    truth = (math.exp(1.5) - math.exp(0.5)) * (1 if pair.a == "a" else -1)
    yield "Difference, log-normal scores near 0", pair.difference.estimate, truth


TRIALS = (difference, shares, turns, groups, budget, words)


def coverage(trial, size, studies):
    """For each figure: how often its interval held the truth, its mean estimate, and the truth."""
    rng = np.random.default_rng(size)
    found = defaultdict(list)
    for _ in range(studies):
        for name, estimate, truth in trial(rng, size):
            low, high = estimate.ci95
            found[name].append((low <= truth <= high, estimate.value, truth))
    return {name: tuple(np.mean(rows, axis=0)) for name, rows in found.items()}
