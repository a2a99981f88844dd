"""What a Space installs, and what its wheel holds."""

import importlib.metadata
import subprocess
import zipfile

import pytest
from packaging.requirements import Requirement

from irg_bench.errors import InputError
from leaderboard.publish import wheel
from leaderboard.publish.requirements import check_resolves, space_requirements


def test_no_pin_conflicts_with_the_gradio_that_the_hub_installs():
    pins = dict(line.split("==") for line in space_requirements() if "==" in line)
    assert "torch" in pins
    for need in map(Requirement, importlib.metadata.requires("gradio")):
        wanted = not need.marker or any(
            need.marker.evaluate({"extra": e}) for e in ("oauth", "mcp")
        )
        if wanted and need.name in pins:
            assert pins[need.name] in need.specifier, need


def test_requirements_that_conflict_are_refused(tmp_path, monkeypatch):
    for name, version, needs in (("ours", 1, ""), ("ours", 2, ""), ("hubs", 1, "ours<2")):
        with zipfile.ZipFile(tmp_path / f"{name}-{version}-py3-none-any.whl", "w") as file:
            metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
            requires = f"Requires-Dist: {needs}\n" * bool(needs)
            file.writestr(f"{name}-{version}.dist-info/METADATA", metadata + requires)
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "cache"))
    index = ["--no-index", f"--find-links {tmp_path}"]
    check_resolves([*index, "ours", "hubs"])
    with pytest.raises(InputError, match=r"(?s)would not build.*ours<2"):
        check_resolves([*index, "ours==2", "hubs"])


def test_a_checkouts_stray_files_stay_out_of_the_wheel(tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text('[project]\nname = "irg-bench"')
    for name in ("irg_bench/a.py", "cards/a.md", "irg_bench/keys.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("")
    for command in (["init"], ["add", "irg_bench/a.py", "cards"]):
        subprocess.run(["git", *command], cwd=tmp_path, check=True, capture_output=True)
    monkeypatch.setattr(wheel, "_ROOT", tmp_path)

    with pytest.warns(UserWarning, match="keys.json"):
        (tmp_path / "built").write_bytes(wheel.wheel_bytes())

    names = zipfile.ZipFile(tmp_path / "built").namelist()
    assert {n for n in names if "dist-info" not in n} == {"irg_bench/a.py", "irg_bench/cards/a.md"}
