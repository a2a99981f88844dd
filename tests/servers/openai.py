"""A stand-in for OpenAI, and for the local servers that speak its API."""

import base64
import email.parser
import re
from urllib.parse import unquote

from openai.types import image_edit_params, image_generate_params
from openai.types.chat import completion_create_params

from tests.servers.loopback import Answer, Loopback, Rejected, image_base64, mime_of

CHAT_MODEL = "gpt-6-luna"
IMAGE_MODEL = "gpt-image-2.6-flare"
MODELS = (CHAT_MODEL, "gpt-4o", IMAGE_MODEL, "gpt-image-1.5")
FIELDS = {
    "chat": completion_create_params.CompletionCreateParamsNonStreaming.__annotations__.keys(),
    "generate": image_generate_params.ImageGenerateParamsNonStreaming.__annotations__.keys(),
    "edit": image_edit_params.ImageEditParamsNonStreaming.__annotations__.keys(),
}
KINDS = {"/chat/completions": "chat", "/images/generations": "generate", "/images/edits": "edit"}
FAULTS = {
    "rate_limit": (
        429,
        "Rate limit reached on requests per min (RPM): Limit 3, Used 3. Add a payment method at "
        "https://platform.openai.com/account/billing to raise it.",
        "rate_limit_exceeded",
    ),
    "daily": (
        429,
        "Rate limit reached on requests per day (RPD): Limit 200",
        "rate_limit_exceeded",
    ),
    "quota": (429, "You exceeded your current quota.", "insufficient_quota"),
    "server": (500, "The server had an error while processing your request.", None),
    "moderation": (400, "Your request was rejected.", "moderation_blocked"),
    "overflow": (400, "Input tokens exceed the configured limit.", "context_length_exceeded"),
}


def error(status, message, code=None):
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return Answer(status, {"error": {"message": message, "type": kind, "code": code}})


def require(condition, message, code=None, status=400):
    if not condition:
        raise Rejected(error(status, message, code))


def read_messages(call):
    texts = []
    require(call.body.get("messages"), "Missing required parameter: 'messages'.")
    for message in call.body["messages"]:
        content = message["content"]
        require(content, "Invalid 'messages.content': empty.")
        for part in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if part["type"] == "text":
                texts.append(part["text"])
                continue
            require(message["role"] == "user", "Image URLs are only allowed for role 'user'.")
            head, _, encoded = part["image_url"]["url"].partition(",")
            data = base64.b64decode(encoded)
            require(head == f"data:{mime_of(data)};base64", "Bad image.", "invalid_image_format")
            call.images.append(data)
    call.text = "\n".join(texts)


def completion(call, say, reasoning_field="reasoning_content"):
    message = {"role": "assistant", "content": say.text, "refusal": None}
    if say.reasoning:
        message[reasoning_field] = say.reasoning
    choice = {"index": 0, "message": message, "finish_reason": say.finish or "stop"}
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": 30,
        "total_tokens": 130,
        "prompt_tokens_details": {"cached_tokens": 40},
        "completion_tokens_details": {"reasoning_tokens": 10},
    }
    head = {"id": f"chatcmpl-{call.number}", "object": "chat.completion", "created": 1}
    return Answer(200, {**head, "model": call.body["model"], "choices": [choice], "usage": usage})


class OpenAIServer(Loopback):
    """`flavour` is openai, vllm, ollama or llama.cpp. With `models=None` any name is served."""

    prefix = "/v1"

    def __init__(self, script=None, *, flavour="openai", models=MODELS, context=None, **settings):
        super().__init__(script, **settings)
        self.flavour, self.models, self.context = flavour, models, context

    def read(self, call):
        given = call.headers.get("Authorization", "").removeprefix("Bearer ")
        wrong = f"Incorrect API key provided: {given}."
        require(self.key in (None, given), wrong, "invalid_api_key", 401)
        path = call.path.removeprefix(self.prefix)
        if path == "/models":
            names = ["model.gguf"] if self.flavour == "llama.cpp" else self.models or MODELS
            data = [{"id": name, "object": "model", "owned_by": self.flavour} for name in names]
            return Answer(200, {"object": "list", "data": data})
        if path.startswith("/models/") and self.flavour in ("openai", "ollama"):
            self._require_model(name := unquote(path.removeprefix("/models/")))
            return Answer(200, {"id": name, "object": "model"})
        if path not in KINDS:
            return Answer(404, {"detail": "Not Found"})
        call.kind = KINDS[path]
        if call.kind == "edit":
            self._read_form(call)
        self._require_model(call.body.get("model"))
        if self.flavour == "openai":
            for name in call.body.keys() - FIELDS[call.kind]:
                require(False, f"Unknown parameter: '{name}'.", "unknown_parameter")
        return self._read_chat(call) if call.kind == "chat" else self._read_drawing(call)

    def _require_model(self, name):
        served = self.models is None or self.flavour == "llama.cpp" or name in self.models
        served = served or (self.flavour == "ollama" and f"{name}:latest" in self.models)
        require(served, f"The model `{name}` does not exist.", "model_not_found", 404)

    def _read_chat(self, call):
        body = call.body
        read_messages(call)
        if self.flavour == "openai" and not body["model"].startswith("gpt-4"):
            require(
                "max_tokens" not in body,
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead.",
                "unsupported_parameter",
            )
            require(
                body.get("temperature", 1) == 1,
                "Unsupported value: 'temperature' supports only the default (1) with this model.",
                "unsupported_value",
            )
        if self.context and self.flavour != "ollama":
            used, cap = len(call.text.split()), body.get("max_tokens", 0)
            limit = f"This model's maximum context length is {self.context} tokens"
            require(used < self.context, f"{limit}. However, your request has {used} input tokens.")
            require(
                used + cap <= self.context,
                f"'max_tokens' or 'max_completion_tokens' is too large: {cap}. {limit} and your "
                f"request has {used} input tokens.",
            )

    def _read_form(self, call):
        head = f"Content-Type: {call.headers['Content-Type']}\r\n\r\n".encode()
        call.body = {}
        for part in email.parser.BytesParser().parsebytes(head + call.raw).get_payload():
            name, data = (
                part.get_param("name", header="content-disposition"),
                part.get_payload(decode=True),
            )
            if name in ("image", "image[]"):
                mime = part.get_content_type()
                wrong = f"Invalid file 'image': unsupported mimetype ('{mime}')."
                require(mime == mime_of(data), wrong, "unsupported_file_mimetype")
                call.images.append(data)
            else:
                call.body[name] = data.decode()
        require(call.images, "Missing required parameter: 'image'.")

    def _read_drawing(self, call):
        body = call.body
        call.text = body.get("prompt", "")
        require(call.text, "Missing required parameter: 'prompt'.")
        require(len(call.text) <= 32_000, "Invalid 'prompt': too long.", "string_above_max_length")
        size = body.get("size", "auto").replace("auto", "1024x1024")
        call.size = width, height = tuple(map(int, size.split("x")))
        if self.flavour != "openai":
            return
        older = re.match(r"gpt-image-1", body["model"])
        for name in ("response_format", "style", *(() if older else ("input_fidelity",))):
            require(name not in body, f"Unknown parameter: '{name}'.", "unknown_parameter")
        quality = body.get("quality", "auto")
        known = ("low", "medium", "high", "xhigh", "max", "auto")
        require(quality in known, f"Invalid value: '{quality}'.", "invalid_value")
        custom = (
            width % 16 == height % 16 == 0
            and max(call.size) <= min(3840, 3 * min(call.size))
            and 655_360 <= width * height <= 8_294_400
        )
        legal = size in ("1024x1024", "1536x1024", "1024x1536") or (custom and not older)
        require(legal, f"Invalid size '{size}'.", "invalid_value")

    def _as_ollama(self, call, answer):
        """Drops the oldest messages until the rest fit, and halves a last one that does not."""
        sizes = []
        for message in call.body["messages"]:
            content = message["content"]
            parts = [{"text": content}] if isinstance(content, str) else content
            sizes.append(sum(len(p["text"].split()) if "text" in p else 256 for p in parts))
        context = self.context or 4096
        while len(sizes) > 1 and sum(sizes) > context:
            del sizes[0]
        read = sum(sizes) if sum(sizes) <= context else context // 2 + 2
        usage = {"prompt_tokens": read, "completion_tokens": 30}
        return Answer(200, answer.body | {"usage": usage, "system_fingerprint": "fp_ollama"})

    def say(self, call, say):
        if call.kind == "chat" and self.flavour == "ollama":
            return self._as_ollama(call, completion(call, say, "reasoning"))
        if call.kind == "chat":
            return completion(
                call, say, "reasoning" if self.flavour == "vllm" else "reasoning_content"
            )
        seen = 300 * len(call.images)
        usage = {
            "input_tokens": 50 + seen,
            "input_tokens_details": {"text_tokens": 50, "image_tokens": seen},
            "output_tokens": 1000,
            "total_tokens": 1050 + seen,
        }
        data = [] if say.image is None else [{"b64_json": image_base64(say.image)}]
        return Answer(200, {"created": 1, "data": data, "usage": usage})

    def fault(self, name):
        return error(*FAULTS[name])
