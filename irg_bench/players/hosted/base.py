"""What all hosted back ends share: one client, a free check, and one reading of errors."""

import importlib
import json
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import httpx2

from irg_bench.errors import InputError
from irg_bench.io.proxies import ProxyFailed
from irg_bench.messages import Reply, Usage
from irg_bench.players.backend import Billing, CallFailed, StopRun, TryAgain
from irg_bench.players.hosted import faults
from irg_bench.players.hosted.faults import Rejection, causes, rejection_in
from irg_bench.players.hosted.service import Service
from irg_bench.players.hosted.watch import Watch, watched

#: Room for hidden reasoning or a long SVG, yet below every current model's own limit.
MAX_TOKENS = 16_384


@dataclass
class Hosted:
    """A back end made of a provider's functions."""

    service: Service
    billing: Billing
    #: Makes the SDK's client, with its retries off.
    connect: Callable[[], Any]
    #: Given the client, asks about the key and the model at no cost.
    check: Callable[[Any], object]
    #: Given the client, a request and the seed to send (if any), makes the call.
    ask: Callable[[Any, Any, int | None], Reply]
    #: Reads the usage in any JSON that the provider answers with.
    usage: Callable[[Any], Usage]
    #: The options that the user left to us, and given the client, their values.
    chooses: tuple[str, ...] = ()
    choose: Callable[[Any], Mapping[str, Any]] = lambda client: {}
    _client: Any = field(default=None, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)
    _takes_seed: bool | None = None

    def identify(self) -> Mapping[str, Any]:
        options = self.service.options.affecting_replies()
        if self.chooses:
            options |= self._before_play(self.choose, needed=True)
        return {"options": options}

    def prepare(self) -> None:
        self._before_play(self.check, needed=False)

    def __call__(self, request: Any) -> Reply:
        with watched(self.service.options.timeout) as watch:
            try:
                return self._ask(request)
            except InputError as error:
                raise StopRun(str(error)) from None
            except Exception as error:
                outcome = self._with_usage(self._explain(error), error, watch)
        if isinstance(outcome, Reply):
            return outcome
        # Raised out here so that it carries no SDK exception, whose text may hold the key.
        outcome.args = (f"{self.service.name}: {str(outcome).removesuffix('.')}.",)
        raise outcome

    def _before_play(self, step: Callable[[Any], Any], *, needed: bool) -> Any:
        client = self._connected()
        try:
            with watched(self.service.check_seconds):
                return step(client)
        except InputError:
            raise
        except Exception as error:
            found, chain = rejection_in(error), list(causes(error))
            problem = self._explain(error)
            if any(type(cause) is httpx2.ConnectError for cause in chain):
                raise InputError(
                    f"{self.service.name}: cannot reach {self.service.host or 'the provider'} "
                    f"({self._reason(error)}). Check base_url= and the network, "
                    "and that the server is running."
                ) from None
            # Anything less certain is left to the first call, which has retries.
            case = found and faults.case_of(found)
            certain = case is faults.NO_MODEL or (case and case.problem == faults.BAD_KEY.problem)
            if needed or certain or any(isinstance(cause, ProxyFailed) for cause in chain):
                message = str(problem).removesuffix(".")
                raise InputError(f"{self.service.name}: {message}.") from None

    def _ask(self, request: Any) -> Reply:
        """Send the seed, unless this model has refused one. A rejected request costs nothing."""
        client = self._connected()
        # An error that names no argument must come twice before the seed is dropped.
        for _ in range(2):
            if self._takes_seed is False:
                break
            try:
                # Providers take 31 bits, and some read -1 as "random".
                reply = self.ask(client, request, request.seed % 2**31)
            except Exception as error:
                found = rejection_in(error)
                if self._takes_seed or not found:
                    raise
                if faults.names_seed(found):
                    break
                if not faults.names_no_argument(found):
                    raise
            else:
                self._takes_seed = True
                return reply
        reply = self.ask(client, request, None)
        self._takes_seed = False
        note = f"{self.service.name} refuses a seed, so none is sent"
        return replace(reply, warnings=(*reply.warnings, note))

    def _connected(self) -> Any:
        with self._lock:
            if self._client is None:
                self._client = self.connect()
            return self._client

    def _explain(self, error: Exception) -> Reply | CallFailed:
        if isinstance(error, CallFailed):
            error.args = (self.service.scrub(str(error)),)
            return error
        if rejection := rejection_in(error):
            return self._interpret(rejection)
        for cause in causes(error):
            if isinstance(cause, ProxyFailed):
                return TryAgain(self.service.scrub(str(cause)))
            if isinstance(cause, httpx2.TimeoutException | TimeoutError):
                return TryAgain(f"timed out (timeout={self.service.options.timeout:g} seconds)")
            if isinstance(cause, httpx2.RequestError | ConnectionError):
                return TryAgain(f"the connection failed ({self._reason(error)})")
            if isinstance(cause, json.JSONDecodeError | UnicodeDecodeError):
                return TryAgain("the reply was cut short, or is not JSON")
        return CallFailed(f"the call failed ({type(error).__name__}: {self._reason(error)})")

    def _with_usage(
        self, outcome: Reply | CallFailed, error: Exception, watch: Watch
    ) -> Reply | CallFailed:
        """Attach what the provider has billed, or may have, for a call that went wrong."""
        answer = watch.answer
        usage = self.usage(answer)
        if isinstance(outcome, Reply):
            if outcome.stop == "length" and usage == Usage():
                usage = Usage(output_tokens=self.billing.max_output_tokens or 0)
            return replace(outcome, usage=usage)
        known = outcome.billed or Reply()
        if usage != Usage() and not known.usage.input_tokens:
            usage = replace(usage, images=known.usage.images)
            return outcome.billed_for(replace(known, usage=usage))
        # A server that hangs up before any answer has usually just closed an idle connection.
        waited = any(isinstance(c, httpx2.ReadTimeout | TimeoutError) for c in causes(error))
        lost = watch.unfinished and (waited or watch.accepted is not None)
        cut = watch.accepted is not None and watch.said and answer is None
        return outcome.billed_for(outcome.billed or (Reply() if lost or cut else None))

    def _interpret(self, rejection: Rejection) -> Reply | CallFailed:
        said = self.service.scrub(rejection.message)
        # Words in a name, as in qwen3-vl-thinking, must not decide the case.
        name = rf"(?<![\w-]){re.escape(self.billing.model)}(?![\w-])"
        rejection = replace(rejection, body=re.sub(name, "NAME", rejection.body, flags=re.I))
        return faults.interpret(rejection, said, self.service.key_advice)

    def _reason(self, error: Exception) -> str:
        reasons = [text for cause in causes(error) if (text := str(cause))]
        return self.service.scrub(reasons[-1] if reasons else type(error).__name__)


def import_extra(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"The {extra}: back end needs the {extra} extra. "
            f'In the clone, run: pip install ".[{extra}]"'
        ) from None
