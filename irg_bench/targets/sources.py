"""Telling what `--targets` names, and reading it."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from irg_bench import images
from irg_bench.errors import InputError
from irg_bench.targets.dataset_rows import NoImagesError, read_data_files, read_dataset
from irg_bench.targets.entries import Entry, as_text, make_targets, notice, some
from irg_bench.targets.image_folders import (
    CONVERT,
    TABLE_SUFFIXES,
    UNSUPPORTED,
    read_images,
    read_listed_images,
)
from irg_bench.targets.layouts import DATA_SUFFIXES, WHOLE, choose_split, find_layout
from irg_bench.targets.release import dataset_path
from irg_bench.targets.target import TargetSet
from irg_bench.targets.tree import Tree, local_tree, suffix, unzipped

if TYPE_CHECKING:
    import datasets

TargetSource: TypeAlias = "str | os.PathLike[str] | datasets.Dataset | None"
#: Reads a file or folder of a kind that one game knows, and gives None for any other.
Reader: TypeAlias = Callable[[Path], Sequence[Entry] | None]

#: The name of the shipped targets.
RELEASE_NAME = "irg-bench"
#: The configs whose targets are one picture each. Any dataset of pictures can stand in for them.
_PICTURES = ("targets", "frontier")
_FILE_SUFFIXES = images.SUFFIXES | DATA_SUFFIXES | TABLE_SUFFIXES | {".zip"}


def load_targets(
    source: TargetSource,
    *,
    config: str = "targets",
    split: str | None = None,
    reader: Reader | None = None,
) -> TargetSet:
    """The targets of one split. None is the shipped release; docs/own-targets.md has the rest."""
    if source is None:
        return _shipped(config, split)
    if not isinstance(source, str | os.PathLike):
        return _from_memory(source, config, split)
    text, chosen = os.fspath(source), None
    if not text.strip():
        raise InputError("--targets is empty. Name a folder or a dataset, or leave it out.")
    if not _exists(text) and (marked := re.fullmatch(r"(.{2,}):([\w.-]+)", text)):
        text, chosen = marked.groups()
    path = Path(text).expanduser()
    if not _exists(text):
        on_hub = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", text) and suffix(text) not in _FILE_SUFFIXES
        if not on_hub or not isinstance(source, str):
            raise InputError(
                f"There is no file or folder {os.fspath(source)}. A Hub dataset is owner/name."
            )
        from irg_bench.targets.hub_datasets import hub_tree

        return _from_tree(hub_tree(text), text, config, split, chosen)
    name = as_text(path.resolve().name)
    if (path / "run.json").exists():
        raise InputError(f"{path} is a run folder. Give the targets that it was played on.")
    if reader and not chosen and (own := reader(path)) is not None:
        tree = replace(local_tree(path.parent, []), shown=str(path))
        return _finish(
            own, tree, name if path.is_dir() else name.split(".")[0], config, WHOLE, split
        )
    if path.is_dir():
        return _from_tree(local_tree(path), name, config, split, chosen)
    if suffix(text) in UNSUPPORTED:
        raise InputError(f"{path} is in a format that cannot be read. {CONVERT}")
    tree = local_tree(path.parent, [path.name])
    if suffix(text) in {*TABLE_SUFFIXES, ".txt"}:
        entries = read_listed_images(tree, path.name)
        return _finish(entries, tree, as_text(path.stem), config, WHOLE, split)
    if suffix(text) not in _FILE_SUFFIXES:
        raise InputError(f"{path} is not an image, a table of images, a parquet or a zip file.")
    return _from_tree(tree, as_text(path.stem), config, split, chosen)


@functools.cache
def _shipped(config: str, split: str | None) -> TargetSet:
    tree = replace(local_tree(Path(dataset_path())), shown=RELEASE_NAME)
    return _from_tree(tree, RELEASE_NAME, config, split, config)


def _exists(text: str) -> bool:
    try:
        return Path(text).expanduser().exists()
    except (OSError, RuntimeError):
        return False


def _from_tree(
    tree: Tree, name: str, config: str, split: str | None, chosen: str | None
) -> TargetSet:
    archives = [n for n in tree.names if suffix(n) == ".zip"]
    if archives and not any(suffix(n) in images.SUFFIXES | DATA_SUFFIXES for n in tree.names):
        # The card names the zip files, not what is in them.
        names = [n for n in tree.names if n != "README.md"]
        tree = unzipped(replace(tree, names=names), archives)
    layout = find_layout(tree, chosen or config, exactly=bool(chosen) or config not in _PICTURES)
    if chosen and not layout.config:
        raise InputError(f"{tree.shown} has no configs, so none named {chosen!r}.")
    unsplit = list(layout.splits) == [WHOLE]
    part = (
        WHOLE if unsplit else choose_split(layout.splits, split, tree.shown, quiet=layout.declared)
    )
    names = layout.splits[part]
    if lacking := sorted(set(names) - set(tree.names)):
        raise InputError(f"{tree.shown} lists files that it does not hold: {some(lacking)}.")
    if shut := [n for n in names if suffix(n) == ".zip"]:
        notice(f"Not opened: {some(shut)} in {tree.shown}. Unpack it if it holds more targets.")
    found = _finish(_entries(tree, names, part), tree, name, config, part, split)
    return replace(found, config=layout.config or config) if chosen else found


def _entries(tree: Tree, names: Sequence[str], split: str) -> list[Entry]:
    data_files = [name for name in names if suffix(name) in DATA_SUFFIXES]
    loose = [name for name in names if suffix(name) in images.SUFFIXES]
    if data_files:
        try:
            entries = read_data_files(tree, data_files)
        except NoImagesError:
            if not loose:
                raise
        else:
            used = {file.name for entry in entries for file in entry.files}
            if unused := [name for name in loose if name not in used]:
                notice(
                    f"The targets of {tree.shown} are the rows of {some(data_files)}. "
                    f"Left out, as no row names them: {some(unused)}."
                )
            return entries
    return read_images(tree, names, split)


def _from_memory(source: Any, config: str, split: str | None) -> TargetSet:
    import datasets

    shown = "The dataset"
    if isinstance(source, datasets.DatasetDict) and source:
        part = choose_split([str(key) for key in source], split, "the dataset", quiet=True)
        source = source[part]
    elif isinstance(source, datasets.Dataset):
        part = str(source.split or WHOLE)
        if part != WHOLE:
            choose_split([part], split, "the dataset", quiet=True)
    if not isinstance(source, datasets.Dataset):
        raise InputError(
            f"The targets are a {type(source).__name__}. Give a path, a Hub id or a "
            "datasets.Dataset; for a streamed dataset, Dataset.from_list(list(stream))."
        )
    tree = replace(local_tree(Path(), []), shown=".")
    entries = read_dataset(source, tree)
    name = source.info.dataset_name or "dataset"
    if config == _PICTURES[0] and source.info.config_name in _PICTURES:
        config = source.info.config_name  # so that the frontier's rows get its protocol
    return _finish(entries, replace(tree, shown=shown), name, config, part, split)


def _finish(
    entries: Sequence[Entry], tree: Tree, name: str, config: str, part: str, split: str | None
) -> TargetSet:
    if not entries:
        raise InputError(f"{tree.shown} holds no targets: no images, and no rows with images.")
    if part == WHOLE:
        by_split = _by_split(entries)
        part = choose_split(by_split, split, tree.shown, quiet=False)
        entries = by_split[part]
    for entry in entries:
        if config in _PICTURES and len(entry.files) != 1:
            raise InputError(
                f"{entry.where} has {len(entry.files) or 'no'} images, and a target is one image. "
                "Correct or remove the row."
            )
    held = set(tree.names)
    tree.expect([f.name for e in entries for f in e.files if not f.embedded and f.name in held])
    targets, content_hash = make_targets(entries)
    return TargetSet(
        name=name, config=config, split=part, content_hash=content_hash, targets=targets
    )


def _by_split(entries: Sequence[Entry]) -> Mapping[str, list[Entry]]:
    """By a `split` column, which all rows must fill if any does."""
    splits = defaultdict(list)
    for entry in entries:
        splits[entry.fields.get("split", "").lower()].append(entry)
    if "" in splits and len(splits) > 1:
        raise InputError(f"{splits[''][0].where} has no split, and others do. Give it one.")
    return {name or WHOLE: found for name, found in splits.items()}
