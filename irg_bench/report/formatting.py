"""Formatting a score's figures, the same in the terminal and on the page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from irg_bench.archive.standard import changed_settings
from irg_bench.games.game import Game
from irg_bench.games.tallies import Breakdown
from irg_bench.runs.folder import RunFolder

NONE = "–"
Summary = Mapping[str, Any]


def number(value: float | None) -> str:
    return NONE if value is None else f"{round(value, 1) + 0.0:.1f}"  # + 0.0 turns -0.0 into 0.0


def span(bounds: Sequence[float] | None) -> str:
    return f"{number(bounds[0])} to {number(bounds[1])}" if bounds else NONE


def judge_label(judge: Mapping[str, str]) -> str:
    return f"{judge['name']} ({judge['note']})" if judge["note"] else judge["name"]


def provisional_notice(summary: Summary) -> str:
    if not summary["provisional"]:
        return ""
    return (
        f"Provisional: {summary['unscored']} of {summary['episodes']} episodes are unscored. "
        f"The full score lies between {number(summary['worst_case'])} "
        f"and {number(summary['best_case'])}."
    )


def outcomes(summary: Summary) -> str:
    counts = {**summary["outcomes"], "unfinished": summary["unfinished"]}
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.items() if count)


def measures(game: Game[Any], summary: Summary) -> list[tuple[str, str]]:
    """Those that the episodes say nothing of are left out."""
    return [
        (label, f"{value:.1%}".replace(".0%", "%") if name.startswith("share_") else number(value))
        for name, label in game.presentation.measure_labels.items()
        if (value := summary["measures"].get(name)) is not None
    ]


def breakdowns(
    game: Game[Any], summary: Summary
) -> Iterator[tuple[Breakdown, list[str], list[list[str]]]]:
    """Each of the game's own tables that has rows, with its headings and its cells."""
    for breakdown in game.presentation.breakdowns:
        label, value, count = breakdown.headings
        if rows := summary.get("breakdowns", {}).get(breakdown.name):
            cells = [
                [r["label"], number(r["value"]), span(r["ci95"]), f"{r['count']:,}"] for r in rows
            ]
            yield breakdown, [label, value, "95% interval", count], cells


def setup(folder: RunFolder, summary: Summary) -> list[tuple[str, str]]:
    """What must match for two scores to be compared."""
    manifest, dataset = folder.manifest, folder.manifest.dataset
    settings = ", ".join(f"{name} {value}" for name, value in manifest.settings.items())
    game = folder.game
    track = game.track_of(dataset.config)
    changed = changed_settings(game, manifest.settings, track).keys()
    standard = changed <= {*game.ranking.table_settings} and not manifest.prompts
    own = (
        f"own prompts in {', '.join(sorted(manifest.prompts))}:" if manifest.prompts else "prompts"
    )
    return [
        *((role.capitalize(), manifest.player_label(role)) for role in manifest.players),
        *([("Track", track.name)] if game.tracks[1:] else []),
        (
            "Targets",
            f"{summary['episodes']} of {dataset.size} from {dataset.name}, {dataset.split} "
            f"(content {dataset.content_hash[:10]})",
        ),
        (
            "Protocol",
            f"{settings or 'no settings'} ({'standard' if standard else 'not the defaults'}; "
            f"{own} {manifest.prompts_hash[:10]})",
        ),
        ("Judge", judge_label(summary["judge"])),
    ]


USAGE_COLUMNS = ("Role", "Calls", "Failed", "Tokens in", "Tokens out", "Images", "s a call", "Cost")


def usage_rows(summary: Summary) -> list[list[str]]:
    counts = ("calls", "failed_attempts", "input_tokens", "output_tokens", "images")
    return [
        [
            role,
            *(f"{used[name]:,}" for name in counts),
            number(used["seconds"] / used["calls"] if used["calls"] else None),
            _dollars(used["cost"]) + _unpriced(used.get("unpriced_attempts", 0)),
        ]
        for role, used in summary["usage"].items()
    ]


def _unpriced(attempts: int) -> str:
    """Attempts that brought no reply, such as timeouts, may still have been billed."""
    return f" + {attempts:,} unpriced" if attempts else ""


def _dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:,.2f}" if cost >= 1 else f"${cost:.4f}" if cost else NONE
