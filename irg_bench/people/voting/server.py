"""The voting page and the few requests that it makes, all under the study's link."""

import contextlib
import ipaddress
import json
import logging
import socket
import socketserver
from collections.abc import Iterator
from dataclasses import asdict
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib import resources
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from irg_bench.errors import InputError
from irg_bench.people.voting.booth import Booth, Side, Trial
from irg_bench.people.voting.study import VoteStudy, sole_writer
from irg_bench.people.voting.votes import pseudonym

_FILES = {
    "": ("index.html", "text/html"),
    "page.css": ("page.css", "text/css"),
    "page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_LONGEST_REQUEST = 4096

_log = logging.getLogger(__name__)


class _Rater(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)

    rater: str


class _Vote(_Rater):
    trial: str
    side: Side
    seconds: float = Field(ge=0)


class VotingServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = not hasattr(socket, "SO_EXCLUSIVEADDRUSE")  # Windows would share it.
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, booth: Booth, host: str, port: int) -> None:
        self.booth = booth
        self._host = host
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise InputError(
                f"Cannot listen on {host}, port {port}: {error.strerror}. "
                "Choose another --port or --host."
            ) from error

    @property
    def link(self) -> str:
        everywhere = ipaddress.ip_address(str(self.server_address[0])).is_unspecified
        host = socket.gethostname() if everywhere else self._host
        where = f"[{host}]" if ":" in host else host
        return f"http://{where}:{self.server_address[1]}/{self.booth.link_key}/"


@contextlib.contextmanager
def serving(study: VoteStudy, host: str, port: int) -> Iterator[VotingServer]:
    """A server that is listening, and is the only one that can add to the study's votes."""
    with sole_writer(study.path):
        # Another command may have frozen it afresh before the lock was ours.
        study = VoteStudy.open(study.path)
        study.check_images()
        with VotingServer(Booth(study), host, port) as server:
            yield server


class _Handler(BaseHTTPRequestHandler):
    server: VotingServer
    timeout = 30

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # Raters close tabs.
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Raters' addresses are not recorded."""

    def do_GET(self) -> None:
        booth = self.server.booth
        path, mark, query = self.path.partition("?")
        home = f"/{booth.link_key}/"
        if path == home[:-1] or (path == "/" and self._from_this_machine()):
            # Relative, so that it also works under a proxy's prefix.
            self._send(HTTPStatus.FOUND, b"", "text/plain", Location=home[1:] + mark + query)
            return
        match self._route():
            case [name] if name in _FILES:
                file, kind = _FILES[name]
                data = resources.files(__package__).joinpath("page", file).read_bytes()
                self._send(HTTPStatus.OK, data, f"{kind}; charset=utf-8")
            case ["consent"]:
                self._json(HTTPStatus.OK, {"consent": booth.study.design.settings.consent})
            case ["image", trial, place] if image := booth.images(trial).get(place):
                try:
                    self._send(HTTPStatus.OK, booth.study.png(image), "image/png")
                except InputError as error:
                    _log.error("%s", error)
                    self._json(HTTPStatus.INTERNAL_SERVER_ERROR, {"error": "A picture is lost."})
            case _:
                advice = b"There is nothing here. Use the whole link that you were given."
                self._send(HTTPStatus.NOT_FOUND, advice, "text/plain")

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not (length.isdecimal() and len(length) < 9 and int(length) <= _LONGEST_REQUEST):
            self._json(HTTPStatus.BAD_REQUEST, {"error": "The request is empty or too long."})
            return
        body = self.rfile.read(int(length))
        try:
            answer = self._act(body)
        except ValidationError:
            answer = HTTPStatus.BAD_REQUEST, {"error": "The request is malformed."}
        except InputError as error:
            answer = HTTPStatus.BAD_REQUEST, {"error": str(error)}
        except OSError as error:
            _log.error(
                "Cannot write to %s: %s.", self.server.booth.study.votes_path, error.strerror
            )
            answer = HTTPStatus.INSUFFICIENT_STORAGE, {"error": "The server cannot save just now."}
        self._json(*answer)

    def _act(self, body: bytes) -> tuple[HTTPStatus, dict[str, Any]]:
        booth, route = self.server.booth, self._route()
        if route not in (["join"], ["next"], ["vote"]):
            return HTTPStatus.NOT_FOUND, {"error": "This link is no longer in use."}
        rater = pseudonym(_Rater.model_validate_json(body).rater)
        if route == ["join"] and not booth.join(rater):
            return HTTPStatus.CONFLICT, {"error": "That pseudonym is in use."}
        if not booth.has_joined(rater):
            return HTTPStatus.FORBIDDEN, {"error": "Join the study first."}
        if route == ["vote"]:
            vote = _Vote.model_validate_json(body)
            booth.vote(rater, vote.trial, vote.side, vote.seconds)
        step = booth.next(rater)
        return HTTPStatus.OK, {"trial" if isinstance(step, Trial) else "finish": asdict(step)}

    def _route(self) -> list[str]:
        parts = self.path.partition("?")[0].split("/")
        return parts[2:] if parts[:2] == ["", self.server.booth.link_key] else []

    def _from_this_machine(self) -> bool:
        """Not through a proxy, nor from another site's page that resolves to this machine."""
        proxied = any("forwarded" in name.lower() for name in self.headers)
        try:
            named = urlsplit(f"//{self.headers.get('Host', '')}").hostname
        except ValueError:
            return False
        local = ipaddress.ip_address(self.client_address[0]).is_loopback
        return local and not proxied and named in ("localhost", "127.0.0.1", "::1")

    def _json(self, status: HTTPStatus, value: object) -> None:
        self._send(status, json.dumps(value).encode(), "application/json")

    def _send(self, status: HTTPStatus, data: bytes, kind: str, **headers: str) -> None:
        self.send_response(status)
        described = {"Content-Type": kind, "Content-Length": str(len(data))}
        for name, value in (_HEADERS | described | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
