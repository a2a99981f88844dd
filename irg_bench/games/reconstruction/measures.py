"""From an episode's record to its numbers and its film strip."""

from collections.abc import Mapping

from irg_bench.games.episode import Episode
from irg_bench.games.game import Measurement, Pair, Panel

LABELS = {
    "first_turn": "First rendering",
    "gain": "Gain, first to final",
    "best_turn": "Best rendering",
    "turns_used": "Turns used",
    "share_played": "Share played to the end",
}


def comparisons(episode: Episode) -> list[Pair]:
    return [(episode.target_images[0], turn.image) for turn in episode.turns if turn.image]


def measure(episode: Episode, scores: Mapping[Pair, float | None]) -> Measurement:
    drawn = [scores[pair] for pair in comparisons(episode)]
    # An episode with no rendering scores 0, so that dropping a hard target never pays.
    by_turn = drawn or [0.0]
    first, final = by_turn[0], by_turn[-1]
    known = [score for score in by_turn if score is not None]
    measures = {
        "first_turn": first,
        "gain": None if first is None or final is None else final - first,
        "best_turn": max(known) if len(known) == len(by_turn) else None,
        "turns_used": len(drawn),
        "share_played": float(episode.outcome in ("done", "max_turns")),
    }
    return Measurement(final, tuple(by_turn), measures)


def view(episode: Episode) -> list[Panel]:
    credit = " · ".join(filter(None, (episode.credit, episode.license)))
    panels = [Panel("Target", episode.target_images[0], note=credit)]
    for number, turn in enumerate(episode.turns, 1):
        note = f"{turn.data['tokens']} tokens" + (", cut at the budget" if turn.data["cut"] else "")
        scored = number if turn.image else None
        panels.append(Panel(f"Turn {number}", turn.image, turn.messages["describer"], note, scored))
    return panels
