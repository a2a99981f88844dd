"""A stranger's JSON, measured before it is parsed and then checked against a model."""

import json
import math
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from irg_bench.archive.problems import Fault, Problems, one_line, quoted

MAX_DEPTH = 20
MAX_MARKS = 50_000

# A whole string, or a mark of structure. Possessive, so that no input makes it backtrack.
_MARK = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)
_INDEX = re.compile(r"\[\d+\]")

M = TypeVar("M", bound=BaseModel)


def parse_object(data: bytes) -> dict[str, Any]:
    """Strict JSON that every other reader would understand in the same way. Raises `Fault`."""
    try:
        text = data.decode("utf-8-sig")
        _check_shape(text)
        value = json.loads(
            text,
            object_pairs_hook=_without_repeats,
            parse_constant=_finite,
            parse_float=_finite,
            parse_int=_whole,
        )
        # Half a surrogate pair is valid JSON, and no UTF-8 page or file can hold it.
        json.dumps(value, ensure_ascii=False).encode()
    except UnicodeError:
        raise Fault("The text is not valid UTF-8.") from None
    except json.JSONDecodeError as error:
        raise Fault(f"This is not valid JSON: {error.msg} at character {error.pos}.") from None
    if not isinstance(value, dict):
        raise Fault("This must be a JSON object.")
    return value


def checked(model: type[M], value: dict[str, Any], where: str, problems: Problems) -> M | None:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        for found in error.errors(include_url=False, include_input=False):
            path = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in found["loc"])
            index = _INDEX.search(path)
            field = one_line(_INDEX.sub("[]", path[1:]), 100)
            place = f"{where} {path[1 : index.end()]}" if index else where
            problems.add(place, f"{field} {_worded(found['type'], found['msg'])}.")
        return None


def _worded(kind: str, message: str) -> str:
    if kind == "missing":
        return "is missing"
    if kind in ("model_type", "dict_type"):
        return "should be an object"
    return re.sub(r"^(Value error,|Input|String) ", "", message)


def _check_shape(text: str) -> None:
    """Parsed, a few megabytes of empty lists would take a gigabyte."""
    depth = 0
    for count, mark in enumerate(_MARK.finditer(text)):
        first = text[mark.start()]
        depth += (first in "[{") - (first in "]}")
        if depth > MAX_DEPTH:
            raise Fault(f"The JSON is nested more than {MAX_DEPTH} deep.")
        if count >= MAX_MARKS:
            raise Fault(f"The JSON has more than {MAX_MARKS:,} strings, brackets and commas.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value: dict[str, Any] = {}
    for key, item in pairs:
        if key in value:
            raise Fault(f"The JSON has the key {quoted(key)} twice in one object.")
        value[key] = item
    return value


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise Fault(f"The JSON holds {one_line(text, 20)}, which is not a finite number.")
    return number


def _whole(text: str) -> int:
    if len(text) > 20:
        raise Fault("The JSON holds a whole number of more than 20 digits.")
    return int(text)
