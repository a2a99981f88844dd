"""One episode in memory, which pauses whenever the caller's role is to move."""

from collections.abc import Callable, Mapping
from typing import Any

from PIL.Image import Image

from irg_bench.env.setup import Setup
from irg_bench.env.shared import EnvError, SharedJudge
from irg_bench.errors import InputError
from irg_bench.games.episode import Ending, Episode
from irg_bench.games.game import Call, Game, Pair, derive_seed
from irg_bench.images import image_hash
from irg_bench.messages import ChatRequest, Reply, Request
from irg_bench.players.backend import StopRun
from irg_bench.players.player import storable
from irg_bench.players.python import with_own_images
from irg_bench.players.python_replies import chat_reply, draw_reply
from irg_bench.runs.driver import advance
from irg_bench.targets.target import Target


class Rollout:
    def __init__(self, setup: Setup, target: Target, seed: int) -> None:
        """Start the episode that a run with this seed plays on `target`. Raises `EnvError`."""
        self._setup, self.target, self.seed = setup, target, seed
        #: The target's pictures and every rendering, by hash.
        self.images: dict[str, Image] = {}
        self._target_images = tuple(map(self._keep, target.load_images()))
        plan = setup.plan
        self._play = plan.game.play(target, plan.settings, derive_seed(seed, target.id))
        self._advance(None)

    @property
    def request(self) -> Request | None:
        """What the caller is to answer, or None once the episode has ended."""
        return with_own_images(self._step.request) if isinstance(self._step, Call) else None

    @property
    def ending(self) -> Ending | None:
        return self._step if isinstance(self._step, Ending) else None

    @property
    def episode(self) -> Episode:
        """The finished episode; before its end, as if the turn limit had been reached now."""
        ending = self.ending or Ending("max_turns", "Stopped before its end.", self._step.turns)
        return Episode(
            id=self.target.id,
            category=self.target.category,
            difficulty=self.target.difficulty,
            target_images=self._target_images,
            spec=self.target.spec,
            settings=self._setup.plan.settings.model_dump(mode="json"),
            **vars(ending),
        )

    def as_reply(self, action: object) -> Reply:
        """Read `action` as a run reads what a Python player returns. Raises `InputError`."""
        chats = isinstance(self._step, Call) and isinstance(self._step.request, ChatRequest)
        try:
            return storable(chat_reply(action) if chats else draw_reply(action))
        except StopRun as error:
            raise InputError(f"The {self._setup.role}'s reply cannot be played. {error}") from None

    def send(self, reply: Reply) -> None:
        """Play the caller's reply, and the other roles' answers to it. Raises `EnvError`."""
        self._advance(reply)

    def _advance(self, reply: Reply | None) -> None:
        while True:
            if reply and reply.image:
                self._keep(reply.image)
            step = advance(self._play, reply)
            if isinstance(step, Ending) or step.role == self._setup.role:
                self._step = step
                return
            reply = self._setup.partners[step.role].answer(step, self._setup.gate)

    def _keep(self, image: Image) -> str:
        self.images[name := image_hash(image)] = image
        return name


def score_of(
    game: Game[Any],
    episode: Episode,
    load: Callable[[str], Image],
    judge: SharedJudge,
    known: dict[Pair, float],
) -> float:
    """Return the episode's score, judging only what it depends on. Verdicts go into `known`."""
    pairs = game.pairs(episode)

    def given(scores: Mapping[Pair, float], rest: float) -> float | None:
        return game.measure(episode, {pair: scores.get(pair, rest) for pair in pairs}).score

    # In most games the last rendering settles the score, whatever the others would get.
    for needed in (pairs[-1:], pairs):
        for pair in needed:
            if pair not in known:
                known[pair] = judge.score(*map(load, pair))
        if (score := given(known, 0)) is not None and (not pairs or score == given(known, 100)):
            return score
    raise EnvError(f"The {game.name} game gave {episode.id} no score.")
