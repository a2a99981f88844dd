"""Checking a model's weights against a pinned hash."""

import hashlib
from pathlib import Path

from irg_bench.errors import InputError


def check_weights(path: Path, sha256: str, advice: str) -> None:
    """Refuse any file but the one that the judges were calibrated on."""
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != sha256:
        raise InputError(
            f"{path} is not the file that the judge was calibrated on: its SHA-256 is {found}, "
            f"not {sha256}. {advice}"
        )
