"""What the store's files hold."""

import re
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from irg_bench.archive.format import Label, Notes, Statement
from irg_bench.games.episode import Episode
from irg_bench.games.registry import get_game
from irg_bench.games.tracks import Track
from irg_bench.io.files import digest
from irg_bench.judges import Judge
from irg_bench.people.voting.pairs import Choice, Pair
from irg_bench.people.voting.votes import pseudonym
from irg_bench.scoring import episodes
from leaderboard.store import Record

# Ids name files and stand in links, so nothing else may pass for one.
EntryId: TypeAlias = Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]


class Dated(Record):
    time: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class JudgeLabel(_Part):
    name: str
    version: str
    note: str

    @classmethod
    def of(cls, judge: Judge) -> "JudgeLabel":
        return cls(name=judge.name, version=judge.version, note=judge.note)

    @property
    def key(self) -> str:
        return digest([self.name, self.version])[:12]


#: Stands in for the judge in a game that needs none, whichever judge the board has.
EXACT = JudgeLabel(**episodes.EXACT)


class Conditions(_Part):
    """What entries must share, beside the judge's version, to be ranked together."""

    game: str
    #: None in entries from before there were tracks, which are on the default one.
    track: str | None = None
    dataset: str
    split: str
    content_hash: str
    prompts_hash: str
    settings: dict[str, Any]
    #: The players that are part of the test and not under it, such as a director, by role.
    partners: dict[str, str] = {}

    def scored_by(self, judge: JudgeLabel) -> JudgeLabel:
        return judge if get_game(self.game).renderings else EXACT

    @property
    def on_track(self) -> Track:
        return get_game(self.game).track(self.track)

    @property
    def key(self) -> str:
        """The track follows from the rest. Leaving it out keeps old entries in their table."""
        return digest(self.model_dump(exclude={"dataset", "track"}))[:12]


class Entry(Dated):
    id: EntryId
    #: The Hub account on a Space; elsewhere a name that nobody has checked.
    user: str
    conditions: Conditions
    #: The settings that a ranking allows to vary, such as the generator's mode.
    variant: dict[str, Any]
    #: Each role's identity. As stored, `baseline` is a claim; in a `Row` it has been checked.
    players: dict[str, dict[str, Any]]
    #: Each role's display name.
    names: dict[str, str]
    trained_on_data: str
    judge_used: str
    notes: str
    #: Empty for a complete run of the standard protocol.
    unranked_because: list[str]

    def is_by(self, user: str) -> bool:
        return pseudonym(self.user) == pseudonym(user)

    def kind(self, role: str) -> str:
        """What is said beside a player that is no model: "baseline", "person" or ""."""
        player = self.players[role]
        is_person = player["name"].partition(":")[0] == "human"
        return "baseline" if player["baseline"] else "person" if is_person else ""

    def name(self, role: str) -> str:
        """The display name, which must not pass for the board's own label."""
        return re.sub(r"(?i)\(\s*(baseline)\s*\)", r"\1", self.names[role])

    def label(self, role: str) -> str:
        return self.name(role) + (f" ({kind})" if (kind := self.kind(role)) else "")

    @property
    def title(self) -> str:
        return " × ".join(map(self.label, self.names))


class Transcript(Record):
    """An archive's episodes as intake found them, so that they outlive changes to the rules."""

    episodes: list[Episode]
    #: Each rendering's name in the archive, by its hash.
    renderings: dict[str, str]


class Copy(_Part):
    episode: str
    turn: int
    #: None if an earlier version of the check found it.
    evidence: Literal["pixels", "texture", "coarse texture"] | None = None


class Checks(Dated):
    """What the board found out about an entry, whatever the judge."""

    entry: EntryId
    version: int
    copies: list[Copy]
    #: The roles whose every reply the board reproduced with the baseline that they name.
    baselines: list[str]


class Scores(Dated):
    entry: EntryId
    attempt: int
    judge: JudgeLabel
    #: The figures of `irg score --json`.
    summary: dict[str, Any]
    #: As found at the time. A `Checks` record overrules it.
    copies: list[Copy]

    def file(self, suffix: str = "") -> str:
        return f"scores/{self.judge.key}/{self.entry}-{self.attempt}{suffix}.json"


class Explanation(_Part):
    """Why a rendering lost points, as in the judge's `Verdict`."""

    lost: dict[str, float]
    labels: list[tuple[str, str]]


class EpisodeScore(_Part):
    id: str
    category: str
    score: float | None
    by_turn: list[float | None]
    #: By the rendering's hash. Empty if the judge does not say.
    explanations: dict[str, Explanation] = {}


class EpisodeScores(Record):
    episodes: list[EpisodeScore]


class Rerun(_Part):
    """A maintainer's run of an entry's players on private targets, which stay private."""

    judge: JudgeLabel
    content_hash: str
    episodes: int
    score: float
    ci95: tuple[float, float]
    #: The entry's categories that the re-run lacks, and the entry's score without them.
    left_out: list[str]
    entry_score: float
    entry_ci95: tuple[float, float]
    agrees: bool


class Correction(_Part):
    """Replaces these fields of an entry."""

    names: dict[str, Label]
    trained_on_data: Statement
    judge_used: Statement
    notes: Notes


class Decision(Dated):
    action: Literal["clear", "hide", "unhide", "verify", "judge", "targets", "correct"]
    entry: EntryId | None = None
    reason: str = ""
    rerun: Rerun | None = None
    #: What `--judge` took, for the judge that ranks from now on.
    judge: str | None = None
    #: What `--targets` took, for a set that the board accepts from now on.
    targets: str | None = None
    correction: Correction | None = None
    #: The submitter who made a correction. None for a maintainer.
    user: str | None = None


class BoardVote(Dated):
    #: A hash of the voter's name.
    voter: str
    #: Its systems are entries' ids. An attention check has none.
    pair: Pair
    left: Literal["a", "b"]
    choice: Choice
    seconds: float = Field(ge=0)
