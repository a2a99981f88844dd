"""What all hosted back ends share: one client, a free check, and one reading of faults."""

import importlib
import json
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import httpx2

from irg_bench.errors import InputError
from irg_bench.messages import Reply, Usage
from irg_bench.players.backend import Billing, CallFailed, StopRun, TryAgain
from irg_bench.players.hosted.faults import Rejection, causes, interpret, rejection_in
from irg_bench.players.hosted.service import Service

#: Room for hidden reasoning or a long SVG, yet below every current model's own limit.
MAX_TOKENS = 16_384


@dataclass(frozen=True)
class Hosted:
    """A back end made of a provider's three functions."""

    service: Service
    billing: Billing
    #: Makes the SDK's client, with its retries off.
    connect: Callable[[], Any]
    #: Given the client, asks about the key and the model at no cost.
    check: Callable[[Any], object]
    #: Given the client and a request, makes the call.
    ask: Callable[[Any, Any], Reply]
    _clients: list[Any] = field(default_factory=list, repr=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False)

    def identify(self) -> Mapping[str, Any]:
        return {"options": self.service.options.affecting_replies()}

    def prepare(self) -> None:
        client = self._client()
        try:
            self.check(client)
        except InputError:
            raise
        except Exception as error:
            if any(isinstance(cause, httpx2.ConnectError) for cause in causes(error)):
                raise InputError(
                    f"{self.service.name}: cannot reach {self.service.host or 'the provider'} "
                    f"({self._reason(error)}). Check base_url= and the network, "
                    "and that the server is running."
                ) from None
            # Anything less certain is left to the first call, which has retries.
            found = rejection_in(error)
            if found and (found.refuses_key or found.lacks_model):
                raise InputError(f"{self.service.name}: {self._interpret(found)}") from None

    def __call__(self, request: Any) -> Reply:
        try:
            return self._vetted(self.ask(self._client(), request))
        except InputError as error:
            raise StopRun(str(error)) from None
        except Exception as error:
            outcome = self._explain(error)
        if isinstance(outcome, Reply):
            return outcome
        # Raised out here so that it carries no SDK exception, whose text may hold the key.
        outcome.args = (f"{self.service.name}: {str(outcome).removesuffix('.')}.",)
        raise outcome

    def _vetted(self, reply: Reply) -> Reply:
        if not self.billing.private and reply.text and reply.usage == Usage():
            note = f"{self.service.name} reports no token counts, so its cost is not counted"
            return replace(reply, warnings=(*reply.warnings, note))
        return reply

    def _client(self) -> Any:
        with self._lock:
            if not self._clients:
                self._clients.append(self.connect())
            return self._clients[0]

    def _explain(self, error: Exception) -> Reply | CallFailed:
        if isinstance(error, CallFailed):
            error.args = (self.service.scrub(str(error)),)
            return error
        if rejection := rejection_in(error):
            return self._interpret(rejection)
        for cause in causes(error):
            if isinstance(cause, httpx2.TimeoutException | TimeoutError):
                return TryAgain(f"timed out (timeout={self.service.options.timeout:g} seconds)")
            if isinstance(cause, httpx2.RequestError | ConnectionError):
                return TryAgain(f"the connection failed ({self._reason(error)})")
            if isinstance(cause, json.JSONDecodeError | UnicodeDecodeError):
                return TryAgain("the reply was cut short, or is not JSON")
        return CallFailed(f"the call failed ({type(error).__name__}: {self._reason(error)})")

    def _interpret(self, rejection: Rejection) -> Reply | CallFailed:
        return interpret(rejection, self.service.scrub(rejection.message), self.service.key_name)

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
