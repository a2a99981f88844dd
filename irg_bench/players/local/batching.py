"""Turns calls from many threads into batches for one model.

There is no thread of its own to start or stop: one of the waiting callers runs each batch.
"""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from irg_bench.io.hub import is_out_of_memory

Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Batcher(Generic[Item, Answer]):
    """Calls `run` on up to `size` items at a time, oldest first, and never twice at once.

    A batch that fails is halved until the failing item is alone, so that only its caller sees the
    error. A batch that runs out of memory also lowers `size` for good.
    """

    def __init__(
        self, run: Callable[[Sequence[Item]], Sequence[Answer]], size: int, patience: float = 0.2
    ) -> None:
        self.size = size
        self._run = run
        self._changed = threading.Condition()
        self._waiting: dict[Future[Answer], Item] = {}
        self._busy = False
        self._expected = size
        self._least_patience = self._patience = patience

    def __call__(self, item: Item) -> Answer:
        answer: Future[Answer] = Future()
        try:
            with self._changed:
                self._waiting[answer] = item
                self._changed.notify_all()
            while self._take_charge(answer):
                self._run_next_batch()
        finally:
            with self._changed:
                self._waiting.pop(answer, None)
        return answer.result()

    def _take_charge(self, answer: Future[Answer]) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: answer.done() or not self._busy)
            if answer.done():
                return False
            self._busy = True
            return True

    def _run_next_batch(self) -> None:
        # Items stay in the queue until answered, so an interrupted leader strands nobody.
        try:
            with self._changed:
                enough = min(self._expected, self.size)
                self._changed.wait_for(lambda: len(self._waiting) >= enough, self._patience)
                batch = list(self._waiting.items())[: self.size]
            started = time.monotonic()
            self._answer(batch)
            # These callers will be back after their episode's other calls. Waiting a tenth of a
            # batch for them is cheaper than running two half batches ever after.
            self._patience = max(self._least_patience, min((time.monotonic() - started) / 10, 2))
            with self._changed:
                self._expected = len(self._waiting.keys() | dict(batch).keys())
        finally:
            with self._changed:
                self._waiting = {a: item for a, item in self._waiting.items() if not a.done()}
                self._busy = False
                self._changed.notify_all()

    def _answer(self, batch: list[tuple[Future[Answer], Item]]) -> None:
        half = (len(batch) + 1) // 2
        try:
            results = list(zip(batch, self._run([item for _, item in batch]), strict=True))
        except Exception as error:
            if len(batch) == 1:
                batch[0][0].set_exception(error)
                return
            if is_out_of_memory(error):
                self.size = min(self.size, half)
        else:
            for (answer, _), result in results:
                answer.set_result(result)
            return
        # Outside the handler, whose traceback would keep the failed batch's tensors alive.
        self._answer(batch[:half])
        self._answer(batch[half:])
