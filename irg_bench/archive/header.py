"""Reading submission.json, and finding the game and the targets that it names."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from irg_bench.archive.format import (
    FORMAT_VERSION,
    HEADER,
    MAX_HEADER_BYTES,
    Conditions,
    Header,
    Submission,
)
from irg_bench.archive.problems import Fault, Problems, one_line, quoted
from irg_bench.archive.records import checked, parse_object
from irg_bench.archive.targets import KnownTargets
from irg_bench.archive.zips import Members
from irg_bench.errors import InputError, check_format_version
from irg_bench.games.game import Game
from irg_bench.games.registry import get_game
from irg_bench.games.settings import Settings
from irg_bench.games.tracks import Track
from irg_bench.runs.folder import ids_hash
from irg_bench.runs.manifest import Dataset, Manifest, Selection
from irg_bench.targets.target import TargetSet


@dataclass(frozen=True)
class Setup:
    """All that is needed to replay an episode."""

    game: Game[Any]
    settings: Settings
    seed: int
    targets: TargetSet
    ranked_split: str
    #: The roles whose baseline decides an entry's setup. A reply that is not its own is refused.
    partners: Collection[str]


def read_header(
    members: Members, targets: KnownTargets, problems: Problems
) -> tuple[Header | None, Setup | None]:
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
        game = get_game(conditions.game).rules_for(value.get("prompts_hash"))
        track = game.track(conditions.track)
    except ValidationError:
        return header, None
    except InputError as error:
        problems.add(HEADER, error)
        return header, None
    players, settings = value.get("players"), _settings(game, track, conditions.settings, problems)
    cast = game.cast(settings) if settings else game.roles
    if isinstance(players, dict) and players.keys() != cast.keys():
        roles = ", ".join(cast)
        problems.add(HEADER, f"players must be exactly {roles}, not {quoted(list(players))}.")
    try:
        found = targets.find(game, track, conditions.dataset.split, conditions.dataset.content_hash)
    except Fault as fault:
        problems.add(HEADER, fault)
        return header, None
    if not settings:
        return header, None
    partners = [
        role for role in game.ranking.table_roles if header and _is_current(game, header, role)
    ]
    return header, Setup(
        game, settings, conditions.seed, found.targets, found.ranked_split, partners
    )


def _is_current(game: Game[Any], header: Header, role: str) -> bool:
    """Whether the role's player is named as a baseline, in the version that this release has."""
    player = header.players.get(role)
    baseline = player and game.roles[role].baselines.get(player.name)
    return bool(player and baseline and player.versions.get("version") == baseline.version)


def _settings(
    game: Game[Any], track: Track, given: Mapping[str, Any], problems: Problems
) -> Settings | None:
    try:
        settings: Settings = game.settings_on(track, given)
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


def manifest_of(header: Header, setup: Setup, ids: list[str]) -> Manifest:
    players = {}
    for name, role in setup.game.cast(setup.settings).items():
        player = header.players[name]
        # Only a claim, made by the name. A board shows it after reproducing the replies.
        baseline = player.name in role.baselines
        options = {} if baseline else {"options": player.options}
        versions = {key: value for key, value in player.versions.items() if key != "options"}
        players[name] = {**versions, **options, "name": player.name, "baseline": baseline}
    targets = setup.targets
    return Manifest(
        irg_bench_version=header.harness or "",
        created="",
        game=setup.game.name,
        settings=setup.settings.model_dump(mode="json"),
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
