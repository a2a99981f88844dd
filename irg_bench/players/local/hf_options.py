"""The options of `hf:`."""

from typing import Any, Self

from pydantic import Field, model_validator

from irg_bench.players.backend import Options
from irg_bench.players.local.resident import Dtype


class HfOptions(Options):
    # A revision counts through the commit that it names, so pinning a run's commit resumes it.
    transport = frozenset({"device", "batch_size", "revision", "adapter", "adapter_revision"})

    revision: str | None = None
    adapter: str | None = Field(default=None, min_length=1)
    adapter_revision: str | None = None
    device: str | None = None
    dtype: Dtype | None = None
    trust_remote_code: bool = False
    batch_size: int = Field(default=8, ge=1)
    max_tokens: int = Field(default=4096, ge=1)
    temperature: float = Field(default=0, ge=0)
    top_p: float = Field(default=1, gt=0, le=1)
    top_k: int | None = Field(default=None, ge=1)
    repetition_penalty: float | None = Field(default=None, gt=0)
    image_splitting: bool | None = None
    chat_template_kwargs: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _refuse_options_with_no_effect(self) -> Self:
        if not self.temperature and (self.top_p < 1 or self.top_k):
            raise ValueError("top_p and top_k need a temperature above 0")
        if self.adapter_revision and not self.adapter:
            raise ValueError("adapter_revision needs adapter=")
        return self
