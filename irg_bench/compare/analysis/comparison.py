"""Every question that a game's runs can answer, once they have been scored."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from irg_bench.compare.analysis.alignment import ScoredRun, align, finals_under
from irg_bench.compare.analysis.budget import Budgets, budgets
from irg_bench.compare.analysis.conditions import Unanswered
from irg_bench.compare.analysis.exact import Crossed, Measures, crossed, own_measures
from irg_bench.compare.analysis.hardness import Hardness, hardness
from irg_bench.compare.analysis.iteration import Iteration, iteration
from irg_bench.compare.analysis.judges import Judges, judge_agreement
from irg_bench.compare.analysis.ranking import Differences, Standing, compare_pairs, standings
from irg_bench.compare.analysis.variance import Shares, variance_shares
from irg_bench.compare.analysis.vocabulary import Vocabulary, vocabulary
from irg_bench.games.registry import get_game

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Comparison:
    game: str
    roles: tuple[str, ...]
    #: The `name`, `version` and `note` of each. The first gives every figure but `agreement`.
    judges: list[dict[str, str]]
    targets: int
    #: The roles and settings that vary.
    factors: list[str]
    #: Episodes in which a judge left anything unscored.
    problems: int
    notices: list[str]
    conditions: list[Standing]
    differences: Differences | Unanswered
    variance: Shares | Unanswered
    hardness: Hardness | Unanswered
    #: These four are asked of a game with a judge.
    iteration: Iteration | Unanswered | None
    budget: Budgets | Unanswered | None
    vocabulary: Vocabulary | Unanswered | None
    agreement: Judges | Unanswered | None
    #: These two are asked of a game that is scored exactly.
    settings: Crossed | Unanswered | None
    measures: Measures | None

    def as_json(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **dataclasses.asdict(self)}


def compare(
    runs: Mapping[str, Sequence[ScoredRun]], judges: Sequence[dict[str, str]]
) -> Comparison:
    """`runs` holds the same runs under a label for each of `judges`."""
    main, *others = runs
    aligned = align(runs[main])
    finals = {main: [condition.final for condition in aligned.conditions]}
    finals |= {judge: finals_under(aligned, runs[judge]) for judge in others}
    notices = list(aligned.notices)
    every = {j: [s for run in own for s in run.episodes] for j, own in runs.items()}
    if turns := sum(bool(s.problem) and s.score is not None for s in every[main]):
        notices.append(
            f"{main} gave no score to an earlier turn of {turns} episodes. "
            "Figures that need such a turn leave it out."
        )
    for judge in others:
        if failed := sum(s.episode.finished and s.score is None for s in every[judge]):
            notices.append(
                f"{judge} gave no score to {failed} episodes. "
                "Judges are compared on the episodes that all of them scored."
            )
    game = get_game(runs[main][0].manifest.game)
    return Comparison(
        game=game.name,
        roles=aligned.roles,
        judges=list(judges),
        targets=len(aligned.categories),
        factors=aligned.factors,
        problems=sum(any(s.problem for s in own) for own in zip(*every.values(), strict=True)),
        notices=notices,
        conditions=standings(aligned),
        differences=compare_pairs(aligned),
        variance=variance_shares(aligned),
        hardness=hardness(aligned),
        iteration=iteration(aligned) if game.analyses.refines else None,
        budget=budgets(aligned) if game.analyses.budget else None,
        vocabulary=vocabulary(aligned) if game.analyses.refines else None,
        agreement=judge_agreement(aligned, finals) if game.renderings else None,
        settings=None if game.analyses.refines else crossed(aligned, game),
        measures=None if game.analyses.refines else own_measures(aligned, game),
    )
