"""A hosted model's address and key. Neither may reach a message."""

import base64
import contextlib
import ipaddress
import json
import os
import re
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import unquote, urlsplit

from pydantic import Field, field_validator

from irg_bench.errors import InputError
from irg_bench.io.secrets import KEY_SHAPES, without_secrets
from irg_bench.players.backend import Billing, Options

_NO_KEY = "no-key"
_PRICED_APART = ("service_tier", "serviceTier", "speed", "inference_geo")
_SETS_OUTPUT = re.compile(r'"(max_?\w*tokens|n|candidate_?count|size|num_images)":', re.I)
_LOCAL_NAMES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")


class ServiceOptions(Options):
    """The options that every hosted back end has."""

    transport: ClassVar[frozenset[str]] = frozenset({"base_url", "timeout", "api_key_env"})

    base_url: str | None = None
    timeout: float = Field(600, gt=0, le=86_400)
    api_key_env: str | None = None
    extra_body: dict[str, Any] = Field({})

    @field_validator("api_key_env")
    @classmethod
    def _names_a_variable(cls, name: str | None) -> str | None:
        if name is not None and (KEY_SHAPES.match(name) or not name.isidentifier()):
            raise ValueError("give the name of an environment variable, not the key")
        return name

    @field_validator("extra_body")
    @classmethod
    def _leaves_the_call_alone(cls, body: dict[str, Any]) -> dict[str, Any]:
        if ours := body.keys() & {"model", "messages", "contents", "prompt", "stream"}:
            raise ValueError(f"{min(ours)} is set by irg-bench; leave it out")
        return body


@dataclass(frozen=True)
class Service:
    name: str
    options: ServiceOptions
    #: The provider's usual variables for a key; the first that is set is used, the last advised.
    key_names: tuple[str, ...]
    #: The provider's usual variable for another address.
    url_name: str
    own_host: str

    def __post_init__(self) -> None:
        with contextlib.suppress(ValueError):
            parts = urlsplit(self.url or f"https://{self.own_host}")
            if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
                return
        source = "base_url" if self.options.base_url else self.url_name
        raise InputError(
            f"{self.name}: {source} is not an address. Write it as http://127.0.0.1:8000/v1."
        )

    @property
    def url(self) -> str | None:
        """None for the provider's own address."""
        return self.options.base_url or os.environ.get(self.url_name, "").strip() or None

    @property
    def host(self) -> str | None:
        return urlsplit(self.url or "").hostname

    @property
    def is_own(self) -> bool:
        """Whether calls go to the provider itself, in any of its regions."""
        return self.host is None or f".{self.host}".endswith(f".{self.own_host}")

    def billing(self, provider: str, model: str, cap: int, draws: bool = False) -> Billing:
        """A gateway, a region and a service tier have prices of their own, and so other names."""
        if self.host not in (None, self.own_host):
            provider = str(self.host)
        for name in _PRICED_APART:
            if self.options.extra_body.get(name) not in (None, "auto", "default", "standard"):
                provider += f", {name}"
        capped = not _SETS_OUTPUT.search(json.dumps(self.options.extra_body))
        return Billing(provider, model, cap if capped else None, draws, private=self.is_private)

    @property
    def check_seconds(self) -> float:
        """The timeout of the checks before a run."""
        return min(self.options.timeout, 20)

    @property
    def is_private(self) -> bool:
        """Whether the address is on this machine or its network, judging by its text alone."""
        if (host := self.host) is None:
            return False
        try:
            return not ipaddress.ip_address(host).is_global
        except ValueError:
            return "." not in host or host.endswith(_LOCAL_NAMES)

    @property
    def key_name(self) -> str:
        usual = next((name for name in self.key_names if os.environ.get(name)), self.key_names[-1])
        return self.options.api_key_env or usual

    @property
    def withholds_key(self) -> bool:
        """A spec can come from anyone, so the provider's key does not follow its `base_url`."""
        options = self.options
        own = self.is_own and str(options.base_url).startswith("https:")
        return bool(options.base_url and not own and not options.api_key_env)

    def blanked_headers(self, variable: str, *others: str) -> dict[str, str]:
        """Overrides for the headers that an SDK takes from the environment, which may hold keys."""
        lines = os.environ.get(variable, "").split("\n")
        names = [line.partition(":")[0].strip() for line in lines if ":" in line]
        return dict.fromkeys([*names, *others], "none") if self.withholds_key else {}

    @property
    def key_advice(self) -> str:
        if self.withholds_key:
            return (
                "No key is sent to a base_url unless the spec names its variable. "
                f"Add api_key_env={self.key_name}, or the variable that holds this server's key."
            )
        return f"Set {self.key_name} to a valid key."

    def key(self, stored: str | None = None) -> str:
        """Return the key, or a placeholder for a server that is not to get one or needs none."""
        if self.withholds_key:
            return _NO_KEY
        key = os.environ.get(self.key_name, "").strip()
        if not key and stored and self.key_name in self.key_names:
            key = stored
        if not key and (self.is_own or self.options.api_key_env):
            raise InputError(
                f"{self.name} needs a key. Set the environment variable {self.key_name}."
            )
        if not (key.isascii() and key.isprintable()):
            raise InputError(
                f"{self.name}: {self.key_name} holds characters that no key has. Set it again."
            )
        return key or _NO_KEY

    def scrub(self, text: str) -> str:
        """A server's words as one short line with no keys in it."""
        url = urlsplit(self.url or "")
        secrets = [os.environ.get(self.key_name, "").strip(), url.query]
        if url.username or url.password:
            login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
            secret = url.password or url.username or ""
            secrets += [base64.b64encode(login.encode()).decode(), secret, unquote(secret)]
        text = without_secrets(text[:20_000], secrets)
        line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
        return line if len(line) <= 400 else line[:400] + "..."
