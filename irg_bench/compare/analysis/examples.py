"""Choosing the targets whose pictures a comparison shows."""

import itertools
from collections.abc import Sequence

import numpy as np

from irg_bench.compare.analysis.conditions import AlignedRuns, pooled
from irg_bench.errors import unknown

_MOST = 8
_FEWEST = 4


def examples(aligned: AlignedRuns, ids: Sequence[str]) -> list[int]:
    """Return the targets with these ids, or else those nearest their category's median."""
    if ids:
        known = {
            id: target
            for condition in aligned.conditions
            for target, sources in enumerate(condition.sources)
            for _, id in sources
        }
        for id in set(ids) - known.keys():
            raise unknown("scored target in all these runs,", id, known)
        return list(dict.fromkeys(known[id] for id in ids))
    scores = pooled(condition.final for condition in aligned.dialogues)
    typical = []
    for stratum in np.unique(aligned.strata[~np.isnan(scores)]):
        own = np.flatnonzero((aligned.strata == stratum) & ~np.isnan(scores))
        typical.append(own[np.argsort(abs(scores[own] - np.median(scores[own])), kind="stable")])
    in_rotation = [int(t) for row in itertools.zip_longest(*typical) for t in row if t is not None]
    return in_rotation[: min(max(len(typical), _FEWEST), _MOST)]
