"""What a game provides. A game is rules alone: no disk, network or model."""

from collections.abc import Callable, Collection, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Self, TypeAlias, TypeVar

from PIL.Image import Image
from pydantic import BaseModel, ConfigDict, ValidationError

from irg_bench.errors import InputError, as_known, unknown
from irg_bench.games.episode import Ending, Episode, Turn
from irg_bench.games.tallies import Breakdown, Totals
from irg_bench.games.tracks import Track
from irg_bench.io.files import digest
from irg_bench.messages import Reply, Request
from irg_bench.players.backend import Kind
from irg_bench.players.player import Baseline
from irg_bench.targets.sources import Reader, TargetSource, load_targets
from irg_bench.targets.target import Target, TargetSet

#: The hashes of a target and a rendering, for a judge to compare.
Pair: TypeAlias = tuple[str, str]
#: Draws a picture when a page needs it, given a way to load the episode's pictures by hash.
Drawing: TypeAlias = Callable[[Callable[[str], Image]], Image]


@dataclass(frozen=True)
class Role:
    kind: Kind
    default: str
    baselines: Mapping[str, Baseline]


@dataclass(frozen=True)
class Call:
    role: str
    request: Request
    #: The turns finished so far, so that they are kept if the episode goes no further.
    turns: tuple[Turn, ...]
    #: What this role may know, in a form that a script can read. Only baselines receive it.
    facts: Mapping[str, Any] = field(default_factory=dict)


Play: TypeAlias = Generator[Call, Reply, Ending]


@dataclass(frozen=True)
class Measurement:
    """A finished episode's numbers. None stands wherever the judge gave no score."""

    score: float | None
    #: The score as it stood after each turn.
    by_turn: tuple[float | None, ...]
    measures: Mapping[str, float | None]
    #: Tallies that add up over episodes, for the game's `pooled` and `breakdowns`.
    counts: Mapping[str, float] = field(default_factory=dict)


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


class Settings(BaseModel):
    """A game's settings. Subclasses declare them; any other name is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        for name in given.keys() - cls.model_fields.keys():
            raise unknown("setting", name, cls.model_fields)
        # Every setting that is text is one of a few lower-case words.
        values = {k: v.lower() if isinstance(v, str) else v for k, v in given.items()}
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            raise InputError(
                f"{name} (--{name.replace('_', '-')}) cannot be {first['input']!r}. {first['msg']}."
            ) from None


S = TypeVar("S", bound=Settings)


@dataclass(frozen=True, kw_only=True)
class Game(Generic[S]):
    name: str
    #: One sentence on the game and its score.
    about: str = ""
    #: The first is the default.
    tracks: tuple[Track, ...]
    roles: Mapping[str, Role]
    settings: type[S]
    #: The hash of its prompts and of its rules' version.
    prompts_hash: str
    #: How a table words each measure. One named `share_…` runs from 0 to 1, and is shown as %.
    measure_labels: Mapping[str, str]
    play: Callable[[Target, S, int], Play]
    #: For each role, the calls in a full-length episode, without and with asking again.
    most_calls: Callable[[Target, S], Mapping[str, tuple[int, int]]]
    #: What a judge must compare before `measure` can work. None for a game scored exactly.
    comparisons: Callable[[Episode], list[Pair]] | None = None
    measure: Callable[[Episode, Mapping[Pair, float | None]], Measurement]
    view: Callable[[Episode], list[Panel]]
    #: The width of a film strip's frames, in a page's pixels.
    frame: int = 200
    #: What the score at a turn means.
    by_turn_note: str
    #: The measures that come from all episodes' counts. The others are means over episodes.
    pooled: Callable[[Totals], Mapping[str, float | None]] = lambda totals: {}
    breakdowns: tuple[Breakdown, ...] = ()
    #: The roles that these settings never call.
    idle: Callable[[S], Collection[str]] = lambda settings: ()
    #: Reads the game's own kinds of file for `--targets`.
    reader: Reader | None = None
    #: Raises `InputError`, before any call, for a target that cannot be played.
    check: Callable[[Target, S], None] = lambda target, settings: None
    #: Settings that say how a player works. A board shows them, and ranks all values together.
    open_settings: tuple[str, ...] = ()
    #: A board has a table for each value of these settings, and each player in these roles.
    table_settings: tuple[str, ...] = ()
    table_roles: tuple[str, ...] = ()
    #: The settings that a comparison measures all others against.
    reference: Mapping[str, Any] = field(default_factory=dict)

    @property
    def judged(self) -> bool:
        return self.comparisons is not None

    @property
    def config(self) -> str:
        return self.tracks[0].config

    def track(self, name: str | None = None) -> Track:
        """The track of this name, in any letter case. None gives the default one."""
        tracks = {track.name: track for track in self.tracks}
        name = self.tracks[0].name if name is None else as_known(str(name).strip(), tracks)
        if name not in tracks:
            raise unknown(f"track of the {self.name} game,", name, tracks)
        return tracks[name]

    def track_of(self, config: str) -> Track:
        """The track of a run or archive with this `dataset.config`; if none has it, the default."""
        return next((track for track in self.tracks if track.config == config), self.tracks[0])

    def settings_on(self, track: Track, given: Mapping[str, Any] | None = None) -> S:
        """The track's standard settings, changed by those in `given` that are not None."""
        chosen = {name: value for name, value in (given or {}).items() if value is not None}
        return self.settings.of({**(given or {}), **track.settings, **chosen})

    def pairs(self, episode: Episode) -> list[Pair]:
        return self.comparisons(episode) if self.comparisons else []

    def cast(self, settings: S) -> dict[str, Role]:
        """The roles that play."""
        return {name: role for name, role in self.roles.items() if name not in self.idle(settings)}

    def content(self, episode: Episode) -> str:
        """The same for episodes on the same target, whatever its id. A judge sees only pictures."""
        return digest([episode.target_images, None if self.judged else episode.spec])

    def load_targets(
        self, source: TargetSource, split: str | None = None, track: Track | None = None
    ) -> TargetSet:
        """The targets that `source` names. None gives the track's own."""
        config = (track or self.tracks[0]).config
        return load_targets(source, config=config, split=split, reader=self.reader)


def derive_seed(*parts: object) -> int:
    """A seed that depends on `parts` alone. 31 bits, since some providers take no more."""
    return int(digest(parts)[:8], 16) >> 1
