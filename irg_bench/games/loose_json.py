"""Reading calls and JSON as loosely as models write them, into plain data. Nothing is run."""

import contextlib
import json
import re
from dataclasses import dataclass, field
from typing import TypeAlias

_DEPTH = 12
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_TOKEN = re.compile(
    r"""(?:\s|(?:\#|//)[^\n]*+)*+(?:
        (?P<mark>[()\[\]{},:=])
      | "(?P<double>(?:[^"\\]|\\.)*+)"
      | '(?P<single>(?:[^'\\\n]|\\.|(?<=\w)'(?=\w))*+)'
      | [“\u2018](?P<curly>[^“\u2018”’\n]*+)[”’]
      | (?P<bare>[^()\[\]{},:="“\#\n]++)
    )""",
    re.VERBOSE | re.DOTALL,
)


@dataclass
class Group:
    """What stands between two brackets. An item's key is "" if it has none."""

    bracket: str
    #: The word before a round bracket.
    name: str = ""
    items: list[tuple[str, "Value"]] = field(default_factory=list)


Value: TypeAlias = str | Group


class Broken(Exception):
    """The brackets hold no literal. `end` is how far that took to find out."""

    def __init__(self, end: int) -> None:
        self.end = end


class TooMuch(Exception):
    """The allowance is spent."""


@dataclass
class Allowance:
    """The tokens that one reply may still cost, whoever wrote it."""

    left: int = 6000

    def spend(self, tokens: int = 1) -> None:
        self.left -= tokens
        if self.left < 0:
            raise TooMuch


def read_group(
    text: str, start: int, allowance: Allowance, depth: int = 0, *, unclosed: bool = False
) -> tuple[Group, int]:
    """Return the group whose bracket opens at `start`, and where it ends.

    With `unclosed`, the text may stop after a whole inner group, short of the outer brackets.
    """
    group, end = Group(text[start]), start + 1
    key, fresh = "", False
    while token := _TOKEN.match(text, end):
        allowance.spend()
        mark, end = token["mark"], token.end()
        last = group.items[-1][1] if fresh else None
        if mark == _CLOSERS[group.bracket]:
            return group, end
        if mark == ",":
            key, fresh = "", False
        elif mark in (":", "=") and isinstance(last, str):
            group.items.pop()
            key, fresh = last, False
        elif mark in _CLOSERS and depth < _DEPTH:
            inner, end = read_group(text, end - 1, allowance, depth + 1, unclosed=unclosed)
            if mark == "(" and isinstance(last, str):
                key, inner.name = group.items.pop()[0], last
            group.items.append((key, inner))
            key, fresh = "", False
        elif mark:
            raise Broken(end)
        else:
            word = token[token.lastgroup or 0]
            group.items.append((key, _unescaped(word).strip()))
            key, fresh = "", True
    if unclosed and text[end - 1] in "]}" and not text[end:].strip("` \r\n"):
        return group, end
    # An open quote was followed to the end of the text, which must not be done again and again.
    allowance.spend(100)
    raise Broken(end)


def _unescaped(word: str) -> str:
    with contextlib.suppress(ValueError):
        # An escape can spell half a surrogate pair, which no log can hold.
        return str(json.loads(f'"{word}"', strict=False)).encode(errors="replace").decode()
    return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": " "}.get(escape[1], escape[1]), word)
