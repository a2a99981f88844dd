import pytest
from datasets import load_dataset

import irg_bench
from tests import exact_toys

pytestmark = pytest.mark.slow


def rows(config, count):
    return load_dataset(irg_bench.dataset_path(), config, split="dev").select(range(count))


def test_structures_are_played_on_rows_and_scored_in_their_order(metric, tmp_path):
    given = list(rows("structures", 8))[::-1]
    players = {"robot": exact_toys.colour_blind}
    result = metric.compute(
        references=given, game="structures", players=players, max_turns=1, out=tmp_path / "run"
    )
    assert result["scores"] == [0 if "red" in row["spec"] else 100 for row in given]
    assert len(set(result["scores"])) == 2
    assert result["judge"]["name"] == "exact"
    run = irg_bench.load_run(result["run"])
    assert run.score().items() <= metric.compute(run=run).items()


@pytest.mark.parametrize("form", [list, lambda dataset: dataset])
def test_a_matcher_that_always_picks_one_candidate_is_right_at_most_once(metric, tmp_path, form):
    players = {"matcher": exact_toys.first_candidate}
    result = metric.compute(
        references=form(rows("grounding", 2)), game="grounding", players=players, out=tmp_path / "r"
    )
    assert len(result["scores"]) == 2 and max(result["scores"]) <= 10
    assert result["measures"]["confidence"] == 90
    assert result["measures"]["calibration_error"] >= 80


def test_a_setting_of_another_game_is_refused(metric):
    with pytest.raises(irg_bench.InputError, match="budget"):
        metric.compute(game="structures", players={"robot": "scripted"}, budget=5)
