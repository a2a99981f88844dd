"""What a call costs, from the user's figures or the list that genai-prices bundles.

A wrong price would let a run pass its cost limit, so whatever is in doubt is unknown.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from irg_bench.messages import ChatRequest, Request, Usage
from irg_bench.players.backend import Billing

_SNAPSHOT = re.compile(r"-(\d{8}|\d{4}-\d\d-\d\d|latest)$")
# Here a model's name is whatever the user called the deployment.
_OWN_NAMES = ("azure", "modal")
# Generous, for a picture of 512 pixels and for the prompts that a back end adds.
_IMAGE_TOKENS, _ADDED_TOKENS = 3000, 1000


def price_of(billing: Billing | None, own: Mapping[str, float]) -> Callable[[Usage], float] | None:
    """Dollars for a call, or None when the price is unknown.

    `own` holds the user's `input`, `cached` and `output` (dollars a million tokens) and `image`
    (dollars a picture, in place of its tokens). The list prices whatever they leave out.
    """
    by_token = "input" in own and "output" in own
    by_picture = "image" in own and billing is not None and billing.draws
    listed = None if billing is None or billing.private or by_token else _find(billing)
    if billing and not (listed or by_token or by_picture):
        return None
    if billing and not (billing.counts_tokens or by_picture):
        return None

    def price(usage: Usage) -> float:
        dollars = usage.images * own.get("image", 0)
        if "image" in own:
            text = max(0, usage.output_tokens - usage.output_image_tokens)
            usage = replace(usage, output_tokens=text, output_image_tokens=0)
        cached = min(usage.cached_tokens, usage.input_tokens)
        fresh = usage.input_tokens - cached
        if "cached" in own or "input" in own:
            dollars += cached * own.get("cached", own.get("input", 0)) / 1e6
            usage = replace(usage, input_tokens=fresh, cached_tokens=0)
        listed_in, listed_out = _listed_cost(listed, usage) if listed else (0, 0)
        dollars += fresh * own["input"] / 1e6 if "input" in own else listed_in
        dollars += usage.output_tokens * own["output"] / 1e6 if "output" in own else listed_out
        return dollars

    return price


def most_usage(billing: Billing | None, request: Request) -> Usage | None:
    """The most that one attempt at `request` can use, or None if its output has no limit."""
    if billing is None or billing.max_output_tokens is None:
        return None
    if isinstance(request, ChatRequest):
        texts = [message.text for message in request.messages]
        images = sum(len(message.images) for message in request.messages)
    else:
        texts = [request.prompt, request.previous_text, *request.instructions]
        images = int(request.previous is not None)
    seen = images * _IMAGE_TOKENS
    return Usage(
        input_tokens=len("".join(texts).encode(errors="replace")) + seen + _ADDED_TOKENS,
        input_image_tokens=seen,
        output_tokens=billing.max_output_tokens,
        output_image_tokens=billing.max_output_tokens * billing.draws,
        images=int(billing.draws),
    )


def _find(billing: Billing) -> Any:
    from genai_prices.data import providers

    url, name = f"https://{billing.provider}", billing.model.lower()
    named = [provider for provider in providers if provider.id == billing.provider]
    hosts = [p for p in providers if re.fullmatch(p.api_pattern, url) and p.id not in _OWN_NAMES]
    model = next((provider.find_model(name) for provider in named or hosts), None)
    # The library also matches prefixes, which would price a new model as an older namesake.
    if not model or not {name, _SNAPSHOT.sub("", name)} & {model.id.lower(), *_names(model.match)}:
        return None
    rates = model.get_prices(datetime.now(UTC))
    if rates.input_mtok is None or rates.output_mtok is None:
        return None
    # OpenAI's image models have a rate for image input, and their output rate is for images.
    for_images = rates.output_image_mtok or (rates.input_image_mtok and "gpt-image" in name)
    return None if billing.draws and not for_images else model


def _names(clause: Any) -> Iterator[str]:
    """The names that a rule for matching spells out."""
    for inner in getattr(clause, "or_", None) or getattr(clause, "and_", ()):
        yield from _names(inner)
    for kind in ("equals", "starts_with", "contains"):
        if name := getattr(clause, kind, None):
            yield name.lower()


def _listed_cost(model: Any, usage: Usage) -> tuple[float, float]:
    from genai_prices import Usage as Units

    cached = min(usage.cached_tokens, usage.input_tokens)
    seen = min(usage.input_image_tokens, usage.input_tokens)
    written = min(usage.cache_write_tokens, usage.input_tokens - cached)
    units = Units(
        input_tokens=usage.input_tokens,
        cache_read_tokens=cached,
        cache_write_tokens=written,
        input_image_tokens=seen,
        cache_image_read_tokens=max(0, cached + seen - usage.input_tokens),
        output_tokens=usage.output_tokens,
        output_image_tokens=min(usage.output_image_tokens, usage.output_tokens),
    )
    cost = model.get_prices(datetime.now(UTC)).calc_price(units)
    return float(cost["total_price"] - cost["output_price"]), float(cost["output_price"])
