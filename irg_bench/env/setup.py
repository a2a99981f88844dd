"""What all the episodes of an environment have in common: rules, targets, players and judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from irg_bench.env.shared import Partner, SharedJudge, shared_gate, shared_judge, shared_partner
from irg_bench.errors import InputError
from irg_bench.games.game import Game, Role
from irg_bench.games.tracks import Track
from irg_bench.judges import JudgeSource
from irg_bench.players.limits import Gate, require_price
from irg_bench.players.player import PlayerSource
from irg_bench.runs.plan import Plan, make_plan
from irg_bench.targets.target import TargetSet


@dataclass(frozen=True)
class Setup:
    plan: Plan
    #: The role that the caller plays.
    role: str
    partners: Mapping[str, Partner]
    judge: SharedJudge
    gate: Gate | None


def make_setup(
    game: Game[Any],
    track: Track,
    sources: Mapping[str, PlayerSource | None],
    settings: Mapping[str, Any],
    targets: TargetSet,
    judge: JudgeSource,
    *,
    categories: Sequence[str] = (),
    ids: Sequence[str] = (),
    limit: int | None = None,
    seed: int = 0,
    max_calls: int | None = None,
    max_cost: float | None = None,
) -> Setup:
    """Check everything as `play` does, and load the other players."""
    role = _role_left_out(game.cast(game.settings_on(track, settings)), sources)
    plan = make_plan(
        game,
        {**sources, role: _caller},
        settings,
        track=track.name,
        targets=targets,
        split=None,
        categories=categories,
        ids=ids,
        limit=limit,
        seed=seed,
    )
    others = {name: player for name, player in plan.players.items() if name != role}
    partners = {}
    for name, player in others.items():
        if max_cost is not None:
            require_price(name, player)
        partners[name] = shared_partner(game.name, name, player, sources.get(name))
    limited = max_calls is not None or max_cost is not None
    gate = shared_gate(partners.values(), max_calls, max_cost) if limited else None
    return Setup(plan, role, partners, shared_judge(judge, gate), gate)


def _role_left_out(roles: Mapping[str, Role], sources: Mapping[str, PlayerSource | None]) -> str:
    left = [name for name in roles if sources.get(name) is None]
    if not left:
        raise InputError(f"Every role has a player. Leave out yours: {' or '.join(roles)}.")
    # Of several, it is the one that a model plays by default. Baselines play the rest.
    own = [name for name in left if roles[name].default not in roles[name].baselines]
    if len(left) > 1 and len(own) != 1:
        raise InputError(f"Give players for all of {', '.join(left)} but the role that you play.")
    return own[0] if own else left[0]


def _caller(request: object) -> None:
    """Holds the caller's place in the plan. It is never called."""
