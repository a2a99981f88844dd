"""The gate that every live call passes. Closing it is how a run stops without losing anything."""

import contextlib
import threading
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass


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
        self.calls = 0
        self.spent = 0.0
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
                self.spent += cost
                self._dearest[role] = max(self._dearest.get(role, 0), cost)
            elif cost is None and self._max_cost is not None:
                self.close(
                    f"The {role} does not report what it uses, so --max-cost cannot be kept. "
                    "Limit the run with --max-calls in its place."
                )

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
