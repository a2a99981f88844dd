"""Telling `DONE`, as models really write it, from a message that only uses the word."""

import re

_MARKUP = re.compile(
    r"^[ \t]*(?:```|~~~)(?!done\b)[\w-]*[ \t]*$|</?(?:answer|b|strong|code)>|\\(?:boxed|text)"
    r"|\b(?:(?:final )?answer|status|reply|response)\b[*_]*:"
    r"|\b(?:(?:the|my) (?:final )?answer is|we(?:'re| are)|I(?:'m| am))(?=[ *]{1,3}done\b)",
    re.MULTILINE | re.IGNORECASE,
)
_DECORATION = re.compile(r"[^\w\s.,;:!?—–'-]|_")
_BREAK = r"[.!?\n,;:—–-]"
_LAST = re.compile(rf"(^|{_BREAK})[ \t\r']*(done)[\s.!']*$", re.IGNORECASE)
_FIRST = re.compile(r"\W*(done)[ \t\r']*([.!\n,:—–-])", re.IGNORECASE)
_APPROVAL = re.compile(
    r"(?<!to )(?<!not )(?<!n't )\bmatch|\b(?:identical|perfect|the same|looks? (?:good|right))"
    r"|\b(?:no (?:more |further )?|nothing (?:\w+ ){1,3})(?:change|correct|fix|add)",
    re.IGNORECASE,
)
_ORDER = re.compile(
    r"\W*(?:(?:now|please|next|then|also|just|and|finally|\d+) )*"
    r"(?:add|adjust|align|bring|change|colou?r|connect|darken|decrease|delete|draw|enlarge|erase|"
    r"extend|fill|fix|flip|give|increase|label|lengthen|lighten|lower|make|mirror|move|paint|place|"
    r"put|raise|recolou?r|redraw|reduce|remove|rename|replace|resize|reverse|rotate|set|shift|"
    r"shorten|shrink|swap|turn|use|widen|write) (?!no |nothing|and |is |are |match)",
    re.IGNORECASE,
)
_COMPLAINT = re.compile(
    r"\b(?:should|must|needs?|missing|too(?= \w)|wrong|but|though|however|except)\b", re.IGNORECASE
)
# A complaint's words, used of the check itself or of a result that is right.
_HARMLESS = re.compile(
    r"\b(?:should|must|needs? to) (?:reply|respond|answer|compare|check|verify)\b"
    r"|\bI (?:should|must|need to) say\b|\b(?:as|where) (?:it|they) should\b"
    r"|\bbut (?:it|they) (?:still )?match",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"\b(?:no|nothing|none)\b|(?:\bnot|n't) (?:need|any)", re.IGNORECASE)
_CLOSING = re.compile(r"(?<![Nn]ot )(?<!NOT )(?<!n't )(?<!yet )\bDONE[\s.!']*$")
_MINOR = re.compile(r"\b(?:minor|negligible|tiny|close enough)\b", re.IGNORECASE)
# A verdict is at an end of a reply, and a reply may be a megabyte long.
_EDGE = 1000


def is_done(text: str) -> bool:
    """Whether a visible reply ends the dialogue.

    `DONE` must stand apart, at the start or the end, and the rest must ask for no change. Where
    it stands less clearly apart, the rest must say that the pictures match.
    """
    text = _plain(text)
    if last := _LAST.search(text):
        rest, word, gap = text[: last.start()], last[2], last[1]
        apart = gap in ("", "\n") or (word == "DONE" and gap in ".!?")
    elif first := _FIRST.match(text):
        rest, word, gap = text[first.end() :], first[1], first[2]
        apart = word == "DONE" and gap in ".!\n"
    else:
        return False
    if not re.search(r"\w", rest):
        return True
    return (apart or bool(_APPROVAL.search(rest))) and not _asks_for_a_change(rest)


def says_done(text: str) -> bool:
    """Whether a reply ends the dialogue or closes with `DONE`, whatever else it says."""
    return is_done(text) or bool(_CLOSING.search(_plain(text)))


def _plain(text: str) -> str:
    if len(text) > 2 * _EDGE:
        text = f"{text[:_EDGE]}\n{text[-_EDGE:]}"
    return _DECORATION.sub("", _MARKUP.sub(" ", text.replace("’", "'"))).strip()


def _asks_for_a_change(text: str) -> bool:
    for sentence in re.split(r"[.!?]\s|\n", _HARMLESS.sub("", text)):
        if any(_ORDER.match(clause) for clause in re.split(r"[,;:]", sentence)):
            return True
        if _COMPLAINT.search(sentence) and not (
            _DENIAL.search(sentence) or _MINOR.search(sentence)
        ):
            return True
    return False
