"""The optional parts of a game: how reports, comparisons and leaderboards show it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from PIL.Image import Image

from irg_bench.games.episode import Episode
from irg_bench.games.tallies import Breakdown, Totals

#: Draws a picture when a page needs it, given a way to load the episode's pictures by hash.
Drawing: TypeAlias = Callable[[Callable[[str], Image]], Image]


@dataclass(frozen=True)
class Panel:
    """One frame of an episode's film strip."""

    title: str
    #: A stored picture's hash, or a drawing. None is shown as a missing picture.
    image: str | Drawing | None
    text: str = ""
    note: str = ""
    #: The turn, from 1, whose score belongs on this frame.
    turn: int | None = None
    #: Whether the frames after it are compared with it. By default the first frame is.
    reference: bool = False


def plain_view(episode: Episode) -> list[Panel]:
    """Return the target's pictures, then the dialogue: a frame a turn, if turns have pictures."""
    panels = [Panel("Target", image) for image in episode.target_images]
    said = [
        "\n".join(f"{role.capitalize()}: {text}" for role, text in turn.messages.items())
        for turn in episode.turns
    ]
    if panels and not any(turn.image for turn in episode.turns):
        return [*panels[:-1], replace(panels[-1], text="\n".join(said))]
    for number, (turn, text) in enumerate(zip(episode.turns, said, strict=True), 1):
        panels.append(Panel(f"Turn {number}", turn.image, text, turn=number))
    return panels


@dataclass(frozen=True, kw_only=True)
class Presentation:
    """What a report shows."""

    #: One sentence on the game and its score.
    about: str = ""
    view: Callable[[Episode], list[Panel]] = plain_view
    #: The width of a film strip's frames, in CSS pixels.
    frame: int = 200
    #: What the score at a turn means.
    by_turn_note: str = "An episode that has ended keeps its last score."
    #: The measures that results list. One named `share_…` runs from 0 to 1, and is shown as %.
    measure_labels: Mapping[str, str] = field(default_factory=dict)
    #: The measures that come from all episodes' counts. The others are means over episodes.
    pooled: Callable[[Totals], Mapping[str, float | None]] = lambda totals: {}
    breakdowns: tuple[Breakdown, ...] = ()


@dataclass(frozen=True)
class Control:
    """A value of a setting that takes feedback away, as a baseline for the dialogue."""

    name: str
    #: Whether the messages after the first are corrections.
    corrects: bool = True
    #: Whether its turns are independent samples, so that its best turn measures luck.
    resamples: bool = False


@dataclass(frozen=True, kw_only=True)
class Analyses:
    """What `irg compare` can ask, beside the questions that it asks of every game."""

    #: Each turn revises one result, in answer to a correction by the first role. A comparison then
    #: analyses the turns and the corrections; otherwise it tabulates the settings and measures.
    refines: bool = False
    #: The setting that limits the length of a message.
    budget: str | None = None
    #: The setting that chooses one of `controls`. Any other value of it is the real dialogue.
    control: str | None = None
    controls: tuple[Control, ...] = ()
    #: The settings that all other values are measured against.
    reference: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Which entries a leaderboard ranks together."""

    #: Settings that say how a player works. A board shows them, and ranks all values together.
    open_settings: tuple[str, ...] = ()
    #: A board has a table for each value of these settings, and each player in these roles.
    table_settings: tuple[str, ...] = ()
    table_roles: tuple[str, ...] = ()
