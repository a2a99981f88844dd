"""Every question that a game's runs can answer, once they have been scored."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from irg_bench.compare.analysis.alignment import ScoredRun, align, finals_under
from irg_bench.compare.analysis.budget import Budgets, budgets
from irg_bench.compare.analysis.conditions import AlignedRuns, Unanswered
from irg_bench.compare.analysis.exact import Crossed, Measures, crossed, own_measures
from irg_bench.compare.analysis.examples import examples
from irg_bench.compare.analysis.hardness import Hardness, hardness
from irg_bench.compare.analysis.iteration import Iteration, iteration
from irg_bench.compare.analysis.judges import Judges, judge_agreement
from irg_bench.compare.analysis.levels import label_legend
from irg_bench.compare.analysis.ranking import Differences, Standing, compare_pairs, standings
from irg_bench.compare.analysis.variance import Shares, variance_shares
from irg_bench.compare.analysis.vocabulary import Vocabulary, vocabulary
from irg_bench.scoring.cite import cite_line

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
    #: One line for a paper: version, track, targets, protocol, judge and episodes.
    cite: str
    #: For each role, the player behind each label that a grid file gave.
    labels: dict[str, dict[str, str]]
    conditions: list[Standing]
    differences: Differences | Unanswered
    hardness: Hardness | Unanswered
    #: These are None where the game does not declare what they need.
    variance: Shares | Unanswered | None
    iteration: Iteration | Unanswered | None
    budget: Budgets | Unanswered | None
    vocabulary: Vocabulary | Unanswered | None
    agreement: Judges | Unanswered | None
    settings: Crossed | Unanswered | None
    measures: Measures | None
    #: Not in the JSON: the episodes, and the targets whose pictures are shown.
    aligned: AlignedRuns
    examples: list[int]

    def as_json(self) -> dict[str, Any]:
        kept = {k: v for k, v in vars(self).items() if k not in ("aligned", "examples")}
        plain = json.loads(json.dumps(kept, default=dataclasses.asdict))
        return {"format_version": FORMAT_VERSION, **plain}


def compare(
    runs: Mapping[str, Sequence[ScoredRun]],
    judges: Sequence[dict[str, str]],
    show: Sequence[str] = (),
) -> Comparison:
    """`runs` holds the same runs under a label for each of `judges`. `show` holds targets' ids."""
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
    game, analyses = aligned.game, aligned.game.analyses
    tabulated = game.presentation.measure_labels or game.presentation.breakdowns
    used = {folder for condition in aligned.conditions for folder in condition.folders}
    manifests = [run.manifest for run in runs[main] if run.folder in used]
    unscored = sum(condition.unscored for condition in aligned.conditions)
    return Comparison(
        game=game.name,
        roles=aligned.roles,
        judges=list(judges),
        targets=len(aligned.categories),
        factors=aligned.factors,
        problems=sum(any(s.problem for s in own) for own in zip(*every.values(), strict=True)),
        notices=notices,
        cite=cite_line(game, manifests, judges[0], len(aligned.categories), unscored),
        labels={role: label_legend(manifests, role) for role in aligned.roles},
        aligned=aligned,
        examples=examples(aligned, show),
        conditions=standings(aligned),
        differences=compare_pairs(aligned),
        variance=variance_shares(aligned) if aligned.roles[1:] else None,
        hardness=hardness(aligned),
        iteration=iteration(aligned) if analyses.refines else None,
        budget=budgets(aligned, analyses.budget) if analyses.budget else None,
        vocabulary=vocabulary(aligned) if analyses.refines else None,
        agreement=judge_agreement(aligned, finals) if game.renderings else None,
        settings=None if analyses.refines else crossed(aligned, game),
        measures=None if analyses.refines or not tabulated else own_measures(aligned, game),
    )
