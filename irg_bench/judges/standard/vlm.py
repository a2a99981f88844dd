"""The `vlm:<chat spec>` judge: a chat model scores by a rubric, or compares two renderings."""

import contextlib
import functools
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib import resources
from pathlib import Path
from typing import Any, Literal, TypeAlias

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.images import image_hash
from irg_bench.io.files import digest
from irg_bench.judges.cache import VerdictLog
from irg_bench.judges.judge import Verdict
from irg_bench.judges.standard.vlm_questions import COMPARE, SCORE, Answer, Question, Task
from irg_bench.messages import ChatRequest, Message
from irg_bench.players.backend import CallFailed, StopRun, TryAgain
from irg_bench.players.limits import Attempt, Gate, require_price
from irg_bench.players.player import Player, make_player
from irg_bench.players.specs import Spec

#: Raise this when the layout of a request or the reading of a reply changes.
_CODE_VERSION = 1
_PROMPTS = {
    name: resources.files(__package__).joinpath("prompts", f"{name}.txt").read_text("utf-8")
    for name in ("rubric", "score", "compare", "again")
}
#: So many calls in a row that are empty or use up their retries are taken for an outage.
_OUTAGE = 3
#: Unusable replies to one question that are paid for: by one command, and ever.
_FAILURES_AT_A_TIME, _MOST_FAILURES = 2, 4

Choice: TypeAlias = Literal["a", "b", "tie"]
Load: TypeAlias = Callable[[str], Image]
Show: TypeAlias = Callable[[int, int], None]

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Comparison:
    """Which rendering the model found closer with `a` shown first, and with `b` shown first."""

    choices: tuple[Choice | None, Choice | None]
    raw: tuple[str, str]
    #: Why a choice is None.
    reason: str = ""

    @property
    def winner(self) -> Choice | Literal["inconsistent"] | None:
        """An answer that changes with the order is not a tie: it shows a bias for a position."""
        if None in self.choices:
            return None
        return self.choices[0] if self.choices[0] == self.choices[1] else "inconsistent"


class VlmJudge:
    note = "a language model's opinion, not calibrated on votes"

    def __init__(self, player: Player, gate: Gate | None = None) -> None:
        self._player, self._gate = player, gate
        self._prepare = functools.cache(player.prepare)
        self._billed: list[Attempt] = []

    @functools.cached_property
    def _identity(self) -> dict[str, Any]:
        return self._player.identify()

    @property
    def name(self) -> str:
        return f"vlm:{self._identity['name']}"

    @property
    def version(self) -> str:
        return f"{_CODE_VERSION}-{digest([self._identity, _PROMPTS])[:12]}"

    def score(self, target: Image, renderings: Sequence[Image]) -> list[Verdict]:
        images = {image_hash(image): image for image in (target, *renderings)}
        pairs = [(image_hash(target), image_hash(rendering)) for rendering in renderings]
        found = self._ask(SCORE, list(dict.fromkeys(pairs)), images.__getitem__, defaultdict(list))
        return [Verdict(*found[pair]) for pair in pairs]

    def score_pairs(
        self, pairs: Sequence[Question], load: Load, folder: Path | None, progress: Show | None
    ) -> dict[Question, Verdict]:
        found = self._answers(SCORE, pairs, load, folder, progress)
        return {pair: Verdict(*answer) for pair, answer in zip(pairs, found, strict=True)}

    def compare(self, target: Image, a: Image, b: Image, folder: Path | None = None) -> Comparison:
        """Ask in both orders. Each answer is kept, in `folder` or else in the user's cache."""
        images = {image_hash(image): image for image in (target, a, b)}
        orders = [tuple(map(image_hash, order)) for order in ((target, a, b), (target, b, a))]
        one, other = self._answers(COMPARE, orders, images.__getitem__, folder)
        ahead: dict[str, Choice] = {"first": "a", "second": "b", "tie": "tie"}
        behind: dict[str, Choice] = {"first": "b", "second": "a", "tie": "tie"}
        return Comparison(
            (ahead.get(one.value), behind.get(other.value)),
            (one.raw, other.raw),
            one.reason or other.reason,
        )

    def _answers(
        self,
        task: Task,
        questions: Sequence[Question],
        load: Load,
        folder: Path | None,
        progress: Show | None = None,
    ) -> list[Answer]:
        """Return the stored answers, and ask for the rest.

        Every call is a line of the verdict log. Unusable replies are also counted in a second
        file, which can be deleted without losing a verdict.
        """
        calls = VerdictLog(self, folder, task.suffix)
        unusable = VerdictLog(self, folder, f"{task.suffix}-failures")

        def store(question: Question, answer: Answer, attempt: Attempt) -> None:
            usage = attempt.reply and asdict(attempt.reply.usage)
            costs = {"usage": usage, "cost": attempt.cost, "at_most": attempt.at_most}
            record = task.record(question, answer) | costs
            calls.append([record])
            # An empty reply may be an outage, which must not use up a pair's attempts.
            answered = attempt.reply and not attempt.reply.is_empty and not attempt.error
            if answered and answer.value is None:
                unusable.append([record])

        found = task.valid_answers(calls.read())
        if not found.keys() >= set(questions):
            calls.make_writable()
            unusable.make_writable()
            with calls.alone():
                found |= task.valid_answers(calls.read())
                failures: dict[Question, list[Answer]] = defaultdict(list)
                for question, answer in map(task.stored, unusable.read()):
                    failures[question].append(answer)
                left = [question for question in dict.fromkeys(questions) if question not in found]
                if lost := {q: failures[q][-1] for q in left if len(failures[q]) >= _MOST_FAILURES}:
                    _log.warning(
                        f"{self.name} is not asked again about {len(lost)} pair(s) that had "
                        f"{_MOST_FAILURES} unusable replies. To try afresh, delete {unusable.path}"
                    )
                found |= lost
                if asked := [question for question in left if question not in lost]:
                    found |= self._ask(task, asked, load, failures, store, progress)
        return [found[question] for question in questions]

    def _ask(
        self,
        task: Task,
        questions: Sequence[Question],
        load: Load,
        failures: Mapping[Question, list[Answer]],
        store: Callable[[Question, Answer, Attempt], None] = lambda *call: None,
        progress: Show | None = None,
    ) -> dict[Question, Answer]:
        """Call the model. A question that a limit leaves unasked gets the limit as its reason."""
        self._prepare()
        gate = self._gate or Gate(say=_log.warning)
        answers: dict[Question, Answer] = {}
        loading, outages = threading.Lock(), 0

        def keep(question: Question, attempt: Attempt) -> None:
            if attempt.reply:
                self._billed.append(attempt)
                store(question, answer := task.answer(attempt.reply, attempt.error), attempt)
                answers[question] = answer

        def work(question: Question) -> None:
            nonlocal outages
            try:
                with loading:
                    images = [load(name) for name in question]
                earlier = failures[question]
                for _ in range(min(_FAILURES_AT_A_TIME, _MOST_FAILURES - len(earlier))):
                    request = _request(task, images, earlier)
                    kept = functools.partial(keep, question)
                    empty = gate.call("judge", self._player, request, kept).is_empty
                    outages = outages + 1 if empty else 0
                    if answers[question].value is not None:
                        break
                    earlier.append(answers[question])
            except InputError as error:
                answers[question] = Answer(None, str(error))
            except StopRun as error:
                raise InputError(
                    f"The judge {self.name} cannot go on: {error} Its verdicts so far are kept."
                ) from error
            except CallFailed as error:
                answers[question] = Answer(None, f"The judge could not be asked: {error}")
                outages += isinstance(error.__cause__, TryAgain)
            if outages >= _OUTAGE:
                gate.close(answers[question].reason)
            if progress:
                progress(len(answers), len(questions))

        if not gate.reason:
            with self._announced(len(questions), gate):
                gate.work_through(questions, work, self._player.concurrency or 1)
        return dict.fromkeys(questions, Answer(None, gate.reason or "")) | answers

    @contextlib.contextmanager
    def _announced(self, count: int, gate: Gate) -> Iterator[None]:
        paid = "" if self._player.free else "paid "
        _log.warning(
            f"{self.name} is about to make {count:,} {paid}call(s), "
            "and one more for each first reply that is unusable."
        )
        try:
            yield
            if gate.reason:
                _log.warning(f"{self.name} stopped. {gate.reason}")
        finally:
            _log.warning(f"{self.name} has used {_total(self._billed)}.")


def _request(task: Task, images: Sequence[Image], failures: Sequence[Answer]) -> ChatRequest:
    """No two requests for one question are alike, since a model may repeat itself exactly."""
    labelled = zip(task.images.values(), images, strict=True)
    parts = [_PROMPTS["rubric"], *(part for both in labelled for part in both)]
    parts.append(_PROMPTS[task.prompt])
    if failures:
        parts.append(_PROMPTS["again"].format(number=len(failures) + 1, reason=failures[-1].reason))
    return ChatRequest(messages=(Message("user", tuple(parts)),), seed=len(failures))


def _total(billed: Sequence[Attempt]) -> str:
    used = [attempt.reply.usage for attempt in billed if attempt.reply]
    known = [attempt.cost for attempt in billed if attempt.cost is not None]
    return (
        f"{len(billed):,} call(s) so far: {sum(u.input_tokens for u in used):,} input and "
        f"{sum(u.output_tokens for u in used):,} output tokens, "
        + (f"${sum(known):,.4f}" if len(known) == len(billed) else "at an unknown cost")
    )


def make(spec: Spec, gate: Gate | None) -> VlmJudge:
    backend, _, model = spec.model.partition(":")
    if not model.strip():
        raise InputError(
            "The judge vlm needs a chat model, as in vlm:openai:MODEL or vlm:hf:MODEL."
        )
    player = make_player(Spec(backend.strip().lower(), model.strip(), spec.options), "chat")
    if gate and gate.limits_cost:
        require_price("judge", player)
    return VlmJudge(player, gate)
