"""A Space's `requirements.txt`, and the check that the Hub can install it."""

import importlib.metadata
import subprocess
import sys
import warnings

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from irg_bench.errors import InputError
from irg_bench.io.secrets import without_secrets
from leaderboard.publish.wheel import project

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
#: The Hub installs these with a Gradio Space's own requirements, in one command.
_PLATFORM = ("gradio[oauth,mcp]=={gradio}", "uvicorn>=0.14.0", "websockets>=10.4", "spaces")
#: `gradio[mcp]` caps pydantic below its newest release, and no score depends on it.
_UNPINNED = ("pydantic",)
_FOR_PUBLISHING = ("hatchling", "uv")


def space_requirements() -> list[str]:
    """Pinned to the publisher's versions, so that a Space rebuilt later scores as it does today."""
    lines = []
    for need in _needs():
        extras = f"[{','.join(sorted(need.extras))}]" if need.extras else ""
        version = None if need.name in _UNPINNED else _installed(need)
        lines.append(
            f"{canonicalize_name(need.name)}{extras}{f'=={version}' if version else need.specifier}"
        )
    return sorted(lines)


def platform_requirements() -> list[str]:
    return [line.format(gradio=gradio_version()) for line in _PLATFORM]


def gradio_version() -> str:
    gradio = next(need for need in _needs() if need.name == "gradio")
    least = next(Version(limit.version) for limit in gradio.specifier if limit.operator == ">=")
    return _installed(gradio) or f"{least.major}.{least.minor}.{least.micro}"


def check_resolves(requirements: list[str]) -> None:
    """Raises `InputError` if they conflict on a Space's Linux. It reads metadata from the index."""
    target = ["--python-version", PYTHON, "--python-platform", "x86_64-manylinux_2_28"]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--system-certs", *target, "-"]
    done = subprocess.run(
        command, input="\n".join(requirements), capture_output=True, encoding="utf-8", check=False
    )
    said = without_secrets(done.stderr.strip())
    if "No solution found" in said:
        raise InputError(
            "The Spaces would not build: their requirements conflict with each other or with those "
            f"that the Hub adds. Install versions that fit, and publish again.\n{said}"
        )
    if done.returncode:
        warnings.warn(f"The Spaces' requirements could not be checked. {said}", stacklevel=1)


def _needs() -> list[Requirement]:
    table = project()
    needs = map(Requirement, table["dependencies"] + table["optional-dependencies"]["leaderboard"])
    return [need for need in needs if need.name not in _FOR_PUBLISHING]


def _installed(need: Requirement) -> str | None:
    """The version as an index knows it, without "+cpu". None if absent, nightly or unfitting."""
    try:
        version = Version(importlib.metadata.version(need.name))
    except importlib.metadata.PackageNotFoundError:
        return None
    return version.public if not version.is_prerelease and version in need.specifier else None
