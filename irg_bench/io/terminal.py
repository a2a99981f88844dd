"""Printing text that came from users and models, as text and nothing else."""

import codecs
import io
import re
import sys

from rich.console import Console

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_ASCII = {"−": "-", "–": "-", "×": "x", "·": "-", "≤": "<=", "≥": ">=", "→": "->", "…": "..."}


def escape_what_cannot_be_encoded() -> None:
    """Keep printing from failing on a narrow encoding, such as redirected output on Windows."""

    def escape(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        characters = error.object[error.start : error.end]
        return "".join(_ASCII.get(c) or ascii(c)[1:-1] for c in characters), error.end

    codecs.register_error("irg_escape", escape)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="irg_escape")


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)
