"""What the errors of OpenAI and the common compatible services count as, through the real SDK.

The wordings follow the services' documentation and users' reports. They are not recordings.
"""

import json

import pytest

from irg_bench.players.backend import CallFailed, RateLimited, StopRun, TryAgain
from irg_bench.players.player import make_player
from tests.servers.loopback import Answer
from tests.servers.openai import OpenAIServer
from tests.servers.providers import OPENAI, asking

QUOTA = "You exceeded your current quota, please check your plan and billing details."
CAP = "Could not finish the message because max_tokens or model output limit was reached."
FULL, CREDIT, VISION = "context_overflow", "Add credit", "vision model"
NAME, SETTING, DENIED = "model's name", "new --out", "provider's console"

# Status, code, message, and a stop reason, an exception, or the advice with which the run stops.
CASES = {
    "OpenAI": [
        (400, None, CAP, "length"),
        (400, "invalid_prompt", "Invalid prompt.", "refusal"),
        (400, "invalid_value", "Invalid 'messages[0].content[1].image_url.url'.", CallFailed),
        (400, "image_parse_error", "You uploaded an unsupported image.", CallFailed),
        (400, "unsupported_value", "'reasoning_effort' does not support 'none'.", SETTING),
        (403, "unsupported_country_region_territory", "Country not supported", "region"),
        (403, None, "Your organization must be verified to use the model", DENIED),
        (429, "insufficient_quota", QUOTA, CREDIT),
        (429, "project_spend_limit_exceeded", "", CREDIT),
        (429, None, "Request too large for gpt-4o on tokens per min (TPM)", CallFailed),
        (500, None, "The safety system is unavailable", TryAgain),
    ],
    "Gemini": [
        (400, "INVALID_ARGUMENT", "Unable to process input image. Please retry", CallFailed),
        (400, "INVALID_ARGUMENT", "Request contains an invalid argument.", CallFailed),
        (400, "INVALID_ARGUMENT", "Thinking level is not supported for this model.", SETTING),
        (400, "INVALID_ARGUMENT", "User location is not supported for the API use.", "region"),
        (429, "RESOURCE_EXHAUSTED", QUOTA, RateLimited),
        (429, "RESOURCE_EXHAUSTED", "generate_requests PerMinute, limit: 0", CREDIT),
    ],
    "DashScope": [
        (400, "data_inspection_failed", "Input data may contain inappropriate content.", "refusal"),
        (400, "DataInspectionFailed", "Output data may contain inappropriate content.", "refusal"),
        (400, "InvalidParameter.DataInspection", "The media format is not supported", CallFailed),
        (400, "invalid_parameter_error", "The image length and width are too small", CallFailed),
        (400, "invalid_parameter_error", "Range of input length should be [1, 30720]", FULL),
        (400, None, "enable_thinking must be set to false for non-streaming calls", "extra_body"),
        (400, None, "This model only support stream mode", "another model"),
        (400, "Arrearage", "Access denied, make sure your account is in good standing.", CREDIT),
        (401, "InvalidApiKey", "Invalid API-key provided.", "valid key"),
        (403, "AllocationQuota.FreeTierOnly", "The free tier has been exhausted.", CREDIT),
        (429, "insufficient_quota", f"{QUOTA} See error-code#token-limit", RateLimited),
        (429, "Throttling.AllocationQuota", "Allocated quota exceeded", RateLimited),
        (429, "Throttling.AllocationQuota", "Free allocated quota exceeded.", CREDIT),
    ],
    "Groq": [
        (400, "model_decommissioned", "The model is no longer supported.", NAME),
        (400, None, "messages[0].content must be a string", VISION),
        (400, None, "Too many images provided. This model supports up to 5 images", FULL),
        (400, None, "Please reduce the length of the messages or completion.", FULL),
        (400, "blocked_api_access", "A spend alert threshold was met.", CREDIT),
        (400, "organization_restricted", "Organization has been restricted.", DENIED),
        (413, None, "Request too large for model on tokens per minute (TPM)", CallFailed),
        (429, "rate_limit_exceeded", "Rate limit reached on tokens per day (TPD)", CREDIT),
        (498, "capacity_exceeded", "Flex tier capacity exceeded", RateLimited),
    ],
    "OpenRouter": [
        (400, 400, "acme/x is not a valid model ID", NAME),
        (402, 402, "This request requires more credits, or fewer max_tokens.", CREDIT),
        (402, 402, "limit_source: openrouter_in_flight_budget", RateLimited),
        (403, 403, 'This model requires moderation. Your input was flagged for "x".', "refusal"),
        (403, 403, "Key limit exceeded", CREDIT),
        (404, 404, "No endpoints found that support image input", VISION),
        (404, 404, "No endpoints found matching your data policy", "privacy settings"),
        (408, 408, "", TryAgain),
    ],
    "Together": [
        (400, "model_not_available", "Unable to access non-serverless model", NAME),
        (402, None, "Payment required", CREDIT),
        (403, None, "Input token count + max_tokens must be less than the context length", FULL),
        (422, None, "Input validation error: `inputs` tokens + `max_new_tokens` must be", FULL),
        (524, None, "A timeout occurred", TryAgain),
    ],
    "Mistral": [
        (400, "3051", "Prompt is too large for model with 32768 maximum context length", FULL),
        (400, "3051", "Total number of images exceeds the maximum allowed of 8.", FULL),
        (400, "3051", "Image input is not enabled for this model", VISION),
        (400, "1500", "Invalid model: pixtrall", NAME),
        (429, "3505", "Service tier capacity exceeded for this model.", RateLimited),
    ],
    "vLLM, llama.cpp and Ollama": [
        (400, 400, "The decoder prompt is longer than the maximum model length of 4096.", FULL),
        (400, 400, "At most 1 image(s) may be provided in one prompt.", VISION),
        (400, 400, "acme/text is not a multimodal model", VISION),
        (400, 400, "You must provide a chat template if the tokenizer has none.", "instruction"),
        (400, 400, "the request exceeds the available context size", FULL),
        (400, 400, "Server is pinned to 'a/b'; requested 'a/c'.", NAME),
        (413, None, "Request Entity Too Large", CallFailed),
        (500, 500, "Context size has been exceeded.", FULL),
        (500, 500, "image input is not supported - hint: provide the mmproj", VISION),
        (500, None, "model requires more system memory (9 GiB) than is available", "Free some"),
    ],
}


@pytest.fixture(scope="module")
def outcome():
    with OPENAI.playing() as (player, server):

        def of(status, error):
            server.script = lambda call: Answer(status, {"error": error})
            try:
                return player(asking())
            except CallFailed as failure:
                return failure

        yield of


@pytest.mark.parametrize(
    ("service", "status", "code", "message", "meaning"),
    [(service, *case) for service, cases in CASES.items() for case in cases],
)
@pytest.mark.slow
def test_what_an_error_counts_as(outcome, service, status, code, message, meaning):
    found = outcome(status, {"code": code, "message": message})
    if isinstance(found, StopRun):
        assert isinstance(meaning, str) and meaning in str(found)
    else:
        assert getattr(found, "stop", type(found)) == meaning


def test_a_cap_reported_as_an_error_is_billed_in_full(outcome):
    assert outcome(400, {"message": CAP}).usage.output_tokens == 16384


def test_a_describers_words_repeated_in_an_error_decide_nothing(outcome):
    error = {"detail": [{"msg": "Bad input", "input": "A chart of temperature, marked NSFW."}]}
    assert type(outcome(422, error)) is CallFailed


def test_words_in_the_models_name_decide_nothing():
    error = {"message": "Model Qwen3-VL-Thinking failed to decode the image"}
    with OpenAIServer(lambda call: Answer(400, {"error": error}), models=None) as server:
        player = make_player(f"openai:qwen3-vl-thinking,base_url={server.url}", "chat")
        with pytest.raises(CallFailed, match="rejected this request"):
            player(asking())


def test_a_gateway_shows_the_providers_own_words(outcome):
    raw = json.dumps({"error": {"message": "The image is damaged"}})
    error = {"message": "Provider returned error", "metadata": {"raw": raw}}
    assert "(HTTP 400: The image is damaged)" in str(outcome(400, error))
