"""What a run will be, checked as far as is possible without a key, weights or a folder."""

import difflib
import itertools
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from irg_bench import __version__
from irg_bench.errors import InputError, as_known, unknown
from irg_bench.games.game import Game
from irg_bench.games.prompts import PromptSource
from irg_bench.games.registry import GameSource, load_game
from irg_bench.games.settings import Settings
from irg_bench.games.tracks import Track
from irg_bench.players.limits import check_limits, require_price
from irg_bench.players.player import Player, PlayerSource, make_player
from irg_bench.runs.folder import ids_hash
from irg_bench.runs.manifest import Dataset, Manifest, Selection
from irg_bench.targets import select
from irg_bench.targets.sources import RELEASE_NAME
from irg_bench.targets.target import Target, TargetSet

#: The names that `irg run` and `play` take for every game.
_OPTIONS = frozenset(
    {"out", "config", "game", "track", "targets", "split", "category", "id", "limit", "prompts"}
    | {"seed", "repeats", "judge", "concurrency", "max_calls", "max_cost", "cluster", "players"}
    | {"no_score", "dry_run", "quiet", "help", "progress"}
)


@dataclass(frozen=True)
class Limits:
    """Concurrency, call and cost limits. These may change when a run resumes."""

    concurrency: int | None = None
    max_calls: int | None = None
    max_cost: float | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        _check_whole("--concurrency", self.concurrency, least=1)
        check_limits(self.max_calls, self.max_cost)


@dataclass(frozen=True)
class Plan:
    game: Game[Any]
    settings: Settings
    seed: int
    players: Mapping[str, Player]
    dataset: Dataset
    selection: Selection
    targets: tuple[Target, ...]
    prompts_name: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)

    def manifest(self, identities: Mapping[str, dict[str, Any]]) -> Manifest:
        manifest = Manifest(
            irg_bench_version=__version__,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            game=self.game.name,
            settings=self.settings.model_dump(mode="json"),
            prompts_hash=self.game.prompts_hash,
            prompts=dict(self.game.prompts.changed),
            prompts_name=self.prompts_name if self.game.prompts.changed else None,
            seed=self.seed,
            dataset=self.dataset,
            selection=self.selection,
            players=dict(identities),
            labels=dict(self.labels),
        )
        # As it will be read back, so that a tuple and its stored list compare equal.
        return Manifest.model_validate_json(manifest.model_dump_json())

    def most_calls(self) -> dict[str, tuple[int, int]]:
        """For each role: with every turn played, and with every reply also asked for again."""
        usual: Counter[str] = Counter()
        worst: Counter[str] = Counter()
        for target in self.targets:
            for role, (low, high) in self.game.most_calls(target, self.settings).items():
                usual[role] += low
                worst[role] += high
        return {role: (usual[role], worst[role]) for role in self.players}

    def check(self, limits: Limits) -> None:
        """Raise `InputError` if these players cannot play under `limits`."""
        for role, player in self.players.items():
            if limits.max_cost is not None:
                require_price(role, player)
            if limits.cluster and player.interactive:
                raise InputError(f"A person cannot play the {role} on a cluster. Drop --cluster.")


def make_plan(
    source: GameSource,
    sources: Mapping[str, PlayerSource | None],
    settings: Mapping[str, Any],
    *,
    track: str | None = None,
    targets: Any,
    split: str | None,
    categories: Sequence[str],
    limit: int | None,
    seed: int,
    ids: Sequence[str] = (),
    prompts: PromptSource | None = None,
) -> Plan:
    game = load_game(source).with_prompts(prompts)
    check_names(game)
    _check_whole("--limit", limit, least=1)
    _check_whole("--seed", seed, least=0)
    found = targets
    if not isinstance(found, TargetSet):
        found = game.load_targets(targets, split, game.track(track))
    if track is not None:
        found = _on_track(game, found, game.track(track))
    checked = game.settings_on(game.track_of(found.config), settings)
    given = {role: player for role, player in sources.items() if player is not None}
    for name in given.keys() - game.roles.keys():
        raise unknown(f"role of the {game.name} game,", name, game.roles)
    for name in sorted(given.keys() & set(game.idle(checked))):
        warnings.warn(f"These settings call no {name}, so that player is left out.", stacklevel=2)
    players = {
        name: make_player(given.get(name, role.default), role.kind, role.baselines)
        for name, role in game.cast(checked).items()
    }
    if found.name == RELEASE_NAME:
        _check_ids_elsewhere(game, ids, found)
    chosen = _with_ids(select(found.targets, categories, None if ids else limit), ids, found)
    named = sorted(target.id for target in chosen) if ids else []
    chosen = chosen[:limit]
    for target in chosen:
        game.check(target, checked)
    _check_columns(players, chosen)
    for player in players.values():
        if player.baseline and player.baseline.check:
            player.baseline.check(chosen, checked)
    selection = Selection(
        category=sorted(set(categories)),
        ids=named,
        limit=limit,
        ids_hash=ids_hash([target.id for target in chosen]),
    )
    return Plan(
        game, checked, seed, players, Dataset.of(found), selection, chosen, prompts_name(prompts)
    )


def by_role(
    players: Mapping[str, PlayerSource] | None, **named: PlayerSource | None
) -> dict[str, PlayerSource]:
    """Merge `players` with the players that were given as keywords."""
    sources = dict(players or {})
    for role, source in named.items():
        if source is not None and sources.setdefault(role, source) is not source:
            raise InputError(f"The {role} is given twice, by itself and in players. Give it once.")
    return sources


def check_names(game: Game[Any]) -> None:
    """Refuse a game whose role or setting would be hidden by an option of every run."""
    if taken := sorted(_OPTIONS & {*game.roles, *game.settings.model_fields}):
        raise InputError(
            f"The {game.name} game has a role or setting named {taken[0]}, which is an option of "
            "every run. Rename it."
        )


def as_list(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def prompts_name(prompts: PromptSource | None) -> str | None:
    """The name of a folder of prompts, without the path that leads to it."""
    if prompts is None or isinstance(prompts, Mapping):
        return None
    return Path(prompts).expanduser().resolve().name


def _on_track(game: Game[Any], targets: TargetSet, track: Track) -> TargetSet:
    """A run's track is read from its targets' config, so the two must agree."""
    own = game.track_of(targets.config)
    if own != track and own.config == targets.config:
        raise InputError(
            f"The {targets.config} config of {targets.name} belongs to the {own.name} track, "
            f"not to {track.name}. Choose that track, or other targets."
        )
    return targets if own == track else replace(targets, config=track.config)


def _check_ids_elsewhere(game: Game[Any], ids: Sequence[str], found: TargetSet) -> None:
    """Raise `InputError` for an id that belongs to another of the game's tracks or splits."""
    if absent := {*ids} - {target.id for target in found.targets}:
        for track, split in itertools.product(game.tracks, ("test", "dev")):
            for target in game.load_targets(None, split, track).targets:
                if target.id in absent:
                    raise InputError(f"{target.id} needs --track {track.name} --split {split}.")


def _with_ids(chosen: Sequence[Target], ids: Sequence[str], of: TargetSet) -> tuple[Target, ...]:
    known = [target.id for target in chosen]
    wanted = [as_known(str(name).strip(), known) for name in ids]
    for name in wanted:
        if name not in known:
            close = "".join(
                f" Did you mean {c!r}?" for c in difflib.get_close_matches(name, known, 1)
            )
            raise InputError(
                f"No chosen target of the {of.split} split has the id {name!r}.{close} "
                "Check --split, --track and --category too."
            )
    return tuple(target for target in chosen if not ids or target.id in wanted)


def _check_columns(players: Mapping[str, Player], targets: Sequence[Target]) -> None:
    for role, player in players.items():
        if player.baseline and (column := player.baseline.needs):
            without = [t.id for t in targets if not (getattr(t, column) or "").strip()]
            if without:
                raise InputError(
                    f"The {player.spec.name} {role} reads each target's {column}, and "
                    f"{len(without)} have none (such as {without[0]}). Add a {column} column "
                    f"to the targets' table, or choose another {role}."
                )


def _check_whole(name: str, value: object, least: int) -> None:
    if value is not None and (type(value) is not int or value < least):
        raise InputError(f"{name} must be a whole number from {least} up, not {value!r}.")
