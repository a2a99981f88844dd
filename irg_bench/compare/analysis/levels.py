"""Short names that tell players apart, and the order of a setting's values."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, get_args

from irg_bench.compare.analysis.conditions import PROMPTS, Level
from irg_bench.games.game import Game
from irg_bench.io.files import digest
from irg_bench.runs.manifest import Manifest, player_label

_LONGEST_VALUE = 20
_MOST_DETAILS = 2
_STANDARD = "standard"


def player_labels(manifests: Iterable[Manifest], role: str) -> dict[str, str]:
    """Return a distinct label for each player of `role`, by the digest of its identity."""
    playing = [manifest for manifest in manifests if role in manifest.players]
    players = {digest(m.players[role]): m.players[role] for m in playing}
    from_grids = sorted(
        (m.labels[role], digest(m.players[role])) for m in playing if role in m.labels
    )
    given = {key: label for label, key in reversed(from_grids)}
    labels = {key: given.get(key) or _label(own, players.values()) for key, own in players.items()}
    taken = list(labels.values())
    return {
        key: player_label(
            {**players[key], "name": label + f" #{key[:6]}" * (taken.count(label) > 1)}
        )
        for key, label in labels.items()
    }


def label_legend(manifests: Collection[Manifest], role: str) -> dict[str, str]:
    """Return the name of each player that a grid file labelled, by its label as it is shown."""
    shown = player_labels(manifests, role)
    players = [m.players[role] for m in manifests if role in m.labels and role in m.players]
    return {shown[digest(player)]: player["name"] for player in players}


def prompt_labels(manifests: Iterable[Manifest]) -> dict[str, str]:
    """Return a distinct label for each prompts hash: the folder's name, or else the hash."""
    names: dict[str, str] = {}
    for manifest in sorted(manifests, key=lambda manifest: manifest.prompts_name or ""):
        own = (manifest.prompts_name or "own") if manifest.prompts else _STANDARD
        names.setdefault(manifest.prompts_hash, own)
    taken = list(names.values())
    if set(taken) == {_STANDARD}:
        return {hash: hash[:10] for hash in names}
    return {hash: name + f" #{hash[:6]}" * (taken.count(name) > 1) for hash, name in names.items()}


def level_order(game: Game[Any], levels: Mapping[str, Level]) -> list[tuple[int, bool, Level]]:
    """A key that sorts each setting's words as the game lists them."""
    listed = {name: get_args(own.annotation) for name, own in game.settings.model_fields.items()}
    listed[PROMPTS] = (_STANDARD,)
    return [
        (words.index(level) if level in words else len(words), isinstance(level, str), level)
        for name, level in levels.items()
        for words in [listed.get(name, ())]
    ]


def _label(player: Mapping[str, Any], players: Collection[Mapping[str, Any]]) -> str:
    name = player["name"]
    clashes = any(p["name"] != name and _short(p["name"]) == _short(name) for p in players)
    details = _details(dict(_flat(player)), [dict(_flat(p)) for p in players if p["name"] == name])
    return str(name if clashes else _short(name)) + (f" [{details}]" if details else "")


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
