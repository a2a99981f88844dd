"""How the board's own facts are worded, the same in the terminal and on its pages."""

import json

from irg_bench.games.registry import get_game
from irg_bench.report.formatting import NONE, judge_label, number, provisional_notice, span
from leaderboard.ranking import Row
from leaderboard.records import Conditions, Entry, JudgeLabel, Rerun


def judge(label: JudgeLabel) -> str:
    return judge_label(label.model_dump())


def conditions(given: Conditions) -> str:
    settings = ", ".join(f"{words(name)} {value}" for name, value in given.settings.items())
    settings += "".join(f", {role} {name[:200]}" for role, name in given.partners.items())
    return (
        f"{given.game.capitalize()} on {given.dataset}, {given.split} "
        f"(content {given.content_hash[:10]}); {settings} "
        f"(prompts {given.prompts_hash[:10] or 'of its own'})"
    )


def table_name(given: Conditions) -> str:
    """What tells a board's current tables apart."""
    own = [f"{name} {given.settings[name]}" for name in get_game(given.game).ranking.table_settings]
    partners = [f"{role} {name[:80]}" for role, name in given.partners.items()]
    return ", ".join([given.game.capitalize(), *own, *partners])


def rank_range(row: Row) -> str:
    if row.rank_range is None:
        return NONE
    best, worst = row.rank_range
    return str(best) if best == worst else f"{best}–{worst}"


def rank(row: Row) -> str:
    spread = rank_range(row)
    return spread if spread == str(row.rank) else f"{row.rank} ({spread})"


def rerun(found: Rerun) -> str:
    text = (
        f"A maintainer's re-run on {found.episodes} private targets scored {number(found.score)} "
        f"(95% interval {span(found.ci95)}) by {judge(found.judge)}"
        + ("." if found.agrees else ", clearly below this entry.")
    )
    if found.left_out:
        text += (
            f" It has no {' or '.join(map(words, found.left_out))} targets. Without those, this "
            f"entry scores {number(found.entry_score)} ({span(found.entry_ci95)})."
        )
    return text


def provisional(row: Row) -> str:
    return provisional_notice(row.summary) if row.scores else ""


def all_options(entry: Entry) -> str:
    """What tells entries of the same players apart."""
    chosen = [f"{words(name)} {value}" for name, value in entry.variant.items()]
    return "; ".join(filter(None, [*(options(entry, role, 80) for role in entry.players), *chosen]))


def options(entry: Entry, role: str, longest: int = 2000) -> str:
    """A player's decoding settings."""
    text = ", ".join(
        f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in entry.players[role].get("options", {}).items()
    )
    return text if len(text) <= longest else text[: longest - 1] + "…"


def words(name: str) -> str:
    return name.replace("_", " ")
