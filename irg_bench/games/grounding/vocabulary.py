"""The attributes of the generated contexts, and what plain English says about them.

A statement is true, false or unknown of a candidate. One word that is not understood makes its
clause unknown, so the scripted director says Unclear and never guesses.
"""

import functools
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

_WHOLE, _ABSENT, _ANY = "it", "none", "any"
_ARTICLES = frozenset({"a", "an", "the", "its", "your", "their", "any", "some"})
_NEGATIONS = frozenset({"no", "not", "without", "lack", "lacks", "lacking", "missing"})
_JOINS = frozenset({"and", "with", "but", ",", ".", ";", "?", "!"})
_FILLERS = frozenset(
    re.findall(
        r"\w+",
        """is are does do has have having there it they that this which whose target one object
        item s of in on at to toward towards for as like look looks appear appears be being
        mostly mainly primarily predominantly overall visible also wear wears wearing feature
        features include includes show shows can could you tell me if whether please ok okay
        current either""",
    )
)
_LONGEST = 4

Truth: TypeAlias = bool | None
Values: TypeAlias = Mapping[str, str]


@dataclass(frozen=True)
class Attribute:
    name: str
    parts: frozenset[str]
    topics: frozenset[str]
    #: By value: what follows "it has".
    phrases: Mapping[str, str]
    traits: Mapping[str, frozenset[str]]
    #: The trait that each word stands for.
    words: Mapping[str, str]


@dataclass(frozen=True)
class _Claim:
    """That these attributes all have these traits, or with `negated` that they do not."""

    traits: tuple[tuple[Attribute, str], ...]
    negated: bool

    def holds(self, values: Values) -> Truth:
        held = [(a.traits.get(values.get(a.name, "")), trait) for a, trait in self.traits]
        truth = _all(None if traits is None else trait in traits for traits, trait in held)
        return truth if truth is None else truth != self.negated


@dataclass(frozen=True)
class Statement:
    #: Every clause must hold, and a clause holds if one of its claims does. None is unread.
    clauses: tuple[tuple[_Claim | None, ...], ...]

    def truths(self, values: Values) -> list[Truth]:
        return [_any(c.holds(values) if c else None for c in clause) for clause in self.clauses]

    def holds(self, values: Values) -> Truth:
        return _all(self.truths(values)) if self.clauses else None


@dataclass(frozen=True, eq=False)
class Context:
    noun: str
    names: frozenset[str]
    attributes: tuple[Attribute, ...]

    def phrases(self, values: Values, only: Iterable[Attribute] | None = None) -> str:
        """Such as "a brown body, a round bowl shape and no bow"."""
        attributes = self.attributes if only is None else only
        said = [p for a in attributes if (p := a.phrases.get(values.get(a.name, "")))]
        return " and ".join(filter(None, [", ".join(said[:-1]), *said[-1:]]))

    def describe(self, values: Values) -> str:
        return f"A {self.noun} with {self.phrases(values)}."

    def read(self, text: str) -> Statement:
        return _read(self, text)

    def asked_about(self, text: str) -> list[Attribute]:
        """The attributes that a question touches, whether or not all of it is understood."""
        found = []
        for clause in _split(self.terms(text), _JOINS):
            words = set(clause) - _FILLERS
            named = [a for a in self.attributes if a.parts & words]
            among = named or [a for a in self.attributes if _WHOLE in a.parts]
            found += [a for a in among if words & {*a.topics, *a.words}] or named
            found += [a for a in named if _WHOLE not in a.parts]
        return [attribute for attribute in self.attributes if attribute in found]

    def terms(self, text: str) -> Iterator[str]:
        """Its words, with the longest known phrases kept together."""
        text = re.sub(r"n[’']t\b", " not", text.lower())
        words = [w for w in re.findall(r"[^\W_]+|[,.;?!]", text) if w not in _ARTICLES]
        while words:
            sizes = range(_LONGEST, 1, -1)
            size = next((n for n in sizes if " ".join(words[:n]) in self._known), 1)
            yield " ".join(words[:size])
            del words[:size]

    @functools.cached_property
    def _known(self) -> frozenset[str]:
        return frozenset(word for a in self.attributes for word in (*a.parts, *a.words))


@functools.cache
def contexts() -> dict[str, Context]:
    tables = tomllib.loads(Path(__file__).with_name("contexts.toml").read_text(encoding="utf-8"))
    return {
        name: Context(
            table["noun"],
            _listed(table["names"]),
            tuple(_attribute(*entry) for entry in table["attributes"].items()),
        )
        for name, table in tables.items()
    }


def _attribute(name: str, table: Mapping[str, Any]) -> Attribute:
    values = table["values"].items()
    return Attribute(
        name,
        _listed(table["parts"]),
        _listed(table.get("topics", "")),
        {value: phrase for value, (phrase, _) in values},
        {
            value: frozenset([] if traits == _ABSENT else [_ANY, *traits.split()])
            for value, (_, traits) in values
        },
        {word: trait for trait, words in table["words"].items() for word in _listed(words)},
    )


def _listed(words: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, words.split(","))))


@functools.lru_cache(maxsize=4096)
def _read(context: Context, text: str) -> Statement:
    clauses = []
    earlier: list[Attribute] = []
    for clause in _split(context.terms(text), _JOINS):
        options = _split(clause, {"or"})
        # In "a red or blue bow" and "are the ears up or down", one part serves both.
        shared = next(filter(None, (_named(context, option) for option in options)), [])
        claims = [_claim(context, option, shared, earlier) for option in options]
        earlier = shared or earlier
        if len(options) > 1 and _NEGATIONS & set(clause):  # "no bow or handle" has two readings
            clauses.append((None,))
        elif claims := [claim for claim in claims if claim is None or claim.traits]:
            clauses.append(tuple(claims))
    return Statement(tuple(clauses))


def _named(context: Context, terms: Sequence[str]) -> list[Attribute]:
    """The attributes of the part that these terms are about."""
    named = [[a for a in context.attributes if term in a.parts] for term in terms if term != _WHOLE]
    for group in filter(None, named):
        # Every other part named must be a trait of this one: "side handles", "a handle on top".
        own = {word for a in group for word in (*a.parts, *a.words)}
        if all(
            term in own
            for term in terms
            if any(term in a.parts - {_WHOLE} for a in context.attributes)
        ):
            return group
    return []


def _claim(
    context: Context, terms: Sequence[str], shared: list[Attribute], earlier: list[Attribute]
) -> _Claim | None:
    named = _named(context, terms)
    whole = [a for a in context.attributes if _WHOLE in a.parts]
    among = named or shared or whole
    neutral = {*_FILLERS, *_NEGATIONS, *context.names}
    neutral.update(word for a in among for word in (*a.parts, *a.topics))
    traits = []
    for place, term in enumerate(terms):
        meanings = [(a, a.words[term]) for a in among if term in a.words]
        if not named and not shared:
            # "Is the handle tall and arched?" goes on about the handle.
            carried = [(a, a.words[term]) for a in earlier if term in a.words and a not in whole]
            meanings += carried
        if term == "one" and {"this", "that", "it", "target"} & set(
            terms[max(place - 1, 0) : place]
        ):
            continue
        if len(meanings) > 1 or (not meanings and term not in neutral):
            return None
        traits += meanings
    negations = [term for term in terms if term in _NEGATIONS]
    if named and not traits:
        if any(term in a.topics for a in named for term in terms):
            return None
        traits = [(named[0], _ANY)]
    if len(negations) > 1 or (negations and not traits):
        return None
    return _Claim(tuple(traits), bool(negations))


def _split(terms: Iterable[str], at: Iterable[str]) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for term in terms:
        if term == "without" and "with" in at:
            groups.append([])
        if term in at:
            groups.append([])
        else:
            groups[-1].append(term)
    return [group for group in groups if group]


def _all(truths: Iterable[Truth]) -> Truth:
    found = set(truths)
    return False if False in found else None if None in found else True


def _any(truths: Iterable[Truth]) -> Truth:
    found = set(truths)
    return True if True in found else None if None in found else False
