"""Worker threads that get to finish their step on Ctrl-C, SIGTERM or SIGHUP."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator, Sequence


def run_threads(work: Callable[[], None], count: int, on_interrupt: Callable[[], None]) -> None:
    """Run `work` in `count` threads, and wait for them.

    A signal calls `on_interrupt`, waits for the threads and raises `KeyboardInterrupt`.
    A second Ctrl-C raises at once.
    """

    def run(end: threading.Event) -> None:
        begun.append(end)
        try:
            work()
        finally:
            end.set()

    # Events, since an interrupted Thread.join can take a live thread for ended.
    ends = [threading.Event() for _ in range(count)]
    # Each thread lists itself, since Ctrl-C can land inside Thread.start.
    begun: list[threading.Event] = []
    with _termination_signals() as received:
        try:
            for end in ends:
                threading.Thread(target=run, args=(end,), daemon=True).start()
            _wait_for(ends, received)
        except KeyboardInterrupt:
            on_interrupt()
            _wait_for(begun, ())
            raise


def _wait_for(ends: Sequence[threading.Event], received: Sequence[int]) -> None:
    for end in ends:
        while not end.wait(0.05):
            if received:
                raise KeyboardInterrupt
    if received:
        raise KeyboardInterrupt


@contextlib.contextmanager
def _termination_signals() -> Iterator[list[int]]:
    """Collect a job queue's SIGTERM and a closed terminal's SIGHUP, which often come twice."""
    received: list[int] = []
    numbers = []
    if threading.current_thread() is threading.main_thread():
        numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A signal that is ignored, as under nohup, or that the caller handles, stays so.
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda number, frame: received.append(number))
    try:
        yield received
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
