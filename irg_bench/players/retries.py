"""Retries after transient errors, and slowing down after rate limits."""

import random
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from pydantic import Field

from irg_bench.messages import Reply
from irg_bench.players.backend import CallFailed, Options, RateLimited, StopRun, TryAgain

Sleep: TypeAlias = Callable[[float], None]

_LONGEST_BACKOFF = 60.0
_SHORTEST_PAUSE = 0.02


class Retry(Options):
    #: Attempts at one call. Those that meet a rate limit are not counted.
    attempts: int = Field(default=8, ge=1, le=100)
    #: Seconds before the second attempt; each later wait is twice the last.
    wait: float = Field(default=1, ge=0)
    #: How long to wait for a rate limit to lift. Gemini's rolling window is 600 seconds.
    max_wait: float = Field(default=900, ge=0)


@dataclass
class Throttle:
    """Paces all the threads of one player.

    A rate limit pauses them all and doubles the gap between calls. Each success halves it.
    """

    clock: Callable[[], float] = time.monotonic
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)
    _next_start: float = 0
    _gap: float = 0
    _pause: float = 0
    _first_limit: float | None = None
    _last_limit: float = -1

    def wait(self, sleep: Sleep) -> float:
        """Sleep until a call may start, and return that time."""
        while True:
            with self._lock:
                if (now := self.clock()) >= self._next_start:
                    self._next_start = now + self._gap
                    return now
                left = self._next_start - now
            sleep(left)

    def succeeded(self, started: float) -> None:
        with self._lock:
            if started > self._last_limit:
                self._first_limit, self._pause, self._gap = None, 0, self._gap / 2

    def limited(self, started: float, error: RateLimited, retry: Retry) -> float | None:
        """The pause that begins now, or None if the call started before the present one did."""
        with self._lock:
            now, least = self.clock(), max(retry.wait, _SHORTEST_PAUSE)
            self._next_start = max(self._next_start, now + (error.retry_after or 0))
            if started <= self._last_limit:
                return None
            if self._first_limit is None:
                self._first_limit = now
                self._gap = min(max(2 * self._gap, least), _LONGEST_BACKOFF)
            if now - self._first_limit >= retry.max_wait:
                raise StopRun(
                    f"{error} The rate limit has not lifted in {retry.max_wait:g} s. "
                    "Check the account's limits, or raise retry.max_wait."
                )
            self._pause = min(max(2 * self._pause, least), _LONGEST_BACKOFF)
            self._last_limit, self._next_start = now, max(self._next_start, now + self._pause)
            return self._next_start - now


def with_retries(
    attempt: Callable[[], Reply],
    retry: Retry,
    announce: Callable[[str], None],
    sleep: Sleep = time.sleep,
    throttle: Throttle | None = None,
) -> Reply:
    """Call `attempt` until it gives a reply. Each wait is passed to `announce` first."""
    throttle, failures = throttle or Throttle(), 0
    while True:
        started = throttle.wait(sleep)
        try:
            reply = attempt()
        except TryAgain as error:
            if (asked := error.retry_after or 0) > retry.max_wait:
                raise StopRun(
                    f"{error} The provider asks for a pause of {asked:.0f} s, "
                    f"over retry.max_wait={retry.max_wait:g}."
                ) from error
            if isinstance(error, RateLimited):
                if (pause := throttle.limited(started, error, retry)) is not None:
                    announce(f"{error} Pausing for {pause:.1f} s, then calling more slowly.")
                continue
            failures += 1
            if failures == retry.attempts:
                failure = CallFailed(f"{error} Gave up after {failures} attempts.")
                failure.traceback = error.traceback
                raise failure from error
            backoff = min(retry.wait * 2.0 ** (failures - 1), _LONGEST_BACKOFF)
            # The jitter keeps episodes that failed together from returning together.
            pause = max(asked, backoff) * random.uniform(1, 1.25)
            announce(f"{error} Attempt {failures + 1} of {retry.attempts} in {pause:.1f} s.")
            sleep(pause)
        else:
            throttle.succeeded(started)
            return reply
