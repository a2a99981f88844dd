"""What a study's owner chooses, and the TOML file that says it."""

import codecs
import tomllib
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from irg_bench.errors import InputError, unknown

_CONSENT = (
    "Your pseudonym, your choices and the time of each are stored, and nothing else. "
    "Your choices may be used and published in research. You can stop whenever you like."
)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    #: The most pairs to put to people.
    pairs: int = Field(default=200, ge=1, le=20_000)
    #: The share of them in which a rendering comes from an earlier turn.
    turn_share: float = Field(default=0.25, ge=0, le=1)
    votes_per_pair: int = Field(default=3, ge=1)
    pairs_per_rater: int | None = Field(default=None, ge=1)
    #: One attention check falls somewhere in each stretch of this many pairs.
    check_every: int = Field(default=10, ge=1)
    #: The exclusion rule.
    min_check_accuracy: float = Field(default=0.8, ge=0, le=1)
    min_median_seconds: float = Field(default=0, ge=0)
    consent: str = Field(default=_CONSENT, pattern=r"\S")
    completion_code: str = ""
    seed: int = 0


def read_settings(path: Path) -> Settings:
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
        raise InputError(f"{path} holds no settings. Add some, or leave out --settings.")
    for name in given.keys() - Settings.model_fields.keys():
        raise unknown(f"setting in {path},", name, Settings.model_fields)
    try:
        return Settings(**given)
    except ValidationError as error:
        first = error.errors()[0]
        advice = {
            "int_type": "Write a whole number, without quotes",
            "float_type": "Write a number, without quotes",
            "string_type": "Put it in quotes",
            "string_pattern_mismatch": "Raters need some text to agree to",
        }.get(first["type"], first["msg"])
        raise InputError(
            f"{path}: {first['loc'][0]} cannot be {first['input']!r}. {advice}."
        ) from None
