"""What a SOURCE names: a published study, NAME=PATH, or a path whose contents tell."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from dataset_builder.preferences.archive import members
from dataset_builder.preferences.bapps import bapps_subsets, read_bapps
from dataset_builder.preferences.dot_patterns import DOT_PATTERNS
from dataset_builder.preferences.letters import LETTERS
from dataset_builder.preferences.materials import MATERIALS
from dataset_builder.preferences.nights import is_nights, read_nights
from dataset_builder.preferences.objects import OBJECTS
from dataset_builder.preferences.own_tables import read_own_table
from dataset_builder.preferences.scatterplots import SCATTERPLOTS
from dataset_builder.preferences.splits import Contents, assign_splits, shuffle_sides, without_leaks
from dataset_builder.preferences.steerability import is_steerability, read_steerability
from dataset_builder.preferences.stored import read_stored, stored_files
from irg_bench.errors import InputError, unknown
from irg_bench.io import tables
from irg_bench.judges.calibration.triplets import SPLITS, Triplet
from irg_bench.people.voting import results

REPOSITORIES = {r.name: r for r in (LETTERS, MATERIALS, SCATTERPLOTS, DOT_PATTERNS, OBJECTS)}
#: Each reads a study from a path, or downloads it.
_PUBLISHED: dict[str, Callable[[Path | None], list[Triplet]]] = {
    **{name: repository.load for name, repository in REPOSITORIES.items()},
    "steerability": read_steerability,
}
_LOCAL_ONLY: dict[str, Callable[[Path], list[Triplet]]] = {
    "bapps": read_bapps,
    "nights": read_nights,
}
_TABLES = tables.SUFFIXES | tables.OTHER_SUFFIXES
_USUAL_STEMS = ("triplets", "ratings", "votes")


def load_source(source: str, *, seed: int = 0, spanning: bool = False) -> list[Triplet]:
    """A source's triplets, with splits that share no image and sides in random order.

    `spanning` adds the triplets whose images lie in different splits, with split None. They may
    be used to measure a judge only if it was fitted on none of this source.
    """
    return load_sources([source], seed=seed, spanning=spanning)


def load_sources(sources: Sequence[str], *, seed: int = 0, spanning: bool = False) -> list[Triplet]:
    """As `load_source`, and no image is in two splits even if several sources hold it."""
    contents = Contents()
    triplets: list[Triplet] = []
    for source in sources:
        found = _load(str(source), seed, contents)
        if not found:
            raise InputError(
                f"{source} gives no triplets. It needs votes, or ratings of one image against two "
                "others that differ by a fifth of the scale."
            )
        if twice := {t.source for t in found} & {t.source for t in triplets}:
            raise InputError(
                f"Two sources are named {min(twice)!r}. Give each once, and name a table of your "
                "own with NAME=PATH."
            )
        triplets += found
    triplets = without_leaks(triplets, contents)
    if not spanning:
        _note_losses(triplets)
    return [t for t in triplets if spanning or t.split]


def _load(source: str, seed: int, contents: Contents) -> list[Triplet]:
    if source in _PUBLISHED:
        found = _PUBLISHED[source](None)
    else:
        name, path = _parse(source)
        # A built dataset is read as it was published, whatever the seed.
        if stored_files(path):
            return read_stored(path)
        found = _read(path, name)
    return shuffle_sides(assign_splits(found, seed, contents), seed)


def _parse(source: str) -> tuple[str | None, Path]:
    named = re.fullmatch(r"([\w.-]+)=(.*)", source)
    name, location = named.groups() if named and not Path(source).exists() else (None, source)
    path = Path(location).expanduser()
    if not location or not path.exists():
        if source in _LOCAL_ONLY:
            raise InputError(f"Download and unpack {source} yourself, then give {source}=PATH.")
        if re.fullmatch(r"[\w-]+", source):
            raise unknown("preference source or path", source, [*_PUBLISHED, *_LOCAL_ONLY])
        raise InputError(f"There is no file or folder {location!r}.")
    return name, path


def _read(path: Path, name: str | None) -> list[Triplet]:
    read = (_PUBLISHED | _LOCAL_ONLY).get(name or "")
    return read(path) if read else _recognise(path, name)


def _recognise(path: Path, name: str | None) -> list[Triplet]:
    if results.is_study(path):
        return [replace(t, source=name or t.source) for t in results.triplets(path)]
    if is_nights(path):
        return read_nights(path)
    if is_steerability(path):
        return read_steerability(path)
    if path.is_dir() and bapps_subsets(path):
        return read_bapps(path)
    if path.is_file() and path.suffix.lower() in {*_TABLES, ".txt"}:
        return _read_table(path, name)
    inside = sorted(p for p in path.glob("[!.~]*") if p.suffix.lower() in _TABLES)
    usual = [p for p in inside if p.stem.lower() in _USUAL_STEMS]
    if len(usual) == 1:
        return _read_table(usual[0], name)
    for member, _, _ in members(path):
        for repository in REPOSITORIES.values():
            if repository.is_marked_by(member):
                return repository.load(path)
    if len(inside) == 1:
        return _read_table(inside[0], name)
    if inside:
        raise InputError(f"{path} holds {', '.join(p.name for p in inside)}. Name one table.")
    raise InputError(
        f"{path} is not a preference source. Give a triplet or rating table, a study's folder, a "
        f"built dataset, an unpacked BAPPS or NIGHTS, or the archive of {', '.join(REPOSITORIES)}."
    )


def _read_table(path: Path, name: str | None) -> list[Triplet]:
    telling = path.absolute().parent.name if path.stem.lower() in _USUAL_STEMS else path.stem
    return read_own_table(path, name or telling or path.stem)


def _note_losses(triplets: Sequence[Triplet]) -> None:
    counts = Counter((t.source, t.split) for t in triplets)
    for source, total in Counter(t.source for t in triplets).items():
        # For the published studies the loss is by design, and in the docs.
        if (lost := counts[source, None]) and source not in REPOSITORIES:
            warnings.warn(
                f"{lost} of the {total} triplets of {source} are left out, because their images "
                "lie in different splits.",
                stacklevel=1,
            )
        if empty := [split for split in SPLITS if not counts[source, split]]:
            warnings.warn(f"{source} has no triplets for {' or '.join(empty)}.", stacklevel=1)
