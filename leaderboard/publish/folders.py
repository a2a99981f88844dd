"""Writing each repository's files, exactly as they are uploaded."""

import functools
import re
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

import jinja2
from packaging.requirements import Requirement
from packaging.version import Version

from irg_bench.io.files import card_path, write_atomic
from leaderboard.publish.judge import judge_files
from leaderboard.publish.repositories import Repository
from leaderboard.publish.wheel import Package, installed_version, this_package, wheel_bytes


def write_folders(
    out: Path, repos: Mapping[str, Repository], write_dataset: Callable[[Path], None]
) -> None:
    """`write_dataset` fills the folder that it is given."""
    write_dataset(out / repos["dataset"].folder)
    package = this_package()
    needs = package.needs("leaderboard")
    wheel_url = f"{repos['metric'].url}/resolve/main/{package.wheel_name}"
    render = functools.partial(
        _render,
        repos=repos,
        wheel=package.wheel_name,
        wheel_url=wheel_url,
        python=f"{sys.version_info.major}.{sys.version_info.minor}",
        gradio=_gradio_version(needs),
    )
    wheel = {package.wheel_name: wheel_bytes(package)}
    script = card_path("metric/metric.py").read_text(encoding="utf-8")
    script = re.sub(r"(?m)(# From: ).*$", lambda found: found[1] + wheel_url, script)
    files = {
        "judge": judge_files(),
        "metric": {
            "README.md": render("spaces/metric.md"),
            # `evaluate.load` asks a Space for the file that has the Space's name.
            f"{repos['metric'].name}.py": script.encode(),
            **wheel,
        },
    }
    if "board" in repos:
        app = functools.partial(_gradio_files, package, render)
        files["metric"] |= app("metric")
        files["board"] = {"README.md": render("spaces/board.md"), **app("board"), **wheel}
        files |= {role: {"README.md": render(f"{role}.md")} for role in ("submissions", "store")}
    else:
        files["metric"]["index.html"] = render("spaces/metric.html")
    for role, contents in files.items():
        for name, data in contents.items():
            write_atomic(out / repos[role].folder / name, data)


def _gradio_files(package: Package, render: Callable[..., bytes], role: str) -> dict[str, bytes]:
    # A Space installs its requirements before its files are there, so they cannot name the wheel.
    pins = sorted(_pinned(requirement) for requirement in package.needs("leaderboard"))
    return {
        "requirements.txt": "".join(f"{pin}\n" for pin in pins).encode(),
        "app.py": render("spaces/app.py.jinja", role=role),
    }


def _pinned(requirement: Requirement) -> str:
    """The publisher's own version, so that a Space rebuilt a year later scores as it does today."""
    extras = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
    version = _usable_version(requirement)
    return f"{requirement.name}{extras}{f'=={version}' if version else requirement.specifier}"


def _usable_version(requirement: Requirement) -> str | None:
    version = installed_version(requirement.name)
    return version if version and version in requirement.specifier else None


def _gradio_version(needs: list[Requirement]) -> str:
    gradio = next(requirement for requirement in needs if requirement.name == "gradio")
    least = next(Version(limit.version) for limit in gradio.specifier if limit.operator == ">=")
    return _usable_version(gradio) or f"{least.major}.{least.minor}.{least.micro}"


def _render(name: str, **facts: object) -> bytes:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(card_path("")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template(name).render(facts).encode()
