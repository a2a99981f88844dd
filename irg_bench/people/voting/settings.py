"""What a study's owner chooses, and the TOML file that says it."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from irg_bench.errors import InputError, unknown
from irg_bench.io.toml_files import read_toml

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
    given = read_toml(path)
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
