"""What a provider's error means: a reply, a transient error, a failed call or the end of the run.

Status codes alone do not tell. A 429 may last a second or a month, and a 400 may be a refusal,
a full context, an empty account or a bad key. `CASES` is the table; the first match decides.
"""

import contextlib
import email.utils
import functools
import json
import math
import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from irg_bench.messages import Reply, Stop
from irg_bench.players.backend import CallFailed, RateLimited, StopRun, TryAgain

# Fields in which servers repeat the request. A describer's words must not decide the case.
_ECHOES = ("input", "flagged_input", "failed_generation")


@dataclass(eq=False)
class Rejection(Exception):
    """An error that a server answered with."""

    status: int
    body: str
    headers: Mapping[str, str] = field(default_factory=dict)

    @functools.cached_property
    def _parsed(self) -> Any:
        def without_echoes(found: dict[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in found.items() if name not in _ECHOES}

        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(self.body, object_hook=without_echoes)
        return self.body

    @functools.cached_property
    def text(self) -> str:
        """The server's own words and codes."""
        return json.dumps(self._parsed, ensure_ascii=False)[:20_000]

    @property
    def message(self) -> str:
        """The sentence inside the body, whichever way the server wraps it."""
        found = self._parsed
        if isinstance(found, list) and len(found) == 1:
            found = found[0]
        while isinstance(found, dict):
            # OpenRouter says "Provider returned error", and has the provider's words here.
            if isinstance(about := found.get("metadata"), dict) and about.get("raw"):
                return Rejection(self.status, str(about["raw"])).message
            inner = next((found[k] for k in ("error", "message", "detail") if found.get(k)), None)
            if inner is None:
                break
            found = inner
        return str(found).strip() or "no reason given"


@dataclass(frozen=True)
class Case:
    statuses: Container[int]
    #: A pattern to search for in the error's text. Empty matches any.
    words: str
    #: The exception to raise, or the stop reason of a reply.
    outcome: type[CallFailed] | Stop
    problem: str = ""
    advice: str = ""

    def matches(self, rejection: Rejection) -> bool:
        return rejection.status in self.statuses and self.is_in(rejection.text)

    def is_in(self, text: str) -> bool:
        return bool(re.search(self.words, text, re.IGNORECASE))

    def also(self, statuses: Container[int], words: str = "") -> "Case":
        """The same meaning under other signs."""
        return Case(statuses, words, self.outcome, self.problem, self.advice)


_ANY, _CLIENT, _INVALID = range(1000), range(400, 500), (400, 422)
_NEW_RUN = "A changed option needs a new --out, once this player has played."

BAD_KEY = Case(
    _CLIENT,
    r"api[-_ ]?key[_ ](not valid|invalid|expired)|(invalid|incorrect)[_ ]api[-_ ]?key",
    StopRun,
    "the key was not accepted",
    "{key_advice}",
)
_NO_CREDIT = Case(
    _ANY,
    r"insufficient[_ ](quota|credit|balance|funds)|credit[_ ]balance|credits are depleted"
    r"|billing_(hard_limit|not_active)|(spend|usage)_limit_(exceeded|reached)|API usage limits"
    r"|spending cap|Arrearage|FreeTierOnly|free allocated quota|blocked_api_access|key limit exc",
    StopRun,
    "the quota or credit is used up",
    "Add credit or wait for the quota to reset.",
)
_RATE_LIMIT = Case((429, 498), "", RateLimited, "rate limited")
_NO_VISION = Case(
    _ANY,  # llama.cpp and Ollama report it as a server error
    r"image input is not (supported|enabled)|not a multimodal model|only supported by certain mod"
    r"|(not|n't) support (image|vision|multimodal)|at most \d+ image|that support image input"
    r"|content must be a string|required for image input|unknown variant .image_url",
    StopRun,
    "the model does not take these images",
    "Choose a vision model, and let the server accept several images a request.",
)
OVERFLOW = Case(
    _CLIENT,
    r"context[_ ](length|window|size|limit)|maximum model length|max[-_]model[-_]len"
    r"|(prompt|input) is too long|string_above_max_length|range of input length"
    r"|too many images|number of images exceeds|reduce the length of the messages"
    r"|input token count.{0,40}exceeds|`inputs` tokens \+|`inputs` must have less than",
    "context_overflow",
)
REFUSAL = Case(
    _CLIENT,
    r"moderation_blocked|content[_ ]policy|content[_ ]filter|policy_violation|bio_policy"
    r"|invalid_prompt|safety system|content management policy|was flagged|\bnsfw\b"
    r"|content checker|flagged as sensitive|safety violations|data_?inspection_?failed",
    "refusal",
)
NO_MODEL = Case(
    (400, 404, 422),
    r"model_not_(found|supported|available)|model_decommissioned|server is pinned to"
    r"|(invalid|unknown)[_ ]model\b|not a valid model|\bmodel\b.{0,200}(not found|does not exist)"
    r'|"model: |models/\S+ is not found',
    StopRun,
    "no such model there",
    "Check the model's name and base_url=.",
)
_DENIED = Case(
    (403,),
    "",
    StopRun,
    "access was denied",
    "Check in the provider's console that this account and key may use the model.",
)
_THIS_REQUEST = Case(_ANY, "", CallFailed, "the server rejected this request")

CASES = (
    BAD_KEY,
    BAD_KEY.also((401,)),
    # DashScope words its limit on tokens a minute as OpenAI words an empty account.
    _RATE_LIMIT.also((429,), r"#token-limit|(?<!free )allocated quota exceeded"),
    _RATE_LIMIT.also((402,), "in_flight_budget"),  # OpenRouter
    _NO_CREDIT,
    _NO_CREDIT.also((402,)),
    _NO_CREDIT.also((429,), r"per[-_ ]?(day|month)|\b(daily|monthly)\b|\blimit: 0\b"),
    Case(
        (413, 429),
        r"request too large.{0,300}tokens per min",  # OpenAI, Groq
        CallFailed,
        "one request is over the account's limit on tokens a minute",
        f"Have the limit raised, or lower max_tokens=. {_NEW_RUN}",
    ),
    _RATE_LIMIT.also((429,), r"per[-_ ]?(minute|second)|retryDelay|RESOURCE_EXHAUSTED"),  # Gemini
    _NO_CREDIT.also((429,), "exceeded your current quota"),
    _RATE_LIMIT,
    _NO_VISION,
    Case(
        _ANY,
        "requires more system memory",  # Ollama
        StopRun,
        "the model does not fit in the server's memory",
        "Free some, or lower the server's context length.",
    ),
    Case(_INVALID, "max_tokens or model output limit was reached", "length"),  # OpenAI
    OVERFLOW,
    OVERFLOW.also((500,), "context size has been exceeded|exceeds the available context"),
    Case({408, 409, 424, 425, 499, *range(500, 1000)}, "", TryAgain, "the server failed"),
    REFUSAL,
    Case(
        _CLIENT,
        r"location is not supported|unsupported_country|not available in your (country|region)",
        StopRun,
        "the provider does not serve this region or plan",
        "Turn on billing, or run from a region that it serves.",
    ),
    Case(
        (404,),
        "data policy",  # OpenRouter
        StopRun,
        "no provider of this model meets the account's privacy settings",
        "Change them, or choose another model.",
    ),
    NO_MODEL,
    NO_MODEL.also({404, 405, 410, *range(400)}),
    _DENIED,
    _DENIED.also(_INVALID, "organization_restricted|model_terms_required"),  # Groq
    Case(
        (413,),
        "",
        CallFailed,
        "the request is too large",
        "Raise the server's limit on a request's size.",
    ),
    Case(
        _INVALID,
        r"enable_thinking.{0,40}stream",  # DashScope
        StopRun,
        "the model reasons only when streaming, which irg-bench does not do",
        'Add extra_body={"enable_thinking":false} to the spec.',
    ),
    Case(
        _INVALID,
        "only support stream mode|does not support http call",  # DashScope
        StopRun,
        "the model only streams, which irg-bench does not do",
        "Choose another model, or call it from a Python player.",
    ),
    Case(
        _INVALID,
        "chat template",  # vLLM
        StopRun,
        "the server has no chat template for this model",
        "Start it with one, or serve an instruction-tuned model.",
    ),
    # An error that points at a message or an image is about one target, whatever else it says.
    _THIS_REQUEST.also(_INVALID, r"(messages|contents)(\[\d|\.\d)|process (the |input )?image"),
    Case(
        _INVALID,
        r"(unsupported|unknown|unrecognized|unexpected)[_ ](request )?(param|field|argument|name)"
        r"|extra_forbidden|extra inputs|property \S+ is unsupported|unsupported_value|modalities"
        r"|max_(completion_|output_)?tokens|temperature|top_?p\b|effort|thinking|\bseed\b"
        r"|aspect.?ratio|imageSize|invalid size|\"param\": \"(size|quality|background)",
        StopRun,
        "the server rejects a setting",
        f"Change that option in the spec. {_NEW_RUN}",
    ),
    _THIS_REQUEST,
)


def case_of(rejection: Rejection) -> Case:
    return next(case for case in CASES if case.matches(rejection))


def interpret(rejection: Rejection, said: str, key_advice: str) -> Reply | CallFailed:
    """Return what a rejection counts as. `said` is its message, cleared of keys."""
    case = case_of(rejection)
    if isinstance(case.outcome, str):
        return Reply(stop=case.outcome, detail=said)
    advice = case.advice.replace("{key_advice}", key_advice)
    message = f"{case.problem} (HTTP {rejection.status}: {said}). {advice}".strip()
    if issubclass(case.outcome, TryAgain):
        return case.outcome(message, retry_after(rejection))
    return case.outcome(message)


def names_seed(rejection: Rejection) -> bool:
    return rejection.status in _INVALID and bool(re.search(r"\bseed\b", rejection.text, re.I))


def names_no_argument(rejection: Rejection) -> bool:
    """Gemini does not always say which argument is invalid, so it may be the seed."""
    return rejection.status in _INVALID and "contains an invalid argument" in rejection.text.lower()


def causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error and those that an SDK wrapped in it."""
    while error is not None:
        yield error
        error = error.__cause__


def rejection_in(error: BaseException) -> Rejection | None:
    """The server's answer behind an SDK's exception, if it answered with an error."""
    for cause in causes(error):
        if isinstance(cause, Rejection):
            return cause
        response: Any = getattr(cause, "response", None)
        if getattr(response, "status_code", 0) >= 300:
            return Rejection(response.status_code, response.text, response.headers)
    return None


def retry_after(rejection: Rejection) -> float | None:
    """The seconds that the server asks us to wait, in any of the ways in which servers say it."""
    header = rejection.headers.get("retry-after", "")
    in_body = re.search(r'"retryDelay":\s*"([\d.]+)s"', rejection.body)
    for text, unit in (
        (rejection.headers.get("retry-after-ms", ""), 0.001),
        (header, 1),
        (in_body[1] if in_body else "", 1),
    ):
        with contextlib.suppress(ValueError):
            if 0 <= (seconds := float(text) * unit) < math.inf:
                return seconds
    with contextlib.suppress(ValueError, OverflowError):
        when = email.utils.parsedate_to_datetime(header)
        when = when.replace(tzinfo=when.tzinfo or UTC)
        return max(0.0, (when - datetime.now(UTC)).total_seconds())
    return None
