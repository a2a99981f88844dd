"""The comparison's outline: the scores, then one section a question."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from irg_bench.compare import answers, exact
from irg_bench.compare.analysis.comparison import Comparison
from irg_bench.compare.analysis.conditions import IDLE, Unanswered
from irg_bench.compare.tables import Column, ResultTable
from irg_bench.report import formatting

PICTURES = "pictures"
LEGEND = (
    "Brackets are 95% intervals over targets, each taken alone. Every p is corrected for the "
    "other tests in its table (Holm–Šidák), and “clearly” "
    "means that it is under 0.05 and the interval excludes 0."
)


@dataclass(frozen=True)
class Section:
    #: The field of `Comparison` that it shows.
    name: str
    title: str
    sentences: list[str]
    tables: list[ResultTable]


def setup(comparison: Comparison) -> list[tuple[str, str]]:
    rows = comparison.conditions
    runs = sum(len(row.folders) for row in rows)
    fixed = {
        name: level
        for row in rows
        for name, level in row.levels.items()
        if name not in comparison.factors and level != IDLE
    }
    labels = ", ".join(
        f"{role} {label} = {name}"
        for role, legend in comparison.labels.items()
        for label, name in legend.items()
        if label != name
    )
    return [
        ("Runs", f"{runs} in {len(rows)} condition(s), on {comparison.targets} targets"),
        ("Varied", ", ".join(comparison.factors) or "nothing, or only the seed"),
        ("Fixed", ", ".join(f"{name} {level}" for name, level in fixed.items()) or formatting.NONE),
        *([("Labels", labels)] if labels else []),
        ("Judge", formatting.judge_label(comparison.judges[0])),
        *(("Also", formatting.judge_label(judge)) for judge in comparison.judges[1:]),
    ]


def picture_section(comparison: Comparison) -> Section:
    shown = map(comparison.aligned.episode, comparison.examples)
    credits = ResultTable(
        "credits",
        "The targets shown, with their credits",
        [*map(Column, ("Target", "Category", "Credit", "Licence"))],
        [[own.id, own.category, own.credit or "", own.license or ""] for own in shown],
        detail=True,
    )
    rule = "By default each target is near its category's median score. --show ID picks others."
    return Section(PICTURES, "Pictures", [rule], [credits.trimmed()])


def sections(comparison: Comparison) -> list[Section]:
    first, second = comparison.roles[0], comparison.roles[-1]
    game = comparison.aligned.game
    questions: list[tuple[str, str, Callable[[Any], answers.Answer]]] = [
        ("settings", "What do the settings do?", exact.crossed),
        ("measures", "How did they play?", lambda found: exact.measures(found, game)),
        ("differences", "Is A better than B?", answers.differences),
        ("variance", f"Which matters more, {first} or {second}?", answers.variance),
        (
            "iteration",
            "Does iterating help or hurt?",
            lambda found: answers.iteration(found, game.analyses),
        ),
        ("hardness", "Which categories and difficulties are hardest?", answers.hardness),
        ("budget", "What does the budget do?", answers.budget),
        ("vocabulary", f"What do {first}s say?", answers.vocabulary),
        ("agreement", "Does the answer depend on the judge?", answers.agreement),
    ]
    made = [
        Section("conditions", "Scores", [], [answers.standings(comparison.conditions).trimmed()])
    ]
    asked = [question for question in questions if getattr(comparison, question[0]) is not None]
    for number, (name, question, answer) in enumerate(asked, 1):
        found = getattr(comparison, name)
        parts = (
            [f"This needs {found.needs}."] if isinstance(found, Unanswered) else [*answer(found)]
        )
        sentences = [part for part in parts if isinstance(part, str)]
        tables = [part.trimmed() for part in parts if isinstance(part, ResultTable) and part.rows]
        made.append(Section(name, f"{number}. {question}", sentences, tables))
    return made
