"""HTTP through the user's proxy settings. A server on this machine is always called directly."""

import contextlib
import functools
import ipaddress
import urllib.request
from typing import Any

import httpx2
import socksio


class ProxyFailed(httpx2.ConnectError):
    """The request did not get through the proxy. The message names the setting."""


def proxy_for(scheme: str, host: str) -> tuple[str, str] | None:
    """Return the name and the address of the proxy setting that applies to a host, if any."""
    settings = urllib.request.getproxies()
    kind = scheme if settings.get(scheme) else "all"
    if not settings.get(kind) or f".{host}".endswith(".localhost"):
        return None
    # Python's own reading of no_proxy knows neither networks nor `*.example.org`.
    for entry in ("127.0.0.0/8", "::1", "0.0.0.0", *settings.get("no", "").split(",")):
        with contextlib.suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(entry.strip(" []"), strict=False):
                return None
        if entry.strip().startswith("*") and host.endswith(entry.strip()[1:].lower()):
            return None
    if urllib.request.proxy_bypass(host):
        return None
    address = settings[kind] if "://" in settings[kind] else f"http://{settings[kind]}"
    return f"{kind}_proxy", address.replace("socks://", "socks5://")  # as GNOME writes it


class Transport(httpx2.BaseTransport):
    """Takes the arguments of `httpx2.HTTPTransport`, and raises `ProxyFailed` for proxy errors."""

    def __init__(self, **settings: Any) -> None:
        self._proxy_for = functools.cache(proxy_for)
        self._through = functools.cache(lambda proxy: httpx2.HTTPTransport(proxy=proxy, **settings))
        self._direct = self._through(None)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        url = request.url
        if not (proxy := self._proxy_for(url.scheme, url.host)):
            return self._direct.handle_request(request)

        def failure(reason: object) -> ProxyFailed:
            return ProxyFailed(
                f"the request did not get through the proxy in {proxy[0]} ({reason}). Correct "
                f"that setting, or add {url.host} to no_proxy to call it directly"
            )

        try:
            transport = self._through(proxy[1])
        except (ValueError, httpx2.InvalidURL):
            raise failure("it is not an http, https or socks5 address") from None
        try:
            response = transport.handle_request(request)
        except (
            httpx2.ProxyError,
            httpx2.ConnectError,
            httpx2.ConnectTimeout,
            socksio.ProtocolError,
        ) as error:
            raise failure(error) from None
        # Only plain HTTP lets a proxy answer in the server's place. Model servers answer in JSON.
        if (
            url.scheme == "http"
            and response.status_code in (403, 407, 502, 503, 504)
            and "json" not in response.headers.get("content-type", "")
        ):
            response.close()
            raise failure(f"HTTP {response.status_code}")
        return response


def use_for_hub() -> None:
    """Make huggingface_hub read proxy settings this way, unless the user gave it a client."""
    if not urllib.request.getproxies().keys() & {"http", "https", "all"}:
        return
    from huggingface_hub.utils import _http

    if _http._GLOBAL_CLIENT_FACTORY is _http.default_client_factory:
        _http.set_client_factory(
            lambda: httpx2.Client(
                transport=Transport(),
                event_hooks={"request": [_http.hf_request_event_hook]},
                follow_redirects=True,
                timeout=None,
            )
        )
