"""Short names that tell players apart, and the order of a setting's values."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

from irg_bench.compare.analysis.conditions import Level
from irg_bench.games.game import Game
from irg_bench.io.files import digest

_LONGEST_VALUE = 20
_MOST_DETAILS = 2


def player_labels(identities: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    """A distinct label for the digest of each distinct identity."""
    players = {digest(identity): identity for identity in identities}
    labels = {}
    for key, player in players.items():
        name = player["name"]
        clashes = any(
            p["name"] != name and _short(p["name"]) == _short(name) for p in players.values()
        )
        namesakes = [dict(_flat(p)) for p in players.values() if p["name"] == name]
        details = _details(dict(_flat(player)), namesakes)
        labels[key] = (name if clashes else _short(name)) + (f" [{details}]" if details else "")
    taken = list(labels.values())
    return {
        key: label
        + (f" #{key[:6]}" if taken.count(label) > 1 else "")
        + (" (baseline)" if players[key]["baseline"] else "")
        for key, label in labels.items()
    }


def level_order(game: Game[Any], levels: Mapping[str, Level]) -> list[tuple[int, bool, Level]]:
    """A key that sorts each setting's words as the game lists them."""
    listed = {name: get_args(own.annotation) for name, own in game.settings.model_fields.items()}
    return [
        (words.index(level) if level in words else len(words), isinstance(level, str), level)
        for name, level in levels.items()
        for words in [listed.get(name, ())]
    ]


def _short(name: str) -> str:
    """Without the owner or folder: hf:Owner/Model becomes hf:Model."""
    return re.sub(r"[^:]*/(?=[^/])", "", name)


def _details(own: Mapping[str, Any], namesakes: list[dict[str, Any]]) -> str:
    differing = [k for k in sorted(own) if any(n.get(k) != own[k] for n in namesakes)]
    # An option that the user chose says more than a hash that follows from it.
    differing.sort(key=lambda key: _is_hash(own[key]))
    return ", ".join(f"{key}={_shown(own[key])}" for key in differing[:_MOST_DETAILS])


def _flat(facts: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in facts.items():
        if isinstance(value, Mapping):
            yield from _flat(value, within if key == "options" else f"{within}{key}.")
        elif value is not None:
            yield within + key, value


def _is_hash(value: object) -> bool:
    return bool(re.fullmatch(r"(\w+:)?[0-9a-f]{16,}", str(value)))


def _shown(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    if _is_hash(value):
        return text.rpartition(":")[2][:7]
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"
