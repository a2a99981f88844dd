"""Writing the `preferences` config of a dataset, and what its card must say about it."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dataset_builder.preferences.sources import load_sources
from dataset_builder.preferences.stored import LOCAL_FOLDER, OPEN_FOLDER, stored_files, write_file
from irg_bench.errors import InputError
from irg_bench.io.files import digest
from irg_bench.judges.calibration.triplets import SPLITS, Split, Triplet


@dataclass(frozen=True, kw_only=True)
class PreferenceFile:
    #: From the dataset's folder. It holds the content hash, which keeps `datasets`' cache fresh.
    path: str
    split: Split
    source: str
    rows: int
    content_hash: str
    republish: bool
    licenses: tuple[str, ...]
    credits: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class SourceCredit:
    source: str
    #: Triplets in each split.
    rows: dict[Split, int]
    license: str
    credit: str
    republish: bool


@dataclass(frozen=True)
class Preferences:
    """What was written. A card for upload describes `republishable()` alone."""

    files: tuple[PreferenceFile, ...]
    config: str = "preferences"

    def republishable(self) -> "Preferences":
        return Preferences(tuple(file for file in self.files if file.republish))

    @property
    def data_files(self) -> dict[Split, list[str]]:
        """Paths by split, without empty splits, which `load_dataset` would refuse."""
        paths = {split: [f.path for f in self.files if f.split == split] for split in SPLITS}
        return {split: found for split, found in paths.items() if found}

    @property
    def content_hashes(self) -> dict[Split, str]:
        return {
            split: digest(sorted(f.content_hash for f in self.files if f.split == split))
            for split in self.data_files
        }

    @property
    def credits(self) -> list[SourceCredit]:
        by_source = defaultdict(list)
        for file in self.files:
            by_source[file.source, file.republish].append(file)
        return [
            SourceCredit(
                source=source,
                rows={split: sum(f.rows for f in files if f.split == split) for split in SPLITS},
                license="; ".join(sorted({text for f in files for text in f.licenses})),
                credit="; ".join(sorted({text for f in files for text in f.credits})),
                republish=republish,
            )
            for (source, republish), files in by_source.items()
        ]


def build_preferences(sources: Sequence[str], out: Path, seed: int) -> Preferences:
    """Writes a file a source and split under `out`, in place of any that an earlier build wrote."""
    parts: dict[tuple[str, bool, Split], list[Triplet]] = defaultdict(list)
    for triplet in load_sources(sources, seed=seed):
        if triplet.split:
            parts[triplet.source, triplet.republish, triplet.split].append(triplet)
    if sources and not parts:
        raise InputError("No triplet lies within one split. Add sources with more images.")
    out.mkdir(parents=True, exist_ok=True)
    files = []
    # Nothing of an earlier build is touched until every new file is whole.
    with tempfile.TemporaryDirectory(dir=out, prefix=".") as scratch:
        for index, ((source, republish, split), triplets) in enumerate(sorted(parts.items())):
            content_hash = write_file(Path(scratch, str(index)), triplets)
            folder = OPEN_FOLDER if republish else LOCAL_FOLDER
            stem = re.sub(r"[^a-z0-9]+", "_", source.lower())[:40]
            files.append(
                PreferenceFile(
                    path=f"{folder}/{split}-{stem}-{content_hash[:12]}.parquet",
                    split=split,
                    source=source,
                    rows=len(triplets),
                    content_hash=content_hash,
                    republish=republish,
                    licenses=tuple(sorted({t.license or "none stated" for t in triplets})),
                    credits=tuple(sorted({t.credit for t in triplets if t.credit})),
                )
            )
        for _, old in stored_files(out):
            if old.parent != out:
                old.unlink()
        for index, file in enumerate(files):
            (out / file.path).parent.mkdir(exist_ok=True)
            Path(scratch, str(index)).replace(out / file.path)
    return Preferences(tuple(files))
