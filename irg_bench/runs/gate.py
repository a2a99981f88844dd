"""The gate that every live call passes. Closing it is how a run stops without losing anything."""

import contextlib
import threading
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

_UNCOUNTED_CALLS = 3


class Stopped(Exception):
    """The run is stopping; this episode stays as it is until the run resumes."""


@dataclass(frozen=True)
class Spent:
    """What the other runs of a study have used of the limits that they share."""

    calls: int = 0
    dollars: float = 0.0


class Gate:
    """Counts calls and dollars over the whole run, earlier starts included.

    A call's cost is known only afterwards, so each call in flight counts as the dearest one
    that its role has made, and a role makes its first paid call alone.
    """

    def __init__(
        self,
        max_calls: int | None,
        max_cost: float | None,
        free_roles: Collection[str],
        elsewhere: Spent,
    ) -> None:
        self._max_calls = max_calls
        self._max_cost = max_cost
        self._elsewhere = elsewhere
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._in_flight: Counter[str] = Counter()
        self._dearest: dict[str, float] = dict.fromkeys(free_roles, 0)
        self._counted = 0.0
        self._uncounted: Counter[str] = Counter()
        self.calls = 0
        self.reason: str | None = None

    @property
    def in_flight(self) -> int:
        with self._changed:
            return self._in_flight.total()

    def close(self, reason: str) -> None:
        """Let no more calls start. The first reason given is the one reported."""
        with self._changed:
            self.reason = self.reason or reason
            self._closed.set()
            self._changed.notify_all()

    def sleep(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise Stopped

    def count(self, role: str, cost: float | None) -> None:
        with self._changed:
            self.calls += 1
            if cost:
                self._counted += cost
                self._dearest[role] = max(self._dearest.get(role, 0), cost)
            elif cost is None:
                self._uncounted[role] += 1

    @property
    def spent(self) -> float:
        """A call whose cost was not reported counts as its role's dearest."""
        with self._changed:
            guessed = (n * self._dearest.get(role, 0) for role, n in self._uncounted.items())
            return self._counted + sum(guessed)

    @contextlib.contextmanager
    def passing(self, role: str) -> Iterator[None]:
        """Wait until the limits allow a call by `role`. Raises `Stopped` if they never will."""
        with self._changed:
            while not self._closed.is_set() and (obstacle := self._obstacle(role)):
                if self._in_flight.total():
                    self._changed.wait()
                else:
                    self.close(obstacle)
            if self._closed.is_set():
                raise Stopped
            self._in_flight[role] += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight[role] -= 1
                self._changed.notify_all()

    def _obstacle(self, role: str) -> str | None:
        calls, spent = self.calls + self._elsewhere.calls, self.spent + self._elsewhere.dollars
        advice = "The limit counts earlier starts too, so raise it or leave it out."
        if self._max_calls is not None and calls + self._in_flight.total() >= self._max_calls:
            return f"{calls} calls are made, and --max-calls is {self._max_calls}. {advice}"
        if self._max_cost is None or self._dearest.get(role) == 0:
            return None
        if role not in self._dearest and self._uncounted[role] >= _UNCOUNTED_CALLS:
            return (
                f"The {role} does not report what it uses, so --max-cost cannot be kept. "
                "Limit the run with --max-calls in its place."
            )
        committed = spent + sum(
            count * self._dearest.get(other, float("inf"))
            for other, count in self._in_flight.items()
            if count
        )
        # The margin keeps ten calls of $0.10 within a limit of $1.
        over = committed + self._dearest.get(role, 0) > self._max_cost + 1e-9
        if over or committed >= self._max_cost:
            return (
                f"${spent:.4f} is spent, and another call could pass "
                f"--max-cost {self._max_cost:g}. {advice}"
            )
        return None
