"""Tracks: a game's named target sets, each with its standard settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

STANDARD = "standard"


@dataclass(frozen=True, kw_only=True)
class Track:
    name: str = STANDARD
    #: The dataset config that holds its targets. A stored run's track is found from this.
    config: str
    #: The settings whose standard value on this track is not the game's default.
    settings: Mapping[str, Any] = field(default_factory=dict)
    #: One sentence for readers of a leaderboard.
    about: str = ""
