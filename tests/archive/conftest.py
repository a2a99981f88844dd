import pytest

from irg_bench.targets import load_targets
from tests.archive.drafts import Draft
from tests.toys import target_folder


@pytest.fixture(scope="session")
def pictures(tmp_path_factory):
    return target_folder(tmp_path_factory.mktemp("targets"))


@pytest.fixture(scope="session")
def targets(pictures):
    return load_targets(pictures)


@pytest.fixture
def draft(targets, tmp_path):
    return Draft(targets, tmp_path / "draft.zip")
