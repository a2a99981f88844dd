"""A stand-in for the Gemini API's generateContent."""

import base64
import re

from tests.servers.loopback import Answer, Loopback, Rejected, image_base64, mime_of

CHAT_MODEL = "gemini-3.8-flash"
IMAGE_MODEL = "gemini-nano-banana-2.1"
ALIAS = "gemini-flash-latest"
RATIOS = ("1:1", "2:3", "3:2", "3:4", "4:3", "4:5", "5:4", "9:16", "16:9", "21:9")
FIELDS = {"contents", "generationConfig", "safetySettings", "systemInstruction", "tools"}
STATUSES = {400: "INVALID_ARGUMENT", 404: "NOT_FOUND", 429: "RESOURCE_EXHAUSTED"}


def error(code, message, *details):
    status = STATUSES.get(code, "UNAVAILABLE")
    body = {"code": code, "message": message, "status": status, "details": details}
    return Answer(code, {"error": body})


def over_quota(period):
    """The same sentence and a short delay come back whether a minute's quota is gone or a day's."""
    kind = "type.googleapis.com/google.rpc."
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"}
    return error(
        429,
        "You exceeded your current quota, please check your plan and billing details.",
        {"@type": kind + "QuotaFailure", "violations": [violation]},
        {"@type": kind + "RetryInfo", "retryDelay": "0.02s"},
    )


def require(condition, message, code=400):
    if not condition:
        raise Rejected(error(code, message))


def either(data, camel):
    """The API takes each name in camelCase or in snake_case."""
    return data.get(camel, data.get(re.sub("([A-Z])", r"_\1", camel).lower()))


class GeminiServer(Loopback):
    takes_seed = True

    def read(self, call):
        given = call.headers.get("x-goog-api-key")
        require(self.key in (None, given), f"API key not valid: {given}. Pass a valid API key.")
        route = re.fullmatch(r"/(v1|v1beta)/models/([^:]+)(:generateContent)?", call.path)
        require(route, "Not found", 404)
        version, model, paid = route.groups()
        served = model in (CHAT_MODEL, IMAGE_MODEL) or (model, version) == (ALIAS, "v1beta")
        require(served, f"models/{model} is not found for API version {version}.", 404)
        if not paid:
            return Answer(200, {"name": f"models/{model}"})
        require(len(call.raw) <= 20_000_000, "Request payload size exceeds the limit.")
        for name in call.body.keys() - FIELDS:
            require(False, f'Invalid JSON payload received. Unknown name "{name}".')
        for content in call.body["contents"]:
            require(content["role"] in ("user", "model"), "Please use a valid role: user, model.")
            require(content["parts"], "contents.parts must not be empty.")
            for part in content["parts"]:
                self._read_part(call, part)
        config = call.body.get("generationConfig", {})
        require(-(2**31) <= config.get("seed", 0) < 2**31, "Invalid value at 'seed' (TYPE_INT32)")
        call.kind = "chat"
        if "IMAGE" in config.get("responseModalities", ()):
            require(model == IMAGE_MODEL, "Model does not support the requested modalities: image")
            require(
                self.takes_seed or "seed" not in config, "Request contains an invalid argument."
            )
            call.kind = "edit" if call.images else "generate"
            shape = config.get("imageConfig", {})
            clash = "x" in shape.get("imageSize", "") and "aspectRatio" in shape
            require(not clash, "aspect_ratio cannot be set with a custom image_size")
            ratio = shape.get("aspectRatio", "1:1")
            require(ratio in RATIOS, f"aspect_ratio must be one of {RATIOS}")
            width, height = map(int, ratio.split(":"))
            call.size = (1024, 1024 * height // width)

    def _read_part(self, call, part):
        if blob := part.get("inlineData"):
            data = base64.urlsafe_b64decode(blob["data"])
            require(either(blob, "mimeType") == mime_of(data), "Unable to process input image.")
            call.images.append(data)
        else:
            require(part.get("text"), "Unable to submit request: it has an empty text parameter.")
            call.text += part["text"] + "\n"

    def say(self, call, say):
        parts = [{"text": say.reasoning, "thought": True}] if say.reasoning else []
        parts += [{"text": say.text}] if say.text else []
        parts += [] if say.image is None else [image_part(say.image)]
        return generated(parts, say.finish or "STOP", 1000 * (say.image is not None))

    def fault(self, name):
        blocked = {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
        return {
            "rate_limit": over_quota("Minute"),
            "daily": over_quota("Day"),
            "quota": error(429, "Your prepayment credits are depleted."),
            "server": error(503, "The model is overloaded. Please try again later."),
            "moderation": Answer(200, {**blocked, "usageMetadata": {"promptTokenCount": 100}}),
            "overflow": error(400, "The input token count (1200000) exceeds the maximum allowed."),
        }[name]


def image_part(image, **flags):
    return {"inlineData": {"mimeType": "image/png", "data": image_base64(image)}, **flags}


def generated(parts, finish="STOP", image_tokens=0):
    candidate = {"finishReason": finish}
    if parts:
        candidate["content"] = {"role": "model", "parts": parts}
    usage = {
        "promptTokenCount": 100,
        "cachedContentTokenCount": 40,
        "candidatesTokenCount": 20 + image_tokens,
        "candidatesTokensDetails": [{"modality": "IMAGE", "tokenCount": image_tokens}],
        "thoughtsTokenCount": 10,
    }
    body = {"candidates": [candidate], "usageMetadata": usage, "modelVersion": CHAT_MODEL}
    return Answer(200, body)
