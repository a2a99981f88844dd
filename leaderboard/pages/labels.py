"""How the board's own facts are worded, the same in the terminal and on its pages."""

import json

from irg_bench.games.registry import get_game
from irg_bench.report.formatting import NONE, judge_label, number, provisional_notice, span
from leaderboard.ranking import Row
from leaderboard.records import Conditions, Entry, JudgeLabel, Rerun

SHIPPED = "irg-bench"


def judge(label: JudgeLabel) -> str:
    return judge_label(label.model_dump())


def conditions(given: Conditions) -> str:
    settings = [f"{words(name)} {value}" for name, value in given.settings.items()]
    return (
        f"{given.game.capitalize()}, {given.on_track.name} track, on {given.dataset}, "
        f"{given.split} (content {given.content_hash[:10]}); "
        f"{', '.join([*settings, *_partners(given, 200)])} "
        f"(prompts {given.prompts_hash[:10] or 'of its own'})"
    )


def table_name(given: Conditions) -> str:
    """What tells a board's current tables apart."""
    game = get_game(given.game)
    parts = [given.game.capitalize()]
    if len(game.tracks) > 1:
        parts.append(f"{given.on_track.name} track")
    if given.dataset != SHIPPED:
        parts.append(f"on {given.dataset}")
    parts += [f"{name} {given.settings[name]}" for name in game.ranking.table_settings]
    parts += _partners(given, 80)
    if given.prompts_hash != game.prompts_hash:
        parts.append("other prompts")
    return ", ".join(parts)


def _partners(given: Conditions, longest: int) -> list[str]:
    # The stored text repeats the archive's claim. Only a row says that it was reproduced.
    return [
        f"{role} {name.replace('(baseline, ', '(')[:longest]}"
        for role, name in given.partners.items()
    ]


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
