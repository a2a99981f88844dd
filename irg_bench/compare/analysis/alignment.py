"""Aligning scored runs on their shared targets, with a notice for each difference."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from irg_bench.compare.analysis.conditions import IDLE, PROMPTS, AlignedRuns, Condition, Level
from irg_bench.compare.analysis.estimates import Values, count
from irg_bench.compare.analysis.levels import level_order, player_labels, prompt_labels
from irg_bench.errors import InputError
from irg_bench.games.episode import Episode
from irg_bench.games.presentation import Control
from irg_bench.games.registry import get_game
from irg_bench.io.files import digest
from irg_bench.runs.manifest import Manifest
from irg_bench.scoring.summary import Scored

#: A target's content, and how often the run has listed the same before.
_Key: TypeAlias = tuple[str, int]
_NAMES_SHOWN = 4


@dataclass(frozen=True)
class ScoredRun:
    folder: str
    manifest: Manifest
    episodes: Sequence[Scored]


def check_comparable(runs: Mapping[str, tuple[Manifest, Sequence[Episode]]]) -> None:
    """Raise `InputError` for runs that cannot be compared, before any judge is called."""
    games = {manifest.game: folder for folder, (manifest, _) in runs.items()}
    if len(games) > 1:
        listed = ", ".join(f"{folder} is {game}" for game, folder in games.items())
        raise InputError(f"Runs of different games cannot be compared: {listed}.")
    groups = _repeats({folder: manifest for folder, (manifest, _) in runs.items()})
    _shared([{k for f in folders for k in _keys(*runs[f])} for _, folders in groups])


def align(runs: Sequence[ScoredRun]) -> AlignedRuns:
    started = {run.folder: run for run in runs if any(s.score is not None for s in run.episodes)}
    if not started:
        unjudged = (s.problem for run in runs for s in run.episodes if s.episode.finished)
        cause = next(unjudged, "Finish them with irg run.")
        raise InputError(f"No episode of these runs has a score. {cause}")
    keyed = {
        folder: dict(
            zip(_keys(run.manifest, [s.episode for s in run.episodes]), run.episodes, strict=True)
        )
        for folder, run in started.items()
    }
    groups = _repeats({folder: run.manifest for folder, run in started.items()})
    listed = [{key for folder in folders for key in keyed[folder]} for _, folders in groups]
    shared = _shared(listed)
    copies = [[own[key].episode for own in keyed.values() if key in own] for key in shared]
    game = get_game(runs[0].manifest.game)
    controls: dict[Level | None, Control] = {own.name: own for own in game.analyses.controls}
    conditions = []
    for levels, folders in groups:
        played = [{f: keyed[f][key] for f in folders if key in keyed[f]} for key in shared]
        scored = [{f: s for f, s in own.items() if s.score is not None} for own in played]
        conditions.append(
            Condition(
                levels,
                tuple(folders),
                episodes=[list(own.values()) for own in scored],
                sources=[[(f, s.episode.id) for f, s in own.items()] for own in scored],
                unscored=sum(map(len, played)) - sum(map(len, scored)),
                has_baseline=any(
                    p["baseline"] for p in started[folders[0]].manifest.players.values()
                ),
                control=controls.get(levels.get(game.analyses.control or "")),
            )
        )
    # Averages over conditions use targets scored in all, so one barely begun would empty them.
    thin = [c for c in conditions if count(c.final) < len(shared) / 2]
    thin = thin if len(conditions) - len(thin) >= 2 else []
    aligned = AlignedRuns(
        game=game,
        conditions=tuple(c for c in conditions if c not in thin),
        categories=tuple(own[0].category for own in copies),
        difficulties=tuple(next(filter(None, (e.difficulty for e in own)), None) for own in copies),
    )
    notices = []
    if empty := [run.folder for run in runs if run.folder not in started]:
        notices.append(f"Left out, because no episode has a score: {_some(empty)}.")
    if thin:
        names = _some([folder for condition in thin for folder in condition.folders])
        notices.append(f"Left out, because under half of the targets have a score: {names}.")
    if (everything := len(set().union(*listed))) > len(shared):
        fewest = groups[min(range(len(groups)), key=lambda number: len(listed[number]))][1]
        notices.append(
            f"The runs differ in their targets. They are compared on the {len(shared)} of "
            f"{everything} that they share, so scores may differ from those of irg score. "
            f"The fewest are in {_some(fewest)}."
        )
    if moved := sum(len({episode.category for episode in own}) > 1 for own in copies):
        notices.append(
            f"The runs give {moved} of the targets different categories. "
            "The category in the first run that has the target is used."
        )
    return replace(aligned, notices=(*notices, *_cautions(aligned, started)))


def finals_under(aligned: AlignedRuns, runs: Sequence[ScoredRun]) -> list[Values]:
    """Each condition's final scores, as another judge gave them in `runs`."""
    other = {run.folder: {s.episode.id: s for s in run.episodes} for run in runs}
    return [
        replace(
            condition,
            episodes=[[other[folder][id] for folder, id in own] for own in condition.sources],
        ).final
        for condition in aligned.conditions
    ]


def _cautions(aligned: AlignedRuns, runs: Mapping[str, ScoredRun]) -> Iterator[str]:
    if gaps := [f"{c.unscored} in {aligned.label(c)}" for c in aligned.conditions if c.unscored]:
        yield (
            f"Provisional: some episodes are unscored ({_some(gaps)}). They are left out, and a "
            "difference uses the targets scored on both sides. irg score gives the reasons."
        )
    if settings := [name for name in aligned.factors if name not in aligned.roles]:
        yield (
            f"The runs differ in their settings ({', '.join(settings)}). "
            "Players are ranked only within one protocol."
        )
    for condition in aligned.conditions:
        own = [runs[folder] for folder in condition.folders]
        if len({(r.manifest.seed, r.manifest.selection.ids_hash) for r in own}) < len(own):
            yield (
                f"Some of {_some(condition.folders)} have the same players, settings and seed. "
                "They are averaged as repeats."
            )


def _repeats(manifests: Mapping[str, Manifest]) -> list[tuple[dict[str, Level], list[str]]]:
    """Each condition's levels and folders, in an order that the folders' does not decide."""
    game = get_game(next(iter(manifests.values())).game)
    labels = {role: player_labels(manifests.values(), role) for role in game.roles}
    # A run from before a setting existed was played at its default.
    defaults = game.settings().model_dump(mode="json")
    names = dict.fromkeys([*defaults, *(name for m in manifests.values() for name in m.settings)])
    prompts, groups = prompt_labels(manifests.values()), defaultdict(list)
    for folder, manifest in manifests.items():
        levels: dict[str, Level] = dict.fromkeys(game.roles, IDLE)
        levels |= {role: labels[role][digest(own)] for role, own in manifest.players.items()}
        for name in names:
            value = manifest.settings.get(name, defaults.get(name))
            levels[name] = value if isinstance(value, int | float) else str(value)
        levels[PROMPTS] = prompts[manifest.prompts_hash]
        groups[tuple(levels.items())].append(folder)
    found = [(dict(levels), folders) for levels, folders in groups.items()]
    return sorted(found, key=lambda group: level_order(game, group[0]))


def _keys(manifest: Manifest, episodes: Sequence[Episode]) -> Iterator[_Key]:
    seen: Counter[str] = Counter()
    for content in map(get_game(manifest.game).content, episodes):
        yield content, seen[content]
        seen[content] += 1


def _shared(listed: Sequence[set[_Key]]) -> list[_Key]:
    shared = set.intersection(*listed)
    if not shared:
        raise InputError(
            "These runs have no target in common (targets are matched by their content, not "
            "their ids). Compare runs that were played on the same --targets and --split."
        )
    return sorted(shared)


def _some(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return "; ".join(names[:_NAMES_SHOWN]) + (f"; and {more} more" if more > 0 else "")
