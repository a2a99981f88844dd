import json

import numpy as np
import pytest

from benchmarks.simulated import runs as made
from irg_bench.compare.analysis.comparison import compare
from irg_bench.compare.sections import sections
from irg_bench.compare.tables import as_csv, as_latex, with_levels

MESSAGES = ["", "Move it.", "Two red 猫", "Add a title."]


def ragged(seed):
    """Few targets, missing cells, errors, unjudged turns, ties and early stops, by two judges."""
    rng = np.random.default_rng(seed)
    listed = made.targets(rng.choice([1, 2, 6]), made.CATEGORIES[: rng.integers(1, 4)])
    gaps, scale = rng.choice([0, 0.3]), rng.choice([0, 1, 100])
    runs = {"one": {}, "two": {}}
    for _ in range(rng.choice([2, 5, 16])):
        options = {
            "describer": str(rng.choice(["a", "_b"])),
            "generator": str(rng.choice(["x", "y"])),
            "budget": int(rng.choice([20, 20, 50])),
            "control": str(rng.choice(["none"] * 6 + ["blind", "redraw", "one-message"])),
            "seed": int(rng.integers(2)),
        }
        turns = [1] + [rng.integers(1, 5) * (rng.random() >= gaps) for _ in listed[1:]]
        said = [rng.choice(MESSAGES, count).tolist() for count in turns]
        for own in runs.values():
            scores = [
                [None if rng.random() < gaps else scale * rng.random() for _ in range(count)]
                or None
                for count in turns
            ]
            run = made.run(listed, [[scale / 2], *scores[1:]], said=said, **options)
            own[run.folder] = run
    judges = [{"name": name, "version": "1", "note": ""} for name in runs]
    return compare({name: list(own.values()) for name, own in runs.items()}, judges)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_any_runs_give_strict_json_and_an_answer_or_a_need_for_every_question(seed):
    comparison = ragged(seed)
    json.dumps(comparison.as_json(), allow_nan=False)
    levels = {row.label: row.levels for row in comparison.conditions}
    for section in sections(comparison):
        assert section.sentences or section.tables
        for table in section.tables:
            assert b"nan" not in as_csv(with_levels(table, levels, "")) + as_latex(table, "")
