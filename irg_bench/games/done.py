"""Telling `DONE`, as models really write it, from a message that only uses the word."""

import re

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)(?!done\b)[\w-]*[ \t]*$", re.MULTILINE | re.IGNORECASE)
_TAG = re.compile(r"</?(?:answer|b|strong|code)>|\\(?:boxed|text)", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])[*_`\"')]*\s+|\n")
_WORD = re.compile(r"[^\W_]+")
_LEAD_INS = {"", "answer", "final answer", "status", "reply", "response"}
_CORRECTION = re.compile(
    r"(?:(?:now|please|next|then|also|just|but|finally|\d+) )*"
    r"(?:add|adjust|align|change|darken|decrease|delete|draw|enlarge|extend|fix|flip|increase|"
    r"lighten|lower|make|move|place|put|raise|recolou?r|redraw|reduce|remove|replace|resize|"
    r"rotate|set|shift|shrink|swap|use) "
)


def is_done(text: str) -> bool:
    """Whether a visible reply ends the dialogue.

    `DONE` must stand by itself: as the whole reply or its last line in any letter case, or as
    its first or last sentence in capitals. A reply that also orders a change is a correction.
    """
    text = _TAG.sub(" ", _FENCE.sub("", text))
    lines = [words for line in text.splitlines() if (words := _WORD.findall(line))]
    sentences = [words for part in _SENTENCE_END.split(text) if (words := _WORD.findall(part))]
    if not lines or re.search(r"done[*_`\s]*\?", text[-40:], re.IGNORECASE):
        return False
    if any(_CORRECTION.match(" ".join(words).lower()) for words in sentences):
        return False
    edges = (sentences[0], sentences[-1])
    return _is_mark(lines[-1]) or any(_is_mark(s) and s[-1] == "DONE" for s in edges)


def _is_mark(words: list[str]) -> bool:
    return words[-1].lower() == "done" and " ".join(words[:-1]).lower() in _LEAD_INS
