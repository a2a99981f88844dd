"""A back end from an installed package, registered under the entry points `irg_bench.backends`.

The entry point names a module or object with `chat(spec)`, `draw(spec)` or both. Each returns a
callable player, which may also have any of the other members of `Backend`.
"""

from collections.abc import Mapping
from typing import Any

from irg_bench.errors import InputError
from irg_bench.io.plugins import located
from irg_bench.messages import Reply, Request
from irg_bench.players.backend import Billing, Kind
from irg_bench.players.fingerprint import version_of
from irg_bench.players.python import call_user_code, check_callable
from irg_bench.players.specs import Spec


class InstalledBackend:
    """Checks the package's replies as it would a callable's, and fills in what it leaves out."""

    def __init__(self, package: Any, spec: Spec, kind: Kind) -> None:
        self._spec, self._kind = spec, kind
        self._player = self._setting_up(getattr(package, kind), spec)
        check_callable(self._player, Spec(spec.backend, spec.model))
        # Unless it says that it is free, a cost limit needs its price.
        unknown = Billing(spec.backend, spec.model, draws=kind == "draw")
        self.billing: Billing | None = getattr(self._player, "billing", unknown)
        self.batch_size: int = getattr(self._player, "batch_size", 1)

    def identify(self) -> Mapping[str, Any]:
        if hasattr(self._player, "identify"):
            return dict(self._setting_up(self._player.identify))
        return {"options": dict(self._spec.options), "version": version_of(self._player)}

    def prepare(self) -> None:
        if hasattr(self._player, "prepare"):
            self._setting_up(self._player.prepare)

    def __call__(self, request: Request) -> Reply:
        return call_user_code(self._player, self._kind, request)

    def _setting_up(self, step: Any, *arguments: object) -> Any:
        try:
            return step(*arguments)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"{self._spec.name} failed to start with {located(error)}") from error
