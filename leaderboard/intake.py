"""From an archive that has passed its checks to the files of an entry."""

from pathlib import Path

from irg_bench.runs.archive import Archive
from irg_bench.runs.archive.standard import _OPEN_SETTINGS
from irg_bench.runs.manifest import Manifest
from leaderboard.records import Conditions, Entry, Transcript
from leaderboard.store import Record


def entry_id(archive: Archive) -> str:
    return archive.content_id[:16]


def conditions_of(manifest: Manifest) -> Conditions:
    return Conditions(
        game=manifest.game,
        dataset=manifest.dataset.name,
        split=manifest.dataset.split,
        content_hash=manifest.dataset.content_hash,
        prompts_hash=manifest.prompts_hash,
        settings={k: v for k, v in manifest.settings.items() if k not in _OPEN_SETTINGS},
    )


def entry_files(archive: Archive, path: Path, user: str) -> dict[str, Record | Path]:
    id, manifest, said = entry_id(archive), archive.manifest, archive.submission
    conditions = conditions_of(manifest)
    return {
        f"archives/{id}.zip": path,
        f"archives/{id}.episodes.json": Transcript(
            episodes=archive.episodes(), renderings=dict(archive._renderings)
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
