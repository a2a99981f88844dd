"""Choosing which pairs of renderings to put to people."""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from irg_bench.runs.folder import RunFolder
from irg_bench.runs.log import ImageHash

Choice: TypeAlias = Literal["a", "b", "tie"]


class Rendering(BaseModel):
    model_config = ConfigDict(frozen=True)

    #: None when the episode ended with nothing drawn.
    image: ImageHash | None
    #: Neither is set in an attention check.
    system: str | None = None
    turn: int | None = None


class Pair(BaseModel):
    model_config = ConfigDict(frozen=True)

    #: `final` sets two systems' last renderings side by side. In a `check`, `a` is right.
    kind: Literal["final", "turn", "check"]
    target: ImageHash
    category: str
    a: Rendering
    b: Rendering

    @property
    def settled(self) -> Choice | None:
        """The answer where nobody need be asked: the same picture ties, and no picture loses."""
        if self.a.image == self.b.image:
            return "tie"
        return "a" if self.b.image is None else "b" if self.a.image is None else None


@dataclass(frozen=True)
class Attempt:
    """One system's renderings of one target, in order."""

    category: str
    images: tuple[str, ...]


#: Each system's attempts, by the hash of the target.
Attempts: TypeAlias = Mapping[str, Mapping[str, Attempt]]


def attempts_of(run: RunFolder) -> dict[str, Attempt]:
    """The finished episodes. One that an error stopped has no final rendering yet."""
    attempts: dict[str, Attempt] = {}
    for episode in run.episodes():
        compared = run.game.pairs(episode)
        targets = [target for target, _ in compared] or episode.target_images[:1]
        for target in targets if episode.finished else ():
            images = tuple(image for wanted, image in compared if wanted == target)
            attempts.setdefault(target, Attempt(episode.category, images))
    return attempts


def sample_pairs(attempts: Attempts, most: int, turn_share: float, seed: int) -> list[Pair]:
    """Up to `most` pairs to vote on, spread evenly over pairs of systems and over targets.

    Settled pairs that the draw meets come on top. Leaving them out would reward a system for
    drawing nothing on hard targets.
    """
    rng = random.Random(seed)
    systems = sorted(attempts)
    matches = [_finals(attempts, a, b, rng) for a, b in itertools.combinations(systems, 2)]
    finals: list[Pair] = []
    asked, room = 0, math.ceil(most * (1 - turn_share))
    for pair in _in_rotation(matches):
        if asked == room:
            break
        finals.append(pair)
        asked += pair.settled is None

    # A few final pairs must not drown among the many pairs of turns.
    wanted = min(most - asked, math.ceil(asked * turn_share / (1 - turn_share))) if asked else most
    targets = sorted({target for system in systems for target in attempts[system]})
    rng.shuffle(targets)
    turns = _in_rotation(_turns(attempts, target, rng) for target in targets)
    return [*finals, *itertools.islice(turns, wanted)]


def _finals(attempts: Attempts, a: str, b: str, rng: random.Random) -> Iterator[Pair]:
    shared = sorted(attempts[a].keys() & attempts[b].keys())
    for target in rng.sample(shared, len(shared)):
        yield Pair(
            kind="final",
            target=target,
            category=attempts[a][target].category,
            a=_last(a, attempts[a][target].images),
            b=_last(b, attempts[b][target].images),
        )


def _last(system: str, images: Sequence[str]) -> Rendering:
    return Rendering(image=images[-1] if images else None, system=system, turn=len(images))


def _turns(attempts: Attempts, target: str, rng: random.Random) -> Iterator[Pair]:
    """Pairs of different pictures, within a run or across runs, that are not both final."""
    tried = {s: attempts[s][target] for s in sorted(attempts) if target in attempts[s]}
    finals = {attempt.images[-1] for attempt in tried.values() if attempt.images}
    renderings = {
        image: Rendering(image=image, system=system, turn=turn)
        for system, attempt in tried.items()
        for turn, image in enumerate(attempt.images, 1)
    }
    options = [two for two in itertools.combinations(renderings, 2) if not finals.issuperset(two)]
    category = next(iter(tried.values())).category
    for a, b in rng.sample(options, len(options)):
        yield Pair(kind="turn", target=target, category=category, a=renderings[a], b=renderings[b])


def _in_rotation(sources: Iterable[Iterator[Pair]]) -> Iterator[Pair]:
    """One pair from each source in turn, drawn only when it is needed."""
    while sources:
        unspent = []
        for source in sources:
            if pair := next(source, None):
                unspent.append(source)
                yield pair
        sources = unspent
