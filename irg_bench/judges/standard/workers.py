"""Making calls in threads, so that an interruption loses none that is already paid for."""

import logging
import queue
import threading
from collections.abc import Iterable, Iterator

_log = logging.getLogger(__name__)


def work_through(jobs: Iterable[Iterator[object]], at_once: int) -> None:
    """Run each job to its end. After Ctrl-C or an error, each stops at the end of its step.

    `jobs` is drawn from in the caller's thread, when there is room for one more.
    """
    stopping = threading.Event()
    results: queue.SimpleQueue[BaseException | None] = queue.SimpleQueue()
    running: set[object] = set()

    def work(job: Iterator[object]) -> None:
        error = None
        try:
            running.add(job)
            if not stopping.is_set():
                for _ in job:
                    if stopping.is_set():
                        break
        except BaseException as raised:
            error = raised
        running.discard(job)
        results.put(error)

    def collect() -> None:
        if error := results.get():
            raise error

    waiting = 0
    try:
        for job in jobs:
            # A daemon, so that a second Ctrl-C ends the process at once.
            threading.Thread(target=work, args=(job,), daemon=True).start()
            if (waiting := waiting + 1) == at_once:
                collect()
                waiting -= 1
        for _ in range(waiting):
            collect()
    finally:
        stopping.set()
        if running:
            _log.warning(
                "Stopping once the judge's calls in flight (%d) are saved. "
                "Press Ctrl-C to give them up.",
                len(running),
            )
        while running:
            results.get()
