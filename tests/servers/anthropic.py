"""A stand-in for Anthropic's Messages API."""

import base64

from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

from tests.servers.loopback import Answer, Loopback, Rejected, mime_of

CHAT_MODEL = "claude-haiku-4-5"
INVALID = "invalid_request_error"
FAULTS = {
    "rate_limit": (429, "This would exceed 50,000 input tokens per minute.", "rate_limit_error"),
    "daily": (400, "You have reached your specified API usage limits.", INVALID),
    "quota": (400, "Your credit balance is too low to access the Anthropic API.", INVALID),
    "server": (529, "Overloaded", "overloaded_error"),
    "moderation": (400, "Output blocked by content filtering policy", INVALID),
    "overflow": (400, "prompt is too long: 210000 tokens > 200000 maximum", INVALID),
}


def error(status, message, kind):
    return Answer(status, {"type": "error", "error": {"type": kind, "message": message}})


def require(condition, message, kind=INVALID, status=400):
    if not condition:
        raise Rejected(error(status, message, kind))


class AnthropicServer(Loopback):
    def read(self, call):
        given = call.headers.get("Authorization", "").removeprefix("Bearer ")
        given = call.headers.get("x-api-key", given)
        require(
            self.key in (None, given), f"invalid x-api-key {given}", "authentication_error", 401
        )
        require(call.headers.get("anthropic-version"), "anthropic-version: header is required")
        require(len(call.raw) <= 32_000_000, "Request too large", "request_too_large", 413)
        listing = call.path.startswith("/v1/models/")
        require(listing or call.path == "/v1/messages", "Not found", "not_found_error", 404)
        model = call.path.rpartition("/")[2] if listing else call.body.get("model")
        require(model == CHAT_MODEL, f"model: {model}", "not_found_error", 404)
        if listing:
            return Answer(200, {"type": "model", "id": model})
        call.kind = "chat"
        require("max_tokens" in call.body, "max_tokens: Field required")
        for name in call.body.keys() - MessageCreateParamsNonStreaming.__annotations__.keys():
            require(False, f"{name}: Extra inputs are not permitted")
        for message in call.body["messages"]:
            require(message["role"] in ("user", "assistant"), "messages: Unexpected role")
            require(message["content"], "messages: all messages must have non-empty content")
            for block in message["content"]:
                self._read_block(call, block)

    def _read_block(self, call, block):
        if block["type"] == "text":
            require(block["text"].strip(), "messages: text content blocks must be non-empty")
            call.text += block["text"] + "\n"
            return
        data = base64.b64decode(block["source"]["data"])
        matches = block["source"]["media_type"] == mime_of(data)
        require(matches, "Image does not match the provided media type")
        call.images.append(data)

    def say(self, call, say):
        blocks = [{"type": "thinking", "thinking": say.reasoning}] if say.reasoning else []
        blocks += [{"type": "text", "text": say.text}] if say.text else []
        usage = {
            "input_tokens": 50,
            "cache_creation_input_tokens": 10,
            "cache_read_input_tokens": 40,
            "output_tokens": 30,
            "output_tokens_details": {"thinking_tokens": 10},
        }
        head = {"type": "message", "id": "msg_1", "role": "assistant", "model": CHAT_MODEL}
        finish = say.finish or "end_turn"
        return Answer(200, {**head, "content": blocks, "stop_reason": finish, "usage": usage})

    def fault(self, name):
        return error(*FAULTS[name])
