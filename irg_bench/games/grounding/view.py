"""An episode's film strip: each round's grid, and then its targets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from PIL import Image

from irg_bench.games.episode import Episode
from irg_bench.games.grounding.grid import draw_cells, draw_grid
from irg_bench.games.grounding.record import Search, played_rounds
from irg_bench.games.lettering import write
from irg_bench.games.presentation import Panel

_Load: TypeAlias = Callable[[str], Image.Image]
_BANNER = 44


@dataclass(frozen=True)
class _Grid:
    images: tuple[str, ...]
    numbered: bool

    def __call__(self, load: _Load) -> Image.Image:
        return draw_grid([load(image) for image in self.images], numbered=self.numbered)


@dataclass(frozen=True)
class _Verdict:
    """The true target beside the chosen one."""

    images: tuple[str, ...]
    answer: int
    choice: int | None

    def __call__(self, load: _Load) -> Image.Image:
        target = load(self.images[self.answer - 1])
        chosen = Image.new("RGB", (1, 1), "white")
        if self.choice and self.choice <= len(self.images):
            chosen = load(self.images[self.choice - 1])
        labels = [f"True #{self.answer}", f"Chosen #{self.choice}" if self.choice else "No choice"]
        cells = draw_cells([target, chosen], labels, 2)
        word, colour = ("RIGHT", "#1b7a3d") if self.choice == self.answer else ("WRONG", "#b3261e")
        picture = Image.new("RGB", (cells.width, cells.height + _BANNER), colour)
        picture.paste(cells)
        write(picture, (cells.width // 2, cells.height + _BANNER // 2), word, 34, "white")
        return picture


def view(episode: Episode) -> list[Panel]:
    credit = " · ".join(filter(None, (episode.credit, episode.license)))
    rounds = played_rounds(episode)
    panels = []
    for played in (p for p in rounds if p.reached or p.number == 1):
        images = tuple(episode.target_images[index] for index in played.grid)
        prefix = f"Round {played.number} · " if len(rounds) > 1 else ""
        right = f"{sum(s.right for s in played.searches)} of {len(played.searches)} right"
        grid = _Grid(images, played.reached)
        text = right if played.reached and episode.finished else ""
        panels.append(Panel(f"{prefix}Candidates", grid, text, credit, reference=True))
        for ordinal, search in enumerate(played.searches, 1):
            # While an episode can still be resumed, a target with no choice is not yet wrong.
            if search.choice or episode.finished:
                verdict = _Verdict(images, search.answer, search.choice)
                title = f"{prefix}Target {ordinal}"
                panels.append(Panel(title, verdict, _dialogue(search), " ".join(_notes(search))))
    return panels


def _dialogue(search: Search) -> str:
    said = (message for turn in search.turns for message in turn.messages.items())
    return "\n".join(f"{role.capitalize()}: {text}" for role, text in said if text)


def _notes(search: Search) -> Iterator[str]:
    if search.choice is None:
        yield "No choice." if search.turns else "The episode ended before this target."
    else:
        sure = "no confidence" if search.confidence is None else f"confidence {search.confidence:g}"
        yield f"Chose {search.choice} with {sure}: {'right' if search.right else 'wrong'}."
    for old, new, kind in search.repairs:
        yield f"Revised from {old} to {new} ({kind})."
    if any("forced" in turn.data for turn in search.turns):
        yield "Forced by the turn limit."
    if replaced := sum(turn.data.get("director") == "replaced" for turn in search.turns):
        yield f"The director failed {replaced} time(s), and the game spoke in its place."
    yield from (turn.data["forfeit"] for turn in search.turns if "forfeit" in turn.data)
    if search.item.human_correct is not None:
        yield f"The human partner was {'right' if search.item.human_correct else 'wrong'}."
