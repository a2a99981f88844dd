"""The running package as a wheel, made from its own files: an installed copy has no sources."""

import base64
import csv
import hashlib
import importlib.metadata
import importlib.util
import io
import tomllib
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from irg_bench.io.files import card_path

_NAME = "irg-bench"
_PACKAGES = ("irg_bench", "dataset_builder", "leaderboard")


@dataclass(frozen=True)
class Package:
    version: str
    summary: str
    python: str
    extras: tuple[str, ...]
    #: As in a wheel's metadata: one that an extra brings carries a marker.
    requires: tuple[str, ...]

    @property
    def wheel_name(self) -> str:
        return f"irg_bench-{self.version}-py3-none-any.whl"

    def needs(self, extra: str) -> list[Requirement]:
        found = map(Requirement, self.requires)
        return [r for r in found if r.marker is None or r.marker.evaluate({"extra": extra})]


def this_package() -> Package:
    # An editable install's metadata dates from the day on which it was installed.
    checkout = _folder("irg_bench").parent / "pyproject.toml"
    project = tomllib.loads(checkout.read_text("utf-8")).get("project") if checkout.exists() else {}
    if project and project.get("name") == _NAME:
        extras = project["optional-dependencies"]
        requires = [f"{r}; extra == '{extra}'" for extra in extras for r in extras[extra]]
        about = project["version"], project["description"], project["requires-python"]
        return Package(*about, tuple(extras), (*project["dependencies"], *requires))
    stated = importlib.metadata.metadata(_NAME)
    return Package(
        stated["Version"],
        stated["Summary"],
        stated["Requires-Python"],
        tuple(stated.get_all("Provides-Extra", [])),
        tuple(stated.get_all("Requires-Dist", [])),
    )


def installed_version(name: str) -> str | None:
    """As an index knows it: without "+cpu", and None for a nightly build or if it is absent."""
    try:
        version = Version(importlib.metadata.version(name))
    except importlib.metadata.PackageNotFoundError:
        return None
    return None if version.is_prerelease else version.public


def wheel_bytes(package: Package) -> bytes:
    """The same files give the same bytes, so that publishing twice restarts no Space."""
    info = f"irg_bench-{package.version}.dist-info"
    metadata = [
        "Metadata-Version: 2.1",
        f"Name: {_NAME}",
        f"Version: {package.version}",
        f"Summary: {package.summary}",
        f"Requires-Python: {package.python}",
        *(f"Provides-Extra: {extra}" for extra in package.extras),
        *(f"Requires-Dist: {requirement}" for requirement in package.requires),
    ]
    wheel = ["Wheel-Version: 1.0", "Generator: irg", "Root-Is-Purelib: true", "Tag: py3-none-any"]
    files = dict(sorted(_files()))
    for name, lines in (
        ("METADATA", metadata),
        ("WHEEL", wheel),
        ("entry_points.txt", ["[console_scripts]", "irg = irg_bench.cli:main"]),
    ):
        files[f"{info}/{name}"] = "".join(f"{line}\n" for line in lines).encode()
    record = io.StringIO()
    rows = [(name, _checksum(data), len(data)) for name, data in files.items()]
    csv.writer(record, lineterminator="\n").writerows([*rows, (f"{info}/RECORD", "", "")])
    files[f"{info}/RECORD"] = record.getvalue().encode()
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _files() -> Iterator[tuple[str, bytes]]:
    places = {name: _folder(name) for name in _PACKAGES}
    if not (cards := card_path("")).is_relative_to(places["irg_bench"]):
        places["irg_bench/cards"] = cards
    for prefix, folder in places.items():
        for file in folder.rglob("*"):
            inside = file.relative_to(folder)
            litter = any(part.startswith(".") or part == "__pycache__" for part in inside.parts)
            # `evaluate` leaves a lock beside the script that it loads.
            if file.is_file() and not litter and not file.name.endswith(("~", ".lock")):
                yield f"{prefix}/{inside.as_posix()}", file.read_bytes()


def _folder(package: str) -> Path:
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"{package} is missing. Install irg-bench again.")
    return Path(spec.origin).parent


def _checksum(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
