"""The rules of the structure-building game."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from irg_bench.games.asking import ATTEMPTS, ask, missing_text
from irg_bench.games.done import BESIDE, ask_or_done
from irg_bench.games.episode import Ending, GaveUp, Outcome, Turn
from irg_bench.games.game import Call, Play, derive_seed
from irg_bench.games.prompts import Prompts
from irg_bench.games.structures import requests
from irg_bench.games.structures.arguments import Unreadable
from irg_bench.games.structures.board import Board, Illegal
from irg_bench.games.structures.moves import START, History, take_turn
from irg_bench.games.structures.record import Failure, turn_data
from irg_bench.games.structures.replies import Answer, read_answer
from irg_bench.games.structures.requests import RETRIES
from irg_bench.games.structures.settings import StructuresSettings
from irg_bench.games.structures.specs import read_spec
from irg_bench.messages import ChatRequest, Message, Reply, visible_text
from irg_bench.targets.target import Target

# Raised whenever the same replies would lead to other requests or another ending.
RULES_VERSION = 2

_BESIDE = f"The reply was not used: {BESIDE}."

_T = TypeVar("_T")
_Asking: TypeAlias = Generator[Call, Reply, _T]


def play(
    target: Target,
    settings: StructuresSettings,
    seed: int,
    prompts: Prompts,
    *,
    ask_or_done: Callable[..., _Asking[str | None]] = ask_or_done,
    read_answer: Callable[[str], Answer] = read_answer,
) -> Play:
    state = _EpisodeState(
        target, board_of(target), settings, seed, prompts, ask_or_done, read_answer
    )
    try:
        outcome, reason = yield from (_alone(state) if settings.alone else _together(state))
    except GaveUp as ending:
        outcome, reason = ending.outcome, str(ending)
    return Ending(outcome, reason, tuple(state.turns))


def _together(state: "_EpisodeState") -> _Asking[tuple[Outcome, str]]:
    while True:
        said = yield from state.instruct()
        if said is None or not state.turns_left:
            return _last_word("programmer", said)
        yield from state.build(said)
        if state.settings.single_turn:
            return "done", "The single turn was played."


def _alone(state: "_EpisodeState") -> _Asking[tuple[Outcome, str]]:
    while state.turns_left:
        answer = yield from state.build(None)
        if state.settings.single_turn:
            return "done", "The single turn was played."
        if answer.done:
            return "done", "The robot said DONE."
    return _last_word("robot", (yield from state.instruct()))


def board_of(target: Target) -> Board:
    return read_spec(target.spec, f"The target {target.id}")


def check(target: Target, settings: StructuresSettings) -> None:
    board_of(target)


def most_calls(target: Target, settings: StructuresSettings) -> dict[str, tuple[int, int]]:
    turns, closing = settings.max_turns, int(not settings.single_turn)
    building = turns * (1 + RETRIES)
    if settings.alone:
        return {"robot": (turns + closing, building + closing * ATTEMPTS)}
    messages = turns + closing
    return {"programmer": (messages, messages * ATTEMPTS), "robot": (turns, building)}


@dataclass
class _EpisodeState:
    """An episode in progress, and how each role is asked for its move."""

    target: Target
    goal: Board
    settings: StructuresSettings
    seed: int
    prompts: Prompts
    ask_or_done: Callable[..., _Asking[str | None]]
    read_answer: Callable[[str], Answer]
    history: History = START
    turns: list[Turn] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._opening = requests.opening(self.prompts, self.goal, self.settings)

    @property
    def turns_left(self) -> int:
        return self.settings.max_turns - len(self.turns)

    def instruct(self) -> _Asking[str | None]:
        """Return a message from the role that sees the target, or None for DONE."""
        role = "robot" if self.settings.alone else "programmer"
        dialogue = self._dialogue(None)

        def call(attempt: int, problem: str) -> Call:
            return self._call(
                role, requests.asked_again(self.prompts, dialogue, attempt, problem), attempt
            )

        return self.ask_or_done(call, may_end=bool(self.turns), final=not self.turns_left)

    def build(self, instruction: str | None) -> _Asking[Answer]:
        """The Robot's part of a turn: a reply that can be carried out, or `GaveUp`."""
        heard = {} if instruction is None else {"programmer": instruction}
        dialogue = self._dialogue(instruction)
        failures: list[Failure] = []
        try:
            while len(failures) <= RETRIES:
                messages = [*dialogue, *requests.retries(self.prompts, failures, self.settings)]
                problem = failures[-1].reason if failures else ""
                call = self._call("robot", messages, len(failures), instruction, problem)
                reply = yield from _once(call)
                said, answer = visible_text(reply.text), Answer()
                try:
                    answer = self._read(said, reply, failures)
                    self.history = take_turn(self.history, answer.moves)
                except (Unreadable, Illegal) as error:
                    failures.append(Failure(said, str(error), answer.moves))
                    continue
                # A lone Robot's bare DONE is no turn, as a Programmer's is none.
                if heard or answer.moves or failures or not answer.done:
                    data = turn_data(answer, failures)
                    self.turns.append(Turn({**heard, "robot": said}, None, data))
                return answer
            raise GaveUp(
                "invalid", f"The robot failed {RETRIES} retries in a row. {failures[-1].reason}"
            )
        except GaveUp:
            self.turns.append(Turn(heard, None, turn_data(Answer(), failures)))
            raise

    def _read(self, said: str, reply: Reply, failures: Sequence[Failure]) -> Answer:
        if not said:
            raise Unreadable(f"Nothing could be read: {missing_text(reply)}.")
        answer = self.read_answer(said)
        if self.settings.alone and not answer.moves:
            if answer.asks:
                raise Unreadable("There is nobody to answer a question. Reply with moves.")
            if not self.turns:
                raise Unreadable("Nothing has been built yet. Reply with moves.")
            if (
                answer.beside
                and len(failures) < RETRIES
                and _BESIDE not in (f.reason for f in failures)
            ):
                raise Unreadable(_BESIDE)
        return Answer(answer.moves, answer.asks and not self.settings.alone, answer.done)

    def _dialogue(self, instruction: str | None) -> list[Message]:
        board = self.history[-1]
        if instruction is None:
            return requests.with_target(
                self.prompts, self._opening, self.turns, board, self.settings
            )
        return requests.without_target(self.prompts, self.turns, instruction, board, self.settings)

    def _call(
        self,
        role: str,
        messages: Sequence[Message],
        attempt: int,
        instruction: str | None = None,
        problem: str = "",
    ) -> Call:
        seed = derive_seed(self.seed, role, len(self.turns), attempt)
        facts: dict[str, Any] = {"turns": tuple(self.turns), "history": self.history}
        if instruction is None:
            facts |= {"target": self.goal, "turns_left": self.turns_left}
            facts["description"] = self.target.description
        else:
            facts |= {"instruction": instruction, "problem": problem}
        request = ChatRequest(messages=tuple(messages), seed=seed)
        return Call(role, request, tuple(self.turns), facts)


def _once(call: Call) -> _Asking[Reply]:
    """The shared handling of refusals and overflows, without the shared retries."""
    return ask(lambda attempt, problem: call, lambda reply: "")


def _last_word(role: str, said: str | None) -> tuple[Outcome, str]:
    if said is None:
        return "done", f"The {role} said DONE."
    return "max_turns", f"The turn limit was reached, and in place of DONE came: {said[:200]}"
