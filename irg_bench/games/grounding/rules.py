"""The rules of the grounding game."""

import functools
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from PIL.Image import Image

from irg_bench.games.asking import ATTEMPTS, ask, missing_text
from irg_bench.games.episode import Ending, GaveUp, Turn
from irg_bench.games.game import Call, Play, derive_seed
from irg_bench.games.grounding import requests, utterances
from irg_bench.games.grounding.grid import draw_grid
from irg_bench.games.grounding.hints import least_distinguishing
from irg_bench.games.grounding.replies import Move, read_move
from irg_bench.games.grounding.rounds import Deal, Item, Round, deals, read_round, shuffled
from irg_bench.games.grounding.settings import GroundingSettings
from irg_bench.games.prompts import Prompts
from irg_bench.messages import Reply, visible_text
from irg_bench.targets.target import Target

# Raised whenever the same replies would lead to other requests or another ending.
RULES_VERSION = 2

_FORFEITS_IN_A_ROW = 3
#: Why a matcher is asked again: when it must choose, and when it may still ask.
_NO_MOVE = (
    "it chose no candidate for target {}; choose now, with one JSON object in the form given",
    "it neither asked about target {} nor chose it; reply with one JSON object in the form given",
)

T = TypeVar("T")
_Asking: TypeAlias = Generator[Call, Reply, T]


def play(
    target: Target,
    settings: GroundingSettings,
    seed: int,
    prompts: Prompts,
    *,
    read_move: Callable[[str, int], Move] = read_move,
    verdict: Callable[[str], str] = utterances.verdict,
    no_move: tuple[str, str] = _NO_MOVE,
) -> Play:
    round = read_round(target.spec)
    chat = requests.MatcherChat(prompts, settings)
    state = _EpisodeState(
        round,
        target.load_images(),
        settings,
        seed,
        prompts,
        chat,
        read_move,
        verdict,
        no_move,
    )
    forfeits = 0
    for deal in deals(round, settings.rounds, seed):
        state.lay_out(deal)
        for ordinal, place in enumerate(deal.order, 1):
            chose = yield from _find(state, ordinal, round.items(deal.number)[place])
            forfeits = 0 if chose else forfeits + 1
            if forfeits == _FORFEITS_IN_A_ROW:
                return state.ending(f" It lost {forfeits} targets in a row, which ends an episode.")
    return state.ending()


def _find(state: "_EpisodeState", ordinal: int, item: Item) -> _Asking[bool]:
    """The dialogue about one target. False if the matcher forfeits it."""
    description = item.description
    if state.settings.descriptions == "model":
        description = yield from state.describe(item)
    said = state.opening(item, description)
    exchanges: list[tuple[str, str]] = []
    question = ""
    while True:  # `_allowed` refuses a question once they are used up
        exchanges.append((question, said))
        state.remember(item, question, said)
        move = yield from state.match(ordinal, exchanges)
        if move is None or not (question := move.utterance):
            return move is not None
        said = yield from state.answer(item, description, question)


def most_calls(target: Target, settings: GroundingSettings) -> dict[str, tuple[int, int]]:
    round = read_round(target.spec)
    targets = sum(len(round.items(number)) for number in range(1, settings.rounds + 1))
    each = {
        "director": settings.questions + (settings.descriptions == "model"),
        "matcher": settings.questions + 1,
    }
    return {role: (n * targets, n * targets * ATTEMPTS) for role, n in each.items() if n}


def idle(settings: GroundingSettings) -> tuple[str, ...]:
    return () if settings.questions or settings.descriptions == "model" else ("director",)


@dataclass
class _EpisodeState:
    """An episode in progress, and how each role is asked for its move."""

    round: Round
    pictures: Sequence[Image]
    settings: GroundingSettings
    seed: int
    prompts: Prompts
    chat: requests.MatcherChat
    read_move: Callable[[str, int], Move]
    verdict: Callable[[str], str]
    no_move: tuple[str, str]
    turns: list[Turn] = field(default_factory=list)
    failures: list[GaveUp] = field(default_factory=list)
    deal: Deal = field(init=False)
    #: The matcher's standing choice for each ordinal of this round.
    chosen: dict[int, int] = field(default_factory=dict)
    #: By candidate, over all rounds: what the director remembers of it.
    dialogues: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    #: Facts for the log that wait for the next turn.
    notes: dict[str, Any] = field(default_factory=dict)

    def lay_out(self, deal: Deal) -> None:
        self.deal, self.chosen = deal, {}
        grid = draw_grid([self.pictures[index] for index in deal.grid])
        self.chat.show(grid, deal.number, len(deal.grid), len(deal.order))
        self.notes = {"rounds": self.settings.rounds, "grid": [*deal.grid], "order": [*deal.order]}

    def opening(self, item: Item, description: str) -> str:
        if self.settings.protocol != "partial":
            return "" if self.settings.protocol == "none" else description
        if item.least_distinguishing and description == item.description:
            return item.least_distinguishing
        others = [i.description for i in self.round.items(self.deal.number) if i is not item]
        return least_distinguishing(description, others)

    def remember(self, item: Item, question: str, said: str) -> None:
        lines = self.dialogues[item.candidate]
        if question:
            lines.append(f"Matcher: {question}")
        if said:
            lines.append(f"You{'' if question else f', in round {self.deal.number}'}: {said}")

    def describe(self, item: Item) -> _Asking[str]:
        dialogue = self.dialogues[item.candidate]
        content = requests.describing(
            self.prompts, self.pictures[item.candidate], self._sheet, dialogue
        )
        facts = self._director_facts(item, None)
        said = yield from self._direct(content, facts, utterances.within_limit)
        return said or item.description

    def answer(self, item: Item, description: str, question: str) -> _Asking[str]:
        picture, dialogue = self.pictures[item.candidate], self.dialogues[item.candidate]
        yes_or_no = self.settings.protocol == "none"
        content = requests.answering(
            self.prompts, picture, description, dialogue, question, yes_or_no
        )
        passed_on = self.verdict if yes_or_no else utterances.within_limit
        said = yield from self._direct(content, self._director_facts(item, question), passed_on)
        return said or utterances.UNCLEAR

    def match(self, ordinal: int, exchanges: Sequence[tuple[str, str]]) -> _Asking[Move | None]:
        """One turn: the matcher hears the director, and asks or chooses."""
        asked, said = len(exchanges) - 1, exchanges[-1][1]
        may_ask = asked < self.settings.questions
        self.chat.hear(ordinal, said, asked)
        facts = self._matcher_facts(ordinal, exchanges, may_ask)
        moves: list[Move] = []

        def call(attempt: int, problem: str) -> Call:
            seed = derive_seed(self.seed, "matcher", len(self.turns), attempt)
            request = self.chat.request(seed, attempt, problem)
            return Call("matcher", request, (*self.turns,), facts, len(self.failures))

        def problem_with(reply: Reply) -> str:
            read = self.read_move(visible_text(reply.text), ordinal)
            move, problem = self._allowed(read, ordinal, may_ask, len(moves) == ATTEMPTS - 1)
            moves.append(move)
            return missing_text(reply) or (problem and _cut_short(reply)) or problem

        data = {"round": self.deal.number, "target": ordinal, **self.notes}
        self.notes = {}
        if asked and not may_ask:
            data["forced"] = True
        try:
            yield from ask(call, problem_with)
        except GaveUp as failure:
            self.failures.append(failure)
            self.chat.skip(ordinal)
            self._log(said, Move(), {**data, "forfeit": str(failure)})
            return None
        self.chosen |= {s.target: s.candidate for s in moves[-1].selections}
        self.chat.keep(moves[-1])
        self._log(said, moves[-1], data)
        return moves[-1]

    def ending(self, cut_short: str = "") -> Ending:
        turns = tuple(self.turns)
        if self.failures:
            failure = self.failures[-1 if cut_short else 0]
            lost = sum("forfeit" in turn.data for turn in turns)
            replaced = len(self.failures) - lost
            reason = f"{failure}{cut_short}"
            reason += f" Targets forfeited: {lost}." * bool(lost and not cut_short)
            reason += f" Director's messages replaced: {replaced}." * bool(replaced)
            return Ending(failure.outcome, reason, turns)
        if forced := sum("forced" in turn.data for turn in turns):
            return Ending("max_turns", f"The turn limit forced {forced} choice(s).", turns)
        return Ending("done", "Every target has a choice.", turns)

    def _allowed(self, move: Move, ordinal: int, may_ask: bool, last: bool) -> tuple[Move, str]:
        """What the rules let stand of a move, and why it cannot be used, if so."""
        by_target = {s.target: s for s in move.selections if 1 <= s.target <= ordinal}
        selections, count = tuple(by_target.values()), len(self.deal.grid)
        if stray := [s.candidate for s in selections if not 1 <= s.candidate <= count]:
            return move, f"there is no candidate {stray[0]}; the numbers run from 1 to {count}"
        if any(by_target.get(s.target, s).candidate != s.candidate for s in move.selections):
            return move, "it gave several candidates for one target; give one"
        question = utterances.within_limit(move.utterance)
        if ordinal in by_target:
            # On the last attempt the choice stands, since a forfeit would say less of the model.
            if "?" in question and may_ask and not last:
                return move, f"it both asked about target {ordinal} and chose it; do one"
            return Move("", selections), ""
        if not may_ask:
            return move, self.no_move[0].format(ordinal)
        if self.settings.protocol == "none":
            question = utterances.first_question(question)
        if not any(map(str.isalnum, question)):
            return move, self.no_move[1].format(ordinal)
        return Move(question, selections), _leak_problem(question)

    def _direct(
        self,
        content: Sequence[str | Image],
        facts: Mapping[str, Any],
        passed_on: Callable[[str], str],
    ) -> _Asking[str]:
        """What is passed on of the director's reply. Its failure gives "", and play goes on."""

        def call(attempt: int, problem: str) -> Call:
            seed = derive_seed(self.seed, "director", len(self.turns), attempt)
            request = requests.director_request(self.prompts, content, seed, attempt, problem)
            return Call("director", request, (*self.turns,), facts, len(self.failures))

        def problem_with(reply: Reply) -> str:
            said = passed_on(visible_text(reply.text))
            wanted = "Yes, No or Unclear" if passed_on is self.verdict else "a message"
            return missing_text(reply) or (_leak_problem(said) if said else f"it was not {wanted}")

        try:
            reply = yield from ask(call, problem_with)
        except GaveUp as failure:
            self.failures.append(failure)
            self.notes["director"] = "replaced"
            return ""
        self.notes["director"] = "spoke"
        return passed_on(visible_text(reply.text))

    def _log(self, said: str, move: Move, data: Mapping[str, Any]) -> None:
        selections = [dict(vars(selection)) for selection in move.selections]
        messages = {"director": said, "matcher": move.utterance}
        self.turns.append(Turn(messages, None, {**data, "selections": selections}))

    def _director_facts(self, item: Item, question: str | None) -> dict[str, Any]:
        return {
            "context": self.round.context,
            "attributes": item.attributes or self.round.candidates[item.candidate],
            "description": item.description,
            "question": question,
            "yes_or_no": self.settings.protocol == "none",
        }

    def _matcher_facts(
        self, ordinal: int, exchanges: Sequence[tuple[str, str]], may_ask: bool
    ) -> dict[str, Any]:
        """What the grid and the dialogue show, and nothing more."""
        return {
            "context": self.round.context,
            "candidates": [self.round.candidates[index] for index in self.deal.grid],
            "pictures": [self.pictures[index] for index in self.deal.grid],
            "target": ordinal,
            "exchanges": tuple(exchanges),
            "chosen": dict(self.chosen),
            "may_ask": may_ask,
        }

    @functools.cached_property
    def _sheet(self) -> Image:
        order = shuffled(len(self.pictures), self.seed, "director")
        return draw_grid([self.pictures[index] for index in order], numbered=False)


def _leak_problem(utterance: str) -> str:
    words = utterances.leak(utterance)
    return words and f"{words!r} names a number or a position in the grid; speak only of looks"


def _cut_short(reply: Reply) -> str:
    return "the reply was truncated before a usable answer" * (reply.stop == "length")
