"""What a provider's error means: a reply, a passing fault, a failed call or the end of the run.

Status codes alone do not tell. A 429 may last a second or a month, and a 400 may be a refusal,
a full context, an empty account or a bad key, so the body is read too.
"""

import contextlib
import email.utils
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from irg_bench.messages import Reply
from irg_bench.players.backend import CallFailed, RateLimited, StopRun, TryAgain


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_REFUSAL = _any_of(
    r"moderation_blocked|content[_ ]policy|content[_ ]filter|policy_violation|bio_policy",
    r"invalid_prompt|safety system|content management policy|was flagged|\bnsfw\b",
    r"content checker|flagged as sensitive|safety violations",
)
_OVERFLOW = _any_of(
    r"context[_ ](length|window|size|limit)|maximum model length|max[-_]model[-_]len",
    r"(prompt|input) is too long|string_above_max_length|too many images",
    r"input token count.{0,40}exceeds|`inputs` tokens \+|`inputs` must have less than",
)
_BAD_KEY = _any_of(
    r"api[_ ]key[_ ](not valid|invalid|expired)", r"(invalid|incorrect)[_ ]api[_ ]key"
)
_NO_CREDIT = _any_of(
    r"insufficient[_ ](quota|credit|balance|funds)|credit[_ ]balance",
    r"billing_(hard_limit|not_active)",
    r"(spend|usage)_limit_(exceeded|reached)|API usage limits|spending cap|credits are depleted",
)
_DAILY = _any_of(r"per[-_ ]?(day|month)|\b(daily|monthly)\b|\blimit: 0\b")
# Gemini words a limit of one minute exactly as OpenAI words an empty account.
_QUOTA = _any_of(r"exceeded your current quota")
_BRIEF = _any_of(r"per[-_ ]?(minute|second)|retryDelay|RESOURCE_EXHAUSTED")
_NO_MODEL = _any_of(
    r"model_not_(found|supported)|server is pinned to|(invalid|unknown) model\b|not a valid model",
    r"\bmodel\b[^\n]{0,200}(not found|does not exist)",
    r'"model: |models/\S+ is not found',
)
_NO_VISION = _any_of(
    r"image input is not supported|not a multimodal model|only supported by certain models",
    r"(not|n't) support (image|vision|multimodal)|at most \d+ image",
)
_BAD_OPTION = _any_of(
    r"(unsupported|unknown|unrecognized|unexpected|invalid)[_ ](request )?"
    r"(param|value|field|argument|name|type|size)",
    r"extra inputs|extra_forbidden|not supported|does not support|FAILED_PRECONDITION",
    r"max_(completion_|output_)?tokens|temperature|top_p|effort|thinking|aspect.ratio|image.size",
)


@dataclass(eq=False)
class Rejection(Exception):
    """An error that a server answered with."""

    status: int
    body: str
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def message(self) -> str:
        """The sentence inside the body, whichever way the server wraps it."""
        found: Any = self.body
        with contextlib.suppress(ValueError, RecursionError):
            found = json.loads(self.body)
        while isinstance(found, dict):
            inner = next((found[k] for k in ("error", "message", "detail") if found.get(k)), None)
            if inner is None:
                break
            found = inner
        return str(found).strip() or "no reason given"

    @property
    def lacks_model(self) -> bool:
        return self.status in (400, 404, 422) and bool(_NO_MODEL.search(self.body))

    @property
    def refuses_key(self) -> bool:
        return self.status == 401 or (self.status < 500 and bool(_BAD_KEY.search(self.body)))

    @property
    def lacks_credit(self) -> bool:
        if self.status == 402 or _NO_CREDIT.search(self.body):
            return True
        return self.status == 429 and bool(
            _DAILY.search(self.body) or (_QUOTA.search(self.body) and not _BRIEF.search(self.body))
        )


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def is_overflow(text: str) -> bool:
    return bool(_OVERFLOW.search(text))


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


def interpret(rejection: Rejection, said: str, key_name: str) -> Reply | CallFailed:
    """What to make of a rejection. `said` is its message, cleared of keys."""
    status, body = rejection.status, rejection.body
    quote = f"(HTTP {status}: {said})"
    if rejection.refuses_key:
        return StopRun(f"the key was not accepted {quote}. Set {key_name} to a valid key.")
    if rejection.lacks_credit:
        return StopRun(
            f"the quota or credit is used up {quote}. Add credit or wait for the quota to reset."
        )
    if status == 429 and "request too large" in body.lower():
        return CallFailed(
            f"one request is over the account's rate limit {quote}. Lower max_tokens=, "
            "or have the limit raised."
        )
    if status == 429:
        return RateLimited(f"rate limited {quote}", retry_after(rejection))
    # llama.cpp reports the next two as server errors.
    if _NO_VISION.search(body):
        return StopRun(
            f"the model does not take these images {quote}. Choose a vision model, and let the "
            "server accept several images a request."
        )
    if is_overflow(body) and (status < 500 or "exceed" in body.lower()):
        return Reply(stop="context_overflow", detail=said)
    if status >= 500 or status in (408, 409, 425, 499):
        return TryAgain(f"the server failed {quote}", retry_after(rejection))
    if is_refusal(body):
        return Reply(stop="refusal", detail=said)
    if rejection.lacks_model or status in (404, 405, 410) or status < 400:
        return StopRun(f"no such model there {quote}. Check the model's name and base_url=.")
    if status in (403, 407):
        return StopRun(f"access was denied {quote}. Check what the key in {key_name} may use.")
    if status == 413:
        return CallFailed(
            f"the request is too large {quote}. Raise the server's limit or lower --max-turns."
        )
    if _BAD_OPTION.search(body):
        return StopRun(f"the server rejects a setting {quote}. Change the spec's options.")
    return CallFailed(f"the server rejected this request {quote}.")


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
