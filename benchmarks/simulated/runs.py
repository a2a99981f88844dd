"""Runs whose scores are made up, with planted effects whose true sizes are known."""

import itertools
import json

import numpy as np

from irg_bench.compare.analysis.alignment import ScoredRun, align
from irg_bench.games.episode import Episode, Turn
from irg_bench.games.registry import get_game
from irg_bench.io.files import digest
from irg_bench.judges import get_judge
from irg_bench.judges.cache import VerdictLog
from irg_bench.runs.folder import ids_hash
from irg_bench.runs.manifest import Manifest
from irg_bench.scoring.summary import Scored

GAME = get_game("reconstruction")
CATEGORIES = ("bars", "curves", "diagrams", "geometry", "photos", "pies", "scenes")
DIFFICULTIES = ("easy", "medium", "hard")


def targets(per_category, categories=CATEGORIES):
    """Each is an id, a category and a difficulty."""
    return [
        (f"{category}/{number}", category, DIFFICULTIES[number % 3])
        for category in categories
        for number in range(per_category)
    ]


def run(listed, scores, describer="a", generator="x", seed=0, said=None, done=None, **settings):
    """`scores` has, for each target, one score, a score a turn, or None for an error."""
    players = {
        role: {"baseline": False, **(player if isinstance(player, dict) else {"name": player})}
        for role, player in (("describer", describer), ("generator", generator))
    }
    manifest = Manifest(
        irg_bench_version="0",
        created="2026-01-01T00:00:00+00:00",
        game=GAME.name,
        prompts_hash=settings.pop("prompts", "0" * 64),
        settings=GAME.settings(**settings).model_dump(mode="json"),
        seed=seed,
        dataset={
            "name": "made",
            "config": "",
            "split": "",
            "content_hash": "",
            "size": len(listed),
        },
        selection={"category": [], "limit": None, "ids_hash": ids_hash([t[0] for t in listed])},
        players=players,
    )
    episodes = []
    for number, ((name, category, difficulty), own) in enumerate(zip(listed, scores, strict=True)):
        by_turn = [] if own is None else np.atleast_1d(own).tolist()
        messages = said[number] if said else ["Again."] * len(by_turn)
        turns = tuple(
            Turn({"describer": message}, f"{turn:064x}") for turn, message in enumerate(messages)
        )
        episode = Episode(
            id=name,
            category=category,
            difficulty=difficulty,
            target_images=(name.encode().hex().zfill(64),),
            outcome="error" if own is None else "done" if done and done[number] else "max_turns",
            reason="Made up.",
            turns=turns,
        )
        verdicts = dict(zip(GAME.renderings(episode), by_turn, strict=True))
        scored = Scored(episode, GAME.measure(episode, verdicts)) if by_turn else None
        episodes.append(scored or Scored(episode, None, episode.reason))
    return ScoredRun(digest(manifest.model_dump())[:12], manifest, episodes)


def study(*runs):
    return align(runs)


def noise(rng, size, spread):
    """Skewed, as scores are, with mean 0."""
    return (rng.gamma(4, size=size) - 4) * spread / 2


def ease(rng, listed, category=0.0, difficulty=0.0):
    """Each target's usual score. Categories and difficulties fall in equal steps about 50."""
    steps = [
        category * (3 - CATEGORIES.index(c)) + difficulty * (1 - DIFFICULTIES.index(d))
        for _, c, d in listed
    ]
    return 50 + np.array(steps) + noise(rng, len(listed), 6)


def grid(rng, per_category, describer=0.0, generator=0.0, interaction=0.0, category=0.0, seeds=1):
    """Two describers by two generators, each effect plus or minus; and the true shares."""
    listed, runs = targets(per_category), []
    usual = ease(rng, listed, category)
    for (d, row), (g, column) in itertools.product(
        {"a": 1, "b": -1}.items(), {"x": 1, "y": -1}.items()
    ):
        # A pair has its own strengths, which a repeat does not average away.
        own = usual + noise(rng, len(listed), 4)
        own += describer * row + generator * column + interaction * row * column
        runs += [run(listed, own + noise(rng, len(listed), 3), d, g, seed) for seed in range(seeds)]
    parts = {
        "describer": describer**2,
        "generator": generator**2,
        "interaction": interaction**2,
        "category": 4 * category**2,
    }
    total = sum(parts.values()) + 6**2 + 4**2 + 3**2
    return runs, {name: part / total for name, part in parts.items()}


def dialogue(rng, listed, usual, step=0.0, turns=4, **options):
    """Each turn gains `step`, and every rendering has its own luck."""
    scores = usual[:, None] + step * np.arange(turns) + rng.normal(0, 5, (len(listed), turns))
    return run(listed, scores, **options)


def talk(rng, listed, usual, helps=0.0, turns=6, **options):
    """Spatial words follow low scores, and add `helps` to the next. Surface words are random."""
    scores, said = [], []
    for level in usual:
        own, messages = [level + rng.normal(0, 8)], ["A picture."]
        for _ in range(turns - 1):
            spatial = rng.random() < (0.8 if own[-1] < 50 else 0.2)
            other = "Darken it." if rng.random() < 0.3 else "Try it."
            messages.append(("Move it. " if spatial else "Fix it. ") + other)
            own.append(level + rng.normal(0, 8) + helps * spatial)
        scores.append(own)
        said.append(messages)
    return run(listed, scores, said=said, **options)


def write(parent, runs, judge="ssim"):
    """As run folders that `judge` has scored. They have no pictures, which are then not needed."""
    for own in runs:
        folder = parent / own.folder
        (folder / "episodes").mkdir(parents=True)
        (folder / "scores").mkdir()
        (folder / "run.json").write_text(own.manifest.model_dump_json())
        listed, verdicts = [], []
        for number, scored in enumerate(own.episodes):
            episode = scored.episode
            facts = {name: getattr(episode, name) for name in ("id", "category", "difficulty")}
            blanks = dict.fromkeys(("description", "spec", "license", "credit"))
            listed.append({**facts, **blanks, "images": episode.target_images})
            log = [line for turn in episode.turns for line in _lines(turn)]
            log.append({"type": "end", "outcome": episode.outcome, "reason": episode.reason})
            _write_lines(folder / "episodes" / f"{number:05d}.jsonl", log)
            verdicts += [
                {
                    "target": target,
                    "rendering": image,
                    "score": float(np.clip(scored.score_at(n), 0, 100)),
                }
                for n, (target, image) in enumerate(GAME.renderings(episode), 1)
            ]
        _write_lines(folder / "targets.jsonl", listed)
        VerdictLog(get_judge(judge), folder / "scores").append(verdicts)
    return [parent / own.folder for own in runs]


def _lines(turn):
    call = {
        **dict.fromkeys(("request", "text", "reasoning", "detail", "model", "time"), ""),
        **{"type": "call", "stop": "end", "warnings": [], "usage": {}, "latency": 0, "cost": 0},
    }
    yield {**call, "role": "describer", "text": turn.messages["describer"], "image": None}
    yield {**call, "role": "generator", "image": turn.image}
    data = {"tokens": len(turn.messages["describer"].split()), "cut": False}
    yield {"type": "turn", "messages": turn.messages, "image": turn.image, "data": data}


def _write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
