"""Reading a chat model's verdict from its reply."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from irg_bench.messages import visible_text

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))
_OBJECT_START = re.compile(r'\{\s*"')
#: An escape that JSON knows, or else a lone backslash, as in LaTeX.
_BACKSLASH = re.compile(r'(\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4}))|\\')
_NUMBER = re.compile(r"\s*[0-9]+(\.[0-9]+)?\s*")


class Form(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    differences: str | list[str]
    answer: Any


class Score(Form):
    answer: float = Field(alias="score", ge=0, le=100)

    @field_validator("answer", mode="before")
    @classmethod
    def _unquoted(cls, value: object) -> object:
        return float(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value


class Closer(Form):
    answer: Literal["first", "second", "tie"] = Field(alias="closer")


def read_answer(reply: str, form: type[Form]) -> Any:
    """The reply's one answer. Raises `ValueError` with the reason why there is none.

    Every JSON object in it must be valid and agree, since any may be quoted from a picture.
    """
    text = visible_text(reply).translate(_INVISIBLE).strip()
    try:
        answers = {form.model_validate(found).answer for found in _objects(text)}
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("its JSON is malformed") from None
    except ValidationError as error:
        first = error.errors()[0]
        where = first["loc"][0] if first["loc"] else "the JSON"
        raise ValueError(f"{where}: {first['msg']}") from None
    if len(answers) > 1:
        raise ValueError("it holds verdicts that differ")
    if not answers:
        raise ValueError("it holds no JSON object" if text else "it is empty")
    return answers.pop()


def _objects(text: str) -> Iterator[dict[str, Any]]:
    text, end = _BACKSLASH.sub(lambda found: found[1] or "\\\\", text), 0
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_once)
    while start := _OBJECT_START.search(text, end):
        found, end = decoder.raw_decode(text, start.start())
        yield found


def _once(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(fields)) < len(fields):
        raise ValueError("it gives a field twice")
    return dict(fields)
