"""What a game provides. A game is rules alone: no disk, network or model."""

import reprlib
from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from dataclasses import InitVar, dataclass, field, replace
from numbers import Real
from typing import Any, Generic, Self, TypeAlias, TypeVar, cast

from pydantic_core import to_jsonable_python

from irg_bench.errors import InputError, as_known, unknown
from irg_bench.games.episode import Ending, Episode, GaveUp, Turn
from irg_bench.games.own_targets import MakeTargets, made_targets
from irg_bench.games.presentation import Analyses, Presentation, Ranking
from irg_bench.games.prompts import Prompts, PromptSource
from irg_bench.games.settings import Settings
from irg_bench.games.tracks import Track
from irg_bench.io.files import digest
from irg_bench.messages import Reply, Request
from irg_bench.players.backend import Kind
from irg_bench.players.fingerprint import version_of
from irg_bench.players.player import Baseline
from irg_bench.targets.sources import Reader, TargetSource, load_targets
from irg_bench.targets.target import Target, TargetSet

#: The hashes of a target and a rendering, for a judge to compare.
Pair: TypeAlias = tuple[str, str]


@dataclass(frozen=True)
class Role:
    kind: Kind
    #: The spec or baseline that plays when the user names none.
    default: str = "scripted"
    baselines: Mapping[str, Baseline] = field(default_factory=dict)
    #: What the role does, in one sentence of `irg run --help`.
    help: str = ""
    #: A player function, which becomes the baseline named `scripted`.
    scripted: InitVar[Callable[[Any], Any] | None] = None

    def __post_init__(self, scripted: Callable[[Any], Any] | None) -> None:
        if scripted:
            baseline = Baseline(scripted, version_of(scripted))
            object.__setattr__(self, "baselines", {**self.baselines, "scripted": baseline})


@dataclass(frozen=True)
class Call:
    role: str
    request: Request
    #: The turns finished so far, so that they are kept if the episode goes no further.
    turns: tuple[Turn, ...]
    #: What this role may know, in a form that a script can read. Only baselines receive it.
    facts: Mapping[str, Any] = field(default_factory=dict)
    #: How many moves have been given up so far, in a game that goes on after one.
    given_up: int = 0


Play: TypeAlias = Generator[Call, Reply, Ending]


@dataclass(frozen=True)
class Measurement:
    """A finished episode's numbers. None stands wherever the judge gave no score."""

    score: float | None
    #: The score as it stood after each turn.
    by_turn: tuple[float | None, ...] = ()
    measures: Mapping[str, float | None] = field(default_factory=dict)
    #: Tallies that add up over episodes, for the game's `pooled` and `breakdowns`.
    counts: Mapping[str, float] = field(default_factory=dict)
    #: The describer's tokens so far, for each score in `by_turn`. Empty if they are not counted.
    tokens: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "by_turn", tuple(self.by_turn) or (self.score,))


class BadTurn(InputError):
    """A fault in a game's rules, which playing more episodes would only repeat."""


class _Hashed(str):
    """A version that is the hash of these rules, and so does not pass to a copy with others."""

    rules: object


S = TypeVar("S", bound=Settings)
_ENDINGS = ("done", "max_turns", "refused", "invalid")


@dataclass(frozen=True, kw_only=True)
class Game(Generic[S]):
    """A game needs the first five fields. The rest have defaults."""

    name: str
    roles: Mapping[str, Role]
    #: Makes its targets. The built-in games have none, and read theirs from the release.
    targets: MakeTargets | None = None
    #: Plays one episode, given the target, the settings, a seed and the prompts.
    rules: Callable[[Target, S, int, Prompts], Play]
    #: Scores a finished episode, given the judge's score for each of its `renderings`.
    measure: Callable[[Episode, Mapping[Pair, float | None]], Measurement]

    settings: type[S] = cast(Any, Settings)  # noqa: RUF009
    #: Its target sets with their standard settings. The first is the default.
    tracks: tuple[Track, ...] = ()
    prompts: Prompts = field(default_factory=Prompts)
    #: Raise it whenever the same replies would lead to other requests or another ending.
    #: None stands for a hash of the code of `rules`.
    version: int | str | None = None
    #: The rules of earlier versions, to replay what was stored under them.
    earlier: Mapping[int, Callable[[Target, S, int, Prompts], Play]] = field(default_factory=dict)
    #: The pictures that a judge scores. None for a game that its rules alone score.
    renderings: Callable[[Episode], list[Pair]] | None = None
    #: For each role, the calls in a full-length episode, without and with asking again.
    most_calls: Callable[[Target, S], Mapping[str, tuple[int, int]]] = lambda target, settings: {}
    #: The roles that these settings never call.
    idle: Callable[[S], Collection[str]] = lambda settings: ()
    #: Reads the game's own kinds of file for `--targets`.
    reader: Reader | None = None
    #: Raises `InputError`, before any call, for a target that cannot be played.
    check: Callable[[Target, S], None] = lambda target, settings: None

    presentation: Presentation = field(default_factory=Presentation)
    analyses: Analyses = field(default_factory=Analyses)
    ranking: Ranking = field(default_factory=Ranking)

    def __post_init__(self) -> None:
        if not self.tracks:
            object.__setattr__(self, "tracks", (Track(config=self.name),))
        if self.version is None or getattr(self.version, "rules", self.rules) is not self.rules:
            version = _Hashed(version_of(self.rules))
            version.rules = self.rules
            object.__setattr__(self, "version", version)

    def play(self, target: Target, settings: S, seed: int) -> Play:
        """Play one episode. If a player gives up, it ends with the turns finished so far."""
        rules = self.rules(target, settings, seed, self.prompts)
        if not isinstance(rules, Generator):
            raise InputError(f"The rules of {self.name} must ask with `yield from chat(...)`.")
        checked = 0
        try:
            call = next(rules)
            while call.role in self.roles:
                self._check_turns(call.turns[checked:])
                checked = len(call.turns)
                call = rules.send((yield call))
            raise unknown(f"role of the {self.name} game,", call.role, self.roles)
        except GaveUp as failure:
            ending = Ending(failure.outcome, str(failure), failure.turns)
        except StopIteration as finished:
            ending = finished.value
        if not isinstance(ending, Ending) or ending.outcome not in _ENDINGS:
            raise InputError(
                f"The rules of {self.name} must return an Ending whose outcome is one of "
                f"{', '.join(_ENDINGS)}."
            )
        self._check_turns(ending.turns[checked:])
        return ending

    def _check_turns(self, turns: Sequence[Turn]) -> None:
        for problem in filter(None, map(_problem_with, turns)):
            keep = f", and give the Game version={self.version!r} to keep the calls made so far"
            raise BadTurn(
                f"The rules of {self.name} made a turn that cannot be stored: {problem} "
                f"Mend them{keep if isinstance(self.version, _Hashed) else ''}."
            )

    def measured(self, episode: Episode, judged: Mapping[Pair, float | None]) -> Measurement:
        """Return what `measure` gives. Raises `InputError` if that is no measurement."""
        start, found = f"The {self.name} game's measure", self.measure(episode, judged)
        if not isinstance(found, Measurement):
            raise InputError(f"{start} must return Measurement(score), not {type(found).__name__}.")
        score = found.score
        if score is not None and not (isinstance(score, Real) and -1e-9 <= score <= 100 + 1e-9):
            raise InputError(
                f"{start} gave {episode.id} the score {score!r}. A score runs from 0 to 100."
            )
        return found

    def with_prompts(self, source: PromptSource | None) -> Self:
        """Return this game with some prompts replaced. Raises `InputError` for a wrong one."""
        return self if source is None else replace(self, prompts=self.prompts.replaced(source))

    def rules_for(self, prompts_hash: str | None) -> Self:
        """Return the earlier version of this game that has this hash, or else the game itself."""
        games = (replace(self, version=number, rules=own) for number, own in self.earlier.items())
        return next((game for game in games if game.prompts_hash == prompts_hash), self)

    @property
    def prompts_hash(self) -> str:
        """The hash of the prompts in use and of the rules' version."""
        return digest([self.version, self.prompts.texts])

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
        return self.renderings(episode) if self.renderings else []

    def cast(self, settings: S) -> dict[str, Role]:
        """The roles that play."""
        return {name: role for name, role in self.roles.items() if name not in self.idle(settings)}

    def content(self, episode: Episode) -> str:
        """The same for episodes on the same target, whatever its id. A judge sees only pictures."""
        return digest([episode.target_images, None if self.renderings else episode.spec])

    def load_targets(
        self, source: TargetSource, split: str | None = None, track: Track | None = None
    ) -> TargetSet:
        """The targets that `source` names. None gives the track's own."""
        config = (track or self.tracks[0]).config
        if source is None and self.targets:
            return made_targets(self.targets, self.name, config, split)
        if source is None and config == self.name and not self.reader:
            raise InputError(f"The {self.name} game has no targets of its own. Give --targets.")
        return load_targets(source, config=config, split=split, reader=self.reader)


def _problem_with(turn: Turn) -> str:
    if not isinstance(turn, Turn):
        return f"it is a {type(turn).__name__}, not a Turn."
    said = turn.messages
    if not isinstance(said, Mapping) or not all(
        isinstance(s, str) for s in (*said, *said.values())
    ):
        return f"Turn.messages must hold a string for each role, and is {reprlib.repr(said)}."
    if not isinstance(turn.data, Mapping) or not all(isinstance(key, str) for key in turn.data):
        return "Turn.data must be a dict whose keys are strings."
    for key, value in turn.data.items():
        try:
            to_jsonable_python(value)
        except (TypeError, ValueError):
            return f"Turn.data[{key!r}] must be JSON, and is {reprlib.repr(value)}."
    return ""


def derive_seed(*parts: object) -> int:
    """A seed that depends on `parts` alone. 31 bits, since some providers take no more."""
    return int(digest(parts)[:8], 16) >> 1
