"""Showing work as it goes: a live bar in a terminal, plain lines in a log file."""

import threading
import time
from types import TracebackType
from typing import Self

from rich import progress

from irg_bench.io.terminal import console, printable

_QUIET_SECONDS = 15


class Progress:
    """Writes to standard error, from any thread. A closed pipe never stops the work."""

    def __init__(self, *, shown: bool = True) -> None:
        self._console = console(stderr=True)
        self._console.quiet = not shown
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(bar_width=24),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("", total=None)
        self._said: set[str] = set()
        self._lock = threading.Lock()
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        if not self._bar.disable:
            self._bar.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: object, trace: TracebackType | None
    ) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def say(self, text: str) -> None:
        self._last_line = time.monotonic()
        try:
            self._console.print(printable(text))
        except (OSError, SystemExit):  # rich exits on a broken pipe
            self._console.quiet = True

    def say_once(self, text: str) -> None:
        with self._lock:
            is_new = text not in self._said
            self._said.add(text)
        if is_new:
            self.say(text)

    def update(self, done: int, total: int, status: str) -> None:
        if not self._bar.disable:
            self._bar.update(self._task, completed=done, total=total, description=status)
        elif time.monotonic() - self._last_line > _QUIET_SECONDS:
            self.say(status)
