import shutil

import pytest

from irg_bench.people.voting.freezing import ensure_study
from irg_bench.people.voting.settings import Settings
from tests.voting.studies import make_run


@pytest.fixture(scope="session")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("played")
    return [make_run(folder / "careful", (8, 2)), make_run(folder / "sloppy", (16, 12))]


@pytest.fixture
def runs(played, tmp_path):
    """Two runs on twelve targets. Every rendering of the first is closer than the second's."""
    return [shutil.copytree(run, tmp_path / "runs" / run.name) for run in played]


@pytest.fixture
def study_with(played, tmp_path):
    return lambda **settings: ensure_study(played, Settings(**settings), tmp_path / "study")
