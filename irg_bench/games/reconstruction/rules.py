"""The rules of the reconstruction game."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import TypeAlias

from PIL.Image import Image

from irg_bench.games.asking import ATTEMPTS, ask, missing_image
from irg_bench.games.done import ask_or_done
from irg_bench.games.episode import Ending, GaveUp, Turn
from irg_bench.games.game import Call, Play, derive_seed
from irg_bench.games.prompts import Prompts
from irg_bench.games.reconstruction.requests import describer_request, generator_request
from irg_bench.games.reconstruction.settings import ReconstructionSettings
from irg_bench.images import image_hash
from irg_bench.messages import Reply
from irg_bench.targets.target import Target
from irg_bench.tokens import count_tokens, cut_to_budget

# Raised whenever the same replies would lead to other requests or another ending.
RULES_VERSION = 2

_Saying: TypeAlias = Generator[Call, Reply, str | None]


def play(
    target: Target,
    settings: ReconstructionSettings,
    seed: int,
    prompts: Prompts,
    *,
    ask_or_done: Callable[..., _Saying] = ask_or_done,
) -> Play:
    state = _EpisodeState(target, target.load_images()[0], settings, seed, prompts, ask_or_done)
    turns = state.turns
    try:
        while len(turns) < settings.renderings:
            if len(turns) < settings.messages:  # under `redraw`, the first message stands
                said = yield from state.describe()
            if said is None:
                return Ending("done", "The describer said DONE.", tuple(turns))
            instruction = cut_to_budget(said, settings.message_budget)
            message = {"describer": instruction}
            data = {"tokens": count_tokens(instruction), "cut": instruction != said}
            try:
                rendering = yield from state.draw(instruction)
            except GaveUp:
                turns.append(Turn(message, None, data))
                raise
            turns.append(Turn(message, image_hash(rendering), data))
    except GaveUp as ending:
        return Ending(ending.outcome, str(ending), tuple(turns))
    return Ending("max_turns", "The turn limit was reached.", tuple(turns))


def most_calls(target: Target, settings: ReconstructionSettings) -> dict[str, tuple[int, int]]:
    calls = {"describer": settings.messages, "generator": settings.renderings}
    return {role: (count, count * ATTEMPTS) for role, count in calls.items()}


@dataclass
class _EpisodeState:
    """An episode in progress, and how each role is asked for its move."""

    target: Target
    picture: Image
    settings: ReconstructionSettings
    seed: int
    prompts: Prompts
    ask_or_done: Callable[..., _Saying]
    turns: list[Turn] = field(default_factory=list)
    last_drawn: Reply | None = None

    def describe(self) -> _Saying:
        """Return the describer's next message, or None for DONE."""

        def call(attempt: int, problem: str) -> Call:
            latest = self.last_drawn.image if self.last_drawn else None
            seed = derive_seed(self.seed, "describer", len(self.turns), attempt)
            request = describer_request(
                self.prompts,
                self.picture,
                self._instructions(),
                latest,
                self.settings,
                seed,
                attempt,
                problem,
            )
            facts = {"description": self.target.description}
            return Call("describer", request, tuple(self.turns), facts)

        return self.ask_or_done(call, may_end=bool(self.turns))

    def draw(self, instruction: str) -> Generator[Call, Reply, Image]:
        def call(attempt: int, problem: str) -> Call:
            seed = derive_seed(self.seed, "generator", len(self.turns), attempt)
            instructions = [*self._instructions(), instruction]
            request = generator_request(
                self.prompts,
                self.picture.size,
                instructions,
                self.last_drawn,
                self.settings,
                seed,
                problem,
            )
            return Call("generator", request, tuple(self.turns))

        self.last_drawn = yield from ask(call, missing_image)
        assert self.last_drawn.image is not None
        return self.last_drawn.image

    def _instructions(self) -> list[str]:
        return [turn.messages["describer"] for turn in self.turns]
