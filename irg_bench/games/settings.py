"""The base class of a game's settings."""

from collections.abc import Mapping
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError

from irg_bench.errors import InputError, as_known, unknown


class Settings(BaseModel):
    """Subclasses declare each setting as a pydantic field, whose `description` is its help text."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    @classmethod
    def choices(cls, name: str) -> tuple[str, ...]:
        """Return the words that a setting may be, or nothing if it is not one of a few words."""
        kind = cls.model_fields[name].annotation
        return tuple(map(str, get_args(kind))) if get_origin(kind) is Literal else ()

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Return the defaults, changed by the values that are not None. Raises `InputError`."""
        for name in given.keys() - cls.model_fields.keys():
            raise unknown("setting", name, cls.model_fields)
        values = {
            name: as_known(value, cls.choices(name)) if isinstance(value, str) else value
            for name, value in given.items()
            if value is not None
        }
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            if not first["loc"]:  # a check of several settings together
                raise InputError(f"These settings do not go together. {first['msg']}.") from None
            name = str(first["loc"][0])
            raise InputError(
                f"{name} (--{name.replace('_', '-')}) cannot be {first['input']!r}. {first['msg']}."
            ) from None
