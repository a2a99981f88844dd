"""A player: any back end, with an identity, retries, a limit on calls at once, and a price."""

import functools
import logging
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from pydantic import Field

from irg_bench.errors import InputError, unknown
from irg_bench.images import MAX_SIDE, load_image
from irg_bench.io.secrets import without_secrets
from irg_bench.messages import MAX_MESSAGE_BYTES, Reply, Request, Usage
from irg_bench.players.backend import Backend, CallFailed, Kind, Options
from irg_bench.players.fingerprint import PREFIX, version_of
from irg_bench.players.local.in_memory import recognise
from irg_bench.players.prices import most_usage, price_of
from irg_bench.players.python import Function, check_callable, name_of
from irg_bench.players.registry import backend_names, is_backend, make_backend
from irg_bench.players.retries import Retry, Sleep, Throttle, with_retries
from irg_bench.players.specs import Spec, parse_spec

PlayerSource: TypeAlias = str | Spec | Callable[..., Any] | tuple[Any, ...]

_HOSTED_CONCURRENCY = 8


@dataclass(frozen=True)
class Baseline:
    """A game's rule-based player. `version` changes when its replies do."""

    function: Callable[[Any], Any]
    version: int | str
    #: A column that every target must have.
    needs: str | None = None
    #: Given the targets and settings before any call, it refuses or warns of what it cannot do.
    check: Callable[[Any, Any], None] | None = None


class _Limit(Options):
    concurrency: int | None = Field(default=None, ge=1)


class _Price(Options):
    input: float | None = Field(default=None, ge=0)
    cached: float | None = Field(default=None, ge=0)
    output: float | None = Field(default=None, ge=0)
    image: float | None = Field(default=None, ge=0)


@dataclass(frozen=True)
class Player:
    spec: Spec
    kind: Kind
    backend: Backend
    #: Makes the back end again, in another process.
    recipe: Callable[[], Backend]
    retry: Retry
    own_prices: Mapping[str, float]
    #: The user's limit on this player's calls at once.
    concurrency: int | None = None
    baseline: Baseline | None = None
    throttle: Throttle = field(default_factory=Throttle, compare=False)
    #: False when it resumes a run that was stored without a hash of its code.
    hashes_code: bool = True

    @property
    def usual_concurrency(self) -> int:
        """Calls at once when the user chose nothing."""
        return self.concurrency or int(getattr(self.backend, "batch_size", _HOSTED_CONCURRENCY))

    @property
    def interactive(self) -> bool:
        """Whether a person answers, and so one episode is played at a time."""
        return bool(getattr(self.backend, "interactive", False))

    def close(self) -> None:
        """End any call that is waiting for a person."""
        getattr(self.backend, "close", lambda: None)()

    @functools.cached_property
    def price(self) -> Callable[[Usage], float] | None:
        """Dollars for a call, or None when the price is unknown."""
        if self.backend.billing is None and not self.own_prices:
            return lambda usage: 0.0
        return price_of(self.backend.billing, self.own_prices)

    @functools.cached_property
    def free(self) -> bool:
        some = Usage(input_tokens=1000, output_tokens=1000, images=1)
        return self.price is not None and self.price(some) == 0

    def cost(self, usage: Usage, *, answered: bool) -> float | None:
        """Dollars for one call. A paid answer without the counts to price it is unknown."""
        if self.price is None:
            return None
        dollars = self.price(usage)
        uncounted = answered and not (dollars or usage.input_tokens or usage.output_tokens)
        return None if uncounted and not self.free else dollars

    def max_cost(self, request: Request) -> float | None:
        """The most that one attempt at `request` can cost, or None if no bound is known."""
        if self.free:
            return 0.0
        usage = most_usage(self.backend.billing, request)
        return self.price(usage) if self.price and usage else None

    def resuming(self, identity: Mapping[str, Any]) -> "Player":
        """This player, kept to the choices that were made for it when `identity` was stored."""
        player = replace(self, hashes_code="version" in identity)
        stored = identity.get("options", {})
        chosen = {n: stored[n] for n in getattr(self.backend, "chooses", ()) if n in stored}
        if not chosen or identity.get("name") != self.spec.name:
            return player
        spec = replace(self.spec, options={**self.spec.options, **chosen})
        recipe = functools.partial(make_backend, spec, self.kind)
        return replace(player, spec=spec, backend=recipe(), recipe=recipe)

    def identify(self) -> dict[str, Any]:
        """All that decides this player's replies, as JSON, under a `name` fit to show."""
        if self.baseline:
            return {"name": self.spec.name, "baseline": True, "version": self.baseline.version}
        facts = dict(self.backend.identify())
        if not self.hashes_code and str(facts.get("version")).startswith(PREFIX):
            del facts["version"]
        name = replace(self.spec, model=facts.pop("model", self.spec.model)).name
        return {"name": name, "baseline": False, **facts}

    def prepare(self) -> None:
        self.backend.prepare()

    def __call__(self, request: Request) -> Reply:
        """A reply after any retries, which are announced in the `logging` module."""
        announce = logging.getLogger(__name__).warning
        return self.retrying(functools.partial(self.attempt, request), announce)

    @property
    def can_have_outage(self) -> bool:
        """Whether it calls a service, as the user's own code may."""
        return self.spec.backend == "python" or self.backend.billing is not None

    def retrying(
        self,
        attempt: Callable[[], Reply],
        announce: Callable[[str], None],
        sleep: Sleep = time.sleep,
    ) -> Reply:
        """Call `attempt` with this player's retries, at the pace that its rate limit allows."""
        return with_retries(attempt, self.retry, announce, sleep, self.throttle)

    def attempt(self, request: Request) -> Reply:
        """One attempt's reply, in the stored form. Raises only `CallFailed`."""
        reply = None
        try:
            return self._with_cost_warning(storable(reply := self.backend(request)))
        except CallFailed as error:
            error.args = (without_secrets(str(error)),)
            error.traceback = without_secrets(error.traceback)
            if error.billed:
                error.billed = storable(replace(error.billed, image=None))
            raise
        except Exception as error:
            failure = CallFailed(without_secrets(f"{type(error).__name__}: {error}"))
            failure.traceback = without_secrets(traceback.format_exc())
            raise failure.billed_for(reply and Reply(usage=reply.usage)) from error

    def _with_cost_warning(self, reply: Reply) -> Reply:
        if reply.text and self.price and self.cost(reply.usage, answered=True) is None:
            note = f"{self.spec.name} reports no token counts, so its cost is unknown"
            return replace(reply, warnings=(*reply.warnings, note))
        return reply


def make_player(
    source: PlayerSource, kind: Kind, baselines: Mapping[str, Baseline] | None = None
) -> Player:
    """Check a spec or a callable. No network, key or weights are touched yet."""
    if loaded := recognise(source, kind):
        label, recipe = loaded
        return Player(label, kind, recipe(), recipe, Retry(), {})
    if callable(source):
        label = Spec("python", name_of(source))
        check_callable(source, label)
        recipe = functools.partial(Function, source, kind, version_of(source))
        return Player(label, kind, recipe(), recipe, Retry(), {})
    if not isinstance(source, str | Spec):
        raise InputError(f"A player is a spec or a callable, not a {type(source).__name__}.")
    given = parse_spec(source) if isinstance(source, str) else source
    given = _with_price_spelt_out(given)
    limit = {k: v for k, v in given.options.items() if k == "concurrency"}
    own = {k: v for k, v in given.options.items() if not k.startswith(("retry.", "price."))}
    spec = replace(given, options={k: v for k, v in own.items() if k not in limit})
    baselines = baselines or {}
    baseline = baselines.get(spec.backend)
    if baseline:
        if spec.model or spec.options:
            raise InputError(f"The baseline {spec.backend} takes no model and no options.")
        recipe = functools.partial(Function, baseline.function, kind, str(baseline.version))
    elif is_backend(spec.backend):
        recipe = functools.partial(make_backend, spec, kind)
    else:
        prefixes = [f"{name}:" for name in backend_names(kind)]
        error = unknown("player", spec.backend, [*prefixes, *baselines])
        raise InputError(f"{error} A spec is backend:model[,option=value], or python:module:name.")
    return Player(
        spec,
        kind,
        recipe(),
        recipe,
        Retry.of(given, "retry."),
        _Price.of(given, "price.").model_dump(exclude_none=True),
        _Limit.of(replace(given, options=limit)).concurrency,
        baseline,
    )


def _with_price_spelt_out(spec: Spec) -> Spec:
    """`price=0` is short for a price of 0 for everything."""
    options = dict(spec.options)
    if options.pop("price", 0) != 0:
        raise InputError(
            f"{spec.name}: price= can only be 0. For a paid model, give price.input= and "
            "price.output= (dollars a million tokens) or price.image= (dollars a picture)."
        )
    free = {f"price.{name}": 0 for name in _Price.model_fields if "price" in spec.options}
    return replace(spec, options=free | options)


def storable(reply: Reply) -> Reply:
    image = reply.image
    if image and (image.mode != "RGB" or max(image.size) > MAX_SIDE or image.info):
        image = load_image(image, "The rendering")
    text, reasoning = _whole(reply.text), _whole(reply.reasoning)[:MAX_MESSAGE_BYTES]
    reply = replace(reply, text=text, reasoning=reasoning, image=image)
    if len(text.encode()) > MAX_MESSAGE_BYTES:
        detail = f"over the limit of 1 MB a message; it began {text[:200]!r}"
        return replace(reply, text="", stop="length", detail=detail)
    return reply


def _whole(text: str) -> str:
    # A reply cut inside an emoji ends in half a surrogate pair, which UTF-8 cannot hold.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
