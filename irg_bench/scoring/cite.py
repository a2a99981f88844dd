"""The line that says, in a paper, exactly what a score was measured on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from irg_bench import __version__
from irg_bench.errors import InputError
from irg_bench.games.game import Game
from irg_bench.runs.manifest import Dataset, Manifest
from irg_bench.targets.sources import RELEASE_NAME

_HASH = 10


def cite_line(
    game: Game[Any],
    manifests: Sequence[Manifest],
    judge: Mapping[str, str],
    episodes: int,
    unscored: int = 0,
) -> str:
    """Return the version, track, targets' hash, protocol, judge and episodes of these runs.

    `episodes` is the number for each run. Where the runs differ, every value is given.
    With no manifests, the images were made elsewhere and only the judge is known.
    """
    played = _each(m.irg_bench_version for m in manifests)
    older = f" (played with {played})" if played not in ("", __version__) else ""
    parts = [f"irg-bench {__version__}{older}"]
    if manifests:
        datasets = [m.dataset for m in manifests]
        names = dict.fromkeys(name for m in manifests for name in m.settings)
        settings = (f"{n} {_each(m.settings.get(n) for m in manifests)}" for n in names)
        shipped = all(is_shipped(game, d) for d in set(datasets))
        targets = _each(
            f"{RELEASE_NAME if shipped else d.name} {d.split} {d.content_hash[:_HASH]}"
            for d in datasets
        )
        if episodes < max(d.size for d in datasets):
            targets += f", subset {_each(m.selection.ids_hash[:_HASH] for m in manifests)}"
        prompts = f"prompts {_each(m.prompts_hash[:_HASH] for m in manifests)}"
        parts += [
            f"{game.name}, {_each(game.track_of(d.config).name for d in datasets)} track"
            + ("" if shipped else " with other targets"),
            f"targets {targets}",
            ", ".join([*settings, prompts]),
        ]
    else:
        parts.append("images made elsewhere")
    version = "" if judge["version"] == judge["name"] else f" ({judge['version']})"
    size = max((m.dataset.size for m in manifests), default=episodes)
    count = f"{episodes} of {size}" if episodes < size else str(episodes)
    count += " episode" if size == 1 else " episodes"
    if unscored:
        count += f", {unscored} unscored (provisional)"
    return "; ".join([*parts, f"judge {judge['name']}{version}", count])


def is_shipped(game: Game[Any], dataset: Dataset) -> bool:
    """Whether these are a split of the track's own targets, however they were given."""
    try:
        own = game.load_targets(None, dataset.split, game.track_of(dataset.config))
    except InputError:
        return False
    return own.content_hash == dataset.content_hash


def _each(values: Iterable[object]) -> str:
    return "/".join(dict.fromkeys(map(str, values)))
