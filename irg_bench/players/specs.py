"""Player specs: `backend:model[,option=value]...`."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from irg_bench.errors import InputError

_OPTION = re.compile(r"\s*([A-Za-z_][\w.-]*)\s*=\s*")
SECRET_OPTION = re.compile(
    r"(api[_-]?)?key|(hf_|access_|auth_)?token|password|secret", re.IGNORECASE
)


@dataclass(frozen=True)
class Spec:
    backend: str
    model: str = ""
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.backend}:{self.model}" if self.model else self.backend


def parse_spec(text: str) -> Spec:
    """Split a spec at its first colon and its commas. A value is JSON if it parses, else text."""
    head, _, rest = text.strip().partition(",")
    backend, _, model = head.partition(":")
    if not backend.strip():
        raise InputError("A player spec is empty. Write backend:model[,option=value]...")
    options: dict[str, Any] = {}
    while rest.strip():
        match = _OPTION.match(rest)
        if not match:
            # The text is not repeated: it may be part of a key.
            raise InputError(
                f"Option {len(options) + 1} of {head} is not name=value. "
                'Put a value that holds a comma in double quotes: name="a,b".'
            )
        name = match.group(1)
        if SECRET_OPTION.fullmatch(name):
            raise InputError(
                f"{head}: keys do not go in a spec. Set the provider's environment variable, "
                "or name another variable with api_key_env=NAME."
            )
        if name in options:
            raise InputError(f"{head} has the option {name} twice. Give it once.")
        rest = rest[match.end() :]
        if name.endswith("revision") and not rest.startswith('"'):  # 1234e56 is a commit
            value, _, rest = rest.partition(",")
            options[name] = value.strip()
        else:
            options[name], rest = _take_value(rest, f"{head}: {name}")
    return Spec(backend.strip().lower(), model.strip(), options)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _take_value(text: str, where: str) -> tuple[Any, str]:
    try:
        value, end = json.JSONDecoder(parse_float=_finite, parse_constant=_finite).raw_decode(text)
        after = text[end:].lstrip()
        if not after or after[0] == ",":
            return value, after[1:]
    except (ValueError, RecursionError):
        pass
    if text.startswith(("{", "[", '"')):
        raise InputError(
            f"{where} is not valid JSON. Put the whole spec in single quotes, "
            "so that the shell keeps its double quotes."
        )
    value, _, rest = text.partition(",")
    return value.strip(), rest
