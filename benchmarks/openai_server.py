"""A minimal OpenAI API on a loopback port, which answers each call after a fixed time."""

import base64
import itertools
import json
import threading
import time
from collections.abc import Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHAT_MODEL = "gpt-6-luna"
IMAGE_MODEL = "gpt-image-2.6-flare"


class OpenAIServer(ThreadingHTTPServer):
    """Its replies are made beforehand, so that it takes little CPU time from what it measures."""

    request_queue_size = 1024
    daemon_threads = True

    def __init__(self, text: str, drawings: Sequence[bytes], latency: float) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.latency = latency
        self.calls: list[str] = []
        message = {"role": "assistant", "content": text}
        self.completion = _json(
            id="1",
            object="chat.completion",
            model=CHAT_MODEL,
            choices=[{"index": 0, "message": message, "finish_reason": "stop"}],
            usage={"prompt_tokens": 100, "completion_tokens": 30, "total_tokens": 130},
        )
        self.drawings = itertools.cycle(
            [_json(data=[{"b64_json": base64.b64encode(file).decode()}]) for file in drawings]
        )
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: OpenAIServer

    def do_GET(self) -> None:
        self._send(_json(data=[{"id": CHAT_MODEL}, {"id": IMAGE_MODEL}]))

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.calls.append(self.path)
        time.sleep(self.server.latency)
        self._send(self.server.completion if "chat" in self.path else next(self.server.drawings))

    def _send(self, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        pass


def _json(**fields: object) -> bytes:
    return json.dumps({"created": 1, **fields}).encode()
