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
from dataset_builder.parts import FORMAT_VERSION, Part, write_part
from dataset_builder.preferences import LOCAL_FOLDER, Preferences, build_preferences
from dataset_builder.target_rows import COLUMNS, CONFIGS, PER_CATEGORY, Row, TargetRows
from irg_bench.errors import InputError, as_known, check_format_version, unknown
from irg_bench.io.files import cache_dir, digest, write_atomic
from irg_bench.targets.release import dataset_path

#: Passes a split's rows on, given its config and name, and their number.
Progress: TypeAlias = Callable[[Iterable[Row], str, int], Iterable[Row]]

_SCRATCH = ".irg-build"
#: The other games' configs. Each is a module of this package with `COLUMNS` and `splits(seed)`.
_GAME_CONFIGS = ("structures", "grounding")
_FOLDERS = (*CONFIGS, *_GAME_CONFIGS, "preferences", LOCAL_FOLDER)
_OUR_FILE = re.compile(r"(train|validation|dev|test)-.*-[0-9a-f]{12}\.parquet")


def build_dataset(
    out: Path,
    *,
    seed: int | None = None,
    train: int = 0,
    configs: Sequence[str] = (),
    preferences: Sequence[str] = (),
    progress: Progress = lambda rows, split, count: rows,
) -> list[Part]:
    """Builds the release, or a fresh set for a seed, in place of an earlier build in `out`.

    With no `configs`, every config is built.
    """
    known = (*CONFIGS, *_GAME_CONFIGS)
    chosen = [as_known(config, known) for config in configs] or known
    if strange := [config for config in chosen if config not in known]:
        raise unknown("config", strange[0], known)
    if train and not set(chosen) & set(CONFIGS):
        raise InputError(f"--train needs one of the configs {' and '.join(CONFIGS)}.")
    changed = seed is not None or train or configs or preferences
    if changed and out.resolve() == Path(dataset_path()):
        raise InputError(f"{out} holds the shipped release. Choose another folder for --out.")
    with _workspace(out) as scratch:
        # First, so that a mistyped source is refused before minutes of drawing.
        votes = (
            build_preferences(preferences, scratch, seed or 0) if preferences else Preferences(())
        )
        parts: list[Part] = []
        for config in (config for config in known if config in chosen):
            if config in CONFIGS:
                parts += _picture_parts(scratch, config, seed, train, progress)
            else:
                parts += game_parts(scratch, config, seed)
        parts += preference_parts(votes)
        _install(scratch, out, parts, card_text(parts, seed, votes))
        if seed is None:
            # The licences of some real pictures require these texts to be distributed with them.
            for text in Path(__file__).with_name("licenses").iterdir():
                write_atomic(out / "licenses" / text.name, text.read_bytes())
    return parts


def _picture_parts(
    folder: Path, config: str, seed: int | None, train: int, progress: Progress
) -> Iterator[Part]:
    rows = TargetRows(seed, config)
    splits = {split: (rows.held_out(split), rows.count(split)) for split in PER_CATEGORY}
    if train:
        splits["train"] = rows.train(train), train
    for split, (made, count) in splits.items():
        yield write_part(folder, config, split, COLUMNS, progress(made, f"{config} {split}", count))


def game_parts(folder: Path, config: str, seed: int | None) -> Iterator[Part]:
    module = importlib.import_module(f"dataset_builder.games.{config}")
    for split, rows in module.splits(seed).items():
        yield write_part(folder, config, split, module.COLUMNS, rows)


def differing_from_release(parts: Sequence[Part]) -> list[str]:
    """The configs with a split whose content hash differs from the shipped release's."""
    shipped = (read_notes(Path(dataset_path())) or {}).get("content_hashes", {})
    return sorted(
        {
            part.config
            for part in parts
            if shipped.get(part.config, {}).get(part.split) not in (None, part.content_hash)
        }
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
