"""Keeps keys out of the messages that are printed and logged."""

import os
import re

_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+@")
# Shorter values, such as the "EMPTY" that local servers take, would match ordinary words.
_SHORTEST_SECRET = 8


def without_secrets(text: str) -> str:
    for name, value in os.environ.items():
        if _SECRET_NAME.search(name) and len(value.strip()) >= _SHORTEST_SECRET:
            text = text.replace(value.strip(), f"[{name}]")
    return _URL_CREDENTIALS.sub("", text)
