"""The `vlm:<chat spec>` judge: a chat model scores by a rubric, or compares two renderings."""

import functools
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any, Literal, TypeAlias

from PIL.Image import Image

from irg_bench.errors import InputError
from irg_bench.images import image_hash
from irg_bench.io.files import digest
from irg_bench.judges.judge import Verdict
from irg_bench.judges.standard.ledger import COMPARE, SCORE, Ledger, Outcome, Question, Task
from irg_bench.judges.standard.vlm_replies import read_answer
from irg_bench.judges.standard.workers import work_through
from irg_bench.messages import ChatRequest, Message, Reply, Usage
from irg_bench.players.backend import CallFailed, StopRun, TryAgain
from irg_bench.players.player import Player, make_player
from irg_bench.players.retries import Retry
from irg_bench.players.specs import Spec

#: Raise this when the layout of a request or the reading of a reply changes.
_CODE_VERSION = 1
_PROMPTS = {
    name: resources.files(__package__).joinpath("prompts", f"{name}.txt").read_text("utf-8")
    for name in ("rubric", "score", "compare", "again")
}
#: After this many calls in a row have used up their retries, each gets one attempt until one works.
_PATIENCE = 3
#: Unusable replies to one question that are paid for: by one command, and ever.
_FAILURES_AT_A_TIME, _MOST_FAILURES = 2, 4

Choice: TypeAlias = Literal["a", "b", "tie"]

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

    def __init__(self, player: Player) -> None:
        self._player = player
        self._prepare = functools.cache(player.prepare)
        self._outages = 0
        self._spent: list[tuple[Usage, float | None]] = []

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
        self._prepare()
        last = [list(self._attempts(SCORE, (target, image), ()))[-1] for image in renderings]
        return [Verdict(outcome.answer, outcome.reason, outcome.raw) for outcome in last]

    def score_pairs(
        self,
        pairs: Sequence[Question],
        load: Callable[[str], Image],
        folder: Path | None,
        progress: Callable[[int, int], None] | None,
    ) -> dict[Question, Verdict]:
        found = self._settle(SCORE, pairs, load, folder, progress)
        return {p: Verdict(o.answer, o.reason, o.raw) for p, o in zip(pairs, found, strict=True)}

    def compare(self, target: Image, a: Image, b: Image, folder: Path | None = None) -> Comparison:
        """Ask in both orders. Each answer is kept, in `folder` or else in the user's cache."""
        images = {image_hash(image): image for image in (target, a, b)}
        orders = [tuple(map(image_hash, order)) for order in ((target, a, b), (target, b, a))]
        one, other = self._settle(COMPARE, orders, images.__getitem__, folder)
        ahead: dict[str, Choice] = {"first": "a", "second": "b", "tie": "tie"}
        behind: dict[str, Choice] = {"first": "b", "second": "a", "tie": "tie"}
        return Comparison(
            (ahead.get(one.answer), behind.get(other.answer)),
            (one.raw, other.raw),
            one.reason or other.reason,
        )

    def _settle(
        self,
        task: Task,
        questions: Sequence[Question],
        load: Callable[[str], Image],
        folder: Path | None,
        progress: Callable[[int, int], None] | None = None,
    ) -> list[Outcome]:
        """An outcome for each question, paying only for those that are still open."""
        ledger = Ledger(self, task, folder)
        outcomes, load = ledger.answers, functools.lru_cache(maxsize=3)(load)

        def job(question: Question, images: Sequence[Image]) -> Iterator[None]:
            for outcome in self._attempts(task, images, ledger.failures[question]):
                ledger.add(question, outcome)
                outcomes[question] = outcome
                yield

        def jobs(asked: Sequence[Question]) -> Iterator[Iterator[None]]:
            already = len(outcomes)
            for question in asked:
                if progress:
                    progress(len(outcomes) - already, len(asked))
                try:
                    yield job(question, [load(name) for name in question])
                except InputError as error:
                    outcomes[question] = Outcome(None, str(error))

        if any(question not in outcomes for question in questions):
            with ledger.alone():
                unanswered = [q for q in dict.fromkeys(questions) if q not in outcomes]
                outcomes |= self._given_up(ledger, unanswered)
                if asked := [question for question in unanswered if question not in outcomes]:
                    self._pay_for(jobs(asked), len(asked))
        return [outcomes[question] for question in questions]

    def _given_up(self, ledger: Ledger, questions: Sequence[Question]) -> dict[Question, Outcome]:
        lost = [q for q in questions if len(ledger.failures[q]) >= _MOST_FAILURES]
        if lost:
            _log.warning(
                f"{self.name} is not asked again about {len(lost)} pair(s) that had "
                f"{_MOST_FAILURES} unusable replies. "
                f"To try afresh, delete {ledger.failures_log.path}"
            )
        return {question: ledger.failures[question][-1] for question in lost}

    def _pay_for(self, jobs: Iterator[Iterator[None]], count: int) -> None:
        self._prepare()
        paid = "" if self._player.free else "paid "
        _log.warning(
            f"{self.name} is about to make {count:,} {paid}call(s), "
            "and one more for each first reply that is unusable."
        )
        try:
            work_through(jobs, self._player.concurrency or 1)
        finally:
            _log.warning(f"{self.name} has used {_total(self._spent)}.")

    def _attempts(
        self, task: Task, images: Sequence[Image], failures: Sequence[Outcome]
    ) -> Iterator[Outcome]:
        """One outcome a call. No two requests are alike, for a model may repeat itself exactly."""
        labelled = zip(task.images.values(), images, strict=True)
        shown = (_PROMPTS["rubric"], *(part for both in labelled for part in both))
        reason, first = failures[-1].reason if failures else "", len(failures)
        for failed in range(first, min(first + _FAILURES_AT_A_TIME, _MOST_FAILURES)):
            again = [_PROMPTS["again"].format(number=failed + 1, reason=reason)] if failed else []
            message = Message("user", (*shown, _PROMPTS[task.prompt], *again))
            yield (outcome := self._ask(task, ChatRequest(messages=(message,), seed=failed)))
            if outcome.answer is not None or outcome.usage is None:
                return
            reason = outcome.reason

    def _ask(self, task: Task, request: ChatRequest) -> Outcome:
        try:
            reply = self._call(request)
        except StopRun as error:
            raise InputError(
                f"The judge {self.name} cannot go on: {error} Its verdicts so far are kept."
            ) from error
        except CallFailed as error:
            return Outcome(None, f"The judge could not be asked: {error}")
        cost = self._player.cost(reply.usage, answered=bool(reply.text))
        self._spent.append((reply.usage, cost))
        raw = f"<think>{reply.reasoning}</think>{reply.text}" if reply.reasoning else reply.text
        outcome = Outcome(None, "", raw, reply.usage, cost)
        if reply.stop != "end":
            how = {"length": "was cut short", "refusal": "refused"}.get(reply.stop, "had no room")
            return replace(outcome, reason=f"The judge {how} ({reply.detail or reply.stop}).")
        try:
            return replace(outcome, answer=read_answer(reply.text, task.form))
        except ValueError as error:
            return replace(outcome, reason=f"The judge's reply is not a valid verdict: {error}.")

    def _call(self, request: ChatRequest) -> Reply:
        player = self._player
        if self._outages >= _PATIENCE:
            player = replace(player, retry=Retry(attempts=1))
        try:
            reply = player(request)
        except CallFailed as error:
            self._outages += isinstance(error.__cause__, TryAgain)
            raise
        self._outages = 0
        return reply


def _total(spent: Sequence[tuple[Usage, float | None]]) -> str:
    known = [cost for _, cost in spent if cost is not None]
    return (
        f"{len(spent):,} call(s) so far: {sum(u.input_tokens for u, _ in spent):,} input and "
        f"{sum(u.output_tokens for u, _ in spent):,} output tokens, "
        + (f"${sum(known):,.4f}" if len(known) == len(spent) else "at an unknown cost")
    )


def make(spec: Spec) -> VlmJudge:
    backend, _, model = spec.model.partition(":")
    if not model.strip():
        raise InputError(
            "The judge vlm needs a chat model, as in vlm:openai:MODEL or vlm:hf:MODEL."
        )
    return VlmJudge(make_player(Spec(backend.strip().lower(), model.strip(), spec.options), "chat"))
