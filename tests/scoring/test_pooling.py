from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from irg_bench.games.game import Measurement
from irg_bench.games.presentation import Presentation
from irg_bench.games.registry import get_game
from irg_bench.games.tallies import Breakdown, Row, ratio
from irg_bench.intervals import grouped, score_interval
from irg_bench.scoring import pooling

SHOWN = Presentation(
    measure_labels={"share_hit": "Hits"},
    pooled=lambda totals: {"share_hit": ratio(totals["hits"], totals["tries"])},
    breakdowns=(
        Breakdown(
            name="hits",
            title="Hits",
            note="",
            headings=("", "", ""),
            rows=lambda totals: [
                Row("all", ratio(totals["hits"], totals["tries"]), totals["hits"])
            ],
        ),
    ),
)
GAME = replace(get_game("reconstruction"), presentation=SHOWN)


def measured(*tallies):
    return [("a", Measurement(0, (0,), {}, {"hits": h, "tries": t})) for h, t in tallies]


def test_a_pooled_measure_comes_from_the_sums_and_not_from_the_mean_of_episodes():
    assert pooling.measures(GAME, measured((1, 1), (0, 9))) == {"share_hit": 0.1}
    assert pooling.measures(GAME, []) == {"share_hit": None}


def test_intervals_resample_whole_episodes_whatever_their_order():
    # 2,000 tries, but only 20 independent ones: each episode hits always or never.
    episodes = measured(*[(100, 100)] * 10, *[(0, 100)] * 10)
    (row,) = pooling.breakdowns(GAME, episodes)["hits"]
    assert (row["value"], row["count"]) == (0.5, 1000)
    assert row["ci95"] == pytest.approx(
        np.array(stats.binom.interval(0.95, 20, 0.5)) / 20, abs=0.05
    )
    assert pooling.breakdowns(GAME, episodes[::-1])["hits"] == [row]
    assert list(pooling.measure_intervals(GAME, episodes)["share_hit"]) == row["ci95"]


@pytest.mark.parametrize("wins", [0, 1, 17, 40])
def test_all_or_nothing_scores_get_wilsons_interval(wins):
    groups = grouped((str(n % 4), 100.0 * (n < wins)) for n in range(40))
    expected = stats.binomtest(wins, 40).proportion_ci(method="wilson")
    assert score_interval(groups) == pytest.approx((100 * expected.low, 100 * expected.high))
