"""`--config FILE.toml`: the flags of `irg run` in a file, where a list makes a grid of runs."""

import itertools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from irg_bench.errors import InputError, unknown
from irg_bench.games.game import Game
from irg_bench.games.registry import GAMES, get_game, load_game
from irg_bench.games.tracks import Track
from irg_bench.io.toml_files import read_toml
from irg_bench.players.specs import parse_spec
from irg_bench.runs.plan import check_names, prompts_name

_MOST_RUNS = 2000
_PROMPTS = "prompts"
#: In a list of prompt folders, this stands for the game's own prompts.
_STANDARD = "standard"


class Common(BaseModel):
    """What every run of a grid has in common."""

    model_config = ConfigDict(frozen=True, strict=True)

    out: str | None = None
    game: str = "reconstruction"
    track: str | None = None
    targets: str | None = None
    split: str | None = None
    category: list[str] | str = []
    id: list[str] | str = []
    limit: int | None = None
    judge: str | None = None
    seed: int = 0
    repeats: int | None = Field(default=None, ge=1, le=_MOST_RUNS)
    concurrency: int | None = None
    max_calls: int | None = None
    max_cost: float | None = None
    cluster: str | None = None


@dataclass(frozen=True)
class Cell:
    """One run of a grid."""

    #: Its folder within the grid's; "" when there is no grid.
    name: str
    players: Mapping[str, str]
    settings: Mapping[str, Any]
    seed: int
    #: A folder of prompts, or None for the standard ones.
    prompts: str | None
    #: The labels that the file gives to its players, by role.
    labels: Mapping[str, str]


def read_config(path: Path | None, flags: Mapping[str, Any]) -> tuple[Common, list[Cell]]:
    """The runs that a file asks for. A flag that is given takes the place of the file's value."""
    flags = {name: value for name, value in flags.items() if value is not None}
    written = read_toml(path) if path else {}
    named = next((value for key, value in written.items() if key.lower() == "game"), None)
    source = str(flags.get("game", named or Common().game))
    game = load_game(source)
    _check_game(game, [*flags, *written])
    _check_flags(game, flags)
    in_file = _by_name(written, game, path)
    given: dict[str, Any] = in_file | flags | {"game": source}
    try:
        common = Common(**{k: v for k, v in given.items() if k in Common.model_fields})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{path}: {first['loc'][0]} cannot be {first['input']!r}. {first['msg']}."
        ) from None
    track = game.track(common.track)
    crossed = {name: value for name, value in given.items() if name not in Common.model_fields}
    # Judged by the file, so that a flag which narrows a grid still plays in the grid's folders.
    is_grid = common.repeats or any(
        isinstance(in_file.get(name), list | dict) for name in in_file.keys() - {"category", "id"}
    )
    roles = {
        role: _players(role, crossed.pop(role, r.default), in_file)
        for role, r in game.roles.items()
    }
    prompt_folders = _prompt_folders(crossed.pop(_PROMPTS, _STANDARD))
    settings = {name: _setting_levels(game, name, value) for name, value in crossed.items()}
    seeds = range(common.seed, common.seed + (common.repeats or 1))
    # Players vary slowest, so that a model is loaded for as many runs in a row as can be.
    grid = itertools.product(
        itertools.product(*(players.items() for players in roles.values())),
        itertools.product(*settings.values()),
        prompt_folders,
        seeds,
    )
    cells, asked = {}, set()
    for players, values, prompts, seed in itertools.islice(grid, _MOST_RUNS + 1):
        chosen = dict(zip(settings, values, strict=True))
        # A single run is told of a player that it names in vain. In a grid, that is no mistake.
        idle = game.idle(game.settings_on(track, chosen))
        cast = {
            role: player
            for role, player in zip(roles, players, strict=True)
            if role not in idle or (role in given and not is_grid)
        }
        parts = [label for label, _ in cast.values()] + _unusual(game, track, chosen)
        parts += [_safe(f"prompts-{prompts_name(prompts)}")] * bool(prompts)
        name = "+".join(parts + [f"seed-{seed}"] * (seed != 0)) if is_grid else ""
        if (players, name.lower()) in asked:
            raise InputError(f"{path} asks for the run {name} twice. Remove the repeated value.")
        asked.add((players, name.lower()))
        specs = {role: spec for role, (_, spec) in cast.items()}
        cells[name.lower()] = Cell(name, specs, chosen, seed, prompts, _own_labels(cast, in_file))
    if len(asked) > _MOST_RUNS:
        raise InputError(f"{path} asks for over {_MOST_RUNS:,} runs. Split it into several.")
    return common, list(cells.values())


def _check_game(game: Game[Any], names: Iterable[str]) -> None:
    """`--robot` without `--game structures` is no misspelling."""
    for name in sorted(set(names) - _own_names(game) - Common.model_fields.keys()):
        for other in GAMES:
            if name in _own_names(get_game(other)):
                raise InputError(
                    f"{name} belongs to the {other} game, not to {game.name}. Add --game {other}."
                )


def _check_flags(game: Game[Any], flags: Mapping[str, Any]) -> None:
    common = {*Common.model_fields, _PROMPTS} - {"repeats"}
    check_names(game)
    known = {name: "--" + name.replace("_", "-") for name in common | _own_names(game)}
    for name, value in flags.items():
        if name not in known:
            raise unknown("option", "--" + name.replace("_", "-"), known.values())
        if value == "":
            raise InputError(f"{known[name]} needs a value. See irg run --help.")


def _own_names(game: Game[Any]) -> set[str]:
    return {*game.roles, *game.settings.model_fields}


def _by_name(written: Mapping[str, Any], game: Game[Any], path: Path | None) -> dict[str, Any]:
    """Under the flags' names, whether the file says `max-turns`, `Budgets` or `categories`."""
    known = [*Common.model_fields, _PROMPTS, *_own_names(game)]
    found = {}
    for key, value in written.items():
        plain = re.sub(r"[- ]", "_", key.strip().lower())
        forms = (
            plain,
            plain.removesuffix("s"),
            plain + "s",
            plain.replace("categories", "category"),
        )
        name = next((form for form in forms if form in known), None)
        if name is None:
            raise unknown(f"setting in {path},", key, known)
        if name in found:
            raise InputError(f"{path} sets {name} twice. Set it once.")
        if isinstance(value, dict) and (misplaced := sorted(value.keys() & set(known))):
            raise InputError(
                f"{path}: {misplaced[0]} stands under [{key}], so it would name a player. "
                "Move it above the first [table]."
            )
        found[name] = value
    return found


def _levels(name: str, value: object) -> list[Any]:
    levels = value if isinstance(value, list) else [value]
    if not levels:
        raise InputError(f"{name} cannot be {value!r}. Give a value, or a list of some.")
    return levels


def _setting_levels(game: Game[Any], name: str, value: object) -> list[Any]:
    levels = _levels(name, value)
    # pydantic would take true for the number 1.
    is_switch = game.settings.model_fields[name].annotation is bool
    if not is_switch and any(isinstance(level, bool) for level in levels):
        raise InputError(f"{name} cannot be true or false.")
    return levels


def _prompt_folders(value: object) -> list[str | None]:
    folders = _levels(_PROMPTS, value)
    if not all(isinstance(folder, str) for folder in folders):
        raise InputError(f'prompts must be a folder in quotes, "{_STANDARD}", or a list of these.')
    return [None if folder.lower() == _STANDARD else folder for folder in folders]


def _own_labels(cast: Mapping[str, tuple[str, str]], in_file: Mapping[str, Any]) -> dict[str, str]:
    """The labels as the file spells them. Those that were made up from a spec are left out."""
    return {
        role: written
        for role, (label, _) in cast.items()
        if isinstance(in_file.get(role), dict)
        for written in in_file[role]
        if _safe(written) == label
    }


def _safe(label: str) -> str:
    return re.sub(r"[^\w.]+", "-", label).strip("-.")[:60]


def _players(role: str, value: object, in_file: Mapping[str, Any]) -> dict[str, str]:
    """A role's specs, by the labels that name their folders."""
    specs = _levels(role, list(value.values()) if isinstance(value, dict) else value)
    if not all(isinstance(spec, str) for spec in specs):
        raise InputError(
            f'Each {role} must be a spec in quotes. Quote a label with a dot: "gpt-5.2" = "...".'
        )
    if isinstance(value, dict):
        labels = list(value)
    else:
        labels = [_label(spec, in_file.get(role)) for spec in specs]
    labels = [_safe(label) or role for label in labels]
    for label in labels:
        if [other.lower() for other in labels].count(label.lower()) > 1:
            raise InputError(
                f"Two {role}s would share the folder name {label}. Give each its own label, "
                f'under [{role}s]: label = "spec".'
            )
    return dict(zip(labels, specs, strict=True))


def _label(spec: str, table: object) -> str:
    """A flag that names one of the file's models keeps its label, whatever its options."""
    name = parse_spec(spec).name
    entries = {k: str(v) for k, v in table.items()} if isinstance(table, dict) else {}
    same_model = [label for label, text in entries.items() if parse_spec(text).name == name]
    exact = [label for label in same_model if entries[label] == spec]
    if not exact and len(same_model) > 1:
        raise InputError(f"{name} has several labels in the file. Change its spec there.")
    return next(iter(exact or same_model), name.split("/")[-1])


def _unusual(game: Game[Any], track: Track, settings: Mapping[str, Any]) -> list[str]:
    """Standard values are left out, so a folder keeps its name when the grid gains a setting."""
    standard = game.settings_on(track).model_dump()
    given = game.settings_on(track, settings).model_dump()
    # A game of one's own may have a setting that is free text.
    return [re.sub(r"[^\w.+-]+", "-", f"{k}-{v}") for k, v in given.items() if v != standard[k]]
