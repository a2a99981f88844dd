"""An episode's requests and raw replies, packed for the report's script."""

import base64
import gzip
import json
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from PIL.Image import Image

from irg_bench.messages import ChatRequest, Reply, Request
from irg_bench.report.pictures import Pictures
from irg_bench.runs.exchanges import Exchange

#: A heading, with the text and pictures under it.
_Block: TypeAlias = tuple[str, Sequence[str | Image]]

# Requests are always whole. A reply can be a megabyte of reasoning that no player was sent.
_LONGEST_REPLY = 200_000


def packed(exchanges: Sequence[Exchange], pictures: Pictures, problem: str) -> str:
    """Return gzipped JSON in base64. `problem` says why there are no exchanges.

    A part is a picture's key, or an index into `texts`, since requests repeat the dialogue.
    """
    texts: dict[str, int] = {}

    def part(value: str | Image) -> int | str:
        if isinstance(value, str):
            return texts.setdefault(value, len(texts))
        return pictures.add(value).key

    calls = [
        {
            "turn": exchange.turn,
            "role": exchange.role,
            "facts": _facts(exchange.request),
            "blocks": [
                (heading, [part(value) for value in values])
                for heading, values in (*_request(exchange.request), _reply(exchange.reply))
            ],
        }
        for exchange in exchanges
    ]
    data = json.dumps({"calls": calls, "texts": list(texts), "problem": problem}).encode()
    return base64.b64encode(gzip.compress(data, compresslevel=4, mtime=0)).decode()


def pictures_in(exchanges: Sequence[Exchange]) -> Iterator[Image]:
    for exchange in exchanges:
        for _, values in (*_request(exchange.request), _reply(exchange.reply)):
            yield from (value for value in values if isinstance(value, Image))


def _facts(request: Request) -> str:
    if isinstance(request, ChatRequest):
        return f"seed {request.seed}" + f", budget {request.budget}" * bool(request.budget)
    return f"seed {request.seed}, size {request.size[0]} × {request.size[1]}"


def _request(request: Request) -> list[_Block]:
    if isinstance(request, ChatRequest):
        return [(message.role, message.content) for message in request.messages]
    fields: dict[str, str | Image | None] = {
        "prompt": request.prompt,
        "previous": request.previous,
        "previous_text": request.previous_text,
        "retry_reason": request.retry_reason,
    }
    return [(name, [value]) for name, value in fields.items() if value]


def _reply(reply: Reply) -> _Block:
    text = reply.text
    if (more := len(text) - _LONGEST_REPLY) > 0:
        text = f"{text[:_LONGEST_REPLY]}… [{more:,} more characters are in the run's log]"
    values: list[str | Image | None] = [reply.image, text]
    return "reply" + f" ({reply.stop})" * (reply.stop != "end"), [v for v in values if v]
