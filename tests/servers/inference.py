"""A stand-in for the Hub, its router, four image providers and a dedicated endpoint.

The Hub's addresses are fixed in its SDK. While the stand-in is open, the SDK's HTTP client sends
every request to it, whatever the address, so nothing leaves this machine.
"""

import base64
from urllib.parse import urlsplit

import httpx2
import huggingface_hub
from huggingface_hub.inference._providers import _common, hf_inference
from huggingface_hub.utils import _http

from tests.servers.loopback import Answer, Loopback, Rejected, image_file, mime_of
from tests.servers.openai import completion, read_messages

CHAT_MODEL = "acme/describer"
IMAGE_MODEL = "acme/painter"
EDIT_MODEL = "acme/editor"
PROVIDERS = ("fal-ai", "replicate", "wavespeed", "hf-inference")
SERVED = {
    CHAT_MODEL: ("conversational", ("novita", "together")),
    IMAGE_MODEL: ("text-to-image", PROVIDERS),
    EDIT_MODEL: ("image-to-image", PROVIDERS),
    "acme/unserved": ("text-to-image", ()),
}
FILES = "https://files.invalid"
FAULTS = {
    "rate_limit": (429, "Rate limit reached. Please slow down."),
    "daily": (429, "You have used all of your requests per day."),
    "quota": (402, "You have exceeded your monthly included credits for Inference Providers."),
    "server": (503, "Model is currently loading"),
    "moderation": (422, "The content was flagged by a content checker."),
    "overflow": (422, "`inputs` tokens + `max_new_tokens` must be <= 4096. Given: 5000 `inputs`"),
}


def require(condition, message, status=400, **headers):
    if not condition:
        raise Rejected(Answer(status, {"error": message}, headers))


class Redirect(httpx2.HTTPTransport):
    def __init__(self, origin):
        super().__init__()
        self.origin = httpx2.URL(origin)

    def handle_request(self, request):
        url = self.origin.copy_with(raw_path=request.url.raw_path)
        parts = {"headers": request.headers, "extensions": request.extensions}
        return super().handle_request(
            httpx2.Request(request.method, url, stream=request.stream, **parts)
        )


class InferenceServer(Loopback):
    """`results` maps the paths of queued jobs and files to what fetching them gives."""

    prefix = "/endpoint"

    def __enter__(self):
        super().__enter__()
        self.results = {}
        settings = {"timeout": None, "follow_redirects": True}
        self._use(lambda: httpx2.Client(transport=Redirect(self.origin), **settings))
        return self

    def __exit__(self, *_):
        self._use(_http.default_client_factory)
        super().__exit__()

    def _use(self, factory):
        huggingface_hub.set_client_factory(factory)
        _common._fetch_inference_provider_mapping.cache_clear()
        hf_inference._check_supported_task.cache_clear()

    def read(self, call):
        path = urlsplit(call.path).path
        if path.startswith("/api/models/"):
            return self._model_info(path.removeprefix("/api/models/"))
        if job := next((job for job in self.results if path.endswith(job)), None):
            return self.results[job]
        given = call.headers.get("Authorization", "").removeprefix("Bearer ")
        require(self.key in (None, given), f"Invalid credentials: {given}", 401)
        if path == "/api/whoami-v2":
            return Answer(200, {"name": "someone"})
        require(call.method == "POST", "Not Found", 404)
        if not path.endswith("/v1/chat/completions"):
            return self._read_drawing(call, path)
        call.kind = "chat"
        model, _, provider = call.body["model"].partition(":")
        served = model == CHAT_MODEL and provider in ("", "fastest", *SERVED[model][1])
        require(served, f"The requested model '{model}' does not exist.")
        read_messages(call)

    def _model_info(self, model):
        require(model in SERVED, "Repository not found", 404, **{"X-Error-Code": "RepoNotFound"})
        task, providers = SERVED[model]
        offers = {name: {"providerId": model, "status": "live", "task": task} for name in providers}
        return Answer(200, {"id": model, "pipeline_tag": task, "inferenceProviderMapping": offers})

    def _read_drawing(self, call, path):
        body = {**call.body, **call.body.get("input", {}), **call.body.get("parameters", {})}
        upload = body.get("image_url") or body.get("image")
        if upload:
            head, _, encoded = upload.partition(",")
            call.images.append(base64.b64decode(encoded))
            require(head == f"data:{mime_of(call.images[0])};base64", "Cannot load the image", 422)
        elif "inputs" in body and "prompt" in body:
            call.images.append(base64.b64decode(body["inputs"]))
        call.kind = "edit" if call.images else "generate"
        call.text = body.get("prompt") or body["inputs"]
        if not path.startswith(self.prefix):
            model = EDIT_MODEL if call.images else IMAGE_MODEL
            require(model in path, "This model is not served for this task", 404)
        size = body.get("image_size", body)
        call.size = (size.get("width", 512), size.get("height", 512))
        require(call.size[0] % 8 == call.size[1] % 8 == 0, "Sizes must be divisible by 8", 422)

    def say(self, call, say):
        if call.kind == "chat":
            return completion(call, say)
        file, job = f"/files/{call.number}.png", f"/jobs/{call.number}"
        image = Answer(200, image_file(say.image or b""), {"Content-Type": "image/png"})
        self.results[file] = image
        urls = [] if say.image is None else [FILES + file]
        if call.path.startswith("/fal-ai/"):
            flags = [say.finish == "nsfw"]
            result = Answer(200, {"images": [{"url": u} for u in urls], "has_nsfw_concepts": flags})
            if call.kind == "generate":
                return result
            self.results[job] = result
            self.results[f"{job}/status"] = Answer(200, {"status": "COMPLETED"})
            return queued(job)
        if call.path.startswith("/replicate/"):
            return Answer(200, {"output": urls or None, "error": say.finish})
        if call.path.startswith("/wavespeed/"):
            status = "failed" if say.finish else "completed"
            outcome = {"status": status, "outputs": urls, "error": say.finish}
            self.results[job] = Answer(200, {"data": outcome})
            return Answer(200, {"data": {"urls": {"get": FILES + job}}})
        return image

    def fault(self, name):
        status, message = FAULTS[name]
        return Answer(status, {"error": message})


def queued(job):
    return Answer(200, {"request_id": "1", "status": "IN_QUEUE", "response_url": FILES + job})
