"""The rules of the reconstruction game."""

from collections.abc import Generator
from dataclasses import dataclass, field

from PIL.Image import Image

from irg_bench.games.asking import ATTEMPTS, GaveUp, ask, missing_image, missing_text, unless_mixed
from irg_bench.games.done import is_done, is_mixed
from irg_bench.games.episode import Ending, Turn
from irg_bench.games.game import Call, Play, derive_seed
from irg_bench.games.prompts import Prompts
from irg_bench.games.reconstruction.requests import describer_request, generator_request
from irg_bench.games.reconstruction.settings import ReconstructionSettings
from irg_bench.images import image_hash
from irg_bench.messages import Reply, visible_text
from irg_bench.targets.target import Target
from irg_bench.tokens import count_tokens, cut_to_budget

# Raised whenever the same replies would lead to other requests or another ending.
RULES_VERSION = 1


def play(target: Target, settings: ReconstructionSettings, seed: int, prompts: Prompts) -> Play:
    state = _EpisodeState(target, target.load_images()[0], settings, seed, prompts)
    turns = state.turns
    try:
        while len(turns) < settings.renderings:
            if len(turns) < settings.messages:  # under `redraw`, the first message stands
                said = visible_text((yield from state.describe()).text)
                if turns and is_done(said):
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
    turns: list[Turn] = field(default_factory=list)
    last_drawn: Reply | None = None

    def describe(self) -> Generator[Call, Reply, Reply]:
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

        return ask(call, unless_mixed(is_mixed) if self.turns else _no_description)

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


def _no_description(reply: Reply) -> str:
    # A description that closes with DONE is still a description.
    said = visible_text(reply.text)
    if is_done(said) and len(said.split()) <= 4:
        return "it said DONE before anything was drawn"
    return missing_text(reply)
