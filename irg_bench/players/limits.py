"""Call and cost limits. Every live call, by a player or a judge, passes through a `Gate`."""

import contextlib
import math
import threading
import time
import warnings
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from irg_bench.errors import InputError
from irg_bench.io.signals import run_threads
from irg_bench.messages import Reply, Request
from irg_bench.players.backend import CallFailed, StopRun
from irg_bench.players.player import Player

T = TypeVar("T")

#: So many failed calls in a row by one player are taken for an outage.
_FAILURES_IN_A_ROW = 20
#: Calls that a player may make under a cost limit when nothing bounds or reports their cost.
_UNPRICED_CALLS = 3


class Stopped(Exception):
    """The gate is closed, and `Gate.reason` says why."""


@dataclass(frozen=True)
class Spent:
    calls: int = 0
    dollars: float = 0.0

    def __add__(self, other: "Spent") -> "Spent":
        return Spent(self.calls + other.calls, self.dollars + other.dollars)


@dataclass(frozen=True)
class Attempt:
    """One attempt at a call."""

    #: What came back, even if it is an error. None if nothing was billed.
    reply: Reply | None
    error: CallFailed | None
    #: US dollars; None if unknown or not billed.
    cost: float | None
    seconds: float
    #: The most that a failure of unknown cost can have cost. Calls that are cut tend to be long.
    at_most: float | None = None


#: Stores an attempt. Its place under the limits is held until this returns.
Keep: TypeAlias = Callable[[Attempt], None]


def check_limits(max_calls: int | None, max_cost: float | None) -> None:
    if max_calls is not None and (type(max_calls) is not int or max_calls < 0):
        raise InputError(f"--max-calls must be a whole number from 0 up, not {max_calls!r}.")
    if max_cost is not None and not 0 <= max_cost < math.inf:
        raise InputError(f"--max-cost must be 0 or more dollars, not {max_cost}.")


def require_price(role: str, player: Player) -> None:
    """Raise `InputError` unless a cost limit can count this player's calls."""
    if player.spec.backend == "python" and player.free and not player.own_prices:
        warnings.warn(
            f"The cost limit counts the {role}, {player.spec.name}, as free. To price it, "
            "give it as python:module:name with price. options; or limit the calls.",
            stacklevel=2,
        )
    if player.price is None:
        raise InputError(
            f"--max-cost needs the price of the {role}, {player.spec.name}, which is not "
            "known. Add price.input= and price.output= (dollars a million tokens) or "
            "price.image= (dollars a picture) to its spec. For a free server, add price=0."
        )


class Gate:
    """Makes calls within a limit on calls and on cost, and stops them all when it is closed.

    A call in flight reserves the most that it can cost, and a call starts only while the
    reservations leave money over. So only the last call to start can pass the limit.
    """

    def __init__(
        self,
        max_calls: int | None = None,
        max_cost: float | None = None,
        say: Callable[[str], None] = lambda message: None,
        elsewhere: Spent | None = None,
    ) -> None:
        """`elsewhere` is what other work has used of the same limits."""
        check_limits(max_calls, max_cost)
        self._max_calls, self._max_cost = max_calls, max_cost
        self.say = say
        self.elsewhere = elsewhere or Spent()
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._reserved: list[float] = []
        self._known_cost = 0.0
        self._unknown_costs: Counter[str] = Counter()
        self._failures_at_most: list[float] = []
        self._highest_cost: dict[str, float] = {}
        self._highest_bound: dict[str, float] = defaultdict(float)
        self._failures: Counter[str] = Counter()
        #: Billed calls so far.
        self.calls = 0
        #: Why the gate closed, or None.
        self.reason: str | None = None
        #: Called when the gate closes, to end calls that would otherwise wait without limit.
        self.on_close: list[Callable[[], None]] = []

    @property
    def limits_cost(self) -> bool:
        return self._max_cost is not None

    @property
    def spent(self) -> float:
        """Dollars so far, with an estimate for each call whose cost was not reported."""
        with self._changed:
            unknown = (n * self._estimate(role) for role, n in self._unknown_costs.items())
            failures = self._failures_at_most if self.limits_cost else []
            return self._known_cost + sum(unknown) + sum(failures)

    def count(self, role: str, cost: float | None, at_most: float | None = None) -> None:
        """Count a billed call. `call` does this itself; use it for the calls of earlier starts."""
        with self._changed:
            self.calls += 1
            if cost is None and at_most:
                self._failures_at_most.append(at_most)
            elif cost is None:
                self._unknown_costs[role] += 1
            elif cost:
                self._known_cost += cost
                self._highest_cost[role] = max(self._highest_cost.get(role, 0), cost)

    def close(self, reason: str) -> None:
        """Let no more calls start. The first reason given is the one reported."""
        with self._changed:
            self.reason = self.reason or reason
            self._closed.set()
            self._changed.notify_all()
        for end_calls in self.on_close:
            end_calls()

    def work_through(self, items: Iterable[T], work: Callable[[T], None], at_once: int) -> None:
        """Call `work` on each item in threads, until all are done or the gate closes.

        After Ctrl-C, SIGTERM or an exception, the calls in flight are kept before it is raised.
        """
        waiting = deque(items)
        crashes: list[BaseException] = []

        def take_items() -> None:
            while self.reason is None:
                try:
                    item = waiting.popleft()
                except IndexError:
                    return
                try:
                    work(item)
                except Stopped:
                    return
                except BaseException as error:
                    crashes.append(error)
                    self.close(f"{type(error).__name__}: {error}")

        def on_interrupt() -> None:
            self.close("Interrupted.")
            self.say(
                f"Stopping once the calls in flight ({len(self._reserved)}) are saved. "
                "Press Ctrl-C again to give them up."
            )

        run_threads(take_items, min(at_once, len(waiting)), on_interrupt)
        if crashes:
            raise crashes[0]

    def call(self, role: str, player: Player, request: Request, keep: Keep) -> Reply:
        """Return the player's reply, after any retries. Every attempt is passed to `keep`.

        Raises `CallFailed` if this call failed, and `Stopped` if the gate is closed.
        """
        try:
            reply = player.retrying(
                lambda: self._attempt(role, player, request, keep),
                lambda message: self.say(f"{role.capitalize()}: {message}"),
                self.sleep,
            )
        except CallFailed as error:
            self._failed(role, error)
            raise
        self._failures[role] = 0
        return reply

    def _attempt(self, role: str, player: Player, request: Request, keep: Keep) -> Reply:
        with self._reserving(role, player, request):
            started = time.monotonic()
            try:
                reply = player.attempt(request)
            except CallFailed as error:
                stopping = self._closed.is_set()
                if isinstance(error, StopRun):  # before this call's place goes to another
                    self._failed(role, error)
                self._record(role, player, request, error.billed, error, started, keep)
                if stopping and isinstance(error, StopRun):
                    raise Stopped from error
                raise
            self._record(role, player, request, reply, None, started, keep)
            return reply

    def _record(
        self,
        role: str,
        player: Player,
        request: Request,
        reply: Reply | None,
        error: CallFailed | None,
        started: float,
        keep: Keep,
    ) -> None:
        cost = at_most = None
        if reply is not None:
            cost = player.cost(reply.usage, answered=bool(reply.text or reply.image or error))
            at_most = player.max_cost(request) if error and cost is None else None
            self.count(role, cost, at_most)
        keep(Attempt(reply, error, cost, time.monotonic() - started, at_most))

    def _failed(self, role: str, error: CallFailed) -> None:
        self._failures[role] += 1
        if isinstance(error, StopRun):
            self.close(f"The {role} cannot go on: {error}")
        elif self._failures[role] >= _FAILURES_IN_A_ROW:
            self.close(f"The {role} failed {_FAILURES_IN_A_ROW} calls in a row: {error}")

    def sleep(self, seconds: float) -> None:
        """Wait, unless the gate closes first, which raises `Stopped`."""
        if self._closed.wait(seconds):
            raise Stopped

    @contextlib.contextmanager
    def _reserving(self, role: str, player: Player, request: Request) -> Iterator[None]:
        """Wait until the limits allow this call. Raises `Stopped` if they never will."""
        bound = 0.0 if self._max_cost is None else player.max_cost(request)
        with self._changed:
            self._highest_bound[role] = max(self._highest_bound[role], bound or 0)
            while not self._closed.is_set() and (obstacle := self._obstacle(role, player)):
                if self._reserved:
                    self._changed.wait()
                else:
                    self.close(obstacle)
            if self._closed.is_set():
                raise Stopped
            # A server may ignore the token cap, so a cost already seen outranks the bound.
            reserved = math.inf if bound is None else max(bound, self._highest_cost.get(role, 0))
            self._reserved.append(reserved)
        try:
            yield
        finally:
            with self._changed:
                self._reserved.remove(reserved)
                self._changed.notify_all()

    def _estimate(self, role: str) -> float:
        return self._highest_cost.get(role) or self._highest_bound[role]

    def _obstacle(self, role: str, player: Player) -> str | None:
        calls = self.calls + self.elsewhere.calls
        if self._max_calls is not None and calls + len(self._reserved) >= self._max_calls:
            return (
                f"{calls} calls are made, and --max-calls is {self._max_calls}. Raise it to go on."
            )
        if self._max_cost is None or player.free:
            return None
        if self._unknown_costs[role] >= _UNPRICED_CALLS and not self._estimate(role):
            return (
                f"The {role} does not report what it uses, so --max-cost cannot be kept. "
                "Use --max-calls in its place."
            )
        spent = self.spent + self.elsewhere.dollars
        left = self._max_cost - spent - sum(self._reserved)
        # The margin keeps ten calls of $0.10 within a limit of $1.
        if left > 1e-9 and left + 1e-9 >= self._highest_cost.get(role, 0):
            return None
        unknown = self._unknown_costs.total() + len(self._failures_at_most)
        estimated = f" (estimated for {unknown} call(s) that reported no usage)" if unknown else ""
        return (
            f"${spent:.4f} is spent{estimated}, and another call could pass "
            f"--max-cost {self._max_cost:g}. Raise it to go on."
        )
