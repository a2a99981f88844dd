"""The local web server behind the voting page and the page for playing by hand.

Everything is served under a secret link, and a page can load nothing from elsewhere.
"""

import contextlib
import ipaddress
import json
import socket
import socketserver
from collections.abc import Callable, Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, Protocol, TypeAlias
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, ValidationError

from irg_bench.errors import InputError

#: JSON, a PNG file, or None for a route that does not exist.
Answer: TypeAlias = Mapping[str, Any] | bytes | None

_STATIC = Path(__file__).parent / "static"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_LONGEST_REQUEST = 250_000


class Site(Protocol):
    """What one page can ask for. A route is the part of the path after the link."""

    #: The secret part of the link.
    key: str
    #: The folder with the page's `index.html`, styles and scripts.
    files: Path

    def get(self, route: list[str]) -> Answer: ...

    def post(self, route: list[str], body: bytes) -> Answer: ...


class Body(BaseModel):
    """The JSON of a POST request. One that does not validate is answered with 400."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class Refused(Exception):
    """Answers a request with this status and a message for the page to show."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class PageServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = not hasattr(socket, "SO_EXCLUSIVEADDRUSE")  # Windows would share it.
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, site: Site, host: str, port: int, advice: str) -> None:
        """`advice` tells the user how to choose another address."""
        self.site = site
        self.files = {file.name: file for own in (_STATIC, site.files) for file in own.iterdir()}
        self._host = host
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise InputError(
                f"Cannot listen on {host}, port {port}: {error.strerror}. {advice}"
            ) from error

    @property
    def link(self) -> str:
        everywhere = ipaddress.ip_address(str(self.server_address[0])).is_unspecified
        host = socket.gethostname() if everywhere else self._host
        where = f"[{host}]" if ":" in host else host
        return f"http://{where}:{self.server_address[1]}/{self.site.key}/"


class _Handler(BaseHTTPRequestHandler):
    server: PageServer
    timeout = 30

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # People close tabs.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Visitors' addresses are not recorded."""

    def do_GET(self) -> None:
        path, mark, query = self.path.partition("?")
        home, route = f"/{self.server.site.key}/", self._route()
        if path == home[:-1] or (path == "/" and self._from_this_machine()):
            # Relative, so that it also works under a proxy's prefix.
            self._send(HTTPStatus.FOUND, b"", "text/plain", Location=home[1:] + mark + query)
        elif not route:
            advice = b"There is nothing here. Use the whole link that you were given."
            self._send(HTTPStatus.NOT_FOUND, advice, "text/plain")
        elif file := self.server.files.get("/".join(route) or "index.html"):
            kind = _TYPES.get(file.suffix, "text/plain")
            self._send(HTTPStatus.OK, file.read_bytes(), f"{kind}; charset=utf-8")
        else:
            self._answer(lambda: self.server.site.get(route))

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not (length.isdecimal() and len(length) < 9 and int(length) <= _LONGEST_REQUEST):
            self._json(HTTPStatus.BAD_REQUEST, {"error": "The request is empty or too long."})
            return
        body, route = self.rfile.read(int(length)), self._route()
        self._answer(lambda: self.server.site.post(route, body) if route else None)

    def _answer(self, ask_site: Callable[[], Answer]) -> None:
        try:
            answer = ask_site()
        except ValidationError:
            self._json(HTTPStatus.BAD_REQUEST, {"error": "The request is malformed."})
        except InputError as error:
            self._json(HTTPStatus.BAD_REQUEST, {"error": str(error)})
        except Refused as error:
            self._json(error.status, {"error": str(error)})
        else:
            if answer is None:
                self._json(HTTPStatus.NOT_FOUND, {"error": "This link is no longer in use."})
            elif isinstance(answer, bytes):
                self._send(HTTPStatus.OK, answer, "image/png")
            else:
                self._json(HTTPStatus.OK, answer)

    def _route(self) -> list[str]:
        parts = self.path.partition("?")[0].split("/")
        return parts[2:] if parts[:2] == ["", self.server.site.key] else []

    def _from_this_machine(self) -> bool:
        """Not through a proxy, nor from another site's page that resolves to this machine."""
        proxied = any("forwarded" in name.lower() for name in self.headers)
        try:
            named = urlsplit(f"//{self.headers.get('Host', '')}").hostname
        except ValueError:
            return False
        local = ipaddress.ip_address(self.client_address[0]).is_loopback
        return local and not proxied and named in ("localhost", "127.0.0.1", "::1")

    def _json(self, status: HTTPStatus, value: Mapping[str, Any]) -> None:
        # By `irg`, a page tells our answers from those of a proxy.
        self._send(status, json.dumps({**value, "irg": True}).encode(), "application/json")

    def _send(self, status: HTTPStatus, data: bytes, kind: str, **headers: str) -> None:
        self.send_response(status)
        described = {"Content-Type": kind, "Content-Length": str(len(data))}
        for name, value in (_HEADERS | described | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
