"""Simulated raters, to see how often the interval holds the truth.

python -m benchmarks.vote_intervals
"""

import itertools

import numpy as np
from scipy.stats import norm

from irg_bench.people.voting.preference import estimate


def coverage(raters, targets, rater_spread, target_spread, lead, studies, seed=0):
    """The share of studies whose interval held the truth, and the interval's mean width.

    A vote is the lead plus a rater's taste, a target's effect and unit noise, all normal, and a
    tie within 0.3 of zero. Each target has three votes, and some raters work far more than others.
    """
    rng = np.random.default_rng(seed)
    spread = np.sqrt(1 + rater_spread**2 + target_spread**2)
    truth = norm.cdf([(lead - 0.3) / spread, (lead + 0.3) / spread]).mean()
    held, widths = 0, []
    for _ in range(studies):
        tastes, effort = rng.normal(0, rater_spread, raters), rng.normal(0, 1, raters)
        chosen = np.argsort(effort + rng.gumbel(size=(targets, raters)))[:, -3:]
        felt = lead + tastes[chosen] + rng.normal(0, target_spread, (targets, 1))
        felt += rng.normal(size=felt.shape)
        votes = np.where(abs(felt) < 0.3, 0.5, felt > 0)
        rows = zip(chosen.tolist(), votes.tolist(), strict=True)
        low, high = estimate([dict(zip(*row, strict=True)) for row in rows]).interval()
        held += low <= truth <= high
        widths.append(high - low)
    return held / studies, float(np.mean(widths))


if __name__ == "__main__":
    print("raters, targets, lowest and highest coverage, mean width")
    for size in [(3, 10), (3, 100), (5, 30), (10, 100), (30, 30), (30, 150)]:
        worlds = itertools.product((0, 0.5, 1), (0.3, 1.5), (0, 1.5))
        held, widths = zip(*(coverage(*size, *world, 500) for world in worlds), strict=True)
        print(*size, min(held), max(held), f"{np.mean(widths):.2f}", flush=True)
