"""Hearing that the process must end, in time to save the calls in flight."""

import contextlib
import signal
import threading
from collections.abc import Iterator


@contextlib.contextmanager
def termination_notices() -> Iterator[list[int]]:
    """Collects a job queue's SIGTERM and a closed terminal's SIGHUP, which often come twice."""
    notices: list[int] = []
    numbers = []
    if threading.current_thread() is threading.main_thread():
        numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A signal that is ignored, as under nohup, or that the caller handles, stays so.
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda received, frame: notices.append(received))
    try:
        yield notices
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
