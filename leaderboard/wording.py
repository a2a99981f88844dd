"""How the board's own facts are worded, the same in the terminal and on its pages."""

import json

from irg_bench.report.wording import NONE, judge_label, number, span
from leaderboard.ranking import Row
from leaderboard.records import Conditions, Entry, JudgeLabel, Rerun


def judge(label: JudgeLabel) -> str:
    return judge_label(label.model_dump())


def conditions(given: Conditions) -> str:
    settings = ", ".join(f"{words(name)} {value}" for name, value in given.settings.items())
    return (
        f"{given.game.capitalize()} on {given.dataset}, {given.split} "
        f"(content {given.content_hash[:10]}); {settings} "
        f"(prompts {given.prompts_hash[:10] or 'of its own'})"
    )


def rank_range(row: Row) -> str:
    if row.rank_range is None:
        return NONE
    best, worst = row.rank_range
    return str(best) if best == worst else f"{best}–{worst}"


def rank(row: Row) -> str:
    spread = rank_range(row)
    return spread if spread == str(row.rank) else f"{row.rank} ({spread})"


def rerun(found: Rerun) -> str:
    return (
        f"A maintainer's re-run on {found.episodes} private targets scored {number(found.score)} "
        f"(95% interval {span(found.ci95)}) by {judge(found.judge)}"
        + ("." if found.agrees else ", clearly below this entry.")
    )


def options(entry: Entry, role: str, longest: int = 2000) -> str:
    """A player's decoding settings."""
    text = ", ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in entry.players[role].get("options", {}).items()
    )
    return text if len(text) <= longest else text[: longest - 1] + "…"


def measure(name: str, value: float | None) -> str:
    return f"{value:.0%}" if name.startswith("share_") and value is not None else number(value)


def words(name: str) -> str:
    return name.replace("_", " ")
