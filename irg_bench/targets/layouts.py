"""Which files of a dataset make up each config and split.

These are the layouts that `datasets` knows. We read them ourselves because its import takes
seconds, and its cache can answer with a folder's old rows.
"""

import glob
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import yaml

from irg_bench import images
from irg_bench.errors import InputError, as_known, unknown
from irg_bench.targets.entries import notice
from irg_bench.targets.tree import Tree, suffix

#: The split of a source that has none.
WHOLE = "all"
DATA_SUFFIXES = frozenset({".parquet", ".arrow", ".tar"})
_VALIDATION = ("dev", "validation", "valid", "val")
_SPLIT_WORDS = ("test", "testing", "eval", *_VALIDATION, "train", "training")


@dataclass(frozen=True)
class Layout:
    splits: dict[str, list[str]]
    #: By the dataset's card or by `save_to_disk`, and not guessed from the names of files.
    declared: bool = False
    #: The config that the card calls it, if there is a card.
    config: str | None = None


def find_layout(tree: Tree, config: str, *, exactly: bool) -> Layout:
    """Unless `exactly`, a dataset that has no config of that name gives its default one."""
    try:
        return _from_card(tree, config, exactly) or _saved_to_disk(tree) or _by_name(tree, config)
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"The README.md or state.json of {tree.shown} does not list its files properly "
            f"({type(error).__name__}: {cause}). Correct it, or name a parquet file."
        ) from error


def choose_split(known: Collection[str], wanted: str | None, shown: str, *, quiet: bool) -> str:
    """The wanted split; without one, test, or else the next most fit for measuring on."""
    if wanted is not None:
        for name in (as_known(wanted, known), *(_VALIDATION if wanted in _VALIDATION else ())):
            if name in known:
                return name
        if list(known) == [WHOLE]:
            raise InputError(f"{shown} has no splits, so none named {wanted!r}. Leave --split out.")
        raise unknown(f"split of {shown},", wanted, known)
    chosen = next((name for name in _SPLIT_WORDS if name in known), min(known))
    if (others := sorted(set(known) - {chosen})) and not (quiet and chosen == "test"):
        notice(f"Using the {chosen} split of {shown}. --split chooses {' or '.join(others)}.")
    return chosen


def _from_card(tree: Tree, wanted: str, exactly: bool) -> Layout | None:
    if "README.md" not in tree.names:
        return None
    text = tree.path("README.md").read_text("utf-8-sig", errors="replace")
    front = re.match(r"\s*---\s*\n(.*?)\n---", text, re.DOTALL)
    if not front or not re.search(r"(?m)^configs:", front[1]):
        return None
    configs = {str(c.get("config_name", "default")): c for c in yaml.safe_load(front[1])["configs"]}
    if wanted not in configs:
        usual = [name for name, c in configs.items() if c.get("default") or name == "default"]
        if exactly:
            raise unknown(f"config of {tree.shown},", wanted, configs)
        # A build without this track must not pass off its standard targets as the track's.
        if "targets" in configs or (not usual and len(configs) > 1):
            raise InputError(
                f"{tree.shown} has the configs {', '.join(configs)}, and no {wanted}. "
                f"Choose one, as in {tree.shown}:{next(iter(configs))}."
            )
        wanted = (usual or list(configs))[0]
    folder = configs[wanted].get("data_dir") or ""
    listed = configs[wanted].get("data_files")
    if not listed:
        return Layout(_splits_by_name(_matching(tree, folder, "**")), config=wanted)
    if isinstance(listed, list) and isinstance(listed[0], dict):
        listed = {entry["split"]: entry["path"] for entry in listed}
    patterns = listed if isinstance(listed, dict) else {"train": listed}
    splits = {str(split): _matching(tree, folder, paths) for split, paths in patterns.items()}
    return Layout(splits, declared=True, config=wanted)


def _matching(tree: Tree, folder: str, patterns: Any) -> list[str]:
    """A file named outright is listed even if it is absent, so that its lack is an error."""
    found = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        path = posixpath.normpath(posixpath.join(folder, pattern))
        if glob.has_magic(path):
            found |= set(filter(_regex(path).fullmatch, tree.names))
        else:
            found.add(path)
    return sorted(found)


def _regex(pattern: str) -> re.Pattern[str]:
    wildcards = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = re.split(r"(\*\*/|\*\*|\*|\?|\[[\w-]+\])", pattern)
    return re.compile(
        "".join(wildcards.get(p, p) if i % 2 else re.escape(p) for i, p in enumerate(parts))
    )


def _saved_to_disk(tree: Tree) -> Layout | None:
    def read(name: str) -> Any:
        if name not in tree.names:
            raise InputError(f"{tree.shown} lacks {name}. Save the dataset again.")
        return json.loads(tree.path(name).read_bytes())

    def files(folder: str) -> list[str]:
        return [folder + file["filename"] for file in read(f"{folder}state.json")["_data_files"]]

    if "dataset_dict.json" in tree.names:
        return Layout({s: files(f"{s}/") for s in read("dataset_dict.json")["splits"]}, True)
    if {"state.json", "dataset_info.json"} <= set(tree.names):
        return Layout({read("state.json").get("_split") or WHOLE: files("")}, True)
    return None


def _by_name(tree: Tree, config: str) -> Layout:
    own = [n for n in tree.names if n.startswith(f"{config}/") and suffix(n) == ".parquet"]
    return Layout(_splits_by_name(own or tree.names))


def _splits_by_name(names: Sequence[str]) -> dict[str, list[str]]:
    """Splits, if every data file or else every image is in one."""
    telling = [n for n in names if suffix(n) in DATA_SUFFIXES]
    telling = telling or [n for n in names if suffix(n) in images.SUFFIXES]
    if not telling or not all(map(_split_of, telling)):
        return {WHOLE: list(names)}
    known = set(map(_split_of, telling))
    splits = defaultdict(list)
    for name in names:
        if (split := _split_of(name)) and split in known:
            splits[split].append(name)
    return dict(splits)


def _split_of(name: str) -> str | None:
    path = PurePosixPath(name.lower())
    words = list(path.parent.parts)
    # An image called test_1.png says nothing about splits.
    if path.suffix in DATA_SUFFIXES:
        if shard := re.match(r"(\w+)-\d{5}-of-\d{5}", path.name):
            return shard[1]
        words += re.split(r"[-._ \d]", path.name)
    return next((word for word in words if word in _SPLIT_WORDS), None)
