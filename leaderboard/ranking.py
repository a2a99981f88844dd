"""From the store's records to each entry's status and the ranked tables. Pure functions."""

import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

from irg_bench.games.registry import game_names, get_game
from leaderboard.records import (
    EXACT,
    Checks,
    Conditions,
    Copy,
    Decision,
    Entry,
    JudgeLabel,
    Rerun,
    Scores,
)

Status: TypeAlias = Literal["queued", "ranked", "flagged", "unranked", "unscored", "hidden"]


@dataclass(frozen=True)
class Row:
    """An entry under one judge version."""

    #: With its latest correction, and only those baselines that the board has reproduced.
    entry: Entry
    scores: Scores | None
    #: The maintainers' decisions on it, oldest first.
    decisions: Sequence[Decision]
    checks: Checks | None = None
    rank: int | None = None
    #: The best and worst rank that the intervals leave open.
    rank_range: tuple[int, int] | None = None

    @property
    def status(self) -> Status:
        if (last := self.latest("hide", "unhide")) and last.action == "hide":
            return "hidden"
        if self.scores is None:
            return "queued"
        if self.flags:
            return "flagged"
        if self.entry.unranked_because:
            return "unranked"
        return "unscored" if self.scores.summary["problems"] else "ranked"

    @property
    def flags(self) -> list[str]:
        return ["copy"] if self.copies and not self.latest("clear") else []

    @property
    def copies(self) -> list[Copy]:
        return found.copies if (found := self.checks or self.scores) else []

    @property
    def summary(self) -> Mapping[str, Any]:
        return self.scores.summary if self.scores else {"score": None, "ci95": None}

    @property
    def rerun(self) -> Rerun | None:
        return last.rerun if (last := self.latest("verify")) else None

    @property
    def trust(self) -> str:
        if self.rerun is None:
            return "self-reported"
        return "verified" if self.rerun.agrees else "not reproduced"

    def latest(self, *actions: str) -> Decision | None:
        return next((d for d in reversed(self.decisions) if d.action in actions), None)


@dataclass(frozen=True, eq=False)
class RankedTable:
    """Entries that may be compared, best first."""

    conditions: Conditions
    judge: JudgeLabel
    rows: Sequence[Row]

    @property
    def key(self) -> str:
        return f"{self.conditions.key}-{self.judge.key}"

    def is_under(self, judge: JudgeLabel) -> bool:
        """A game that is scored exactly stands under every judge."""
        return self.judge in (judge, EXACT)


@dataclass(frozen=True, eq=False)
class Standings:
    judge: JudgeLabel
    #: The current ones first, by game; within a game, the last track and the newest conditions.
    tables: Sequence[RankedTable]
    #: Every entry under the board's judge: by rank, then the unranked by time.
    rows: Mapping[str, Row]

    @property
    def current(self) -> list[RankedTable]:
        """All but the rankings under other judges than the board's."""
        return [table for table in self.tables if table.is_under(self.judge)]

    @property
    def unranked(self) -> list[Row]:
        """The visible entries that are in no current table, newest first."""
        return [row for row in self.rows.values() if row.status not in ("ranked", "hidden")][::-1]

    def table(self, key: str | None) -> RankedTable | None:
        return next((t for t in self.tables if t.key == key), next(iter(self.tables), None))

    def table_of(self, id: str) -> RankedTable | None:
        """The one that ranks this entry, or would if it were complete."""
        key = self.rows[id].entry.conditions.key
        return next((table for table in self.current if table.conditions.key == key), None)

    def history(self, id: str) -> list[Row]:
        """The entry as other judge versions rank it."""
        current = self.current
        others = (table for table in self.tables if table not in current)
        return [row for table in others for row in table.rows if row.entry.id == id]


def standings(
    entries: Iterable[Entry],
    scores: Iterable[Scores],
    decisions: Iterable[Decision],
    judge: JudgeLabel,
    checks: Iterable[Checks] = (),
) -> Standings:
    checked = {found.entry: found for found in sorted(checks, key=lambda c: c.version)}
    decided = defaultdict(list)
    for decision in sorted(decisions, key=lambda d: d.time):
        decided[decision.entry].append(decision)
    scored: dict[str, dict[JudgeLabel, Scores]] = defaultdict(dict)
    # A judge's note can be reworded, and its version is still the same.
    labels = {(label.name, label.version): label for label in (judge, EXACT)}
    for attempt in sorted(scores, key=lambda s: s.attempt):
        label = labels.setdefault((attempt.judge.name, attempt.judge.version), attempt.judge)
        scored[attempt.entry][label] = attempt

    rows = {}
    groups: dict[tuple[str, JudgeLabel], list[Row]] = defaultdict(list)
    for entry in sorted(entries, key=lambda e: (e.time, e.id)):
        own = scored[entry.id].get(entry.conditions.scored_by(judge))
        shown = _as_shown(entry, decided[entry.id], checked.get(entry.id))
        rows[entry.id] = Row(shown, own, decided[entry.id], checked.get(entry.id))
        for label, attempt in scored[entry.id].items():
            if (row := replace(rows[entry.id], scores=attempt)).status == "ranked":
                groups[entry.conditions.key, label].append(row)

    # Groups were opened in the order of their first entries, so the newest conditions are last.
    tables = [
        RankedTable(own[0].entry.conditions, g[1], _ranked(own)) for g, own in groups.items()
    ][::-1]
    games = game_names()
    tables.sort(key=lambda t: (not t.is_under(judge), *_place(t.conditions, games)))
    ranked = {row.entry.id: row for t in tables if t.is_under(judge) for row in t.rows}
    return Standings(judge, tables, ranked | {i: r for i, r in rows.items() if i not in ranked})


def _as_shown(entry: Entry, decisions: Sequence[Decision], checks: Checks | None) -> Entry:
    reproduced = checks.baselines if checks else ()
    changes: dict[str, Any] = {
        "players": {r: {**p, "baseline": r in reproduced} for r, p in entry.players.items()}
    }
    for decision in decisions:
        changes |= decision.correction.model_dump() if decision.correction else {}
    return entry.model_copy(update=changes)


def _place(conditions: Conditions, games: list[str]) -> tuple[int, int, bool]:
    """A game declares its hardest track last, and a board opens on that one."""
    game = get_game(conditions.game)
    is_earlier = conditions.prompts_hash != game.prompts_hash
    return games.index(game.name), -game.tracks.index(conditions.on_track), is_earlier


def _ranked(rows: Sequence[Row]) -> list[Row]:
    """Equal scores share a rank. One entry is surely above another if their intervals are apart."""
    spans = [row.summary["ci95"] or (0.0, 100.0) for row in rows]
    lows, highs = (sorted(ends) for ends in zip(*spans, strict=True))
    scores = sorted(row.summary["score"] for row in rows)
    ranked = [
        replace(
            row,
            rank=1 + len(rows) - bisect.bisect_right(scores, row.summary["score"]),
            rank_range=(
                1 + len(rows) - bisect.bisect_right(lows, high),
                len(rows) - bisect.bisect_left(highs, low),
            ),
        )
        for row, (low, high) in zip(rows, spans, strict=True)
    ]
    return sorted(ranked, key=lambda row: -row.summary["score"])
