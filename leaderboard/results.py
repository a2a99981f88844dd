"""The results as JSON, CSV and parquet."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from leaderboard import labels
from leaderboard.ranking import Row, Standings

_COUNTS = ("episodes", "unscored", "provisional", "worst_case", "best_case")
_FIGURES = (
    *_COUNTS,
    "outcomes",
    "by_category",
    "by_turn",
    "tokens_by_turn",
    "measures",
    "breakdowns",
)
# What a spreadsheet would run: a cell's start, also where its locale splits cells at a semicolon.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


def why_not_ranked(row: Row) -> list[str]:
    if row.status == "hidden" and (hidden := row.latest("hide")):
        return [f"A maintainer has hidden it. {hidden.reason}".strip()]
    reasons = list(row.entry.unranked_because)
    if row.flags:
        reasons.append(
            f"In {len(row.copies)} episode(s) a rendering looks like a copy of the target. "
            "It stays out of the ranking until a maintainer clears it."
        )
    if row.status == "unscored":
        problems = row.summary["problems"]
        reasons.append(f"{len(problems)} episode(s) lack a score. {problems[0]['reason']}")
    return reasons


def as_json(standings: Standings) -> dict[str, Any]:
    """What `irg leaderboard show --json` prints."""
    return {
        "judge": standings.judge.model_dump(),
        "entries": [_entry(row, standings) for row in standings.rows.values()],
    }


def _entry(row: Row, standings: Standings) -> dict[str, Any]:
    entry = row.entry
    return {
        "id": entry.id,
        "players": {
            role: {**player, "display_name": entry.names[role]}
            for role, player in entry.players.items()
        },
        "score": row.summary["score"],
        "ci95": row.summary["ci95"],
        "status": row.status,
        "flags": row.flags,
        "rank": row.rank,
        "rank_range": row.rank_range,
        "not_ranked_because": why_not_ranked(row),
        "trust": row.trust,
        "rerun": row.rerun.model_dump(mode="json") if row.rerun else None,
        "copies": [copy.model_dump() for copy in row.copies],
        **entry.model_dump(
            mode="json", include={"user", "time", "trained_on_data", "judge_used", "notes"}
        ),
        "judge": entry.conditions.scored_by(standings.judge).model_dump(),
        "conditions": entry.conditions.model_dump() | {"track": entry.conditions.on_track.name},
        "variant": entry.variant,
        **{name: row.summary.get(name) for name in _FIGURES},
        "other_judges": [
            {
                "judge": old.scores.judge.model_dump(),
                **{k: old.summary[k] for k in ("score", "ci95")},
            }
            for old in standings.history(entry.id)
            if old.scores
        ],
    }


def all_rows(standings: Standings) -> list[Row]:
    """One row for each entry that is not hidden, and one more for each other judge's ranking."""
    rows = [row for row in standings.rows.values() if row.status != "hidden"]
    return rows + [row for t in standings.tables if t not in standings.current for row in t.rows]


def facets(row: Row) -> dict[str, str]:
    """The values that a table's menus filter by."""
    entry = row.entry
    variant = {name: str(value) for name, value in entry.variant.items()}
    return {**{role: entry.label(role) for role in entry.names}, **variant, "trust": row.trust}


def search_text(row: Row) -> str:
    """What a table's Find box searches."""
    entry = row.entry
    players = [f"{p['name']} {labels.options(entry, role)}" for role, p in entry.players.items()]
    return " ".join([entry.title, *facets(row).values(), *players, entry.user, entry.id]).lower()


def fits(row: Row, filters: Mapping[str, str]) -> bool:
    """Whether the row has each chosen facet, and every word of `find`."""
    text, words = search_text(row), filters.get("find", "").lower().split()
    chosen = all(filters.get(name) in (None, "", value) for name, value in facets(row).items())
    return chosen and all(word in text for word in words)


def as_csv(rows: Sequence[Row]) -> bytes:
    columns = _columns(rows)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_as_text, columns))
    writer.writerows(map(_as_text, row) for row in zip(*columns.values(), strict=True))
    # The byte order mark tells Excel that this is UTF-8.
    return text.getvalue().encode("utf-8-sig")


def as_parquet(rows: Sequence[Row]) -> bytes:
    import pyarrow
    import pyarrow.parquet

    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(_columns(rows)), buffer)
    return buffer.getvalue()


def _as_text(cell: object) -> object:
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def _columns(rows: Sequence[Row]) -> dict[str, list[Any]]:
    flat = [dict(_cells(row)) for row in rows]
    roles = [role for row in rows for role in row.entry.names]
    names = dict.fromkeys(["rank", *roles, "score", *(name for row in flat for name in row), "id"])
    return {name: [row.get(name) for row in flat] for name in names}


def _cells(row: Row) -> Iterator[tuple[str, Any]]:
    """The main columns come first."""
    entry, conditions, summary = row.entry, row.entry.conditions, row.summary
    yield from {"rank": row.rank, **entry.names, "score": summary["score"]}.items()
    yield from zip(("ci95_low", "ci95_high"), summary["ci95"] or (None, None), strict=True)
    yield from summary.get("measures", {}).items()
    yield from ((f"score_{c}", part["score"]) for c, part in summary.get("by_category", {}).items())
    yield from entry.variant.items()
    yield from {"id": entry.id, "status": row.status}.items()
    yield from zip(("rank_best", "rank_worst"), row.rank_range or (None, None), strict=True)
    yield from ((name, summary.get(name)) for name in _COUNTS)
    yield "not_ranked_because", " ".join(why_not_ranked(row))
    for role, player in entry.players.items():
        yield f"{role}_model", player["name"]
        yield f"{role}_baseline", player["baseline"]
        yield f"{role}_options", json.dumps(player.get("options", {}), ensure_ascii=False)
    yield from {"trust": row.trust, "flags": " ".join(row.flags), "user": entry.user}.items()
    yield "submitted", entry.time.isoformat(timespec="seconds")
    yield from entry.model_dump(include={"trained_on_data", "judge_used"}).items()
    yield from conditions.model_dump(exclude={"settings", "partners"}).items()
    yield "track", conditions.on_track.name
    yield from conditions.settings.items()
    if row.scores:
        judge = row.scores.judge
        yield from {
            "judge": judge.name,
            "judge_version": judge.version,
            "judge_note": judge.note,
        }.items()
