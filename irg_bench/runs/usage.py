"""What a run has used: calls, tokens, images, time and money, for each role."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from irg_bench.messages import Usage
from irg_bench.runs.log import Log


def usage_by_role(roles: Iterable[str], logs: Iterable[Log]) -> dict[str, dict[str, Any]]:
    """Totals as JSON. `cost` is None if the cost of any answered call is unknown.

    It leaves out the `unpriced_attempts`: failures, such as timeouts, that may have been billed.
    """
    names = ["calls", "failed_attempts", "unpriced_attempts", "truncated", *asdict(Usage())]
    counts = {role: Counter(dict.fromkeys(names, 0)) for role in roles}
    seconds: dict[str, float] = defaultdict(float)
    dollars: dict[str, float] = defaultdict(float)
    unpriced = set()
    for log in logs:
        for line in log.billed:
            counts[line.role].update(vars(line.usage))
            dollars[line.role] += line.cost or 0
        for failure in log.failures:
            unknown = failure.billed and failure.cost is None
            counts[failure.role].update(failed_attempts=1, unpriced_attempts=int(unknown))
        for call in log.calls:
            counts[call.role].update(calls=1, truncated=int(call.stop == "length"))
            seconds[call.role] += call.latency
            if call.cost is None:
                unpriced.add(call.role)
    return {
        role: {
            **count,
            "seconds": round(seconds[role], 3),
            "cost": None if role in unpriced else round(dollars[role], 6),
        }
        for role, count in counts.items()
    }
