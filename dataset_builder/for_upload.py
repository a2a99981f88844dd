"""The dataset as it is published: the shipped targets, and the redistributable votes."""

import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow.parquet as pq
import yaml

from dataset_builder.assembly import preference_parts
from dataset_builder.card import CARD, card_text
from dataset_builder.parts import Part
from dataset_builder.preferences import build_preferences
from irg_bench.io.files import write_atomic
from irg_bench.targets.release import dataset_path


def write_for_upload(out: Path, sources: Sequence[str], name: str) -> None:
    """The targets are copied and never redrawn, so their hashes are those of every install."""
    release = Path(dataset_path())
    shutil.copytree(
        release, out, ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile
    )
    # What may not be republished is written elsewhere, so that no slip can upload it.
    with tempfile.TemporaryDirectory() as scratch:
        built = build_preferences(sources, Path(scratch), seed=0)
        votes = built.republishable()
        for file in votes.files:
            (out / file.path).parent.mkdir(exist_ok=True)
            shutil.move(Path(scratch, file.path), out / file.path)
    for source in built.credits:
        if not source.republish:
            count = sum(source.rows.values())
            message = f"Left out {count} triplets of {source.source}: they may not be republished."
            warnings.warn(message, stacklevel=2)
    card = card_text([*_shipped_parts(release), *preference_parts(votes)], None, votes)
    write_atomic(out / CARD, card.replace("path/to/this/folder", name).encode())


def _shipped_parts(release: Path) -> Iterator[Part]:
    header = yaml.safe_load((release / CARD).read_text(encoding="utf-8").split("---\n")[1])
    for config in header["configs"]:
        hashes = header["irg_bench"]["content_hashes"][config["config_name"]]
        for files in config["data_files"]:
            yield Part(
                config=config["config_name"],
                split=files["split"],
                paths=tuple(files["path"]),
                rows=sum(pq.read_metadata(release / path).num_rows for path in files["path"]),
                content_hash=hashes[files["split"]],
            )
