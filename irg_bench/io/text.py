"""Turning the bytes of a user's file into text."""

import warnings


def decode(data: bytes, name: object) -> str:
    """Return UTF-8, UTF-16 with its byte-order mark, or Windows-1252 as text with Unix newlines."""
    from bs4.dammit import UnicodeDammit

    read = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    if not (read.original_encoding or "utf").startswith("utf"):
        warnings.warn(f"{name} is not UTF-8, and was read as Windows-1252.", stacklevel=1)
    return (read.unicode_markup or "").replace("\r\n", "\n").replace("\r", "\n")
