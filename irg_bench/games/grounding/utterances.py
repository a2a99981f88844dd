"""What may pass between the players: the word limit, no index or position, and NONE's answers."""

import re
import unicodedata

from irg_bench.games.words import BREAK, parts, undecorated

MAX_WORDS = 50
# Or words could be run together with hyphens.
_MAX_CHARACTERS = 500
UNCLEAR = "Unclear"

_NUMBER = r"(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen)"
_ORDINAL = (
    r"(?:\d+(?:st|nd|rd|th)|first|second|third|last"
    r"|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|[a-z]{3,5}teen)th)"
)
_SIDE = r"(?:top|bottom|upper|lower|middle|centre|center|left|right)(?:most|-hand)?"
_CORNER = r"(?:top|bottom|upper|lower)[ -](?:left|right)"
_CANDIDATE = r"(?:candidate|image|picture|photo|option|item|cell|tile|slot)"
_LEAK = re.compile(
    "|".join(
        [
            # A tangram may well look "like the number 4".
            rf"(?<!like the )(?<!like a )\b(?:number|numbered|index|candidate|option)"
            rf"(?: is|:)? ?#?(?:\d+|{_NUMBER}\b)",
            rf"\b(?:{_CANDIDATE}|position|labell?ed|row|column|(?<=\w )no\.) ?#?\d+",
            r"(?<!\ba )\b(?:basket|dog|figure|tangram|face) \d+(?: ?[?.,!]| or\b|$)",
            r"# ?\d{1,2}\b",
            r"\bis it \d+(?: ?[?,]| or\b|$)",
            rf"\b(?:row|column) {_NUMBER}\b",
            # "The top row of dots" is about the object.
            rf"\b(?:{_ORDINAL}|{_SIDE}|which|what) (?:row|column)\b(?! of\b)",
            r"\b(?:of|in|on) (?:the|your|my) grid\b(?![ -](?:pattern|weave|like))",
            r"\bgrid (?:position|number|index|cell|location)",
            rf"\b(?:{_ORDINAL}|{_CORNER}|(?:left|right)most) {_CANDIDATE}\b",
            rf"\b(?:{_CORNER}|(?:left|right)most) one\b",
            rf"\b(?:is it|it is|it's) the {_ORDINAL}"
            r"(?: one\b(?! (?:i|we|you) )| from\b| \w+ ?[?.]| ?[?.]|$)",
            rf"^is (?:it|the target) (?:the one )?(?:in|at|on) the (?:{_CORNER}|{_SIDE})"
            r"(?: corner| side| half)? ?\?",
            r"\b(?:which|what|its) (?:index|candidate)\b|\b(?:which|what) number is\b",
        ]
    )
)
# Targets are counted too, and "for target #2" gives nothing away.
_WHICH_TARGET = re.compile(r"(?<!the )(?<!your )\btarget (?:number |#)\d+(?=[,:]| (?!or\b)\w)")
_SPEAKER = re.compile(r"^\W{0,4}(?:director|matcher|answer|description)\W{0,3}:[\s*]*", re.I)


def within_limit(text: str) -> str:
    """The first 50 words, on one line."""
    words = text.split(maxsplit=MAX_WORDS)[:MAX_WORDS]
    return _SPEAKER.sub("", " ".join(words)[:_MAX_CHARACTERS]).strip()


def first_question(text: str) -> str:
    before, mark, _ = text.partition("?")
    return before + mark


def leak(utterance: str) -> str:
    """The words that name an index or a grid position, or "" if none do."""
    plain = unicodedata.normalize("NFKC", utterance).lower().replace("’", "'")
    found = _LEAK.search(_WHICH_TARGET.sub("target", re.sub(r"[*_`\"]", "", plain)))
    return found[0].strip(" ?.,!") if found else ""


def verdict(text: str) -> str:
    """Return Yes, No or Unclear if the reply holds one of them, standing apart; otherwise ""."""
    text = undecorated(text).lower()
    said = set(re.findall(r"\b(?:yes|no|unclear)\b", text))
    if len(said) == 1 and said <= set(parts(text, f"{BREAK}|[,:]")):
        return str(said.pop()).capitalize()
    return ""
