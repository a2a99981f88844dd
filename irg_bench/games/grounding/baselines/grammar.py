"""English that is the same in every context: a question's frame, and where its phrases part."""

import itertools
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATIONS = _set("no not without lack lacks lacking missing")
HAVING = _set(
    """has have having with there got wear wears wearing include includes including feature features
    featuring show shows showing contain contains containing hold holds holding carry carries
    carrying filled"""
)
_RELATIVES = _set("that which whose where")
FILLERS = (HAVING | _RELATIVES) | _set(
    """is are does do it they this target object item s of in on at to toward towards for
    as like look looks appear appears seem seems be being mostly mainly primarily predominantly
    overall visible visibly present also if so whether please ok okay now currently either both
    clearly distinct noticeable prominent actually simple kind type sort style located positioned
    placed situated drawn depicted shown yours itself entirely completely exactly roughly"""
)
#: What an open question may hold besides a context's own words.
ASKING = _set(
    """what which how where describe about can could would you me tell give specify more detail
    details exact specific specifically many number them and or way direction position
    orientation location relative appearance anything"""
)

_LEADING = FILLERS | NEGATIONS | {"what"}
_ARTICLES = _set("a an the its your their any some")
_JOINS = {",": ",", "and": "and", "but": "and", "plus": "and", "while": "and", "or": "or"}
_VERB = r"(?:is|are|does|do|has|have|can|could|would|what|which|how|where)\b"
_NTH = r"(?:next|current|new|final|first|second|third|\d+(?:st|nd|rd|th)|[a-z]{3,7}th)"
_REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in {
        r"[*_`\"“”]": "",
        r"’": "'",
        r"\[": "(",
        r"\]": ")",
        r"[—–]| -+ ": ", ",
        r"\bi\.e\.,?": "",
        r"\(\s?(?:e\.g\.|for example|such as)[^()]*\)": "",
        r"\(?\b(?:answer )?yes(?:/| or )no\b\)?:?": "",
        # A tag asks for agreement and says nothing itself.
        r"[,;.] ?(?:(?:is (?:that|this|it)|am i) (?:correct|true)|(?:is that|is this|am i) right"
        r"|right|correct|yes|no|true|ok|okay|(?:is|are|does|do|has)(?:n't)? (?:it|they|there))"
        r" ?\?|,? or not ?\?": "?",
        r"\b(?:(?:can|could) you (?:please )?)?(?:tell me|confirm|say) (?:if|whether|that)\b": "is",
        r"\b(?:can|do) you see\b": "is there",
        r"\b(?:is it (?:true|correct)|would you say)(?: that)?\b": "is",
        rf"\b{_NTH} target\b|\btarget (?:number )?#?\d+\b|\btarget (?:image|picture)\b": "target",
        r"\b(?:the|this|your)(?: target)? shape (?=ha(?:s|ve)\b)": "it ",
        r"\b(?:next|current) (?=one\b|basket|dog|figure|tangram)": "this ",
        r"\b(?:the|this|that) one\b(?! handle)": "target",
        r"\b(it|target|basket|dog|figure) (?:one of|among) (?:the|those)\b": r"\1",
        r"\b(?:of|in) (?:the|your) (?:image|picture|frame|drawing)\b": "",
        r"\b(?:as (?:seen|viewed) )?from (?:the viewer's|your|my|our) "
        r"(?:perspective|point of view|view)\b|\b(?:viewer's|our|my)(?= left| right)": "",
        r"\bof any (?:kind|type|sort|colou?r)\b|\bat all\b": "",
        # What is set against a trait only says it again, and "not the bread" says what is meant.
        r"\b(?:rather than|instead of|as opposed to|versus|vs\b\.?)"
        r"(?:(?! and | with |, (?:and|with|is|does) )[^()?.;])*": "",
        r"(?<=[,(]) ?not the \w+(?=[),?])": "",
        r"\( ?\)": "",
        r"\b(?:just )?to (?:confirm|clarify|check|be sure)\b": "",
        r"\b(?:similar to|resembling|resembles?)\b": "like",
        r"\b(?:made|composed|consists?|consisting|formed) (?:up )?(?:of|from|by)\b": "of",
        r"\b(?:a colou?r |something |anything )?other than\b|\bfree (?:of|from)\b": "not",
        r"\b(\w+)-free\b": r"no \1",
        r"\b(?:than|compared (?:to|with)) (?:most of )?(?:the )?(?:others|rest)\b": "",
        r"\bone or (?:more|two)\b|\bat least one\b": "",
        r"\( ?(or\b[^()]*)\)": r" \1",
        r"\band/or\b|/|\bnor\b": " or ",
        r"\bneither\b": "no",
        r"&|\bas well as\b": " and ",
        r"-like\b": "",
        r"\bnon-": "not ",
        # In "the green one", but not in "one apple", the word counts nothing.
        r"\bones\b|\bone(?= ?[?,.()]|$| (?:with|without|that|which|whose|has|have|is|\w+ing)\b)": (
            "item"
        ),
    }.items()
]


@dataclass(frozen=True)
class Utterance:
    #: What is said before the first question, such as "Two of them have bows."
    lead: str
    #: Its questions, or all its sentences if it has none.
    sentences: tuple[str, ...]


@dataclass
class Phrase:
    #: What ties it to the phrase before: "," "and" "or" "with" "that", or "(" inside brackets.
    join: str
    words: list[str] = field(default_factory=list)
    #: The words in brackets within it.
    aside: list[str] = field(default_factory=list)

    def has(self, words: Collection[str]) -> bool:
        return any(word in words for word in self.words)


def utterance(text: str) -> Utterance:
    text = " ".join(text.lower().split())
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text)
    sentences = [s.strip() for s in re.split(r"(?<=[.!?])", text) if any(map(str.isalnum, s))]
    if not (questions := [s for s in sentences if s.endswith("?")]):
        return Utterance("", tuple(sentences))
    lead = sentences[: sentences.index(questions[0])]
    # In "Of the two with bows, is it green?", only the end is asked.
    if found := re.match(rf"(?!{_VERB})(.*?)[,:;] *(?:and |but |so )?(?={_VERB})", questions[0]):
        lead.append(found[1])
        questions[0] = questions[0][found.end() :]
    return Utterance(" ".join(lead), tuple(questions))


def words_of(text: str) -> list[str]:
    text = re.sub("[:;]", ",", text.replace("n't", " not"))
    return [word for word in re.findall(r"[^\W_]+|[,()]", text) if word not in _ARTICLES]


def phrases(words: Iterable[str], names: Collection[str], join: str = "") -> list[Phrase]:
    """Each is about one thing. `names` are what the whole object is called."""
    found, rest = [Phrase(join)], iter(words)
    for word in rest:
        last = found[-1]
        begun = any(w not in _LEADING and w not in names for w in last.words)
        if word == "(":
            inside = itertools.takewhile(lambda w: w != ")", rest)
            last.aside += [","] * bool(last.aside) + [w for w in inside if w != "("]
        elif word in _JOINS:
            if begun or (last.words and word != ","):
                found.append(Phrase(_JOINS[word]))
            elif word != "," and len(found) > 1:
                last.join = _JOINS[word]
        elif begun and word in _RELATIVES:
            found.append(Phrase("that", [word]))
        elif begun and word != "there" and (word in HAVING or word in NEGATIONS):
            found.append(Phrase("with", [word]))
        elif word != ")":
            last.words.append(word)
    if len(found) > 1 and not found[-1].aside and FILLERS.issuperset(found[-1].words):
        found.pop()
    return found
