"""The back-end protocol, its options, and the ways in which a call can fail."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Protocol, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, ValidationError

from irg_bench.errors import InputError, unknown
from irg_bench.messages import Reply
from irg_bench.players.specs import SECRET_OPTION, Spec

Kind: TypeAlias = Literal["chat", "draw"]


class CallFailed(Exception):
    """This call failed and would fail again now. Its episode ends in `error`; the run goes on."""

    #: Set when the provider has billed the attempt, or may have: what is known of its reply.
    billed: Reply | None = None
    #: Set when the cause is an exception in Python code.
    traceback: str = ""

    def billed_for(self, reply: Reply | None) -> Self:
        self.billed = reply
        return self


class TryAgain(CallFailed):
    """A transient error: a server error, a timeout, a cut connection."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(TryAgain):
    """The provider wants fewer calls. The player slows down and waits, using up no attempts."""


class StopRun(CallFailed):
    """No call can succeed until the user acts: a bad key, no quota left, a rejected option."""


@dataclass(frozen=True)
class Billing:
    """How a model that may cost money is priced."""

    #: The names under which the price list knows it.
    provider: str
    model: str
    #: The most output that one call can be billed for; None if there is no known limit.
    max_output_tokens: int | None = None
    #: An image model, which the list's rates for text do not cover.
    draws: bool = False
    counts_tokens: bool = True
    #: Served from the user's own network: it may be free, or a gateway to a paid model.
    private: bool = False


class Backend(Protocol):
    """One model behind one interface, called from many threads at once.

    Its factory takes a `Spec`, checks the options, and touches no network, key or weights.
    It may also have `batch_size`, the default number of calls at once, and `chooses`, the options
    that it picks itself and that a resumed run takes from the stored identity.
    """

    @property
    def billing(self) -> Billing | None:
        """None when calls cost nothing."""

    def identify(self) -> Mapping[str, Any]:
        """JSON that changes when replies would: `options`, and `revision` or `weights`."""

    def prepare(self) -> None:
        """Load weights or check the key and model, at no cost. Raises `InputError`."""

    def __call__(self, request: Any) -> Reply:
        """One attempt, with no retries, at a `ChatRequest` or a `DrawRequest`."""


class Options(BaseModel):
    """A back end's options. Subclasses declare them; any other name is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    #: Options that do not affect replies. They may change on resume and are never stored.
    transport: ClassVar[frozenset[str]] = frozenset()

    @classmethod
    def of(cls, spec: Spec, prefix: str = "") -> Self:
        """The spec's options; with a prefix such as "svg.", only those that carry it."""
        given = {k.removeprefix(prefix): v for k, v in spec.options.items() if k.startswith(prefix)}
        for name in given.keys() - cls.model_fields.keys():
            known = [prefix + field for field in cls.model_fields]
            raise unknown(f"option of {spec.name},", prefix + name, known)
        try:
            return cls(**given)
        except ValidationError as error:
            first = error.errors()[0]
            option = f"{prefix}{first['loc'][0]}: " if first["loc"] else ""
            raise InputError(f"{spec.name}: {option}{first['msg']}.") from None

    def affecting_replies(self) -> dict[str, Any]:
        """The options to store with a run, less any key that a gateway takes in `extra_body`."""

        def public(found: dict[str, Any]) -> dict[str, Any]:
            return {name: v for name, v in found.items() if not SECRET_OPTION.fullmatch(name)}

        text = self.model_dump_json(exclude_defaults=True, exclude=set(self.transport))
        return dict(json.loads(text, object_hook=public))
