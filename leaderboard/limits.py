"""How much one account may do on a Space."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from irg_bench.errors import InputError


class TryLater(InputError):
    """A user has reached a rate limit. The same request can succeed later."""

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


@dataclass(frozen=True)
class Limit:
    what: str
    most: int
    hours: int

    def __str__(self) -> str:
        return f"{self.most} {self.what} in {self.hours} hour{'s' * (self.hours > 1)}"

    def check(self, earlier: Iterable[datetime]) -> None:
        since = datetime.now(UTC) - timedelta(hours=self.hours)
        recent = sorted(time for time in earlier if time > since)
        if len(recent) >= self.most:
            wait = math.ceil((recent[-self.most] - since).total_seconds())
            raise TryLater(
                f"You have reached the limit of {self}. Try again in {math.ceil(wait / 60)} min.",
                wait,
            )


ENTRIES = Limit("entries", 10, hours=24)
#: Refused ones too, since checking them takes as long.
UPLOADS = Limit("uploads", 30, hours=1)
CORRECTIONS = Limit("corrections", 10, hours=24)
VOTES = Limit("votes", 100, hours=1)
