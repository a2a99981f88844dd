"""The two kinds of question that the `vlm:` judge asks, and how their answers are stored."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from pydantic import ValidationError

from irg_bench.judges.standard.vlm_replies import Closer, Form, Score, read_answer
from irg_bench.messages import Reply

#: The `image_hash` of each image shown.
Question: TypeAlias = tuple[str, ...]


class Answer(NamedTuple):
    #: None if there is no usable answer, and then `reason` says why.
    value: Any
    reason: str = ""
    raw: str = ""


@dataclass(frozen=True)
class Task:
    prompt: str
    #: For each image, its field in a stored line and the words that introduce it.
    images: dict[str, str]
    #: The answer's field in a stored line.
    field: str
    form: type[Form]
    #: Ends the name of its verdict log.
    suffix: str

    def answer(self, reply: Reply, error: Exception | None) -> Answer:
        raw = f"<think>{reply.reasoning}</think>{reply.text}" if reply.reasoning else reply.text
        if error:
            return Answer(None, f"The judge could not be asked: {error}", raw)
        if reply.stop != "end":
            how = {"length": "was cut short", "refusal": "refused"}.get(reply.stop, "had no room")
            return Answer(None, f"The judge {how} ({reply.detail or reply.stop}).", raw)
        try:
            return Answer(read_answer(reply.text, self.form), "", raw)
        except ValueError as fault:
            return Answer(None, f"The judge's reply is not a valid verdict: {fault}.", raw)

    def record(self, question: Question, answer: Answer) -> dict[str, Any]:
        shown = dict(zip(self.images, question, strict=True))
        return {**shown, self.field: answer.value, "reason": answer.reason, "raw": answer.raw}

    def stored(self, line: Mapping[str, Any]) -> tuple[Question, Answer]:
        answer = Answer(line.get(self.field), line.get("reason", ""), line.get("raw", ""))
        return tuple(str(line.get(name)) for name in self.images), answer

    def valid_answers(self, lines: Iterable[Mapping[str, Any]]) -> dict[Question, Answer]:
        found: dict[Question, Answer] = {}
        for question, answer in map(self.stored, lines):
            with contextlib.suppress(ValidationError):
                self.form.model_validate({"differences": "", self.field: answer.value})
                found.setdefault(question, answer)
        return found


SCORE = Task("score", {"target": "The target:", "rendering": "The redrawing:"}, "score", Score, "")
COMPARE = Task(
    "compare",
    {"target": "The target:", "first": "The first redrawing:", "second": "The second:"},
    "closer",
    Closer,
    "-comparisons",
)
