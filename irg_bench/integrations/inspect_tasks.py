"""The games as Inspect tasks. Inspect imports this module through its entry point."""

import base64
import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from anyio import to_thread
from inspect_ai import Task, task
from inspect_ai.dataset import MemoryDataset, Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentReasoning,
    ContentText,
    ModelOutput,
    get_model,
)
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from PIL.Image import Image
from pydantic import TypeAdapter

from irg_bench import __version__
from irg_bench.env.rollout import Rollout, score_of
from irg_bench.env.setup import Setup, load_split, make_setup
from irg_bench.env.shared import EnvError, shared_judge
from irg_bench.errors import InputError
from irg_bench.games.episode import Episode
from irg_bench.games.registry import get_game
from irg_bench.images import load_image, png_bytes
from irg_bench.intervals import balanced_mean, grouped, score_interval
from irg_bench.judges import DEFAULT_JUDGE
from irg_bench.messages import ChatRequest, Message, Reply, Stop
from irg_bench.scoring.episodes import judge_record

_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_length": "context_overflow",
    "content_filter": "refusal",
}
_LAST_RENDERING = "The episode has ended, and this rendering is scored. (Not sent to the model.)"
_EPISODE = TypeAdapter(Episode)
_DATA_URL = "data:image/png;base64,"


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
    targets = load_split(game, track, options.pop("targets", None), options.pop("split", None))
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
    plan = setup.plan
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
        scorer=irg_score(judge),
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

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        # Each further epoch is the run with the next seed.
        target, seed = targets[str(state.sample_id)], setup.plan.seed + state.epoch - 1
        rollout = await to_thread.run_sync(Rollout, setup, target, seed)
        state.messages = []
        try:
            while isinstance(request := rollout.request, ChatRequest):
                sent = await to_thread.run_sync(_chat_messages, request.messages)
                # A request repeats the dialogue, of which the viewer needs only what is new.
                state.messages.extend(sent[-1:] if state.messages else sent)
                state.output = await get_model().generate(sent)
                if not state.output.empty:
                    state.messages.append(state.output.message)
                # Ctrl-C and time limits must not wait for a partner that is rate limited.
                reply = rollout.as_reply(_reply(state.output))
                await to_thread.run_sync(rollout.send, reply, abandon_on_cancel=True)
        finally:  # Inspect also scores a sample that one of its limits has cut short
            _store(state, setup, rollout)
        return state

    return solver(name="irg_play")(lambda: solve)()


def _chat_messages(messages: Sequence[Message]) -> list[ChatMessage]:
    def content(part: str | Image) -> Content:
        return ContentText(text=part) if isinstance(part, str) else ContentImage(image=_url(part))

    return [
        ChatMessageUser(content=list(map(content, message.content)))
        if message.role == "user"
        else ChatMessageAssistant(content=message.text)
        for message in messages
    ]


def _reply(output: ModelOutput) -> Reply:
    if output.empty:
        return Reply()
    parts, stop = output.message.content, output.stop_reason
    reasoning = "".join(part.reasoning for part in parts if isinstance(part, ContentReasoning))
    if any(isinstance(part, ContentText) and part.refusal for part in parts):
        stop = "content_filter"
    return Reply(output.message.text, stop=_STOPS.get(stop, "end"), reasoning=reasoning)


def _store(state: TaskState, setup: Setup, rollout: Rollout) -> None:
    """Log the last rendering and the episode, so that `inspect score` works from the log alone."""
    game, episode = setup.plan.game, rollout.episode
    judged = {}
    for target, rendering in game.pairs(episode)[-1:]:
        judged = {name: _url(rollout.images[name]) for name in (target, rendering)}
        last = Message("user", (_LAST_RENDERING, rollout.images[rendering]))
        state.messages.extend(_chat_messages([last]))
    state.store.set("irg_game", game.name)
    state.store.set("irg_episode", dataclasses.asdict(episode))
    state.store.set("irg_images", judged)


def _url(image: Image) -> str:
    return _DATA_URL + base64.b64encode(png_bytes(image)).decode()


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


@scorer(metrics=[balanced()])
def irg_score(judge: str = DEFAULT_JUDGE) -> Scorer:
    """An episode's score from 0 to 100. If the judge fails, the episode is unscored."""
    shared = shared_judge(judge)

    async def score(state: TaskState, target: Target) -> Score:
        game, images = get_game(state.store.get("irg_game")), state.store.get("irg_images")
        episode = _EPISODE.validate_python(state.store.get("irg_episode"))

        def load(name: str) -> Image:
            return load_image(base64.b64decode(images[name].removeprefix(_DATA_URL)))

        facts = {"turns": len(episode.turns), "judge": judge_record(game, shared.judge)}
        try:
            value = await to_thread.run_sync(score_of, game, episode, load, shared, {})
        except (EnvError, InputError) as error:
            return Score.unscored(answer=episode.outcome, explanation=str(error), metadata=facts)
        return Score(
            value=value, answer=episode.outcome, explanation=episode.reason, metadata=facts
        )

    return score
