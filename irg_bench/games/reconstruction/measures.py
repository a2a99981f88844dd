"""From an episode's record to its numbers and its film strip."""

from collections.abc import Mapping
from itertools import accumulate
from statistics import fmean

from irg_bench.games.episode import Episode
from irg_bench.games.game import Measurement, Pair
from irg_bench.games.presentation import Panel
from irg_bench.games.reconstruction.settings import ReconstructionSettings

LABELS = {
    "first_turn": "First rendering",
    "gain": "Gain, first to final",
    "best_turn": "Best rendering",
    "mean_turn": "Mean over turns",
    "turns_used": "Turns used",
    "share_played": "Share played to the end",
}


def renderings(episode: Episode) -> list[Pair]:
    return [(episode.target_images[0], turn.image) for turn in episode.turns if turn.image]


def measure(episode: Episode, scores: Mapping[Pair, float | None]) -> Measurement:
    drawn = [scores[pair] for pair in renderings(episode)]
    # An episode with no rendering scores 0, so that dropping a hard target never pays.
    by_turn = drawn or [0.0]
    settings = None if episode.settings is None else ReconstructionSettings.of(episode.settings)
    first, final = by_turn[0], by_turn[-1]
    known = [score for score in by_turn if score is not None]
    measures = {
        "first_turn": first,
        "gain": None if first is None or final is None else final - first,
        "best_turn": max(known) if len(known) == len(by_turn) else None,
        "mean_turn": _mean_turn(known, settings) if settings and known == by_turn else None,
        "turns_used": len(drawn),
        "share_played": float(episode.outcome in ("done", "max_turns")),
    }
    return Measurement(final, tuple(by_turn), measures, tokens=_tokens(episode, settings))


def _mean_turn(by_turn: list[float], settings: ReconstructionSettings) -> float:
    """Return the mean over the protocol's turns. An episode that has ended keeps its last score."""
    return fmean(by_turn + by_turn[-1:] * (settings.renderings - len(by_turn)))


def _tokens(episode: Episode, settings: ReconstructionSettings | None) -> tuple[int, ...]:
    if settings is None or not all(turn.data for turn in episode.turns):
        return ()
    # Under `redraw` every turn holds the first message, which was sent once.
    sent = [t.data["tokens"] if n < settings.messages else 0 for n, t in enumerate(episode.turns)]
    return tuple(accumulate(sent[: len(renderings(episode))])) or (sum(sent),)


def view(episode: Episode) -> list[Panel]:
    credit = " · ".join(filter(None, (episode.credit, episode.license)))
    panels = [Panel("Target", episode.target_images[0], note=credit)]
    for number, turn in enumerate(episode.turns, 1):
        note = f"{turn.data['tokens']} tokens" + (", cut at the budget" if turn.data["cut"] else "")
        scored = number if turn.image else None
        panels.append(Panel(f"Turn {number}", turn.image, turn.messages["describer"], note, scored))
    return panels
