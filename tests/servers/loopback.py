"""A threaded HTTP server on a free loopback port, from which each provider's stand-in is made.

    with OpenAIServer(script=lambda call: Say("A red square.")) as server:
        spec = f"openai:gpt-6-luna,base_url={server.url}"

A stand-in first rejects what the real service rejects. Each paid call that passes goes to
`script(call)`, which returns None for the usual answer, a text, an image, or one of `Say`,
`Answer`, `Fault`, `Hang`, `Trickle` and `Cut`. `in_turn(a, b)` scripts the first calls.
"""

import base64
import contextlib
import functools
import io
import json
import threading
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from PIL import Image


@dataclass
class Call:
    """A request as it arrived, and what the stand-in read from it."""

    method: str
    path: str
    headers: Any
    raw: bytes
    body: Any = None
    #: "chat", "generate" or "edit"; empty for a free call.
    kind: str = ""
    #: All of its text, and the files of its images, in order.
    text: str = ""
    images: list[bytes] = field(default_factory=list)
    #: The size of the image that it asks for.
    size: tuple[int, int] = (1024, 1024)
    #: Its place among the paid calls that were accepted, from 0.
    number: int = -1
    status: int = 0


@dataclass
class Say:
    """A model's reply, which the stand-in puts in its provider's format."""

    text: str | None = None
    image: Image.Image | bytes | None = None
    #: The provider's own finish reason; None for an ordinary end.
    finish: str | None = None
    reasoning: str | None = None


@dataclass
class Answer:
    """A response exactly as given: JSON, or bytes."""

    status: int
    body: Any
    headers: dict[str, str] = field(default_factory=dict)


@dataclass
class Fault:
    """The provider's own error for: rate_limit, quota, daily, server, moderation or overflow."""

    name: str
    retry_after: float | None = None


@dataclass
class Hang:
    """No answer until the time is up or the server stops; then the connection closes."""

    seconds: float = 60


@dataclass
class Trickle:
    """A response that never ends: a byte every 20 ms, of its body or of one of its headers."""

    in_headers: bool = False


@dataclass
class Cut:
    """Half of the usual answer. If `tidy`, the headers promise no more than that half."""

    tidy: bool = False


class Rejected(Exception):
    def __init__(self, answer):
        self.answer = answer


def in_turn(*actions):
    return lambda call: actions[call.number] if call.number < len(actions) else None


def image_file(image, format="PNG"):
    if isinstance(image, bytes):
        return image
    buffer = io.BytesIO()
    image.save(buffer, format)
    return buffer.getvalue()


def image_base64(image):
    return base64.b64encode(image_file(image)).decode()


def mime_of(data):
    signatures = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"RIFF": "image/webp"}
    return next((mime for start, mime in signatures.items() if data.startswith(start)), None)


@functools.lru_cache(maxsize=256)
def _plain_png(size, shade):
    return image_file(Image.new("RGB", size, (shade * 16, 255 - shade * 16, 128)))


class Loopback:
    """`calls` holds every request unless `record` is off; `paid` those that reached the script."""

    prefix = ""

    def __init__(self, script=None, *, key=None, latency=0.0, record=True):
        self.script, self.key, self.latency, self.record = script, key, latency, record
        self.calls = []
        self.accepted = 0
        self.connections = 0
        self._lock = threading.Lock()
        self._stopping = threading.Event()

    def read(self, call):
        """Fill in a paid call, return a free one's `Answer`, or raise `Rejected`."""
        raise NotImplementedError

    def say(self, call, say):
        raise NotImplementedError

    def fault(self, name):
        raise NotImplementedError

    @property
    def paid(self):
        return [call for call in self.calls if call.number >= 0]

    @property
    def rejected(self):
        return [c for c in self.calls if c.method == "POST" and c.number < 0 and c.status >= 400]

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + self.prefix
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def respond(self, call):
        """The answer, or None to hang up; and how to cut it."""
        if self.record:
            self.calls.append(call)
        try:
            if free := self.read(call):
                return free, None
        except Rejected as rejected:
            return rejected.answer, None
        with self._lock:
            call.number, self.accepted = self.accepted, self.accepted + 1
        action = self.script(call) if self.script else None
        self._stopping.wait(self.latency)
        if isinstance(action, Hang):
            self._stopping.wait(action.seconds)
            return None, None
        if isinstance(action, Cut | Trickle):
            return self._answer(call, None), action
        return self._answer(call, action), None

    def _answer(self, call, action):
        if isinstance(action, Answer):
            return action
        if isinstance(action, Fault):
            answer = self.fault(action.name)
            if action.retry_after is not None:
                answer.headers["Retry-After"] = f"{action.retry_after:g}"
            return answer
        if action is None and call.kind == "chat":
            action = f"Draw a red square, then {len(call.images)} blue circles."
        elif action is None:
            action = _plain_png(call.size, zlib.crc32(call.text.encode()) % 16)
        if not isinstance(action, Say):
            action = Say(action) if isinstance(action, str) else Say(image=action)
        return self.say(call, action)


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.stand_in.connections += 1
        with contextlib.suppress(ConnectionError):  # clients time out and get killed
            super().handle()

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        call = Call(self.command, self.path, self.headers, self.rfile.read(length))
        answer = cut = None
        if len(call.raw) == length and not self.server.stand_in._stopping.is_set():
            if call.raw and "json" in self.headers.get("Content-Type", ""):
                call.body = json.loads(call.raw)
            answer, cut = self.server.stand_in.respond(call)
        if answer is None:
            self.close_connection = True
            return
        call.status = answer.status
        if isinstance(cut, Trickle):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n" + (b"X:" if cut.in_headers else b"\r\n"))
            while not self.server.stand_in._stopping.wait(0.02):
                self.wfile.write(b" ")
            self.close_connection = True
            return
        data = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        sent = data[: len(data) // 2] if cut else data
        self.send_response(answer.status)
        for name, value in {"Content-Type": "application/json", **answer.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(sent if cut and cut.tidy else data)))
        self.end_headers()
        self.wfile.write(sent)
        if cut and not cut.tidy:
            self.close_connection = True

    do_GET = do_POST

    def log_message(self, *_):
        pass
