"""Version 1's reading of `DONE`."""

import itertools
import re
from collections.abc import Callable, Generator

from irg_bench.games.asking import ask, missing_text
from irg_bench.games.done import BESIDE
from irg_bench.games.game import Call
from irg_bench.messages import Reply, visible_text

_MARKUP = re.compile(
    r"^[ \t]*(?:```|~~~)(?!done\b)[\w-]*[ \t]*$|</?(?:answer|b|strong|code)>|\\(?:boxed|text)"
    r"|<\|\w+\|>|\b(?:(?:final )?answer|status|reply|response)\b[*_\"]*:"
    r"|\b(?:(?:the|my) (?:final )?answer is|we(?:'re| are)|I(?:'m| am))(?=[ *]{1,3}done\b)",
    re.MULTILINE | re.IGNORECASE,
)
_PUNCTUATION = str.maketrans("’。(", "'.-")
_DECORATION = re.compile(r"[^\w\s.,;:!?—–'-]|_")
_BREAK = r"[.!?\n,;:—–-]"
_LAST = re.compile(rf"(^|{_BREAK})[ \t\r']*(done)[\s.!']*$", re.IGNORECASE)
_FIRST = re.compile(r"\W*(done)[ \t\r']*([.!\n,:—–-])", re.IGNORECASE)
_CLOSING = re.compile(r"(?<![Nn]ot )(?<!NOT )(?<!n't )(?<!yet )\bDONE[\s.!']*$")
_APPROVAL = re.compile(
    r"(?<!to )(?<!not )(?<!n't )\bmatch|\b(?:identical|perfect|the same|looks? (?:good|right))"
    r"|\b(?:no (?:more |further )?|nothing (?:\w+ ){1,3})(?:change|correct|fix|add)",
    re.IGNORECASE,
)
_VERB = (
    r"(?:add|adjust|align|bring|cent(?:er|re)|change|colou?r|connect|darken|decrease|delete|draw|"
    r"enlarge|erase|extend|fill|fix|flip|give|increase|label|lengthen|lighten|lower|make|mirror|"
    r"move|nudge|paint|place|position|put|raise|recolou?r|redraw|reduce|remove|rename|replace|"
    r"resize|reverse|rotate|set|shift|shorten|shrink|swap|thicken|turn|use|widen|write)"
)
_OPENING = r"(?:^|[.!?,;:\n])[^\w\n]{0,9}(?:(?:now|please|next|then|also|just|and|\w+ly|\d+) ){0,3}"
# "Colour the roof" is an order, and "colour scheme" is not.
_ORDER = re.compile(
    rf"{_OPENING}{_VERB} (?:the|an?|it|its|them|all|both|each|every|one|two|three|\d+)\b(?! and\b)"
    r"|(?<!nothing )(?<!\bI )\b(?:should|must|needs? to) (?:be|say|read) \w|\b(?:is|are) too \w",
    re.IGNORECASE,
)
_DOUBT = re.compile(
    rf"{_OPENING}{_VERB} (?!no |nothing|and |is |are |match)|\b(?:should|must|missing|too|wrong|but"
    r"|though|however|except|otherwise|rather|instead)\b",
    re.IGNORECASE,
)
# A verdict is at an end of a reply, and a reply may be a megabyte long.
_EDGE = 1000


def says_done(text: str) -> bool:
    """Whether `DONE` stands apart at an end of a reply or closes it, whatever else is said."""
    return _beside_done(text) is not None


def is_done(text: str) -> bool:
    """Whether a visible reply ends the dialogue.

    The rest must order no change. Unless `DONE` stands clearly apart, it must also approve.
    """
    if (found := _beside_done(text)) is None:
        return False
    rest, apart = found
    return (apart or bool(_APPROVAL.search(rest))) and not _ORDER.search(rest)


def is_mixed(text: str) -> bool:
    """Whether it says `DONE` beside words that neither plainly approve nor plainly correct."""
    rest, _ = _beside_done(text) or ("", False)
    if _APPROVAL.search(rest):
        return bool(_ORDER.search(rest) or _DOUBT.search(rest))
    return bool(rest) and not _ORDER.search(rest)


def _beside_done(text: str) -> tuple[str, bool] | None:
    """The other words, if any, and whether `DONE` stands clearly apart from them."""
    if len(text) > 2 * _EDGE:
        text = f"{text[:_EDGE]}\n{text[-_EDGE:]}"
    text = _DECORATION.sub("", _MARKUP.sub(" ", text.translate(_PUNCTUATION))).strip()
    if last := _LAST.search(text):
        rest, word, gap = text[: last.start()], last[2], last[1]
        # After a colon it may be a label in the picture.
        apart = (gap == "\n" and rest.rstrip()[-1:] != ":") or (word == "DONE" and gap in ".!?")
    elif first := _FIRST.match(text):
        rest, word, gap = text[first.end() :], first[1], first[2]
        apart = word == "DONE" and gap in ".!\n"
    elif closing := _CLOSING.search(text):
        rest, word, apart = text[: closing.start()], "DONE", False
    else:
        return None
    if not re.search(r"\w", rest):
        return "", True
    return (rest, apart) if apart or word == "DONE" or _APPROVAL.search(rest) else None


def ask_or_done(
    call: Callable[[int, str], Call],
    *,
    may_end: bool = True,
    final: bool = False,
    ends: Callable[[str], bool] = is_done,
    mixed: Callable[[str], bool] = is_mixed,
    made: str = "drawn",
) -> Generator[Call, Reply, str | None]:
    attempts = itertools.count()

    def problem_with(reply: Reply) -> str:
        said = visible_text(reply.text)
        if not may_end and ends(said) and len(said.split(maxsplit=4)) <= 4:
            return f"it said DONE before anything was {made}"
        if next(attempts) == 0 and may_end and not final and mixed(said):
            return BESIDE
        return missing_text(reply)

    said = visible_text((yield from ask(call, problem_with)).text)
    return None if may_end and (says_done if final else ends)(said) else said
