"""The Spaces' folders, outside the checkout. benchmarks/spaces.py also installs what they need."""

import os
import sys
import sysconfig
import zipfile

import pytest

from benchmarks.space_apps import page, running
from irg_bench.targets import load_targets
from leaderboard.records import Decision
from tests import toys
from tests.archive.drafts import Draft
from tests.test_install import call

pytestmark = pytest.mark.slow

# Without `site`, Python reads no .pth file, so it cannot find an editable install of the checkout.
PYTHON = (sys.executable, "-S")
LIBRARIES = sysconfig.get_path("purelib")


def space_variables(hub, owner):
    """What a Space is given. Sign-in, like all else, points at the stand-in."""
    return hub.environment(owner) | {
        "SPACE_ID": f"{owner}/irg-bench-leaderboard",
        "SPACE_HOST": "board.example",
        "SYSTEM": "spaces",
        "OAUTH_CLIENT_ID": "id",
        "OAUTH_CLIENT_SECRET": "secret",
        "OAUTH_SCOPES": "openid profile",
        "OPENID_PROVIDER_URL": hub.url,
    }


@pytest.fixture(scope="module")
def published(irg, tmp_path_factory):
    out = tmp_path_factory.mktemp("published")
    assert irg("publish", "--owner", "lab", "--dry-run", "--out", out).exit_code == 0
    return out / "spaces"


def test_the_wheel_installs_and_that_copy_publishes_the_same_files(published, tmp_path):
    def contents(folder):
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            inside = {name: wheel.read(name) for name in wheel.namelist()}
        return inside | {f.name: f.read_bytes() for f in folder.iterdir() if f.suffix != ".whl"}

    site, again = tmp_path / "site", tmp_path / "again"
    options = ("--no-deps", "--no-index", "--no-compile", "--target", site)
    call(sys.executable, "-m", "pip", "install", *options, *published.glob("irg-bench/*.whl"))
    (site / "leaderboard" / "keys.py").write_text("stray")
    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": f"{site}{os.pathsep}{LIBRARIES}"}}
    irg = (*PYTHON, site / "bin" / "irg")

    call(*irg, "publish", "--owner", "lab", "--dry-run", "--out", again, **there)

    for space in ("irg-bench", "irg-bench-leaderboard"):
        assert contents(again / "spaces" / space) == contents(published / space)
    assert (site / "irg_bench" / "cards" / "metric" / "metric.py").exists()


def test_the_metric_space_scores_two_pictures(published, tmp_path):
    from gradio_client import Client, handle_file

    toys.picture(0).save(tmp_path / "a.png")
    picture = handle_file(tmp_path / "a.png")
    with running(PYTHON, published / "irg-bench", {"PYTHONPATH": LIBRARIES}) as url:
        client = Client(url, token=False, verbose=False, analytics_enabled=False)
        assert client.predict(picture, picture, api_name="/score").startswith("100.0 (irg-")
        client.close()


def test_the_board_space_takes_in_a_pull_request_and_keeps_it_on_the_hub(published, hub, tmp_path):
    api = hub.api("ada")
    api.create_repo("lab/irg-bench-store", repo_type="dataset", private=True)
    api.create_repo("lab/irg-bench-submissions", repo_type="dataset")
    api.upload_file(
        path_or_fileobj=Decision(action="judge", judge="ssim").model_dump_json().encode(),
        path_in_repo="decisions/a.json",
        repo_id="lab/irg-bench-store",
        repo_type="dataset",
    )
    draft = Draft(load_targets(None), tmp_path / "a.zip")
    draft.episodes, draft.files = draft.episodes[:1], dict([next(iter(draft.files.items()))])
    hub.api("bob").upload_file(
        path_or_fileobj=draft.write(),
        path_in_repo="submissions/a.zip",
        repo_id="lab/irg-bench-submissions",
        repo_type="dataset",
        create_pr=True,
    )
    request = hub.repo("dataset", "lab/irg-bench-submissions").discussions[1]
    store = hub.repo("dataset", "lab/irg-bench-store")
    variables = space_variables(hub, "ada") | {"PYTHONPATH": LIBRARIES}

    with running(PYTHON, published / "irg-bench-leaderboard", variables) as url:
        toys.wait_until(lambda: request.status == "closed")
        link = request.comments[-1][1].partition("https://board.example")[2].split()[0]
        assert "acme:painter" in page(url + link)
        toys.wait_until(lambda: any(name.startswith("scores/") for name in store.files))
    assert any(b'"ssim"' in data for name, data in store.files.items() if name.startswith("scores"))
