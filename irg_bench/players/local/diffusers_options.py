"""The options of `diffusers:`."""

from dataclasses import replace
from typing import Any

from pydantic import Field

from irg_bench.errors import InputError
from irg_bench.players.backend import Options
from irg_bench.players.local.resident import Dtype
from irg_bench.players.specs import Spec


class DiffusersOptions(Options):
    """Our own options. Any other is an argument of the pipeline, checked once that is loaded."""

    transport = frozenset({"device", "offload", "revision"})

    revision: str | None = None
    variant: str | None = None
    device: str | None = None
    offload: bool = False
    dtype: Dtype | None = None
    steps: int | None = Field(default=None, ge=1)
    size: str | None = Field(default=None, pattern=r"^[1-9]\d{1,3}(x[1-9]\d{1,3})?$")


def split_options(spec: Spec) -> tuple[DiffusersOptions, dict[str, Any]]:
    """Our own options, and the pipeline's arguments."""
    given = dict(spec.options)
    if "num_inference_steps" in given:
        if "steps" in given:
            raise InputError(f"{spec.name}: give steps or num_inference_steps, not both.")
        given["steps"] = given.pop("num_inference_steps")
    own = {name: given.pop(name) for name in DiffusersOptions.model_fields if name in given}
    return DiffusersOptions.of(replace(spec, options=own)), given
