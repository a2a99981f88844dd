"""Local models that stay in memory: loaded once, used by one thread at a time, left cleanly."""

import atexit
import contextlib
import gc
import threading
import traceback
import weakref
from collections.abc import Callable, Hashable, Iterator
from typing import Generic, Literal, TypeAlias, TypeVar

from irg_bench.errors import InputError
from irg_bench.io import hub
from irg_bench.players.backend import CallFailed, StopRun

Model = TypeVar("Model")
Dtype: TypeAlias = Literal["float32", "float16", "bfloat16"]

_EXITING = threading.Event()
_LOCKS: "weakref.WeakSet[threading.Lock]" = weakref.WeakSet()


class Resident(Generic[Model]):
    """A loaded model. Models, tokenizers and schedulers all keep state during a call."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._lock = threading.Lock()
        _LOCKS.add(self._lock)

    @contextlib.contextmanager
    def use(self) -> Iterator[Model]:
        with self._lock:
            stop_if_exiting()
            yield self._model


class ModelCache(Generic[Model]):
    """Keeps the models that players still hold, and the latest one for the next run.

    A script that evaluates one checkpoint after another thus never fills the memory.
    """

    def __init__(self, *libraries: str) -> None:
        self._libraries = libraries
        self._held: weakref.WeakValueDictionary[Hashable, Resident[Model]]
        self._held = weakref.WeakValueDictionary()
        self._latest: Resident[Model] | None = None

    def get(self, name: str, key: Hashable, load: Callable[[], Model]) -> Resident[Model]:
        with hub.loading(name, *self._libraries):
            found = self._held.get(key)
            if found is None:
                if self._latest is not None:
                    self._latest = None
                    gc.collect()
                found = self._held[key] = Resident(load())
            self._latest = found
            return found


@contextlib.contextmanager
def failures_explained(name: str) -> Iterator[None]:
    """Turns whatever a local model raises into the failure of one call."""
    try:
        yield
    except (CallFailed, InputError):
        raise
    except Exception as error:
        if hub.is_out_of_memory(error):
            raise CallFailed(
                f"{name} ran out of memory on a single request. Free the device, or choose "
                "another device, a smaller dtype or a smaller model."
            ) from None
        failure = CallFailed(f"{name} failed: {type(error).__name__}: {error}")
        failure.traceback = traceback.format_exc()
        raise failure from error


def stop_if_exiting() -> None:
    """Call this between the steps of a long computation."""
    if _EXITING.is_set():
        raise StopRun("Python is exiting.")


@atexit.register
def _leave_torch() -> None:
    # Python aborts if it shuts down while a daemon thread is inside torch.
    _EXITING.set()
    for lock in list(_LOCKS):
        if lock.acquire(timeout=30):
            lock.release()
