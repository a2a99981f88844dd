"""Scoring given images, or playing first. Both go down the path that `irg score` takes."""

import inspect
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import datasets

from irg_bench import __version__, api
from irg_bench.errors import InputError, unknown
from irg_bench.games.episode import Episode, Turn
from irg_bench.games.reconstruction.game import GAME
from irg_bench.games.registry import load_game
from irg_bench.images import image_hash, load_image
from irg_bench.io.progress import Progress
from irg_bench.judges import Judge
from irg_bench.metric.inputs import REFERENCE, Cell, Reference, read_references
from irg_bench.runs.folder import RunFolder
from irg_bench.scoring.cite import cite_line
from irg_bench.scoring.episodes import judge_record, score_episodes
from irg_bench.scoring.run import score_run
from irg_bench.scoring.summary import Scored, summarise
from irg_bench.targets.entries import NO_CATEGORY, some

#: What `compute` passes on to `play`, beside the game's settings. The references are the targets.
_PLAY_OPTIONS = frozenset(inspect.signature(api.play).parameters) - {"targets", "settings"}
#: What may also be said of images made elsewhere. `mean_turn` needs the number of turns.
_PROTOCOL = ("track", "max_turns")


def check_options(options: Mapping[str, Any], own: Sequence[str], *, playing: bool) -> None:
    game = load_game(options.get("game", GAME.name))
    known = {*_PLAY_OPTIONS, *game.settings.model_fields}
    if roles := sorted((options.keys() & game.roles.keys()) - known):
        raise InputError(f"Give the {roles[0]} as players={{{roles[0]!r}: ...}}.")
    for name in options:
        if name not in known:
            raise unknown("argument of compute,", name, {*own, *known})
        if not playing and name not in _PROTOCOL:
            hint = " For the references' categories, write categories=." * (name == "category")
            raise InputError(f"{name} applies only when players are given.{hint}")


def score_given(
    predictions: Sequence[Sequence[Cell | None]],
    references: Sequence[Reference],
    judge: Judge,
    progress: Progress,
    track: str | None = None,
    max_turns: int | None = None,
) -> dict[str, Any]:
    settings = None
    if track is not None or max_turns is not None:
        settings = GAME.settings_on(GAME.track(track), {"max_turns": max_turns})
        if (most := max(map(len, predictions), default=0)) > settings.max_turns:
            raise InputError(f"A prediction has {most} turns; max_turns is {settings.max_turns}.")
    files: dict[str, bytes] = {}

    def keep(cell: Cell) -> str:
        key = image_hash(load_image(cell["bytes"]))
        files[key] = cell["bytes"]
        return key

    _check_references(references)
    episodes = [
        Episode(
            id=reference["id"] or str(number),
            category=reference["category"] or NO_CATEGORY,
            difficulty=reference["difficulty"] or None,
            target_images=(keep(reference["image"]),),
            outcome="done" if turns and turns[-1] else "invalid",
            reason="",
            settings=settings.model_dump() if settings else None,
            turns=tuple(Turn({}, keep(cell)) for cell in turns if cell),
        )
        for number, (turns, reference) in enumerate(zip(predictions, references, strict=True))
    ]
    scored = score_episodes(
        GAME, episodes, lambda key: load_image(files[key]), judge, None, progress
    )
    summary, record = summarise(scored, GAME), judge_record(GAME, judge)
    return {
        **summary,
        "judge": record,
        "game": GAME.name,
        # Nothing says how the images were made.
        **dict.fromkeys(("track", "players", "protocol", "dataset", "seed", "usage", "run")),
        "irg_bench_version": __version__,
        "cite": cite_line(GAME, [], record, len(scored), summary["unscored"]),
        **_items(scored),
    }


def play_and_score(
    references: Any, categories: Any, judge: Judge, *, progress: bool, **options: Any
) -> dict[str, Any]:
    """A `Dataset` is played as it is, so that a whole split keeps its content hash."""
    if references is None and categories is not None:
        raise InputError("categories needs references. To play some categories, write category=.")
    targets, game = references, load_game(options.get("game", GAME.name))
    if not game.renderings:
        if categories is not None:
            raise InputError(f"Targets of the {game.name} game bring their own categories.")
        if isinstance(references, list | tuple) and all(isinstance(r, Mapping) for r in references):
            targets = datasets.Dataset.from_list([dict(row) for row in references])
    elif targets is not None and (categories is not None or type(targets) is not datasets.Dataset):
        if not (rows := read_references(references, categories)):
            raise InputError("references is empty. Leave it out to play the benchmark's targets.")
        targets = datasets.Dataset.from_list(rows, REFERENCE)
    track = game.track(options.get("track"))
    with warnings.catch_warnings(action="ignore"):  # `play` says the same things
        given = game.load_targets(targets, options.get("split"), track).targets
    run = api.play(targets=targets, progress=progress, **options)
    return score_played(run.path, judge, progress, [target.id for target in given])


def score_played(
    path: Path, judge: Judge, progress: bool, order: Sequence[str] = ()
) -> dict[str, Any]:
    """A run folder's figures, with its items in the `order` of ids, or else in its own."""
    scores = score_run(RunFolder.open(path), judge, Progress(shown=progress))
    played = {scored.episode.id: scored for scored in scores.episodes}
    in_order = [played[id] for id in order or played if id in played]
    return {**scores.summary, "run": str(path), **_items(in_order)}


def _items(scored: Sequence[Scored]) -> dict[str, Any]:
    items = [
        {
            "id": one.episode.id,
            "category": one.episode.category,
            "outcome": one.episode.outcome,
            "score": one.score,
            "by_turn": list(one.measurement.by_turn) if one.measurement else [],
        }
        for one in scored
    ]
    return {"scores": [one.score for one in scored], "items": items}


def _check_references(references: Sequence[Reference]) -> None:
    counts = Counter(reference["id"] for reference in references if reference["id"])
    if repeated := [id for id, count in counts.items() if count > 1]:
        warnings.warn(
            f"These targets occur more than once: {some(repeated)}. Each counts as an episode of "
            "its own, which gives them more weight and makes the interval too narrow.",
            stacklevel=4,
        )
    if len({bool(reference["category"]) for reference in references}) > 1:
        raise InputError(
            "Some references have no category, and others do. Categories are weighted equally in "
            "the score, so give every reference one."
        )
