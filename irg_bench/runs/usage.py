"""What a run has used: calls, tokens, images, time and money, for each role."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from irg_bench.messages import Usage
from irg_bench.runs.log import Log


def usage_by_role(roles: Iterable[str], logs: Iterable[Log]) -> dict[str, dict[str, Any]]:
    """Totals as JSON. `cost` is None if any call's price is unknown."""
    names = ["calls", "failed_attempts", "truncated", *asdict(Usage())]
    counts = {role: Counter(dict.fromkeys(names, 0)) for role in roles}
    seconds: dict[str, float] = defaultdict(float)
    dollars: dict[str, float] = defaultdict(float)
    unpriced = set()
    for log in logs:
        for line in log.billed:
            counts[line.role].update(vars(line.usage))
            dollars[line.role] += line.cost or 0
            if line.cost is None:
                unpriced.add(line.role)
        for failure in log.failures:
            counts[failure.role]["failed_attempts"] += 1
        for call in log.calls:
            counts[call.role].update(calls=1, truncated=int(call.stop == "length"))
            seconds[call.role] += call.latency
    return {
        role: {
            **count,
            "seconds": round(seconds[role], 3),
            "cost": None if role in unpriced else round(dollars[role], 6),
        }
        for role, count in counts.items()
    }
