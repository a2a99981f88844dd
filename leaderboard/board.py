"""A board: the one way in for submissions and decisions, whatever route they take."""

import contextlib
import functools
import logging
import os
import threading
import uuid
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from irg_bench.archive import open_archive
from irg_bench.archive.problems import Problems
from irg_bench.archive.records import checked
from irg_bench.archive.targets import KnownTargets
from irg_bench.errors import InputError, unknown
from irg_bench.games.registry import game_names, get_game
from irg_bench.judges import DEFAULT_JUDGE, Judge, get_judge
from irg_bench.people.voting.votes import pseudonym
from irg_bench.targets import TargetSet
from leaderboard import limits
from leaderboard.contents import Contents
from leaderboard.intake import entry_files, entry_id
from leaderboard.limits import TryLater
from leaderboard.ranking import Row, Standings, standings
from leaderboard.records import (
    EXACT,
    Checks,
    Correction,
    Decision,
    Entry,
    EpisodeScore,
    EpisodeScores,
    JudgeLabel,
    Scores,
    Transcript,
)
from leaderboard.store import Mirror, Store

__all__ = ["Board", "Receipt", "TryLater", "installed_judge"]

ANONYMOUS = "anonymous"
#: Archives checked at once. Each holds its episodes in memory.
_INTAKES = 2
_SHORTEST_ID = 6

_log = logging.getLogger(__name__)


def installed_judge(name: str) -> Judge:
    """As `get_judge`, but never imports by name: a store records its judge, and may be copied."""
    if name.strip().lower().startswith("python:"):
        raise InputError(
            f"A board does not import {name}. Install the judge as a package, with an entry point "
            "in the group irg_bench.judges, and give its name."
        )
    return get_judge(name)


@dataclass(frozen=True)
class Receipt:
    id: str
    status: str
    duplicate: bool

    @property
    def url(self) -> str:
        return f"/submissions/{self.id}"


class Board:
    """Safe to use from many threads. Its state is the store, which others may add to."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        mirror: Mirror | None = None,
        on_space: bool = False,
        targets: TargetSet | None = None,
    ) -> None:
        self.store = Store(path, mirror)
        self.on_space = on_space
        #: A set that this process accepts, beside those that the store names.
        self.targets = targets
        self._known = functools.cache(lambda *sources: KnownTargets(targets, *sources))
        #: What this process is doing with a queued entry, or why it cannot.
        self.activity: dict[str, str] = {}
        self.arrival = threading.Event()
        self._intakes = threading.Semaphore(_INTAKES)
        self._uploads: dict[str, deque[datetime]] = defaultdict(
            lambda: deque(maxlen=limits.UPLOADS.most)
        )
        self._judges = functools.cache(installed_judge)
        self._transcripts = functools.lru_cache(32)(self._read_transcript)
        self._latest: tuple[object, Standings] | None = None

    def submit(self, path: Path, user: str | None) -> Receipt:
        """Returns once the entry is stored. Raises `Refused`, `TryLater` or `NotStored`."""
        typed = " ".join((user or ANONYMOUS).split())
        name = pseudonym(typed)
        # One at a time for an account, or many at once would all pass its limit.
        with self.store.lock("user", name) if self.on_space else contextlib.nullcontext():
            self.check_limits(name)
            self._uploads[name].append(datetime.now(UTC))
            with self._intakes, open_archive(path, self.known_targets()) as archive:
                id, files = entry_id(archive), entry_files(archive, Path(path), typed)
            is_new = self.store.add(files)
        self.arrival.set()
        return Receipt(id, self.row(id).status, duplicate=not is_new)

    def check_limits(self, user: str) -> None:
        if self.on_space:
            name, entries = pseudonym(user), self.store.read_all("entries", Entry).values()
            limits.UPLOADS.check(list(self._uploads[name]))
            limits.ENTRIES.check(entry.time for entry in entries if entry.is_by(user))

    def correct(self, id: str, changes: dict[str, Any], user: str | None = None) -> None:
        """Record new names, statements or notes, from the submitter or (None) a maintainer."""
        entry = self.row(id).entry
        if user is not None and not entry.is_by(user):
            raise InputError(f"Only its submitter, {entry.user}, can correct this entry.")
        for role in changes.get("names", {}).keys() - entry.names.keys():
            raise unknown("role", role, entry.names)
        before, problems = entry.model_dump(include=set(Correction.model_fields)), Problems()
        after = before | changes | {"names": entry.names | changes.get("names", {})}
        if (correction := checked(Correction, after, "The correction", problems)) is None:
            raise InputError(" ".join(problems.refusal().problems))
        if correction.model_dump() == before:
            raise InputError("That changes nothing: the entry already says so.")
        if self.on_space and user:
            limits.CORRECTIONS.check(
                d.time for d in self._decisions().values() if d.user == entry.user
            )
        by = entry.user if user else None
        self.decide(Decision(action="correct", entry=id, correction=correction, user=by))

    def known_targets(self) -> KnownTargets:
        named = sorted((d.time, d.targets) for d in self._decisions().values() if d.targets)
        return self._known(*dict.fromkeys(source for _, source in reversed(named)))

    def accept_targets(self, source: str) -> None:
        """Record a lab's own targets, so that later commands need not name them."""
        path = Path(source).expanduser()
        # "folder:config" is a local source too.
        if path.exists() or Path(str(path).rpartition(":")[0] or path).exists():
            source = str(path.absolute())
        if source in (decision.targets for decision in self._decisions().values()):
            return
        failures = []
        for name in game_names():
            try:
                get_game(name).load_targets(source)
            except InputError as error:
                failures.append(error)
            else:
                return self.decide(Decision(action="targets", targets=source))
        raise failures[0]

    def decide(self, decision: Decision) -> None:
        name = f"{decision.time:%Y%m%dT%H%M%S}-{decision.action}-{uuid.uuid4().hex[:8]}"
        self.store.add({f"decisions/{name}.json": decision})

    def judge(self) -> Judge:
        return self._judges(self.judge_name())

    def judge_name(self) -> str:
        """The one that a maintainer last chose, or else the one that the board began with."""
        return self._judge_name(self._decisions(), self._scores())

    def standings(self, judge: JudgeLabel | None = None) -> Standings:
        """Under the board's judge, or as they would be under another."""
        entries = self.store.read_all("entries", Entry)
        decisions, scores = self._decisions(), self._scores()
        checks = self.store.read_all("checks", Checks)
        state, latest = (*entries, *decisions, *scores, *checks, judge), self._latest
        if latest is None or latest[0] != state:
            judge = judge or JudgeLabel.of(self._judges(self._judge_name(decisions, scores)))
            found = standings(
                filter(_is_installed, entries.values()),
                scores.values(),
                decisions.values(),
                judge,
                checks.values(),
            )
            latest = self._latest = state, found
        return latest[1]

    def row(self, id: str) -> Row:
        if row := self.standings().rows.get(id):
            return row
        raise InputError(f"The board has no entry {id[:40]!r}. irg leaderboard show lists the ids.")

    def whole_id(self, typed: str) -> str:
        """From its start, as the pages' menus show it, or from its archive's content id."""
        start = typed.strip().lower()[:16]
        ids = self.standings().rows if len(start) >= _SHORTEST_ID else ()
        fitting = [id for id in ids if id.startswith(start)]
        if len(fitting) > 1:
            raise InputError(f"{start} could be {' or '.join(fitting)}. Give the whole id.")
        return fitting[0] if fitting else self.row(typed).entry.id

    def episode_scores(self, scores: Scores) -> list[EpisodeScore]:
        return self.store.read(scores.file(".episodes"), EpisodeScores).episodes

    def contents(self, entry: Entry) -> Contents:
        archive = self.store.path / "archives" / f"{entry.id}.zip"
        return Contents(entry, self._transcripts(entry.id), archive, self.known_targets())

    def _read_transcript(self, id: str) -> Transcript:
        return self.store.read(f"archives/{id}.episodes.json", Transcript)

    def _decisions(self) -> dict[str, Decision]:
        return self.store.read_all("decisions", Decision)

    def _scores(self) -> dict[str, Scores]:
        return self.store.read_all("scores", Scores)

    @staticmethod
    def _judge_name(decisions: dict[str, Decision], scores: dict[str, Scores]) -> str:
        if chosen := [(d.time, d.judge) for d in decisions.values() if d.judge]:
            return max(chosen)[1]
        # A judge's own name stands for its version, so an upgrade alone reorders nothing.
        judged = [(s.time, s.judge.name) for s in scores.values() if s.judge.name != EXACT.name]
        return min(judged)[1] if judged else DEFAULT_JUDGE


def _is_installed(entry: Entry) -> bool:
    try:
        get_game(entry.conditions.game).track(entry.conditions.track)
    except InputError as error:
        _log.warning("Entry %s is left out until its game is installed. %s", entry.id, error)
        return False
    return True
