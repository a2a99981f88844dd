"""Labels for entries, tables and judges, shared by the terminal and the pages."""

import json
from collections import Counter
from collections.abc import Sequence

from irg_bench.games.registry import get_game
from irg_bench.report.formatting import NONE, judge_label, number, provisional_notice, span
from irg_bench.targets.sources import RELEASE_NAME
from leaderboard.ranking import RankedTable, Row, Standings
from leaderboard.records import Conditions, Entry, JudgeLabel, Rerun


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
    if given.dataset != RELEASE_NAME:
        parts.append(f"on {given.dataset}")
    parts += [f"{name} {given.settings[name]}" for name in game.ranking.table_settings]
    parts += _partners(given, 80)
    if given.prompts_hash != game.prompts_hash:
        is_earlier = game.rules_for(given.prompts_hash).prompts_hash == given.prompts_hash
        parts.append("earlier rules" if is_earlier else "own prompts")
    return ", ".join(parts)


def table_about(given: Conditions) -> str:
    """A sentence on the game and its score, and one on the track if these are its targets."""
    about = get_game(given.game).presentation.about
    return f"{about} {given.on_track.about}" if given.dataset == RELEASE_NAME else about


def table_title(table: RankedTable, standings: Standings) -> str:
    """Its name, and as much more as tells it from the board's other tables."""
    name = table_name(table.conditions)
    alike = {t.conditions.key for t in standings.tables if table_name(t.conditions) == name}
    name += f", set {table.conditions.key[:6]}" * (len(alike) > 1)
    if table.is_under(standings.judge):
        return name
    twins = {t.judge.key for t in standings.tables if t.judge.name == table.judge.name}
    version = f" ({table.judge.version[:12]})" * (len(twins) > 1)
    return f"{name}, under the earlier judge {table.judge.name}{version}"


def menu(rows: Sequence[Row]) -> list[tuple[str, str]]:
    """Each entry's label and id. A label has options only where its players have other entries."""
    titles = Counter(row.entry.title for row in rows)
    several_tables = len({row.entry.conditions.key for row in rows}) > 1
    options = []
    for row in rows:
        entry = row.entry
        parts = [
            f"{row.rank or row.status}. {entry.title}",
            all_options(entry) if titles[entry.title] > 1 else "",
            table_name(entry.conditions) if several_tables else "",
            entry.id[:6],
        ]
        options.append((" · ".join(filter(None, parts)), entry.id))
    return options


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
