"""Showing work as it goes: a live bar in a terminal, plain lines in a log file."""

import math
import threading
import time
from types import TracebackType
from typing import Self

from rich import progress

from irg_bench.io.terminal import console, printable

_QUIET_SECONDS = 15
_SECONDS_TO_ESTIMATE = 3


class Progress:
    """Writes to standard error, from any thread. A closed pipe never stops the work."""

    def __init__(self, *, shown: bool = True, warnings_only: bool = False) -> None:
        self._console = console(stderr=True)
        self._console.quiet = not shown
        self._warnings_only = warnings_only
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(bar_width=24),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            redirect_stdout=False,
            disable=warnings_only or not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", total=None)
        self._said: set[str] = set()
        self._lock = threading.Lock()
        self._last_line = time.monotonic()
        #: The time and the work done at the first update.
        self._first: tuple[float, float] | None = None

    def __enter__(self) -> Self:
        self._first = None
        self._bar.reset(self._task)
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def say(self, text: str) -> None:
        if not self._warnings_only:
            self._print(text)

    def _print(self, text: str) -> None:
        self._last_line = time.monotonic()
        try:
            self._console.print(printable(text))
        except (OSError, SystemExit):  # rich exits on a broken pipe
            self._console.quiet = True

    def say_once(self, text: str) -> None:
        """Print a warning, unless it has been printed before."""
        with self._lock:
            is_new = text not in self._said
            self._said.add(text)
        if is_new:
            self._print(text)

    def update(self, done: float, total: int, status: str) -> None:
        """Show `status`, with the time left at the mean pace since the first update."""
        now = time.monotonic()
        began, done_before = self._first = self._first or (now, done)
        if done_before < done < total and now - began >= _SECONDS_TO_ESTIMATE:
            left = (now - began) * (total - done) / (done - done_before)
            status += f", about {_duration(left)} left"
        if not self._bar.disable:
            self._bar.update(self._task, completed=done, total=total, description=status)
        elif now - self._last_line > _QUIET_SECONDS:
            self.say(status)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
