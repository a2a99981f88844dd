"""Building a dataset folder: every config's files, then the card that names them."""

import contextlib
import importlib
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeAlias

from filelock import FileLock, Timeout

from dataset_builder.card import CARD, card_text, read_notes
from dataset_builder.categories.photos import recipes
from dataset_builder.parts import FORMAT_VERSION, Part, write_part
from dataset_builder.preferences import LOCAL_FOLDER, Preferences, build_preferences
from dataset_builder.target_rows import COLUMNS, PER_CATEGORY, Row, TargetRows
from irg_bench.errors import InputError, check_format_version
from irg_bench.io.files import cache_dir, digest, write_atomic
from irg_bench.targets.release import dataset_path

#: Passes a split's rows on, given its name and their number.
Progress: TypeAlias = Callable[[Iterable[Row], str, int], Iterable[Row]]

_SCRATCH = ".irg-build"
#: The other games' configs. Each is a module of this package with `COLUMNS` and `splits(seed)`.
_GAME_CONFIGS = ("structures", "grounding")
_FOLDERS = ("targets", *_GAME_CONFIGS, "preferences", LOCAL_FOLDER)
_OUR_FILE = re.compile(r"(train|validation|dev|test)-.*-[0-9a-f]{12}\.parquet")


def build_dataset(
    out: Path,
    *,
    seed: int | None = None,
    train: int = 0,
    preferences: Sequence[str] = (),
    progress: Progress = lambda rows, split, count: rows,
) -> list[Part]:
    """Builds the release, or a fresh set for a seed, in place of an earlier build in `out`."""
    if out.resolve() == Path(dataset_path()) and (seed is not None or train or preferences):
        raise InputError(f"{out} holds the shipped release. Choose another folder for --out.")
    with _workspace(out) as scratch:
        # First, so that a mistyped source is refused before minutes of drawing.
        votes = (
            build_preferences(preferences, scratch, seed or 0) if preferences else Preferences(())
        )
        rows = TargetRows(seed)
        splits = {split: (rows.held_out(split), rows.count(split)) for split in PER_CATEGORY}
        if train:
            splits["train"] = rows.train(train), train
        parts = [
            write_part(scratch, "targets", split, COLUMNS, progress(made, split, count))
            for split, (made, count) in splits.items()
        ]
        for config in _GAME_CONFIGS:
            parts += game_parts(scratch, config, seed)
        parts += preference_parts(votes)
        _install(scratch, out, parts, card_text(parts, seed, recipes() * (seed is None), votes))
        if seed is None:
            # Some photographs are under the LGPL, whose text must travel with them.
            for text in Path(__file__).with_name("licenses").iterdir():
                write_atomic(out / "licenses" / text.name, text.read_bytes())
    return parts


def game_parts(folder: Path, config: str, seed: int | None) -> Iterator[Part]:
    module = importlib.import_module(f"dataset_builder.games.{config}")
    for split, rows in module.splits(seed).items():
        yield write_part(folder, config, split, module.COLUMNS, rows)


def matches_release(parts: Sequence[Part]) -> bool:
    """Whether every split that is shipped was built exactly as it is shipped."""
    shipped = (read_notes(Path(dataset_path())) or {}).get("content_hashes", {})
    built = {(part.config, part.split): part.content_hash for part in parts}
    return bool(shipped) and all(
        built.get((config, split)) == hash
        for config, splits in shipped.items()
        for split, hash in splits.items()
    )


def preference_parts(votes: Preferences) -> Iterator[Part]:
    for split, paths in votes.data_files.items():
        yield Part(
            config=votes.config,
            split=split,
            paths=tuple(paths),
            rows=sum(file.rows for file in votes.files if file.split == split),
            content_hash=votes.content_hashes[split],
        )


@contextlib.contextmanager
def _workspace(out: Path) -> Iterator[Path]:
    """A hidden folder inside `out` to build in. A failed build leaves `out` as it found it."""
    cache_dir().mkdir(parents=True, exist_ok=True)
    lock = FileLock(cache_dir() / f"build-{digest(str(out.resolve()))[:16]}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another build is writing {out}. Wait for it to end.") from None
    with contextlib.ExitStack() as afterwards:
        afterwards.callback(lock.release)
        if out.exists():
            _check_ours(out)
        else:
            out.mkdir(parents=True)
            afterwards.callback(_remove_if_empty, out)
        scratch = out / _SCRATCH
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        afterwards.callback(shutil.rmtree, scratch, ignore_errors=True)
        yield scratch


def _check_ours(out: Path) -> None:
    if not out.is_dir():
        raise InputError(f"{out} is a file. Give --out a new or empty folder.")
    if (notes := read_notes(out)) is not None:
        check_format_version(notes.get("format_version"), FORMAT_VERSION, out / CARD)
        return
    # With no card, only what a killed build leaves behind may be here.
    ours = {out / _SCRATCH, *_our_files(out)}
    for entry in sorted(out.iterdir()):
        for path in entry.iterdir() if entry.name in _FOLDERS and entry.is_dir() else [entry]:
            if path not in ours:
                raise InputError(
                    f"{out} holds {path.relative_to(out)} and is not a dataset that irg-bench "
                    "built. Give --out a new or empty folder."
                )


def _our_files(out: Path) -> list[Path]:
    found = (file for folder in _FOLDERS for file in (out / folder).glob("*.parquet"))
    return [file for file in found if _OUR_FILE.fullmatch(file.name)]


def _install(scratch: Path, out: Path, parts: Sequence[Part], card: str) -> None:
    """Files are named by their contents, so the old build is whole until its card is replaced."""
    paths = [path for part in parts for path in part.paths]
    for path in paths:
        (out / path).parent.mkdir(exist_ok=True)
        (scratch / path).replace(out / path)
    write_atomic(out / CARD, card.encode())
    for stale in set(_our_files(out)) - {out / path for path in paths}:
        stale.unlink()
        _remove_if_empty(stale.parent)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
