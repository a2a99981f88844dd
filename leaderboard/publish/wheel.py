"""The running package as a wheel, whether it is a checkout or an installed copy."""

import importlib.metadata
import re
import shutil
import subprocess
import tempfile
import tomllib
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

import irg_bench
from irg_bench.archive.problems import some

NAME = "irg-bench"
WHEEL_NAME = f"irg_bench-{irg_bench.__version__}-py3-none-any.whl"
_PACKAGES = ("irg_bench", "dataset_builder", "leaderboard")
_KIND = re.compile(r"(\.(py|typed|txt|md|json|toml|jinja|html|css|js|parquet|gz|png|svg)|NOTICE)$")
_ROOT = Path(irg_bench.__file__).parent.parent


def project() -> dict[str, Any]:
    """The `[project]` table that the wheel is built from."""
    table = _checkout() or _installed()
    kept = ("description", "requires-python", "license", "dependencies", "optional-dependencies")
    return {
        "name": NAME,
        "version": irg_bench.__version__,
        **{key: table[key] for key in (*kept, "scripts", "entry-points") if table.get(key)},
    }


def wheel_bytes() -> bytes:
    """The same files give the same bytes, so that publishing twice restarts no Space."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, file in _files():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, Path(scratch, name))
        build = {"targets": {"wheel": {"packages": list(_PACKAGES)}}}
        config = {"project": project(), "tool": {"hatch": {"build": build}}}
        [wheel] = WheelBuilder(scratch, config=config).build(versions=["standard"])
        return Path(wheel).read_bytes()


def _checkout() -> dict[str, Any] | None:
    # An editable install's metadata dates from the day on which it was installed.
    file = _ROOT / "pyproject.toml"
    table = tomllib.loads(file.read_text("utf-8")).get("project", {}) if file.exists() else {}
    return table if table.get("name") == NAME else None


def _installed() -> dict[str, Any]:
    installed = importlib.metadata.distribution(NAME)
    stated, points = installed.metadata, installed.entry_points
    needs: dict[str, list[str]] = {e: [] for e in ["", *stated.get_all("Provides-Extra", [])]}
    for need in map(Requirement, installed.requires or ()):
        marker, need.marker = need.marker, None
        extra = next(extra for extra in needs if not marker or marker.evaluate({"extra": extra}))
        needs[extra].append(str(need))
    groups = {g: {p.name: p.value for p in points.select(group=g)} for g in sorted(points.groups)}
    return {
        "description": stated["Summary"],
        "requires-python": stated["Requires-Python"],
        "license": stated["License-Expression"],
        "dependencies": needs.pop(""),
        "optional-dependencies": needs,
        "scripts": groups.pop("console_scripts"),
        "entry-points": groups,
    }


def _files() -> Iterator[tuple[str, Path]]:
    """Each file of the package, by its place in the wheel. Stray files beside them stay behind."""
    recorded = importlib.metadata.files
    for name in _tracked() if _checkout() else [file.as_posix() for file in recorded(NAME) or ()]:
        place = f"irg_bench/{name}" if name.startswith("cards/") else name
        if not (_ROOT / name).is_file():
            continue
        if name == "LICENSE" or name.endswith(".dist-info/licenses/LICENSE"):
            yield "LICENSE", _ROOT / name
        elif place.partition("/")[0] in _PACKAGES:
            yield place, _ROOT / name


def _tracked() -> list[str]:
    def git(*options: str) -> list[str]:
        command = ["git", "ls-files", "-z", *options, "--", *_PACKAGES, "cards", "LICENSE"]
        return subprocess.check_output(command, cwd=_ROOT, encoding="utf-8").split("\0")[:-1]

    try:
        tracked, others = git(), git("--others", "--exclude-standard")
    except (OSError, subprocess.CalledProcessError):
        tracked = []
    if not tracked:
        warnings.warn(
            f"{_ROOT} is not a git clone, so every source and data file in its packages is "
            "published. To leave out stray ones, publish from a clone or an installed copy.",
            stacklevel=1,
        )
        files = (file for name in (*_PACKAGES, "cards") for file in (_ROOT / name).rglob("[!.]*"))
        return [
            "LICENSE",
            *(f.relative_to(_ROOT).as_posix() for f in files if _KIND.search(f.name)),
        ]
    if others:
        warnings.warn(f"Not published, as git does not track them: {some(others)}.", stacklevel=1)
    return tracked
