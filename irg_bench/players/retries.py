"""Bounded, visible retries of a call that failed for a passing reason."""

import random
import time
from collections.abc import Callable

from pydantic import Field
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from irg_bench.messages import Reply
from irg_bench.players.backend import CallFailed, Options, StopRun, TryAgain

_LONGEST_BACKOFF = 60


class Retry(Options):
    attempts: int = Field(default=8, ge=1, le=100)
    #: Seconds before the second attempt; each later wait is twice the last.
    wait: float = Field(default=1, ge=0)
    #: A provider that asks for a longer pause than this has run out of quota in all but name.
    max_wait: float = Field(default=600, ge=0)


def with_retries(
    attempt: Callable[[], Reply],
    retry: Retry,
    announce: Callable[[str], None],
    sleep: Callable[[float], None] = time.sleep,
) -> Reply:
    """Call until a reply comes. `announce` hears of each failure that will be tried again."""

    def pause(state: RetryCallState) -> float:
        error = _error(state)
        if error.retry_after is not None and error.retry_after > retry.max_wait:
            raise StopRun(
                f"{error} The provider asks for a pause of {error.retry_after:.0f} s, "
                f"over retry.max_wait={retry.max_wait:g}."
            )
        backoff = min(retry.wait * 2.0 ** (state.attempt_number - 1), _LONGEST_BACKOFF)
        # The jitter keeps episodes that failed together from returning together.
        return max(error.retry_after or 0, backoff) * random.uniform(1, 1.25)

    def tell(state: RetryCallState) -> None:
        announce(
            f"{_error(state)} Attempt {state.attempt_number + 1} of {retry.attempts} "
            f"in {state.upcoming_sleep:.1f} s."
        )

    retrying = Retrying(
        retry=retry_if_exception_type(TryAgain),
        stop=stop_after_attempt(retry.attempts),
        wait=pause,
        before_sleep=tell,
        sleep=sleep,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except TryAgain as error:
        raise CallFailed(f"{error} Gave up after {retry.attempts} attempts.") from error


def _error(state: RetryCallState) -> TryAgain:
    error = state.outcome.exception() if state.outcome else None
    assert isinstance(error, TryAgain)
    return error
