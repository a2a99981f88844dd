"""Each question's answer, as sentences and tables that every form of the comparison shares."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from irg_bench.compare import sentences
from irg_bench.compare.analysis.budget import MEASURES, Budgets, Series
from irg_bench.compare.analysis.conditions import flag
from irg_bench.compare.analysis.differences import Difference, clear_sign
from irg_bench.compare.analysis.followed import LEAST_TARGETS
from irg_bench.compare.analysis.hardness import Group, Hardness
from irg_bench.compare.analysis.iteration import Controlled, Iteration
from irg_bench.compare.analysis.judges import Judges
from irg_bench.compare.analysis.lexicon import KINDS
from irg_bench.compare.analysis.ranking import Differences, Pair, Standing
from irg_bench.compare.analysis.variance import Shares
from irg_bench.compare.analysis.vocabulary import VARIETY_WINDOW, Vocabulary
from irg_bench.compare.tables import CONDITION, Cell, Column, ResultTable, shown
from irg_bench.games.presentation import Analyses

Answer: TypeAlias = Iterator[str | ResultTable]

TESTED = (Column("Difference", "score"), Column("p", "p"), Column("Targets", "count"))
_AVERAGED = (Column("Pairs", "count"), Column("Least", "score"), Column("Most", "score"))
_NEEDED = Column("Needed", "count")
_NEEDED_NOTE = "Needed: the targets that would show a true difference of this size 4 times in 5."


def tested(difference: Difference) -> list[Cell]:
    return [difference.estimate, difference.p_corrected, difference.targets]


def standings(rows: Sequence[Standing]) -> ResultTable:
    return ResultTable(
        "scores",
        "Final scores",
        [
            Column("Protocol"),
            Column("Players"),
            Column("Rank", "count"),
            Column("Score", "score"),
            Column("Runs", "count"),
            Column("Unscored", "count"),
            replace(CONDITION, csv_only=True),
        ],
        [
            [
                row.protocol or ("no control" if any(r.protocol for r in rows) else ""),
                row.players,
                row.rank,
                row.score,
                len(row.folders) if any(r.folders[1:] for r in rows) else "",
                row.unscored if any(r.unscored for r in rows) else "",
                row.label,
            ]
            for row in rows
        ],
    )


def differences(found: Differences) -> Answer:
    pairs = found.pairs
    yield from sentences.who_is_ahead(found)
    if mixed := sum(len(pair.differs_in) > 1 for pair in pairs):
        yield (
            f"In {mixed} of {len(pairs)} pairs several things differ at once, "
            "so the difference cannot be attributed to any one."
        )
    averaged = any(effect.pairs > 1 for effect in found.effects)
    if averaged:
        yield ResultTable(
            "effects",
            "One factor at a time, A minus B",
            [
                *map(Column, ("Factor", "A", "B")),
                *TESTED,
                _NEEDED,
                *_AVERAGED,
            ],
            [
                [e.factor, e.a, e.b, *tested(d), d.targets_needed, e.pairs, *e.range]
                for e in found.effects
                for d in [e.difference]
            ],
            "The mean over the pairs that differ in this factor alone, with the least and the most "
            f"of them. {_NEEDED_NOTE}",
        )
    yield _pairs("pairs", "Pairs, A minus B", pairs, detail=averaged and len(pairs) > 6)


def _pairs(name: str, title: str, pairs: Sequence[Pair], *, detail: bool) -> ResultTable:
    return ResultTable(
        name,
        title,
        [Column("A", levels="A "), Column("B", levels="B "), Column("Differ in"), *TESTED, _NEEDED],
        [
            [p.a, p.b, ", ".join(p.differs_in), *tested(p.difference), p.difference.targets_needed]
            for p in pairs
        ],
        _NEEDED_NOTE,
        detail,
    )


def variance(found: Shares) -> Answer:
    first, second = found.factors
    low, high = found.lead.ci95 or (0, 0)
    lead = f"the {first}'s share minus the {second}'s is {shown(found.lead, 'fine share')}."
    if low > 0 or high < 0:
        yield f"Among these players the {first if low > 0 else second} matters more: {lead}"
    else:
        yield f"Neither clearly matters more: {lead}"
    if found.has_baseline:
        yield "The grid includes a baseline, so the shares say little about models."
    if found.left_out:
        yield f"{len(found.left_out)} conditions are left out, because they fill no whole grid."
    size = " × ".join(f"{len(levels)} {name}s" for name, levels in found.factors.items())
    yield ResultTable(
        "variance",
        "Shares of the variance of an episode's final score",
        [Column("Source"), Column("Share", "fine share")],
        [*found.shares.items(), ("the rest", found.rest)],
        f"{size}, in {found.conditions} conditions on {found.targets} targets. The rest is "
        "targets within a category, other interactions and chance.",
    )


def iteration(found: Iteration, analyses: Analyses) -> Answer:
    courses = [course for course in found.courses if course.by_turn[1:]]
    measured = any(course.mean_turn.value is not None for course in courses)
    yield from sentences.whether_refinement_helps(found)
    yield ResultTable(
        "iteration",
        "From the first rendering to the last",
        [
            CONDITION,
            Column("First", "score"),
            Column("Gain", "score"),
            Column("p", "p"),
            Column("Worse", "share"),
            Column("Best − final", "score"),
            Column("Mean turn", "score"),
        ],
        [
            [c.label, c.by_turn[0].value, *tested(c.gain)[:2], *rest]
            for c in courses
            for rest in [(c.share_worse, c.best_minus_final, c.mean_turn if measured else "")]
        ],
        "Worse: the turns that lowered the score. The best turn is chosen with hindsight, so "
        "luck alone puts it above the final one."
        + " Mean turn: the mean score over the protocol's turns."
        * measured,
    )
    pairs = found.mean_turn_pairs
    yield _pairs("mean-turn", "Mean over turns, A minus B", pairs, detail=len(pairs) > 6)
    yield ResultTable(
        "turns",
        "Score by turn",
        [CONDITION, Column("Turn"), Column("Score", "score"), Column("Tokens so far", "score")],
        [
            (course.label, str(turn), score, tokens)
            for course in found.courses
            for turn, (score, tokens) in [
                *enumerate(itertools.zip_longest(course.by_turn, course.tokens), 1),
                ("best", (course.best_turn, None)),
            ]
        ],
        "An episode that has ended keeps its last score.",
        detail=True,
    )
    yield _controls("controls", "The dialogue minus its control", found.controls, False)
    if len(found.by_pair) > len(found.controls):
        yield _controls("controls-by-pair", "Each dialogue minus its control", found.by_pair, True)
    if found.unmatched:
        yield f"These controls have no otherwise equal dialogue: {'; '.join(found.unmatched)}."
    if found.missing_controls:
        yield (
            "To attribute a gain to feedback, add otherwise equal runs with "
            f"{flag(analyses.control or '')} {', '.join(found.missing_controls)}."
        )


def _controls(name: str, title: str, rows: Sequence[Controlled], detail: bool) -> ResultTable:
    best = "Best: the dialogue's best turn against the best of as many redrawings."
    return ResultTable(
        name,
        title,
        [*map(Column, ("Control", "Turn", "Dialogue")), *TESTED, *_AVERAGED],
        [
            [r.control, r.measure, r.label, *tested(r.difference)]
            + ([r.pairs, *r.range] if any(row.pairs > 1 for row in rows) else ["", "", ""])
            for r in rows
        ],
        best if any(row.measure == "best" for row in rows) else "",
        detail,
    )


def hardness(found: Hardness) -> Answer:
    within = f"Compared within the {len(found.difficulties_within)} categories that have them all."
    yield from _groups(
        "categories",
        "Category",
        found.categories,
        "Averaged over the conditions, any controls aside.",
    )
    yield from _groups("difficulties", "Difficulty", found.difficulties, within)
    if not found.difficulties:
        yield "Comparing difficulties needs a category with targets of two difficulties."
    yield ResultTable(
        "categories-by-condition",
        "Each condition's score by category",
        [CONDITION, *(Column(group.name, "score") for group in found.categories)],
        [[label, *scores.values()] for label, scores in found.by_condition.items()],
        detail=True,
    )


def _groups(name: str, title: str, groups: Sequence[Group], note: str) -> Answer:
    if len(groups) < 2:
        return
    hard = [g.name for g in groups if clear_sign(g.against_others, g.p_corrected) < 0]
    yield (
        f"Clearly harder than the mean of the other {name}: {', '.join(hard)}."
        if hard
        else f"No {title.lower()} is clearly harder than the others."
    )
    yield ResultTable(
        name,
        f"{name.capitalize()}, hardest first",
        [Column(title), Column("Score", "score"), Column("Minus others", "score"), *TESTED[1:]],
        [[g.name, g.score, g.against_others, g.p_corrected, g.targets] for g in groups],
        note,
    )


def budget(found: Budgets) -> Answer:
    names = {"first": "the first rendering", "final": "the final one", "gain": "the gain"}
    verbs = {1: "raises", 0: "does not clearly change", -1: "lowers"}
    for series in found.overall:
        first, final, gain = (f"{verbs[d.sign]} {names[m]}" for m, d in series.changes.items())
        clear = any(difference.sign for difference in series.changes.values())
        does = f"{first}, {final} and {gain}" if clear else "changes nothing clearly"
        where = f" ({series.label})" if series.label else ""
        yield f"A budget of {series.budgets[-1]} instead of {series.budgets[0]}{where} {does}."
    note = "Each row is the mean of the same players and settings, on the same targets."
    yield _series("budget", "Scores by budget", found.overall, note, False)
    if len(found.series) > len(found.overall):
        yield _series("budget-by-condition", "Each condition by budget", found.series, "", True)


def _series(name: str, title: str, every: Sequence[Series], note: str, detail: bool) -> ResultTable:
    rows: list[list[Cell]] = []
    for s in every:
        rows += [[s.label, *row] for row in zip(s.budgets, *s.scores.values(), strict=True)]
        changes = [difference.estimate for difference in s.changes.values()]
        rows.append([s.label, f"{s.budgets[-1]} minus {s.budgets[0]}", *changes])
    measures = [Column(measure.capitalize(), "score") for measure in MEASURES]
    return ResultTable(
        name, title, [Column("For"), Column("Budget"), *measures], rows, note, detail
    )


def vocabulary(found: Vocabulary) -> Answer:
    if not found.like_for_like:
        yield (
            "No partner and protocol is common to all speakers, "
            "so their differences may come from those."
        )
    yield ResultTable(
        "vocabulary",
        "Corrections that use each kind of word",
        [Column("Speaker"), *(Column(kind.capitalize(), "share") for kind in KINDS)],
        [[speaker.name, *speaker.kinds.values()] for speaker in found.speakers],
        "Found by an English lexicon. A correction may use several kinds, and a longer one more.",
    )
    yield ResultTable(
        "corrections",
        "Length, variety and stopping",
        [
            Column("Speaker"),
            Column("Corrections", "count"),
            Column("Words", "score"),
            Column("Variety", "ratio"),
            Column("Repeated", "share"),
            Column("DONE", "share"),
            Column("Turns to DONE", "score"),
        ],
        [
            [s.name, s.corrections, s.words, s.variety, *rest]
            for s in found.speakers
            for rest in [(s.repetition, s.share_done, s.turns_until_done)]
        ],
        f"Variety: the share of different words in any {VARIETY_WINDOW}. Repeated: three-word "
        "phrases said before in the episode. DONE: the episodes that ended so.",
    )
    clear = [
        f"{row.kind} from {row.name}, {shown(row.adjusted)}"
        for row in found.followed
        if clear_sign(row.adjusted, row.p_corrected)
    ]
    if all(row.adjusted.value is None for row in found.followed):
        yield (
            "To tell which kinds are followed by gains, a kind must be used, and also left out, "
            f"on {LEAST_TARGETS} targets. More targets and turns are needed."
        )
    elif clear:
        yield f"Clearly followed by a change in score (no proof of a cause): {'; '.join(clear)}."
    else:
        yield "No kind is clearly followed by a gain or a loss."
    yield ResultTable(
        "followed",
        "The next change in score, with a kind minus without",
        [
            *map(Column, ("Speaker", "Kind")),
            Column("Corrections", "count"),
            Column("Unadjusted", "score"),
            Column("Adjusted", "score"),
            Column("p", "p"),
        ],
        [
            [r.name, r.kind, r.corrections, r.unadjusted, r.adjusted, r.p_corrected]
            for r in found.followed
        ],
        "Low scores tend to rise whatever is said. Adjusted allows for the scores so far, the "
        "turn, the category, the length and the other kinds.",
        detail=True,
    )


def agreement(found: Judges) -> Answer:
    reversals = [
        f"{a} against {b} ({' and '.join(row.judges)})"
        for row in found.agreements
        for a, b in row.reversed
    ]
    yield (
        f"The judges clearly disagree on {len(reversals)} pairs, such as {reversals[0]}."
        if reversals
        else "No pair that one judge clearly orders is clearly reversed by another."
    )
    yield ResultTable(
        "judge-agreement",
        "Agreement between judges",
        [
            Column("Judges"),
            Column("Kendall", "ratio"),
            Column("Spearman", "ratio"),
            *(Column(title, "count") for title in ("Pairs", "Same", "Reversed")),
        ],
        [
            [" and ".join(r.judges), r.kendall, r.spearman, r.pairs, r.confirmed, len(r.reversed)]
            for r in found.agreements
        ],
        "Kendall's tau is of the conditions' order, and Spearman's rho of single targets' scores. "
        "Same and Reversed count the pairs that both judges tell apart.",
    )
    judges = list(found.placings[0].scores)
    yield ResultTable(
        "judges",
        "Ranks and scores under each judge",
        [
            CONDITION,
            *(Column(f"Rank, {judge}", "count") for judge in judges),
            *(Column(judge, "score") for judge in judges),
        ],
        [[p.label, *p.ranks.values(), *p.scores.values()] for p in found.placings],
        "These ranks ignore any difference in protocol, and serve only to compare the judges.",
        detail=len(found.placings) > 8,
    )
