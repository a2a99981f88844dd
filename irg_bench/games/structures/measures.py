"""From an episode's logged moves to its numbers."""

from collections import Counter
from collections.abc import Mapping

from irg_bench.games.episode import Episode
from irg_bench.games.game import Measurement, Pair
from irg_bench.games.structures.board import EMPTY, Board
from irg_bench.games.structures.differences import KINDS, error_kinds
from irg_bench.games.structures.record import UNREADABLE, replay
from irg_bench.games.structures.specs import read_spec
from irg_bench.games.tallies import Breakdown, Row, Totals, ratio

LABELS = {
    "share_built": "Board right, with or without DONE",
    "share_pieces": "Pieces right",
    "turns_used": "Turns used",
    "share_clarification": "Clarification rate",
    "share_recovery": "Recovery after a clarification",
    "share_failed_replies": "Robot's replies that failed",
    "share_retried": "Failed turns put right on a retry",
}
_ILLEGAL = "illegal placement"
_RULE = "rule: "


def target_of(episode: Episode) -> Board:
    return read_spec(episode.spec, f"The target {episode.id}")


def measure(episode: Episode, scores: Mapping[Pair, float | None]) -> Measurement:
    target, turns = target_of(episode), replay(episode)
    boards = [turn.board for turn in turns] or [EMPTY]
    final = boards[-1]
    solved = episode.outcome == "done" and final == target
    unsolved_turns = max((n for n, board in enumerate(boards, 1) if board != target), default=0)
    by_turn = [100.0 * (solved and n >= unsolved_turns) for n in range(len(boards))]

    rules = [rule for turn in turns for rule, _ in turn.failures]
    asked = any(turn.asked for turn in turns)
    counts = Counter([*error_kinds(final, target), *(_RULE + rule for rule in rules)])
    counts.update(
        {
            "episodes": 1,
            _ILLEGAL: int(any(rule != UNREADABLE for rule in rules)),
            "asked": int(asked),
            "recovered": int(asked and solved),
            "replies": len(rules) + sum(turn.answered for turn in turns),
            "failed replies": len(rules),
            "failed turns": sum(bool(turn.failures) for turn in turns),
            "retried turns": sum(bool(t.failures and t.answered and t.moves) for t in turns),
        }
    )
    measures = {
        "share_built": float(final == target),
        "share_pieces": len(final & target) / max(len(final), len(target)),
        "turns_used": len(turns),
    }
    return Measurement(by_turn[-1], tuple(by_turn), measures, dict(counts))


def pooled(totals: Totals) -> dict[str, float | None]:
    return {
        "share_clarification": ratio(totals["asked"], totals["episodes"]),
        "share_recovery": ratio(totals["recovered"], totals["asked"]),
        "share_failed_replies": ratio(totals["failed replies"], totals["replies"]),
        "share_retried": ratio(totals["retried turns"], totals["failed turns"]),
    }


def _errors(totals: Totals) -> list[Row]:
    return [
        Row(kind, ratio(100 * totals[kind], totals["episodes"]), totals[kind])
        for kind in (_ILLEGAL, *KINDS)
    ]


def _failures(totals: Totals) -> list[Row]:
    rules = sorted(name for name in totals if name.startswith(_RULE))
    return [
        Row(name.removeprefix(_RULE), ratio(100 * totals[name], totals["replies"]), totals[name])
        for name in rules
    ]


BREAKDOWNS = (
    Breakdown(
        name="errors",
        title="Errors by kind",
        note="An episode may have several kinds. An illegal placement counts even if the Robot "
        "recovered; the other kinds compare the final board with the target.",
        headings=("Kind", "% of episodes", "Episodes"),
        rows=_errors,
    ),
    Breakdown(
        name="failed_replies",
        title="Why the Robot's replies failed",
        note="A failed reply leaves the board unchanged, and the Robot is told why.",
        headings=("Reason", "% of replies", "Replies"),
        rows=_failures,
    ),
)
