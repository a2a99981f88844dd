"""Reading the TOML files that people write, however their editor saved them."""

import tomllib
from pathlib import Path
from typing import Any

from irg_bench.errors import InputError
from irg_bench.io.text import decode


def read_toml(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the settings in {path}: {error.strerror}.") from error
    try:
        given = tomllib.loads(decode(data, path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Write name = value, and text in "plain quotes".'
        ) from None
    if not given:
        raise InputError(f"{path} holds no settings. Add some, or leave the file out.")
    return given
