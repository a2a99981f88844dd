"""Reading the TOML files that people write, however their editor saved them."""

import codecs
import tomllib
from pathlib import Path
from typing import Any

from irg_bench.errors import InputError


def read_toml(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the settings in {path}: {error.strerror}.") from error
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
        given = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Write name = value, and text in "plain quotes".'
        ) from None
    if not given:
        raise InputError(f"{path} holds no settings. Add some, or leave the file out.")
    return given
