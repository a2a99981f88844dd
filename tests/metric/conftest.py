import pytest

import irg_bench


@pytest.fixture(scope="package")
def load(tmp_path_factory):
    import evaluate

    def load(path=None, **options):
        options = {"judge": "ssim", "cache_dir": str(tmp_path_factory.mktemp("metric"))} | options
        return evaluate.load(path or irg_bench.metric_path(), **options)

    return load


@pytest.fixture
def metric(load):
    return load()
