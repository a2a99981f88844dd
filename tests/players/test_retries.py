import random

import pytest

from irg_bench import Reply
from irg_bench.players.backend import CallFailed, RateLimited, StopRun, TryAgain
from irg_bench.players.retries import Retry, Throttle, with_retries


def attempt_with(*faults, **retry):
    """Returns the reply or the error, what was announced, and the pauses."""
    left, said, slept = list(faults), [], []

    def attempt():
        if left:
            raise left.pop(0)
        return Reply("Hello")

    try:
        return with_retries(attempt, Retry(**retry), said.append, slept.append), said, slept
    except CallFailed as error:
        return error, said, slept


def test_retries_are_announced_and_back_off():
    reply, said, slept = attempt_with(*[TryAgain("Busy.")] * 3)
    assert reply == Reply("Hello")
    assert [line[:20] for line in said] == [f"Busy. Attempt {n} of 8" for n in (2, 3, 4)]
    assert all(low <= pause <= 1.25 * low for low, pause in zip([1, 2, 4], slept, strict=True))


def test_retry_after_is_honoured():
    *_, slept = attempt_with(TryAgain("Slow down.", retry_after=90))
    assert 90 <= slept[0] <= 113


def test_retries_are_bounded():
    error, _, slept = attempt_with(*[TryAgain("Down.")] * 9, attempts=3)
    assert (type(error), str(error), len(slept)) == (
        CallFailed,
        "Down. Gave up after 3 attempts.",
        2,
    )


@pytest.mark.parametrize("fault", [StopRun("Bad key."), TryAgain("Tomorrow.", retry_after=40_000)])
def test_what_waiting_cannot_mend_stops_at_once(fault):
    error, _, slept = attempt_with(fault)
    assert (type(error), slept) == (StopRun, [])


class RollingWindow:
    """Gemini's first tier on a simulated clock: 135 calls in 600 s, with no Retry-After."""

    def __init__(self, allowed=135):
        self.now, self.allowed, self.served = 0.0, allowed, []
        self.throttle = Throttle(clock=lambda: self.now)

    def sleep(self, seconds):
        self.now += seconds + 1e-9

    def attempt(self):
        self.now += 0.5
        if sum(self.now - then < 600 for then in self.served) >= self.allowed:
            raise RateLimited("Slow down.")
        self.served.append(self.now)
        return Reply("Hello")

    def call(self):
        return with_retries(self.attempt, Retry(), lambda _: None, self.sleep, self.throttle)


def test_a_rolling_rate_limit_is_waited_out_and_little_of_it_is_wasted():
    window = RollingWindow()
    assert all(window.call().text for _ in range(1400))
    assert window.now < 1.15 * 1400 / 135 * 600


def test_rate_limits_that_ignore_the_pace_slow_a_run_only_a_little():
    class SharedCapacity(RollingWindow):
        rng = random.Random(0)

        def attempt(self):
            if self.rng.random() < 0.25:
                raise RateLimited("Busy.")
            return Reply("Hello")

    server = SharedCapacity()
    assert all(server.call().text for _ in range(1000))
    assert server.now < 2 * 1000


def test_a_rate_limit_that_never_lifts_stops_the_run():
    window = RollingWindow(allowed=0)
    with pytest.raises(StopRun, match="not lifted in 900 s"):
        window.call()
