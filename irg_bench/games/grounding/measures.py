"""From the logged selections and the answer key to an episode's numbers, and a run's."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from irg_bench.games.episode import Episode
from irg_bench.games.game import Measurement, Pair
from irg_bench.games.grounding.record import REPAIRS, Search, played_rounds
from irg_bench.games.grounding.utterances import UNCLEAR, verdict
from irg_bench.games.tallies import Breakdown, Row, Totals, ratio

LABELS = {
    "share_chance": "Chance",
    "share_human": "People's accuracy",
    "questions": "Questions a target",
    "confidence": "Mean confidence",
    "calibration_error": "Calibration error",
    "share_revised": "Targets revised",
    "share_forced": "Forced choices",
    "share_unanswered": "Targets with no choice",
    "share_no_confidence": "Choices with no confidence",
    "share_unclear": "Questions answered Unclear",
    "share_director_failed": "Director's messages replaced",
}
_BINS = 10


def measure(episode: Episode, scores: Mapping[Pair, float | None]) -> Measurement:
    counts: defaultdict[str, float] = defaultdict(float)
    searches = []
    for played in played_rounds(episode):
        for search in played.searches:
            searches.append(search)
            counts["chance"] += 1 / len(played.grid)
            for name, amount in _tallies(search, played.number):
                counts[name] += amount
    by_turn = tuple(
        100 * sum(s.right and len(s.turns) <= turns for s in searches) / len(searches)
        for turns in range(1, max(1, *(len(s.turns) for s in searches)) + 1)
    )
    return Measurement(by_turn[-1], by_turn, pooled(counts), dict(counts))


def _tallies(search: Search, round: int) -> Iterator[tuple[str, float]]:
    in_round = {"targets": 1, "right": int(search.right)}
    if search.item.human_correct is not None:
        in_round |= {"human_targets": 1, "human_right": search.item.human_correct}
    if search.turns:
        in_round |= {"reached": 1, "words": sum(map(_words, (t.messages for t in search.turns)))}
    for name, amount in in_round.items():
        yield from ((name, amount), (f"{name}/{round}", amount))
    yield "chosen", search.choice is not None
    yield "revised", bool(search.repairs)
    yield from ((kind, 1) for _, _, kind in search.repairs)
    for place, turn in enumerate(search.turns):
        yield "questions", bool(turn.messages["matcher"])
        yield "forced", "forced" in turn.data
        yield "unclear", place > 0 and verdict(turn.messages["director"]) == UNCLEAR
        yield "directed", "director" in turn.data
        yield "replaced", turn.data.get("director") == "replaced"
    if search.confidence is not None:
        bin = min(int(search.confidence // (100 / _BINS)), _BINS - 1)
        yield f"stated/{bin}", 1
        yield f"confidence/{bin}", search.confidence
        yield f"borne_out/{bin}", search.right


def _words(messages: Mapping[str, str]) -> int:
    return sum(len(text.split()) for text in messages.values())


def pooled(totals: Totals) -> dict[str, float | None]:
    bins = range(_BINS)
    stated = sum(totals[f"stated/{bin}"] for bin in bins)
    gaps = sum(abs(100 * totals[f"borne_out/{bin}"] - totals[f"confidence/{bin}"]) for bin in bins)
    targets = totals["targets"]
    return {
        "share_chance": ratio(totals["chance"], targets),
        "share_human": ratio(totals["human_right"], totals["human_targets"]),
        "questions": ratio(totals["questions"], totals["reached"]),
        "confidence": ratio(sum(totals[f"confidence/{bin}"] for bin in bins), stated),
        "calibration_error": ratio(gaps, stated),
        "share_revised": ratio(totals["revised"], targets),
        "share_forced": ratio(totals["forced"], targets),
        "share_unanswered": ratio(targets - totals["chosen"], targets),
        "share_no_confidence": ratio(totals["chosen"] - stated, totals["chosen"]),
        "share_unclear": ratio(totals["unclear"], totals["questions"]),
        "share_director_failed": ratio(totals["replaced"], totals["directed"]),
    }


def _reliability(totals: Totals) -> list[Row]:
    return [
        Row(
            f"{10 * bin} to {100 if bin == _BINS - 1 else f'under {10 * bin + 10}'}",
            100 * totals[f"borne_out/{bin}"] / stated,
            stated,
            totals[f"confidence/{bin}"] / stated,
        )
        for bin in range(_BINS)
        if (stated := totals[f"stated/{bin}"])
    ]


def _repairs(totals: Totals) -> list[Row]:
    return [Row(k, ratio(100 * totals[k], totals["targets"]), totals[k]) for k in REPAIRS]


def _over_rounds(part: str, whole: str) -> Callable[[Totals], list[Row]]:
    def rows(totals: Totals) -> list[Row]:
        rounds = itertools.takewhile(lambda n: totals[f"{whole}/{n}"], itertools.count(1))
        found = [(n, totals[f"{part}/{n}"], totals[f"{whole}/{n}"]) for n in rounds]
        return [Row(f"Round {n}", 100 * a / b, b, n) for n, a, b in found if len(found) > 1]

    return rows


def _words_over_rounds(totals: Totals) -> list[Row]:
    rows = _over_rounds("words", "reached")(totals)
    return [
        Row(r.label, ratio(100 * (r.value or 0), rows[0].value or 0), r.count, r.x) for r in rows
    ]


BREAKDOWNS = (
    Breakdown(
        name="reliability",
        title="Reliability",
        note="Final choices, by their stated confidence. Below the diagonal is overconfident.",
        headings=("Confidence", "Right, %", "Choices"),
        rows=_reliability,
        plot="diagonal",
    ),
    Breakdown(
        name="self_repairs",
        title="Self-repairs",
        note="Each time that the matcher changed its choice for an earlier target.",
        headings=("Change", "Per 100 targets", "Changes"),
        rows=_repairs,
    ),
    Breakdown(
        name="by_round",
        title="Accuracy by round",
        note="The same players and candidates, reshuffled, with the dialogue remembered.",
        headings=("Round", "Right, %", "Targets"),
        rows=_over_rounds("right", "targets"),
        plot="line",
    ),
    Breakdown(
        name="human_by_round",
        title="People's accuracy by round",
        note="How often the people who heard these descriptions picked the right candidate.",
        headings=("Round", "Right, %", "Targets"),
        rows=_over_rounds("human_right", "human_targets"),
        plot="line",
    ),
    Breakdown(
        name="words_by_round",
        title="Words by round",
        note="Both players' words a target. Partners who settle on names need fewer.",
        headings=("Round", "% of round 1", "Targets"),
        rows=_words_over_rounds,
    ),
)
