import contextlib
import io
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"  # datasets and evaluate would ping a counter

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    """Tests never see the developer's cache or keys, so none can make a paid call."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IRG_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("COLUMNS", "160")
        for name in list(os.environ):
            if name.startswith(("OPENAI_", "ANTHROPIC_", "GEMINI_", "GOOGLE_")):
                patch.delenv(name)
        yield


def missing(reason):
    pytest.skip(reason)


def pytest_ignore_collect(collection_path, config):
    """`make quick` does not import files that are marked as a whole, since they load torch."""
    is_quick = config.option.markexpr == "not (models or browser or slow)"
    if is_quick and collection_path.match("test_*.py"):
        marked = r"^pytestmark = \[?\s*pytest\.mark\.(models|browser|slow)"
        return bool(re.search(marked, collection_path.read_text(encoding="utf-8"), re.M)) or None
    return None


def pytest_sessionfinish(session):
    """A contributor may lack a browser or other people's data. In CI everything must run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("IRG_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nIRG_NO_SKIPS is set, and tests were skipped.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(os.environ.get("IRG_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        missing("other people's data is not here; set IRG_TEST_DATA to its folder")
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        missing("Chromium is not on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert errors == []


@dataclass
class Result:
    exit_code: int
    stdout: str
    stderr: str


@pytest.fixture(scope="session")
def irg():
    """Runs the command line in this process."""

    def run(*arguments):
        from irg_bench.cli import main

        out, err = io.StringIO(), io.StringIO()
        with (
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
            pytest.raises(SystemExit) as ended,
        ):
            main([str(argument) for argument in arguments])
        return Result(ended.value.code or 0, out.getvalue(), err.getvalue())

    return run
