"""Replaying an episode's raw replies under the game's rules: the driver, with no players."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from PIL import Image

from irg_bench.archive.format import CallRecord, EpisodeRecord, TurnRecord
from irg_bench.archive.problems import Fault, quoted
from irg_bench.games.episode import Ending, Turn
from irg_bench.games.game import Call, Play
from irg_bench.images import image_hash
from irg_bench.messages import ChatRequest, Reply, visible_text
from irg_bench.players.backend import CallFailed
from irg_bench.players.player import Player
from irg_bench.runs.driver import drive
from irg_bench.runs.log import Log
from irg_bench.tokens import count_tokens


@dataclass(frozen=True)
class Replayed:
    turns: tuple[Turn, ...]
    #: None if the replies run out before the game ends.
    ending: Ending | None
    #: How many of the replies the game asked for.
    used: int
    #: For each role that did not reply as its baseline does, the first such call's index.
    unlike: Mapping[str, int]


class _RanOut(Exception):
    pass


@dataclass
class _Script:
    calls: Sequence[CallRecord]
    load: Callable[[str], Image.Image]
    baselines: Mapping[str, Player]
    used: int = 0
    turns: list[Turn] = field(default_factory=list)
    unlike: dict[str, int] = field(default_factory=dict)

    def answer(self, call: Call) -> Reply:
        if self.used == len(self.calls):
            raise _RanOut
        record = self.calls[self.used]
        if record.role != call.role:
            raise Fault(
                f"calls[{self.used}] is by {quoted(record.role)}, "
                f"where the rules ask the {call.role}."
            )
        image = self.load(record.image) if record.image else None
        reply = Reply(record.text, image, stop=record.stop)
        baseline = None if call.role in self.unlike else self.baselines.get(call.role)
        if baseline and not _reproduces(baseline, call, reply):
            self.unlike[call.role] = self.used
        self.used += 1
        return reply

    def keep(self, turns: tuple[Turn, ...]) -> None:
        self.turns += turns


def _reproduces(baseline: Player, call: Call, logged: Reply) -> bool:
    request = call.request
    if isinstance(request, ChatRequest):
        request = replace(request, facts=call.facts)
    try:
        own = baseline.attempt(request)
    except CallFailed:
        return False
    drawn = {reply.image and image_hash(reply.image) for reply in (own, logged)}
    return (own.text, own.stop) == (logged.text, logged.stop) and len(drawn) == 1


def replay(
    play: Play,
    calls: Sequence[CallRecord],
    load: Callable[[str], Image.Image],
    baselines: Mapping[str, Player] | None = None,
) -> Replayed:
    """Raises `Fault` if a role speaks out of turn. `baselines` are asked too, and compared."""
    # The replies are given as live ones, which need no request hash: another harness has none.
    script = _Script(calls, load, baselines or {})
    try:
        ending = drive(play, Log(), load, script)
    except _RanOut:
        ending = None
    return Replayed(tuple(script.turns), ending, script.used, script.unlike)


def disagreements(
    record: EpisodeRecord, replayed: Replayed, hash_of: Callable[[str], str | None]
) -> Iterator[str]:
    """Where the episode that the archive states is not the one that the rules allow."""
    ending = replayed.ending
    if ending and replayed.used < len(record.calls):
        yield (
            f"The calls go on after the rules end the episode with {ending.outcome!r} "
            f"after {len(ending.turns)} turn(s)."
        )
    if ending and record.outcome not in (None, ending.outcome):
        yield f"The stated outcome is {record.outcome!r}, and the calls end in {ending.outcome!r}."
    if not ending and record.outcome not in (None, "error"):
        yield f"The stated outcome is {record.outcome!r}, and the calls stop before the end."
    if record.turns is not None:
        yield from _turns_differ(record.turns, replayed.turns, hash_of)
    elif ending:
        # Otherwise a harness that forgot the budget would be taken to have kept it.
        whole = {visible_text(call.text) for call in record.calls}
        passed = {visible_text(said) for turn in ending.turns for said in turn.messages.values()}
        if not passed <= whole:
            yield (
                "The rules pass on less than a whole reply, as when it is over the budget. "
                "Give turns, to show what the partner received."
            )


def _turns_differ(
    stated: Sequence[TurnRecord], played: Sequence[Turn], hash_of: Callable[[str], str | None]
) -> Iterator[str]:
    if len(stated) != len(played):
        yield f"{len(stated)} turn(s) are given, and the calls make {len(played)}."
    for number, (given, turn) in enumerate(zip(stated, played, strict=False), 1):
        if given.messages.keys() != turn.messages.keys():
            yield f"Turn {number} must hold the messages of: {', '.join(turn.messages)}."
        for role, said in turn.messages.items():
            if (claimed := given.messages.get(role, said).strip()) != said.strip():
                yield f"In turn {number}, the {role}'s message {_difference(claimed, said)}."
        shown = hash_of(given.image) if given.image else None
        unreadable = given.image and not shown
        if shown != turn.image and not unreadable:
            yield f"The image of turn {number} is not the one that its calls give."


def _difference(claimed: str, said: str) -> str:
    if said and claimed.startswith(said):
        return f"goes on past the {count_tokens(said)} tokens that the reply and the budget allow"
    return "is not the reply, without hidden reasoning and cut to the budget"
