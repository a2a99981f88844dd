"""The games as Inspect tasks. Inspect imports this module through its entry point."""

import contextlib
import dataclasses
from collections.abc import Mapping
from typing import Any, cast

from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import LimitExceededError
from PIL.Image import Image
from pydantic import TypeAdapter

from irg_bench import __version__
from irg_bench.env.rollout import Rollout, score_of
from irg_bench.env.setup import Setup, make_setup
from irg_bench.env.shared import EnvError, SharedJudge, shared_judge
from irg_bench.errors import InputError
from irg_bench.games.episode import Episode
from irg_bench.games.registry import get_game
from irg_bench.integrations.inspect_model import InspectModel, chat_messages, from_url, to_url
from irg_bench.intervals import balanced_mean, grouped, score_interval
from irg_bench.judges import DEFAULT_JUDGE
from irg_bench.messages import ChatRequest, Message
from irg_bench.scoring.episodes import judge_record

_LAST_RENDERING = "The episode has ended, and this rendering is scored. (Not sent to the model.)"
_EPISODE = TypeAdapter(Episode)


@task
def reconstruction(**options: Any) -> Task:
    """The model describes a picture to an image generator. Options are `irg run`'s flags."""
    return _task("reconstruction", options)


@task
def structures(**options: Any) -> Task:
    """The model plays the Robot, or the Programmer if `robot` is given."""
    return _task("structures", options)


@task
def grounding(**options: Any) -> Task:
    """The model plays the matcher, or the director if `matcher` is given."""
    return _task("grounding", options)


def _task(name: str, given: Mapping[str, Any]) -> Task:
    options = {key: _as_meant(key, value) for key, value in given.items() if value is not None}
    game = get_game(name).with_prompts(options.pop("prompts", None))
    track = game.track(options.pop("track", None))
    targets = game.load_targets(options.pop("targets", None), options.pop("split", None), track)
    judge, seed = options.pop("judge", DEFAULT_JUDGE), options.pop("seed", 0)
    chosen = {
        "categories": options.pop("category", ()),
        "ids": options.pop("id", ()),
        **{key: options.pop(key, None) for key in ("limit", "max_calls", "max_cost")},
    }
    sources = {role: options.pop(role, None) for role in game.roles}
    setup = make_setup(game, track, sources, options, targets, judge, seed=seed, **chosen)
    if game.roles[setup.role].kind != "chat":
        raise InputError(f"Inspect's model cannot play the {setup.role}. Give it a player.")
    plan, scoring = setup.plan, irg_score(judge)
    cast(_EpisodeScorer, scoring).judge = setup.judge  # the same judge, under the task's limits
    samples = [
        Sample(
            f"Play the {setup.role} on {target.id}.",
            id=target.id,
            metadata={"category": target.category, "difficulty": target.difficulty},
        )
        for target in plan.targets
    ]
    return Task(
        dataset=MemoryDataset(samples, name=f"{targets.name}/{targets.config}/{targets.split}"),
        solver=_solver(setup),
        scorer=scoring,
        version=game.version or 0,
        metadata={
            "irg_bench_version": __version__,
            "track": track.name,
            "role": setup.role,
            "players": {role: plan.players[role].identify() for role in setup.partners},
            "protocol": {
                "prompts_hash": game.prompts_hash,
                **plan.settings.model_dump(mode="json"),
            },
            "dataset": {**plan.dataset.model_dump(), "ids_hash": plan.selection.ids_hash},
            "seed": seed,
        },
    )


def _as_meant(key: str, value: Any) -> Any:
    """Inspect reads `-T` values as YAML, and splits them at commas, which a spec may hold."""
    if key in ("category", "id"):
        return [str(name) for name in (value if isinstance(value, list | tuple) else [value])]
    return ",".join(value) if isinstance(value, list) else value


def _solver(setup: Setup) -> Solver:
    targets = {target.id: target for target in setup.plan.targets}
    model = InspectModel(setup.role)

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        # Each further epoch is the run with the next seed.
        target, seed = targets[str(state.sample_id)], setup.plan.seed + state.epoch - 1
        rollout = await to_thread.run_sync(Rollout, setup, target, seed)
        state.messages = []
        try:
            while isinstance(request := rollout.request, ChatRequest):
                sent = await to_thread.run_sync(chat_messages, request.messages)
                # A request repeats the dialogue, of which the viewer needs only what is new.
                state.messages.extend(sent[-1:] if state.messages else sent)
                state.output, reply = await model.answer(request, sent)
                if not state.output.empty:
                    state.messages.append(state.output.message)
                reply = rollout.as_reply(reply)
                # Ctrl-C and time limits must not wait for a partner that is rate limited.
                await to_thread.run_sync(rollout.send, reply, abandon_on_cancel=True)
        finally:  # Inspect also scores a sample that one of its limits has cut short
            _store(state, setup, rollout)
        return state

    return solver(name="irg_play")(lambda: solve)()


def _store(state: TaskState, setup: Setup, rollout: Rollout) -> None:
    """Log the last rendering and the episode, so that `inspect score` works from the log alone."""
    game, episode = setup.plan.game, rollout.episode
    last = game.pairs(episode)[-1:]
    state.store.set("irg_game", game.name)
    state.store.set("irg_episode", dataclasses.asdict(episode))
    state.store.set("irg_images", {name: to_url(rollout.images[name]) for p in last for name in p})
    for _, rendering in last:
        with contextlib.suppress(LimitExceededError):  # this message is only for the viewer
            shown = Message("user", (_LAST_RENDERING, rollout.images[rendering]))
            state.messages.extend(chat_messages([shown]))


@metric
def balanced() -> Metric:
    """The benchmark's score, with categories weighted equally, and its 95% interval."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        groups = grouped(
            ((s.sample_metadata or {})["category"], s.score.as_float()) for s in scores
        )
        figures = {"score": balanced_mean(groups)}
        figures |= zip(("ci95_low", "ci95_high"), score_interval(groups) or (), strict=False)
        return {name: value for name, value in figures.items() if value is not None}

    return compute


@dataclasses.dataclass(eq=False)
class _EpisodeScorer:
    judge: SharedJudge

    async def __call__(self, state: TaskState, target: Target) -> Score:
        game, images = get_game(state.store.get("irg_game")), state.store.get("irg_images")
        episode = _EPISODE.validate_python(state.store.get("irg_episode"))

        def load(name: str) -> Image:
            return from_url(images[name])

        facts = {"turns": len(episode.turns), "judge": judge_record(game, self.judge.judge)}
        try:
            value = await to_thread.run_sync(score_of, game, episode, load, self.judge, {})
        except (EnvError, InputError) as error:
            return Score.unscored(answer=episode.outcome, explanation=str(error), metadata=facts)
        return Score(
            value=value, answer=episode.outcome, explanation=episode.reason, metadata=facts
        )


@scorer(metrics=[balanced()])
def irg_score(judge: str = DEFAULT_JUDGE) -> Scorer:
    """An episode's score from 0 to 100. If the judge fails, the episode is unscored."""
    return _EpisodeScorer(shared_judge(judge))
