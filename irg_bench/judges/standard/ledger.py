"""What a chat judge has been asked, what came of each call, and what it cost."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ValidationError

from irg_bench.judges.cache import VerdictLog
from irg_bench.judges.judge import Judge
from irg_bench.judges.standard.vlm_replies import Closer, Form, Score
from irg_bench.messages import Usage

#: The `image_hash` of each image shown.
Question: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class Task:
    """A kind of question."""

    prompt: str
    #: For each image, its field in a stored line and the words that introduce it.
    images: dict[str, str]
    field: str
    form: type[Form]
    suffix: str


SCORE = Task("score", {"target": "The target:", "rendering": "The redrawing:"}, "score", Score, "")
COMPARE = Task(
    "compare",
    {"target": "The target:", "first": "The first redrawing:", "second": "The second:"},
    "closer",
    Closer,
    "-comparisons",
)


@dataclass(frozen=True)
class Outcome:
    """Of one call: the answer, or None with the reason."""

    answer: Any
    reason: str = ""
    raw: str = ""
    #: None when no reply came, and so nothing was billed.
    usage: Usage | None = None
    #: Dollars, or None when unknown.
    cost: float | None = None


class Ledger:
    """Every call is a line of the judge's log.

    Unusable replies are counted in a second file, which can be deleted at no loss of verdicts.
    """

    def __init__(self, judge: Judge, task: Task, folder: Path | None) -> None:
        self._task = task
        self._calls = VerdictLog(judge, folder, task.suffix)
        self.failures_log = VerdictLog(judge, folder, f"{task.suffix}-failures")
        self.answers: dict[Question, Outcome] = {}
        self.failures: dict[Question, list[Outcome]] = defaultdict(list)
        self._read_answers()

    @contextlib.contextmanager
    def alone(self) -> Iterator[None]:
        """Waits for any other command that is judging here, and takes in its verdicts."""
        self._calls.make_writable()
        self.failures_log.make_writable()
        with self._calls.alone():
            self._read_answers()
            for question, outcome in self._read(self.failures_log):
                self.failures[question].append(outcome)
            yield

    def add(self, question: Question, outcome: Outcome) -> None:
        record = {
            **dict(zip(self._task.images, question, strict=True)),
            self._task.field: outcome.answer,
            **{name: value for name, value in asdict(outcome).items() if name != "answer"},
        }
        self._calls.append([record])
        if outcome.answer is None and outcome.usage:
            self.failures_log.append([record])

    def _read_answers(self) -> None:
        for question, outcome in self._read(self._calls):
            with contextlib.suppress(ValidationError):
                stored = {"differences": "", self._task.field: outcome.answer}
                self._task.form.model_validate(stored)
                self.answers.setdefault(question, outcome)

    def _read(self, log: VerdictLog) -> Iterator[tuple[Question, Outcome]]:
        for line in log.read():
            outcome = Outcome(
                line.get(self._task.field), line.get("reason", ""), line.get("raw", "")
            )
            yield tuple(str(line.get(name)) for name in self._task.images), outcome
