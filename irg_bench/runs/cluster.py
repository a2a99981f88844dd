"""Running players' calls on dask.distributed workers. The folder and the limits stay here.

A task carries its request and the recipe for its back end, so workers need no shared disk, and
one that joins or restarts mid-run needs no setting up.
"""

import contextlib
import hashlib
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from irg_bench import __version__
from irg_bench.errors import InputError
from irg_bench.io.progress import Progress
from irg_bench.io.secrets import without_secrets
from irg_bench.messages import Reply, Request
from irg_bench.players.backend import Backend, Billing, CallFailed, StopRun, TryAgain
from irg_bench.players.player import Player

_RELEASE = __version__
_POLL_SECONDS = 5
# Long enough for a job queue to replace workers that reached their time limit.
_PATIENCE_SECONDS = 3600


@contextlib.contextmanager
def on_cluster(
    address: str, players: Mapping[str, Player], progress: Progress
) -> Iterator[dict[str, Player]]:
    """The same players, with their calls sent to the cluster at `address`."""
    try:
        import cloudpickle
        from distributed import Client
    except ImportError:
        raise InputError(
            '--cluster needs the cluster extra. In the clone, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"No dask scheduler answers at {address} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from None
    with client:
        cluster = _Cluster(client, progress)
        remote = {}
        for role, player in players.items():
            try:
                recipe = cloudpickle.dumps(player.recipe)
            except Exception as error:
                raise InputError(
                    f"The {role} cannot be sent to workers ({error}). Give python:module:name."
                ) from None
            # Room for the workers that are there; one that joins later needs --concurrency.
            at_once = player.usual_concurrency * max(1, len(cluster.workers()))
            backend = _Remote(cluster, recipe, player.backend.billing, at_once)
            remote[role] = replace(player, backend=backend)
        yield remote


@dataclass(frozen=True)
class _Cluster:
    client: Any
    progress: Progress

    def workers(self) -> list[str]:
        return list(self.client.nthreads())

    def submit(
        self, function: Callable[..., Any], *arguments: Any, worker: str | None = None
    ) -> Any:
        where = {"workers": [worker], "allow_other_workers": True} if worker else {}
        # Bound into one object, as dask would search plain arguments for tasks and keys.
        task = _Task(function, arguments)
        try:
            return self.client.submit(task, key=f"irg-{uuid.uuid4().hex}", **where)
        except Exception as error:
            raise StopRun(f"The cluster's scheduler is gone ({error}).") from error

    def result(self, future: Any) -> Any:
        from distributed import KilledWorker

        last_seen = time.monotonic()
        while True:
            try:
                try:
                    result = future.result(timeout=_POLL_SECONDS)
                    break
                except TimeoutError:
                    if self.workers():
                        last_seen = time.monotonic()
                        continue
            except KilledWorker as error:
                raise TryAgain("The workers that took this call died.") from error
            except ModuleNotFoundError as error:
                raise StopRun(f"A worker lacks a module ({error}). Install it there.") from error
            except Exception as error:
                raise StopRun(f"The cluster failed: {type(error).__name__}: {error}") from error
            if time.monotonic() - last_seen > _PATIENCE_SECONDS:
                raise StopRun("The cluster has had no workers for an hour.")
            self.progress.say_once("The cluster has no workers. Waiting up to an hour for one.")
        if isinstance(result, Exception):
            raise result
        return result


@dataclass
class _Remote:
    """The back end that the driver sees."""

    cluster: _Cluster
    recipe: bytes
    billing: Billing | None
    batch_size: int
    identity: Mapping[str, Any] | None = None

    def identify(self) -> Mapping[str, Any]:
        # Asked of a worker, since the weights may be only there.
        if self.identity is None:
            try:
                self.identity = self.cluster.result(self.cluster.submit(_identify, self.recipe))
            except CallFailed as error:
                raise InputError(str(error)) from error
        return self.identity

    def prepare(self) -> None:
        arguments = (self.recipe, self.identify())
        for future in [
            self.cluster.submit(_prepare, *arguments, worker=w) for w in self.cluster.workers()
        ]:
            self.cluster.result(future)

    def __call__(self, request: Request) -> Reply:
        try:
            future = self.cluster.submit(_call, self.recipe, self.identify(), request)
            reply: Reply = self.cluster.result(future)
        except InputError as error:
            raise StopRun(f"A worker is not ready: {error}") from error
        return reply


# All below runs on workers.


class _Task:
    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.function, self.arguments, self.release = function, arguments, _RELEASE

    def __call__(self) -> Any:
        """The result, or the error as a value, with the worker's own keys taken out of it."""
        try:
            if self.release != _RELEASE:
                raise InputError(
                    f"A worker has irg-bench {_RELEASE}; install {self.release} there."
                )
            return self.function(*self.arguments)
        except (CallFailed, InputError) as error:
            error.args = (without_secrets(str(error)),)
            return error
        except Exception as error:
            return CallFailed(without_secrets(f"{type(error).__name__}: {error}"))


@dataclass
class _Loaded:
    lock: threading.Lock = field(default_factory=threading.Lock)
    backend: Backend | None = None


_loaded: dict[str, _Loaded] = {}


def _make(recipe: bytes) -> Backend:
    import cloudpickle

    backend: Backend = cloudpickle.loads(recipe)()
    return backend


def _identify(recipe: bytes) -> Mapping[str, Any]:
    return _make(recipe).identify()


def _ready(recipe: bytes, identity: Mapping[str, Any]) -> Backend:
    slot = _loaded.setdefault(
        hashlib.sha256(recipe + repr(identity).encode()).hexdigest(), _Loaded()
    )
    with slot.lock:
        if slot.backend is None:
            backend = _make(recipe)
            if (found := backend.identify()) != identity:
                raise InputError(f"Workers have different models: {identity} and {found}.")
            backend.prepare()
            slot.backend = backend
        return slot.backend


def _prepare(recipe: bytes, identity: Mapping[str, Any]) -> None:
    _ready(recipe, identity)


def _call(recipe: bytes, identity: Mapping[str, Any], request: Request) -> Reply:
    return _ready(recipe, identity)(request)
