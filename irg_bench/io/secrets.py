"""Removes keys and passwords from text that is printed, logged or published."""

import os
import re
from collections.abc import Iterable

REMOVED = "[removed]"
#: Providers' keys. Servers echo them with the middle masked, which an exact search would miss.
KEY_SHAPES = re.compile(
    r"\b(?:(?:sk-|hf_|gsk_|AIza)[\w-]{0,40}(?:\*{3}|\.{3})[\w*-]+|sk-[\w-]{16,}|AIza[\w-]{30,}"
    r"|(?:hf|gsk|r8|gh[opsu])_\w{20,}|Bearer [\w.~+/=-]{16,})"
)
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_IN_URLS = re.compile(
    r"(?<=://)[^/\s]*@|(?<=[?&])[\w-]{0,40}(?:key|token|sig|signature)=[^\s&'\"]+", re.IGNORECASE
)
# Shorter values, such as the "EMPTY" that local servers take, would match ordinary words.
_SHORTEST_SECRET = 8


def without_secrets(text: str, known: Iterable[str] = ()) -> str:
    """Remove the `known` secrets, those in environment variables, and whatever looks like one."""
    text = _IN_URLS.sub("", text)
    for secret in sorted(filter(None, known), key=len, reverse=True):
        edge = "" if len(secret) >= _SHORTEST_SECRET else r"\b"
        text = re.sub(edge + re.escape(secret) + edge, REMOVED, text)
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value.strip()) >= _SHORTEST_SECRET:
            text = text.replace(value.strip(), f"[{name}]")
    return KEY_SHAPES.sub(REMOVED, text)
