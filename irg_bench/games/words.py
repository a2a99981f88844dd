"""Finding a keyword in a reply by its layout. No English is interpreted."""

import re
import unicodedata

_NO_KEYWORD = r"(?!(?:done|yes|no|unclear)\b)"
# Like Markdown's emphasis, these end no sentence: "Add <text>Done</text> under the box".
_TAG = re.compile(
    rf"<(?:/|{_NO_KEYWORD})[a-z][\w:-]*+(?: [^<>=]*+=[^<>]*+| ?/)?>"
    rf"|\\(?:begin|end|\w*color)\{{\w+\*?\}}|\\{_NO_KEYWORD}(?-i:[A-Z]?[a-z]+)",
    re.IGNORECASE,
)
_BETWEEN_ELEMENTS = re.compile(r"(?:</\w+> *(?=<\w)|<br ?/?>)")
_MARKUP = re.compile(
    rf"^[ \t]*(?:```|~~~){_NO_KEYWORD}[\w-]*[ \t\r]*$|<\|{_NO_KEYWORD}[^\s<>|]+\|>"
    r"|\b(?:(?:final )?answer|status|reply|response|utterance)\b[*_\"]*:",
    re.MULTILINE | re.IGNORECASE,
)
_PUNCTUATION = str.maketrans("。(–<>[]{}", ".——      ")
_DECORATION = re.compile(r"[^\w\s.,;:!?—/-]|_")
#: What ends a line, a sentence or a part set off by a dash or a bracket.
BREAK = r"[.!;\n—]|(?<=\?)|(?<!\w)-|-(?!\w)"
# A verdict is near an end of a reply, and a reply may be a megabyte long.
_EDGE = 2000


def untagged(text: str) -> str:
    """Return a text without its HTML or XML tags and LaTeX commands."""
    return _TAG.sub(" ", _BETWEEN_ELEMENTS.sub("\n", unicodedata.normalize("NFKC", text)))


def undecorated(text: str) -> str:
    """Return a reply without Markdown, quotes, emoji, tags and a label such as `Answer:`."""
    if len(text) > 2 * _EDGE:
        text = f"{text[:_EDGE]} x {text[-_EDGE:]}"
    return _DECORATION.sub("", _MARKUP.sub("\n", untagged(text)).translate(_PUNCTUATION)).strip()


def parts(text: str, breaks: str = BREAK) -> list[str]:
    """Return the parts of an undecorated text that stand apart from each other."""
    return [part.strip(" \t\r,:/") for part in re.split(breaks, text) if re.search(r"\w", part)]
