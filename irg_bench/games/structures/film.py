"""An episode's film strip: the target, then the board after each turn with its differences."""

from collections.abc import Callable
from dataclasses import dataclass

from PIL.Image import Image

from irg_bench.games.episode import Episode
from irg_bench.games.presentation import Panel
from irg_bench.games.structures import pictures
from irg_bench.games.structures.board import Board
from irg_bench.games.structures.differences import error_kinds
from irg_bench.games.structures.measures import target_of
from irg_bench.games.structures.record import Played, replay
from irg_bench.games.structures.views import as_text

_LONGEST = 2000


@dataclass(frozen=True)
class _Levels:
    board: Board
    #: What to mark it against.
    target: Board | None = None

    def __call__(self, load: Callable[[str], Image]) -> Image:
        if self.target is None:
            return pictures.layered(self.board)
        return pictures.compared(self.board, self.target)


def view(episode: Episode) -> list[Panel]:
    target = target_of(episode)
    credit = " · ".join(filter(None, (episode.credit, episode.license)))
    panels = [Panel("Target", _Levels(target), as_text(target), credit)]
    for number, (turn, played) in enumerate(zip(episode.turns, replay(episode), strict=True), 1):
        text = "\n\n".join(
            f"{role.capitalize()}: {said[:_LONGEST]}{'…' * (len(said) > _LONGEST)}"
            for role, said in turn.messages.items()
        )
        note = _note(played, target)
        if number == len(episode.turns) and played.board == target and episode.outcome != "done":
            note += " There is no DONE, so it does not count."
        panels.append(Panel(f"Turn {number}", _Levels(played.board, target), text, note, number))
    return panels


def _note(played: Played, target: Board) -> str:
    kinds = error_kinds(played.board, target)
    notes = [f"Differs in {', '.join(kinds)}." if kinds else "Matches the target."]
    if played.asked:
        notes.append("The Robot asked a question.")
    reasons = [reason for _, reason in played.failures]
    for reason in dict.fromkeys(reasons):
        times = reasons.count(reason)
        notes.append(f"Failed{f' {times} times' * (times > 1)}: {reason}")
    return " ".join(notes)
