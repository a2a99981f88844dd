"""Each hosted back end beside its stand-in, for tests that hold for all of them."""

import contextlib
from dataclasses import dataclass

import pytest
from PIL import Image

from irg_bench.messages import ChatRequest, DrawRequest, Message
from irg_bench.players.registry import make_backend
from irg_bench.players.specs import parse_spec
from tests.servers import anthropic, gemini, inference, openai

KEY = "hf_Zq81made0up0for0tests"
RED = Image.new("RGB", (64, 48), "red")


def asking(*content, **settings):
    return ChatRequest(messages=(Message("user", content or ("Describe.", RED)),), **settings)


def backend(spec, kind="chat"):
    return make_backend(parse_spec(spec), kind)


@dataclass(frozen=True)
class Provider:
    name: str
    kind: str
    model: str
    server: type
    key_name: str
    #: Its own finish reasons for the token limit and for a refusal.
    length: str = "length"
    refusal: str = "content_filter"

    def __str__(self):
        return f"{self.name}-{self.kind}"

    @property
    def request(self):
        return asking() if self.kind == "chat" else DrawRequest(prompt="A red square.")

    def spec(self, server, options="", model=None):
        # The Hub's stand-in takes the place of the Hub itself, so it needs no address.
        address = "" if self.name == "inference" else f",base_url={server.url}"
        if address and "api_key_env" not in options:
            address += f",api_key_env={self.key_name}"
        return f"{self.name}:{model or self.model}{address},{options}"

    @contextlib.contextmanager
    def serving(self, script=None, key=KEY, **settings):
        with pytest.MonkeyPatch.context() as patch, self.server(script, key=key, **settings) as up:
            patch.setenv(self.key_name, KEY)
            patch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
            patch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
            patch.setattr("huggingface_hub.get_token", lambda: None)
            for module in ("fal_ai", "wavespeed"):
                interval = f"huggingface_hub.inference._providers.{module}._POLLING_INTERVAL"
                patch.setattr(interval, 0.01)
            yield up

    @contextlib.contextmanager
    def playing(self, script=None, options="", model=None, **settings):
        """The back end and its server."""
        with self.serving(script, **settings) as server:
            yield backend(self.spec(server, options, model), self.kind), server


_OPENAI = (openai.OpenAIServer, "OPENAI_API_KEY")
_ANTHROPIC = (anthropic.AnthropicServer, "ANTHROPIC_API_KEY", "max_tokens", "refusal")
_GEMINI = (gemini.GeminiServer, "GEMINI_API_KEY", "MAX_TOKENS", "SAFETY")
_HUB = (inference.InferenceServer, "HF_TOKEN")

OPENAI = Provider("openai", "chat", openai.CHAT_MODEL, *_OPENAI)
ANTHROPIC = Provider("anthropic", "chat", anthropic.CHAT_MODEL, *_ANTHROPIC)
GEMINI = Provider("gemini", "chat", gemini.CHAT_MODEL, *_GEMINI)
HUB = Provider("inference", "chat", inference.CHAT_MODEL, *_HUB)
OPENAI_DRAW = Provider("openai", "draw", openai.IMAGE_MODEL, *_OPENAI)
GEMINI_DRAW = Provider("gemini", "draw", gemini.IMAGE_MODEL, *_GEMINI)
HUB_DRAW = Provider("inference", "draw", inference.IMAGE_MODEL, *_HUB)

CHAT = (OPENAI, ANTHROPIC, GEMINI, HUB)
DRAW = (OPENAI_DRAW, GEMINI_DRAW, HUB_DRAW)


def each(*providers):
    return pytest.mark.parametrize("provider", providers, ids=str)
