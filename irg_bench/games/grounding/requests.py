"""What each role is shown, worded by the files in `prompts/`."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from PIL.Image import Image

from irg_bench.games.asking import ATTEMPTS
from irg_bench.games.grounding.replies import Move
from irg_bench.games.grounding.settings import GroundingSettings
from irg_bench.games.grounding.utterances import MAX_WORDS
from irg_bench.games.prompts import Prompts
from irg_bench.messages import ChatRequest, Message


@dataclass
class MatcherChat:
    """All that the matcher is told. It is never given the key, so the matcher cannot be.

    It only grows at its end, so that providers can cache all but the latest message.
    """

    prompts: Prompts
    settings: GroundingSettings
    _messages: list[Message] = field(default_factory=list)
    _unanswered: list[str | Image] = field(default_factory=list)

    def show(self, grid: Image, round: int, candidates: int, targets: int) -> None:
        if round == 1:
            name = "static" if self.settings.protocol == "static" else "dialogue"
            self._tell("matcher", candidates=candidates, targets=targets)
            self._tell(f"protocol_{self.settings.protocol}")
            self._tell(f"format_{name}", words=MAX_WORDS, questions=self.settings.questions)
        else:
            self._tell("next_round", round=round, targets=targets)
        self._unanswered.append(grid)

    def hear(self, target: int, said: str, asked: int) -> None:
        """The director's opening, or its answer once the matcher has `asked` questions."""
        if asked:
            self._tell("answered", said=said)
        else:
            self._tell("opening" if said else "no_opening", target=target, said=said)
        left = self.settings.questions - asked
        self._tell("ask_or_choose" if left else "choose", target=target, left=left)

    def skip(self, target: int) -> None:
        self._tell("skipped", target=target)

    def keep(self, move: Move) -> None:
        """The move as the game read it: its reasoning would be paid for in every later call."""
        reply = move.to_json(speaks=self.settings.protocol != "static")
        self._messages += [self._latest(), Message("assistant", (reply,))]
        self._unanswered = []

    def request(self, seed: int, attempt: int, problem: str) -> ChatRequest:
        latest = Message("user", (*self._latest().content, *_again(self.prompts, attempt, problem)))
        return ChatRequest(messages=(*self._messages, latest), seed=seed)

    def _latest(self) -> Message:
        return Message("user", tuple(self._unanswered))

    def _tell(self, prompt: str, **values: object) -> None:
        text = self.prompts(prompt, **values)
        if self._unanswered and isinstance(self._unanswered[-1], str):
            text = f"{self._unanswered.pop()}\n\n{text}"
        self._unanswered.append(text)


def describing(
    prompts: Prompts, target: Image, sheet: Image, dialogue: Sequence[str]
) -> tuple[str | Image, ...]:
    """`sheet` has the candidates in an order of the director's own, with no numbers."""
    task = prompts("describe", words=MAX_WORDS)
    return prompts("director"), target, prompts("others"), sheet, _so_far(prompts, dialogue) + task


def answering(
    prompts: Prompts,
    target: Image,
    description: str,
    dialogue: Sequence[str],
    question: str,
    yes_or_no: bool,
) -> tuple[str | Image, ...]:
    held = prompts("held", description=description)
    asked = prompts("answer_none" if yes_or_no else "answer", question=question, words=MAX_WORDS)
    return prompts("director"), target, f"{held}\n\n{_so_far(prompts, dialogue)}{asked}"


def director_request(
    prompts: Prompts, content: Sequence[str | Image], seed: int, attempt: int, problem: str
) -> ChatRequest:
    return ChatRequest(
        messages=(Message("user", (*content, *_again(prompts, attempt, problem))),), seed=seed
    )


def _so_far(prompts: Prompts, dialogue: Sequence[str]) -> str:
    return prompts("so_far", dialogue="\n".join(dialogue)) + "\n\n" if dialogue else ""


def _again(prompts: Prompts, attempt: int, problem: str) -> tuple[str, ...]:
    text = prompts("again", problem=problem, attempt=attempt + 1, attempts=ATTEMPTS)
    return (f"\n{text}",) if problem else ()
