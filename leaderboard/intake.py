"""From an archive that has passed its checks to the files of an entry."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from irg_bench.archive import Archive
from leaderboard.records import Conditions, Entry, Transcript
from leaderboard.store import Record


def entry_id(archive: Archive) -> str:
    return archive.content_id[:16]


def _conditions(archive: Archive) -> Conditions:
    manifest, game = archive.manifest, archive.game
    return Conditions(
        game=manifest.game,
        track=game.track_of(manifest.dataset.config).name,
        dataset=manifest.dataset.name,
        split=manifest.dataset.split,
        content_hash=manifest.dataset.content_hash,
        prompts_hash=manifest.prompts_hash,
        settings={
            k: v for k, v in manifest.settings.items() if k not in game.ranking.open_settings
        },
        partners={
            r: _partner(p) for r, p in manifest.players.items() if r in game.ranking.table_roles
        },
    )


def _partner(player: Mapping[str, Any]) -> str:
    if player["baseline"]:
        return f"{player['name']} (baseline, version {player.get('version', 'not stated')})"
    options = [f"{k}={json.dumps(v, sort_keys=True)}" for k, v in sorted(player["options"].items())]
    return ",".join([player["name"], *options])


def entry_files(archive: Archive, path: Path, user: str) -> dict[str, Record | Path]:
    id, manifest, said = entry_id(archive), archive.manifest, archive.submission
    conditions = _conditions(archive)
    return {
        f"archives/{id}.zip": path,
        f"archives/{id}.episodes.json": Transcript(
            episodes=archive.episodes(), renderings=dict(archive.renderings)
        ),
        f"entries/{id}.json": Entry(
            id=id,
            user=user,
            conditions=conditions,
            variant={k: v for k, v in manifest.settings.items() if k not in conditions.settings},
            players=manifest.players,
            names=dict(said.names),
            trained_on_data=said.trained_on_data,
            judge_used=said.judge_used,
            notes=said.notes,
            unranked_because=archive.unranked_because,
        ),
    }
