"""What a study's votes say: which system people prefer, and triplets to fit or check a judge."""

import functools
import itertools
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from irg_bench.judges.calibration.triplets import Triplet
from irg_bench.people.voting.pairs import Choice, Pair
from irg_bench.people.voting.preference import MIN_RATERS, MIN_TARGETS, estimate
from irg_bench.people.voting.study import VoteStudy, is_study
from irg_bench.people.voting.votes import check_results, counted_votes, exclusion, read_votes

__all__ = ["is_study", "results", "summary", "triplets"]

_WORTH: dict[Choice, float] = {"a": 1, "tie": 0.5, "b": 0}


def triplets(path: str | os.PathLike[str]) -> list[Triplet]:
    """The pairs that have votes which count. Nothing in them names a rater or a system."""
    study = VoteStudy.open(path)
    png = functools.cache(study.png)
    found = []
    for number, choices in counted_votes(study, read_votes(study)).items():
        if choices:
            pair, tally = study.design.pairs[number], Counter(choices.values())
            found.append(
                Triplet(
                    reference=png(pair.target),
                    a=png(pair.a.image),
                    b=png(pair.b.image),
                    votes_a=tally["a"],
                    votes_b=tally["b"],
                    ties=tally["tie"],
                    source=f"votes_{study.hash[:8]}",
                    category=pair.category,
                    group=pair.target,
                    credit="Votes collected with irg vote",
                )
            )
    return found


def results(study: VoteStudy) -> dict[str, Any]:
    """The study's outcome as JSON. Shares are percentages."""
    design, ballots = study.design, read_votes(study)
    counted = counted_votes(study, ballots)
    finals: dict[tuple[str, str], list[tuple[Pair, Mapping[str, Choice]]]] = {
        (a, b): [] for a, b in itertools.combinations(sorted(s.name for s in design.systems), 2)
    }
    for number, pair in enumerate(design.pairs):
        if pair.kind == "final":
            finals[str(pair.a.system), str(pair.b.system)].append((pair, counted.get(number, {})))
    tallies = [Counter(choices.values()) for choices in counted.values()]
    couples = sum(tally.total() * (tally.total() - 1) for tally in tallies)
    agreeing = sum(count * (count - 1) for tally in tallies for count in tally.values())
    return {
        "study": study.hash,
        "systems": {system.name: system.players for system in design.systems},
        "pairs": len(counted),
        "pairs_complete": sum(t.total() >= design.settings.votes_per_pair for t in tallies),
        "votes": sum(tally.total() for tally in tallies),
        "agreement": 100 * agreeing / couples if couples else None,
        "raters": [
            {
                "pseudonym": rater,
                "votes": len(ballot) - len(checks := check_results(study, ballot)),
                "checks": len(checks),
                "checks_passed": sum(checks),
                "excluded": exclusion(study, ballot),
            }
            for rater, ballot in ballots.items()
        ],
        "comparisons": [_compare(a, b, pairs, len(finals)) for (a, b), pairs in finals.items()],
    }


def _compare(
    a: str, b: str, pairs: Sequence[tuple[Pair, Mapping[str, Choice]]], comparisons: int
) -> dict[str, Any]:
    settled = [_WORTH[pair.settled] for pair, _ in pairs if pair.settled]
    asked = [choices for pair, choices in pairs if not pair.settled]
    tally = Counter(choice for choices in asked for choice in choices.values())
    raters, voted = len({rater for choices in asked for rater in choices}), sum(map(bool, asked))
    found: dict[str, Any] = {
        "a": a,
        "b": b,
        "verdict": "too_few",
        "preferred": None,
        "share_a": None,
        "ci95": None,
        "votes_a": tally["a"],
        "votes_b": tally["b"],
        "ties": tally["tie"],
        "raters": raters,
        "targets": voted + len(settled),
        "settled": len(settled),
    }
    if not (voted if asked else settled):
        return found
    worth = [{rater: _WORTH[choice] for rater, choice in choices.items()} for choices in asked]
    preference = estimate(worth, settled)
    found["share_a"] = 100 * preference.share
    enough_votes = not asked or (raters >= MIN_RATERS and voted >= min(MIN_TARGETS, len(asked)))
    if enough_votes and preference.targets >= MIN_TARGETS:
        found["ci95"] = [100 * end for end in preference.interval()]
        # Bonferroni's correction: among many comparisons, one would clear 95% by chance.
        low, high = preference.interval(1 - 0.05 / comparisons)
        found["preferred"] = a if low > 0.5 else b if high < 0.5 else None
        found["verdict"] = "preferred" if found["preferred"] else "unclear"
    return found


def summary(found: Mapping[str, Any]) -> str:
    """`results` in words."""
    lines = [
        f"{name}: {', '.join(f'{role} {player}' for role, player in players.items())}"
        for name, players in found["systems"].items()
    ]
    lines += ["", *map(_sentences, found["comparisons"])]
    if not found["comparisons"]:
        lines.append("The study has one run, so there are no systems to compare.\n")
    excluded = [rater for rater in found["raters"] if rater["excluded"]]
    counting = sum(bool(rater["votes"]) and not rater["excluded"] for rater in found["raters"])
    lines.append(
        f"Counted: {_some(found['votes'], 'vote')} by {_some(counting, 'rater')}. "
        f"Pairs with all their votes: {found['pairs_complete']} of {found['pairs']}."
    )
    if found["agreement"] is not None:
        lines.append(f"Two raters of one pair agree {found['agreement']:.0f}% of the time.")
    lines += [f"Excluded: {rater['pseudonym']}, who {rater['excluded']}." for rater in excluded]
    return "\n".join(lines)


def _sentences(found: Mapping[str, Any]) -> str:
    a, b, preferred = found["a"], found["b"], found["preferred"]
    lines = [
        {
            "preferred": f"People prefer {preferred} to {b if preferred == a else a}.",
            "unclear": f"No clear preference between {a} and {b}.",
            "too_few": f"Too few votes to tell {a} from {b}: "
            f"it takes {MIN_RATERS} raters and {MIN_TARGETS} targets that both have finished.",
        }[found["verdict"]]
    ]
    if found["ci95"]:
        share, (low, high) = found["share_a"], found["ci95"]
        ahead = a if share >= 50 else b
        if ahead == b:
            share, low, high = 100 - share, 100 - high, 100 - low
        lines.append(
            f"{ahead} wins {share:.1f}% of comparisons, a tie counting half "
            f"(95% interval {low:.1f} to {high:.1f}, over raters and targets)."
        )
        if not preferred and 0 < found["raters"] < 2 * MIN_RATERS:
            lines.append("So few raters make the interval wide. More raters would narrow it.")
    lines.append(
        f"Votes on final renderings: {found['votes_a']} for {a}, {found['votes_b']} for {b}, "
        f"{found['ties']} tied; {_some(found['raters'], 'rater')}, "
        f"{_some(found['targets'], 'target')}."
    )
    if found["settled"]:
        lines.append(
            f"{_some(found['settled'], 'target')} needed no votes: "
            "the same picture ties, and no picture loses."
        )
    return "\n  ".join(lines) + "\n"


def _some(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
