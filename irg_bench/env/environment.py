"""`Env`: a game behind Gymnasium's `reset` and `step`."""

import numbers
import random
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from irg_bench.env.rollout import Rollout, score_of
from irg_bench.env.setup import make_setup
from irg_bench.env.shared import EnvError
from irg_bench.env.targets import FreshTargets, SplitTargets
from irg_bench.errors import InputError, as_known, unknown
from irg_bench.games.game import Pair
from irg_bench.games.prompts import PromptSource
from irg_bench.games.registry import GameSource, load_game
from irg_bench.judges import DEFAULT_JUDGE, JudgeSource
from irg_bench.messages import Request
from irg_bench.players.player import PlayerSource
from irg_bench.runs.plan import as_list, by_role
from irg_bench.targets.target import Target

_REWARDS = ("turn", "final")
#: So many that a long training run does not draw one seed twice.
_SEED_BITS = 48


class Env:
    """A game in which the caller plays the role that is given no player.

    The arguments are those of `play`. Without `split` or `targets`, each episode has a fresh
    generated target. An episode's rewards add up to its benchmark score over 100: each is the
    change in score, or with `reward="final"` all of it comes at the last step.
    """

    def __init__(
        self,
        describer: PlayerSource | None = None,
        generator: PlayerSource | None = None,
        *,
        game: GameSource = "reconstruction",
        track: str | None = None,
        players: Mapping[str, PlayerSource] | None = None,
        targets: Any = None,
        split: str | None = None,
        category: str | Sequence[str] = (),
        id: str | Sequence[str] = (),
        limit: int | None = None,
        prompts: PromptSource | None = None,
        seed: int | None = None,
        max_calls: int | None = None,
        max_cost: float | None = None,
        judge: JudgeSource = DEFAULT_JUDGE,
        reward: Literal["turn", "final"] = "turn",
        **settings: Any,
    ) -> None:
        if reward not in _REWARDS:
            raise unknown("reward", str(reward), _REWARDS)
        self._every_turn = reward == "turn"
        self._first_seed = _checked(seed)
        self._seeds = random.Random(self._first_seed)
        rules = load_game(game).with_prompts(prompts)
        on_track = rules.track(track)
        categories, fresh = as_list(category), None
        if targets is None and split is None:
            if id or limit is not None:
                raise InputError("id= and limit= choose from a split. Give split= too.")
            fresh = FreshTargets(on_track.config, categories)
        found = fresh.sample() if fresh else rules.load_targets(targets, split, on_track)
        if split is None and found.split.lower() == "test":
            raise InputError(
                f"{found.name} has a test split, which an environment plays only when asked to. "
                'Give split=, such as split="train".'
            )
        self._setup = make_setup(
            rules,
            on_track,
            by_role(players, describer=describer, generator=generator),
            settings,
            found,
            judge,
            categories=() if fresh else categories,
            ids=as_list(id),
            limit=limit,
            max_calls=max_calls,
            max_cost=max_cost,
        )
        self._targets = fresh or SplitTargets(self._setup.plan.targets)
        self._rollout: Rollout | None = None
        self._verdicts: dict[Pair, float] = {}
        self._paid = 0.0

    @property
    def role(self) -> str:
        """The role that the caller plays."""
        return self._setup.role

    @property
    def ids(self) -> list[str]:
        """The ids that `reset` takes. Empty when the targets are fresh."""
        return list(self._targets.by_id)

    def reset(
        self, *, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Request, dict[str, Any]]:
        """Start an episode, and return the first request and `info`.

        The seed chooses the target, unless `options={"id": ...}` does. It also seeds the requests
        as `play(seed=...)` would, and all later episodes that are given no seed.
        """
        chosen = self._named(options or {})
        seed, self._first_seed = self._first_seed if seed is None else _checked(seed), None
        if seed is None:
            seed = self._seeds.getrandbits(_SEED_BITS)
        else:
            self._seeds.seed(seed)
        self._rollout, self._verdicts, self._paid = None, {}, 0.0
        rollout = Rollout(self._setup, chosen or self._targets.draw(seed), seed)
        if (request := rollout.request) is None:
            raise EnvError(
                f"{rollout.target.id} ended before the {self.role}'s first move. "
                f"{rollout.episode.reason}"
            )
        self._rollout = rollout
        return request, _info(rollout, None)

    def step(self, action: Any) -> tuple[Request | None, float, bool, bool, dict[str, Any]]:
        """Play a reply. Return `(request, reward, terminated, truncated, info)`.

        Every episode's last step is `terminated`, and has no request. It is also `truncated` if
        the turn limit was reached. Raises `EnvError` if another player or the judge fails.
        """
        if (rollout := self._rollout) is None:
            raise InputError("No episode is in progress. Call reset() first.")
        reply = rollout.as_reply(action)
        self._rollout = None  # an episode in which anything raises cannot go on
        rollout.send(reply)
        episode, score, reward = rollout.episode, None, 0.0
        if rollout.ending or (self._every_turn and episode.turns):
            game, load = self._setup.plan.game, rollout.images.__getitem__
            score = score_of(game, episode, load, self._setup.judge, self._verdicts)
            reward, self._paid = score / 100 - self._paid, score / 100
        ended = rollout.ending is not None
        self._rollout = None if ended else rollout
        truncated = ended and episode.outcome == "max_turns"
        return rollout.request, reward, ended, truncated, _info(rollout, score)

    def close(self) -> None:
        """Drop the episode in progress."""
        self._rollout = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _named(self, options: Mapping[str, Any]) -> Target | None:
        for name in options.keys() - {"id"}:
            raise unknown("option of reset,", str(name), ["id"])
        if options.get("id") is None:
            return None
        if not (known := self._targets.by_id):
            raise InputError("Fresh targets are chosen by seed. To choose by id, give Env split=.")
        name = str(options["id"])
        if name not in known and (name := as_known(name, known)) not in known:
            raise InputError(f"No target has the id {name!r}. Take one from env.ids.")
        return known[name]


def _checked(seed: object) -> int | None:
    if seed is None:
        return None
    if isinstance(seed, bool) or not isinstance(seed, numbers.Integral) or int(seed) < 0:
        raise InputError(f"seed must be a whole number from 0 up, not {seed!r}.")
    return int(seed)


def _info(rollout: Rollout, score: float | None) -> dict[str, Any]:
    episode, ending = rollout.episode, rollout.ending
    return {
        "id": episode.id,
        "category": episode.category,
        "seed": rollout.seed,
        "turns": len(episode.turns),
        "score": score,
        "outcome": ending.outcome if ending else None,
        "reason": ending.reason if ending else "",
    }
