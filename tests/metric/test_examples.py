import re
import runpy
import sys

import pytest

import irg_bench
from irg_bench.targets import load_targets
from tests.conftest import ROOT

pytestmark = pytest.mark.models


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("evaluate.config.HF_METRICS_CACHE", str(tmp_path / "metrics"))
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "datasets")
    monkeypatch.setattr("datasets.config.HF_UPDATE_DOWNLOAD_COUNTS", False)


@pytest.fixture
def example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_own_model_plays_and_prints_the_score_of_its_run(example, tmp_path):
    printed = example("own_model.py")
    run = irg_bench.load_run(tmp_path / "runs" / "own-model")
    assert run.episodes[0].turns[0].messages["describer"]
    assert float(printed.split()[0]) == run.score()["score"]


def test_images_made_elsewhere_counts_missing_files_as_zero(example, tmp_path):
    targets = load_targets(None, split="dev").targets
    charts = [target for target in targets if target.category == "pie_chart"]
    for target in charts:
        (file := tmp_path / f"{target.id}.png").parent.mkdir(exist_ok=True)
        target.load_images()[0].save(file)
    printed = example("images_made_elsewhere.py", tmp_path)
    one_category = 100 / len({target.category for target in targets})
    assert printed.startswith(f"{one_category:.1f}, with {len(targets) - len(charts)} of ")


@pytest.mark.parametrize("page", ["docs/metric.md", "cards/metric/README.md"])
def test_the_pages_code_runs(page, capsys):
    names = {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S):
        exec(code, names)
    assert capsys.readouterr().out.startswith("[100.0, 0.0]\n")
    assert names["result"]["players"]["generator"]["name"] == "sketch"
