"""The package as users get it: outside the checkout, with nothing but what it ships."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT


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


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_plays_scores_and_reports(tmp_path, source):
    site = tmp_path / "site"
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--target", site)
    call(sys.executable, "-m", "pip", "install", *options, source(tmp_path))
    there = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}}
    irg = (sys.executable, site / "bin" / "irg")

    where = "import irg_bench; print(irg_bench.dataset_path())"
    assert call(sys.executable, "-c", where, **there).startswith(str(site))
    assert not (site / "cards").exists()
    assert (site / "irg_bench" / "cards" / "dataset.md").exists()
    played = call(*irg, "run", "--out", "run", "--describer", "reference", "--limit", 1, **there)
    assert "Overall" in played
    assert (tmp_path / "run" / "report.html").exists()
