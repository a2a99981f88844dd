"""Reading submission.json, and finding the game and the targets that it names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from pydantic import ValidationError

from irg_bench.archive.format import (
    FORMAT_VERSION,
    HEADER,
    MAX_HEADER_BYTES,
    Conditions,
    DatasetRecord,
    Header,
    Submission,
)
from irg_bench.archive.problems import Fault, Problems, one_line, quoted
from irg_bench.archive.records import checked, parse_object
from irg_bench.archive.standard import SHIPPED_SPLITS, shipped_targets
from irg_bench.archive.zips import Members
from irg_bench.errors import InputError, check_format_version
from irg_bench.games.game import Game
from irg_bench.games.registry import get_game
from irg_bench.games.settings import Settings
from irg_bench.players.player import Baseline
from irg_bench.runs.folder import ids_hash
from irg_bench.runs.manifest import Dataset, Manifest, Selection
from irg_bench.targets.target import TargetSet

#: A board's targets, or what `--targets` takes; None for the shipped release.
OwnTargets: TypeAlias = TargetSet | str | None


@dataclass(frozen=True)
class Table:
    """All that is needed to replay an episode."""

    game: Game[Any]
    settings: Settings
    seed: int
    targets: TargetSet
    #: The baselines that decide an entry's table. Their replies are checked, since they can be.
    partners: Mapping[str, Baseline]


def read_header(
    members: Members, targets: OwnTargets, problems: Problems
) -> tuple[Header | None, Table | None]:
    """Each is None if its part is wrong. A bad name does not keep the episodes from a replay."""
    try:
        value = parse_object(members.read(HEADER, MAX_HEADER_BYTES))
    except Fault as fault:
        problems.add(HEADER, fault)
        return None, None
    try:
        check_format_version(value.get("format_version"), FORMAT_VERSION, "It")
    except InputError as error:
        problems.add(HEADER, error)
        if type(value.get("format_version")) is int and value["format_version"] > FORMAT_VERSION:
            raise problems.refusal() from None  # today's rules would misjudge the rest
    header = checked(Header, {**value, "format_version": FORMAT_VERSION}, HEADER, problems)
    try:
        conditions = Conditions.model_validate(value)
        game = get_game(conditions.game)
    except ValidationError:
        return header, None
    except InputError as error:
        problems.add(HEADER, error)
        return header, None
    players, settings = value.get("players"), _settings(game, conditions.settings, problems)
    cast = game.cast(settings) if settings else game.roles
    if isinstance(players, dict) and players.keys() != cast.keys():
        roles = ", ".join(cast)
        problems.add(HEADER, f"players must be exactly {roles}, not {quoted(list(players))}.")
    own = _targets(game, conditions.dataset, targets, problems)
    if not (settings and own):
        return header, None
    partners = dict(_partners(game, header)) if header else {}
    return header, Table(game, settings, conditions.seed, own, partners)


def _partners(game: Game[Any], header: Header) -> Iterator[tuple[str, Baseline]]:
    for role in header.players.keys() & set(game.ranking.table_roles):
        player = header.players[role]
        baseline = game.roles[role].baselines.get(player.name)
        if baseline and player.versions.get("version") == baseline.version:
            yield role, baseline


def _settings(game: Game[Any], given: Mapping[str, Any], problems: Problems) -> Settings | None:
    try:
        settings: Settings = game.settings.of(given)
    except InputError as error:
        # It reports only the first fault, so ask about each setting alone.
        faults = []
        for name, value in given.items():
            try:
                game.settings.of({name: value})
            except InputError as own:
                faults.append(own)
        for fault in faults or [error]:
            problems.add(HEADER, one_line(str(fault), 300))
        return None
    return settings


def _targets(
    game: Game[Any], stated: DatasetRecord, targets: OwnTargets, problems: Problems
) -> TargetSet | None:
    if isinstance(targets, str):
        targets = game.load_targets(targets, stated.split)
    if targets is None:
        split = stated.split if stated.split in SHIPPED_SPLITS else SHIPPED_SPLITS[0]
        targets = shipped_targets(game.config, split)
    if stated.content_hash == targets.content_hash:
        return targets
    problems.add(
        HEADER,
        f"The run was played on other targets (split {quoted(stated.split)}, content hash "
        f"{stated.content_hash[:12]}) than the board's ({targets.name}, {targets.split}, "
        f"{targets.content_hash[:12]}), so it cannot be rescored. Play on the board's targets; "
        "to pack a private re-run, name its set with --targets.",
    )
    return None


def manifest_of(header: Header, table: Table, ids: list[str]) -> Manifest:
    players = {}
    for name, role in table.game.cast(table.settings).items():
        player = header.players[name]
        # Told by the name, so that a baseline cannot shed its label nor a model borrow it.
        baseline = player.name in role.baselines
        options = {} if baseline else {"options": player.options}
        versions = {key: value for key, value in player.versions.items() if key != "options"}
        players[name] = {**versions, **options, "name": player.name, "baseline": baseline}
    targets = table.targets
    return Manifest(
        irg_bench_version=header.harness or "",
        created="",
        game=table.game.name,
        settings=table.settings.model_dump(mode="json"),
        prompts_hash=header.prompts_hash or "",
        seed=header.seed,
        dataset=Dataset.of(targets),
        selection=Selection(category=[], limit=None, ids_hash=ids_hash(ids)),
        players=players,
    )


def submission_of(header: Header, game: Game[Any]) -> Submission:
    players = header.players
    roles = [role for role in game.roles if role in players]
    return Submission(
        names={role: players[role].display_name or players[role].name for role in roles},
        trained_on_data=header.trained_on_data,
        judge_used=header.judge_used,
        notes=header.notes,
    )
