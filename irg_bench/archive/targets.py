"""Finding the target set that an archive was played on, by its content hash."""

import contextlib
import threading
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from irg_bench.archive.problems import Fault, quoted
from irg_bench.errors import InputError
from irg_bench.games.game import Game
from irg_bench.games.tracks import Track
from irg_bench.targets.target import TargetSet

#: Loaded targets, or what `--targets` takes. None is the game's own.
Source: TypeAlias = TargetSet | str | None

_RANKED_SPLIT = "test"


@dataclass(frozen=True)
class Found:
    targets: TargetSet
    #: The split that a board ranks: `test` where the source has one.
    ranked_split: str


class KnownTargets:
    """A board's own target sets, then the shipped release. Each is loaded once."""

    def __init__(self, *own: Source) -> None:
        self._sources = [*filter(None, own), None]
        self._loaded: dict[object, TargetSet] = {}
        self._found: dict[object, Found] = {}
        self._lock = threading.Lock()

    def find(self, game: Game[Any], track: Track, split: str, content_hash: str) -> Found:
        """Raises `Fault`, which lists the known sets, if none has this hash."""
        with self._lock:  # a page asks for many pictures at once
            if (key := (game.name, track.name, content_hash)) not in self._found:
                self._found[key] = self._search(game, track, split, content_hash)
            return self._found[key]

    def _search(self, game: Game[Any], track: Track, split: str, content_hash: str) -> Found:
        known, failures = [], []
        for source in self._sources:
            try:
                splits = self._splits(source, game, track, split)
            except InputError as error:
                failures.append(str(error))
                continue
            for targets in splits:
                if targets.content_hash == content_hash:
                    return Found(replace(targets, config=track.config), splits[0].split)
            known += splits
        listed = "; ".join(f"{t.name}, {t.split}, {t.content_hash[:12]}" for t in known)
        raise Fault(
            f"The run was played on other targets (split {quoted(split)}, content hash "
            f"{content_hash[:12]}) than those known for the {track.name} track ({listed}), so it "
            "cannot be rescored. Give its targets with --targets, both to irg pack and to the "
            "board (irg leaderboard add or serve)." + "".join(f" {text}" for text in failures[:1])
        )

    def _splits(self, source: Source, game: Game[Any], track: Track, split: str) -> list[TargetSet]:
        """The source's test split and the stated one. If it has neither, its default."""
        if isinstance(source, TargetSet):
            return [source]

        def load(name: str | None) -> TargetSet:
            if (key := (source, game.name, track.name, name)) not in self._loaded:
                self._loaded[key] = game.load_targets(source, name, track)
            return self._loaded[key]

        found = []
        for name in dict.fromkeys([_RANKED_SPLIT, split.lower()]):
            with contextlib.suppress(InputError):
                found.append(load(name))
        return found or [load(None)]
