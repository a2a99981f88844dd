"""Finding a keyword in a reply by its layout. No English is interpreted."""

import re

_MARKUP = re.compile(
    r"^[ \t]*(?:```|~~~)(?!(?:done|yes|no|unclear)\b)[\w-]*[ \t\r]*$|</?(?:answer|b|strong|code)>"
    r"|\\(?:boxed|text)|<\|\w+\|>"
    r"|\b(?:(?:final )?answer|status|reply|response|utterance)\b[*_\"]*:",
    re.MULTILINE | re.IGNORECASE,
)
_PUNCTUATION = str.maketrans("。！（(–", ".!———")  # noqa: RUF001
_DECORATION = re.compile(r"[^\w\s.,;:!?—/-]|_")
#: What ends a line, a sentence or a part set off by a dash or a bracket.
BREAK = r"[.!;\n—]|(?<=\?)|(?<!\w)-|-(?!\w)"
# A verdict is near an end of a reply, and a reply may be a megabyte long.
_EDGE = 2000


def undecorated(text: str) -> str:
    """Return a reply without Markdown, quotes, emoji, tags and a label such as `Answer:`."""
    if len(text) > 2 * _EDGE:
        text = f"{text[:_EDGE]} x {text[-_EDGE:]}"
    return _DECORATION.sub("", _MARKUP.sub("\n", text.translate(_PUNCTUATION))).strip()


def parts(text: str, breaks: str = BREAK) -> list[str]:
    """Return the parts of an undecorated text that stand apart from each other."""
    return [part.strip(" \t\r,:/") for part in re.split(breaks, text) if re.search(r"\w", part)]
