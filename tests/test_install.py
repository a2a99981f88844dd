"""The package as users get it: outside the checkout, with nothing but what it ships."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

pytestmark = pytest.mark.slow

PYPROJECT = """
[build-system]
build-backend = "hatchling.build"
requires = ["hatchling"]

[project]
name = "acme"
version = "1"

[project.entry-points]
"irg_bench.games" = {colours = "acme.game:game"}
"irg_bench.backends" = {acme = "acme"}
"irg_bench.judges" = {flat = "acme:judge"}
"""
PLUG_INS = """
def chat(spec):
    return lambda request: spec.model

def judge(target, rendering):
    return 42
"""


def call(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def wheel(folder):
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    ignored = shutil.ignore_patterns(".git", ".venv", ".*_cache", "tests")
    source = shutil.copytree(ROOT, folder / "source", ignore=ignored)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for step in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "All"]):
        call("git", *step, cwd=source)
    return f"git+{source.as_uri()}"


def install(source, site):
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--target", site)
    call(sys.executable, "-m", "pip", "install", *options, source)
    return site


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    return install(wheel(folder), folder / "site")


@pytest.fixture
def from_git(tmp_path):
    return install(git_url(tmp_path), tmp_path / "site")


def within(folder, *sites):
    return {"cwd": folder, "env": {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sites))}}


@pytest.mark.parametrize("source", ["from_wheel", "from_git"])
def test_an_installed_copy_plays_scores_and_reports(tmp_path, source, request):
    site = request.getfixturevalue(source)
    irg, there = (sys.executable, site / "bin" / "irg"), within(tmp_path, site)

    where = "import irg_bench; print(irg_bench.dataset_path())"
    assert call(sys.executable, "-c", where, **there).startswith(str(site))
    assert not (site / "cards").exists()
    assert (site / "irg_bench" / "cards" / "dataset.md").exists()
    played = call(*irg, "run", "--out", "run", "--describer", "reference", "--limit", 1, **there)
    assert "Overall" in played
    assert (tmp_path / "run" / "report.html").exists()


def test_the_example_game_and_an_outside_package_work_with_the_wheel(tmp_path, from_wheel):
    irg = (sys.executable, from_wheel / "bin" / "irg")
    shutil.copy(ROOT / "examples" / "own_game.py", tmp_path)
    own = ("--game", "python:own_game:game", "--split", "dev", "--out", "example")
    assert "Overall" in call(*irg, "run", *own, **within(tmp_path, from_wheel))

    (package := tmp_path / "package" / "acme").mkdir(parents=True)
    (package.parent / "pyproject.toml").write_text(PYPROJECT)
    (package / "__init__.py").write_text(PLUG_INS)
    (tmp_path / "own_game.py").rename(package / "game.py")
    there = within(tmp_path, from_wheel, install(package.parent, tmp_path / "plug-ins"))
    game = ("--game", "colours", "--split", "dev", "--listener", "acme:1", "--max-turns", 1)
    call(*irg, "run", *game, "--out", "colours", **there)
    scored = json.loads(call(*irg, "score", "colours", "--json", **there))
    assert (scored["game"], scored["players"]["listener"]["name"]) == ("colours", "acme:1")
    assert (scored["episodes"], scored["unscored"]) == (4, 0)

    drawing = ("--describer", "acme:circle", "--split", "dev", "--limit", 1, "--max-turns", 1)
    call(*irg, "run", *drawing, "--judge", "flat", "--out", "drawing", **there)
    assert json.loads((tmp_path / "drawing" / "results.json").read_text())["score"] == 42
