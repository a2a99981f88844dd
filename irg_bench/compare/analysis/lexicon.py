"""Finding the kinds of vocabulary in a message, by the rules in lexicon.toml."""

import functools
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import resources
from typing import TypeAlias

KINDS = ("spatial", "numeric", "structural", "surface", "text")

#: The words allowed in each place.
_Pattern: TypeAlias = tuple[frozenset[str], ...]

_WORD = re.compile(r"[^\W_]+(?:['.][^\W_]+)*")
_QUOTATION = re.compile(r"\"[^\"\n]{1,200}\"|“[^”\n]{1,200}”|(?<!\w)['\u2018][^'\n]{1,80}'(?!\w)")
_LIST_MARK = re.compile(r"^\s*\(?\d{1,2}[.)]\s", re.MULTILINE)
_HEX_COLOUR = re.compile(r"#[0-9a-f]{6}\b")
_NUMBER = re.compile(r"\b[23]-?d\b|(\d+(?:[.,]\d+)*(?:st|nd|rd|th)?)")
_TOKEN = re.compile(r"[^\W_]+(?:'[^\W_]+)?|[.\"#]")
_EDGES = str.maketrans(dict.fromkeys(",;:!?()\n", ".") | dict.fromkeys('"#', " "))
_ENDINGS = {"nouns": ["s"], "verbs": ["s", "ed", "ing"], "adjectives": ["er", "est", "ish"]}


@dataclass(frozen=True)
class _Lexicon:
    words: Mapping[str, str]
    #: By first word, longest first.
    phrases: Mapping[str, list[tuple[_Pattern, str]]]
    #: By word: a pattern, and the word's place in it.
    exceptions: Mapping[str, list[tuple[_Pattern, int]]]


def words(message: str) -> list[str]:
    return _WORD.findall(message.lower().replace("’", "'"))


def kinds_of(message: str) -> frozenset[str]:
    return frozenset(kind for kind, _ in matches(message))


def matches(message: str) -> Iterator[tuple[str, str]]:
    """Each kind that is found, with the words that show it."""
    lexicon, tokens, taken = _lexicon(), _tokens(message), 0
    for place, token in enumerate(tokens):
        if place < taken:
            continue
        for pattern, kind in lexicon.phrases.get(token, ()):
            if _fits(pattern, tokens, place):
                taken = place + len(pattern)
                if kind in KINDS:
                    yield kind, " ".join(tokens[place:taken])
                break
        else:
            if token in lexicon.words and not any(
                _fits(pattern, tokens, place - offset)
                for pattern, offset in lexicon.exceptions.get(token, ())
            ):
                yield lexicon.words[token], token


def _tokens(message: str) -> list[str]:
    text = _LIST_MARK.sub(". ", message.lower().replace("’", "'"))
    parts = []
    # What is quoted is writing, whatever its words mean.
    for part in _QUOTATION.split(_HEX_COLOUR.sub(" colour ", text)):
        plain = part.replace("#", " ")
        pieces = _NUMBER.sub(lambda found: " \0 " if found[1] else " ", plain)
        parts.append(pieces.translate(_EDGES).replace("\0", "#"))
    return [".", *_TOKEN.findall(' " '.join(parts)), "."]


def _fits(pattern: _Pattern, tokens: Sequence[str], start: int) -> bool:
    if start < 0 or start + len(pattern) > len(tokens):
        return False
    for place, allowed in enumerate(pattern, start):
        if tokens[place] not in allowed and ("*" not in allowed or tokens[place] == "."):
            return False
    return True


@functools.cache
def _lexicon() -> _Lexicon:
    file = resources.files("irg_bench.compare.analysis") / "lexicon.toml"
    sections = tomllib.loads(file.read_text(encoding="utf-8"))
    exceptions = {
        word: [(_pattern(text.replace("_", word)), text.split().index("_")) for text in texts]
        for word, texts in sections.pop("unless").items()
    }
    derived: dict[str, str] = {}
    listed: dict[str, str] = {}
    phrases = defaultdict(list)
    for kind, section in sections.items():
        listed |= dict.fromkeys(section.get("words", "").split(), kind)
        for part, endings in _ENDINGS.items():
            for lemma in section.get(part, "").split():
                listed[lemma] = kind
                derived |= {form: kind for ending in endings for form in _forms(lemma, ending)}
        for pattern in map(_pattern, section["phrases"]):
            for word in pattern[0]:
                phrases[word].append((pattern, kind))
    for own in phrases.values():
        own.sort(key=lambda entry: -len(entry[0]))
    return _Lexicon(derived | listed, dict(phrases), exceptions)


def _pattern(text: str) -> _Pattern:
    return tuple(frozenset(place.split("|")) for place in text.split())


def _forms(lemma: str, ending: str) -> list[str]:
    """English spelling, generously: a form that is no word is never met."""
    if re.search("[^aeiou]y$", lemma) and not ending.startswith("i"):
        return [lemma[:-1] + ("ies" if ending == "s" else "i" + ending)]
    if ending == "s":
        return [lemma + ("es" if re.search("(s|x|sh|ch)$", lemma) else "s")]
    if lemma.endswith("e"):
        return [lemma[:-1] + ending]
    return [lemma + ending, lemma + lemma[-1] + ending]
