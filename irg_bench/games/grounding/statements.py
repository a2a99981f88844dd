"""What plain English says about a generated candidate, for the scripted players.

A statement is true, false or unknown. One word that is not understood, or a second reading, makes
its clause unknown, so the scripted director says Unclear and does not guess.
"""

import functools
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from irg_bench.games.grounding.vocabulary import ANY, WHOLE, Attribute, Context, Values

Truth: TypeAlias = bool | None

_STOPS = frozenset(".;?!")
_JOINS = frozenset({"and", "with", "but", ","})
_NEGATIONS = frozenset({"no", "not", "without", "lack", "lacks", "lacking", "missing"})
_HAVING = frozenset({"has", "have", "there", "wear", "wears", "wearing", "include", "feature"})
_FILLERS = _HAVING | frozenset(
    re.findall(
        r"\w+",
        """is are does do having it they that this which whose target one object item s of in on
        at to toward towards for as like look looks appear appears be being mostly mainly primarily
        predominantly overall visible also features includes show shows can could you tell me if
        whether please ok okay so now current either""",
    )
)


@dataclass(frozen=True)
class _Claim:
    """That these attributes all have these traits, or with `negated` that they do not."""

    traits: tuple[tuple[Attribute, str], ...]
    negated: bool

    def holds(self, values: Values) -> Truth:
        held = [(a.traits.get(values.get(a.name, "")), trait) for a, trait in self.traits]
        truth = _all(None if traits is None else trait in traits for traits, trait in held)
        return truth if truth is None else truth != self.negated


#: It holds if one of its claims does. None is a claim that could not be read.
_Clause: TypeAlias = tuple[_Claim | None, ...]


@dataclass(frozen=True)
class Statement:
    clauses: tuple[_Clause, ...]

    def truths(self, values: Values) -> list[Truth]:
        return [_any(c.holds(values) if c else None for c in clause) for clause in self.clauses]

    def holds(self, values: Values) -> Truth:
        return _all(self.truths(values)) if self.clauses else None


@functools.lru_cache(maxsize=4096)
def read(context: Context, text: str) -> Statement:
    sentences = _split(context.terms(text), _STOPS)
    return Statement(tuple(c for terms in sentences for c in _clauses(context, terms) if c))


def asked_about(context: Context, text: str) -> list[Attribute]:
    """The attributes that a question touches, whether or not all of it is understood."""
    found = []
    for clause in _split(context.terms(text), _STOPS | _JOINS):
        words = set(clause) - _FILLERS
        named = [a for a in context.attributes if a.parts & words]
        among = named or context.of_part(WHOLE)
        found += [a for a in among if words & {*a.topics, *a.words}] or named
        found += [a for a in named if WHOLE not in a.parts]
    return [attribute for attribute in context.attributes if attribute in found]


def _clauses(context: Context, terms: Sequence[str]) -> Iterator[_Clause]:
    if "or" in terms:
        yield _alternatives(context, terms)
        return
    earlier: list[Attribute] = []
    denied = False
    for clause in _split(terms, _JOINS):
        part = _part_named(context, clause)
        # "Does it lack a bow and a handle?" may deny one or both.
        claim = None if denied else _claim(context, clause, part, earlier)
        if claim is None or claim.traits:
            yield (claim,)
        earlier = part or earlier
        denied = denied or bool(set(clause) & _NEGATIONS - {"no"})


def _alternatives(context: Context, terms: Sequence[str]) -> _Clause:
    if set(terms) & (_NEGATIONS | _JOINS) - {","}:
        return (None,)  # nothing says how far an "or" reaches past these
    options = _split(terms, {"or", ","})
    parts = [_part_named(context, option) for option in options]
    # In "a red or blue bow" and "are the ears up or down", one part serves all.
    shared = next(filter(None, parts), [])
    claims = (
        _claim(context, o, part or shared, []) for o, part in zip(options, parts, strict=True)
    )
    return tuple(claim for claim in claims if claim is None or claim.traits)


def _part_named(context: Context, terms: Sequence[str]) -> list[Attribute]:
    """The attributes of the part that these terms are about."""
    parts = [term for term in terms if term != WHOLE and context.of_part(term)]
    for attributes in map(context.of_part, parts):
        # Any other part must be a trait of this one, as in "side handles".
        if all(any(part in a.parts or part in a.words for a in attributes) for part in parts):
            return attributes
    return []


def _claim(
    context: Context, terms: Sequence[str], part: list[Attribute], earlier: list[Attribute]
) -> _Claim | None:
    among = part or context.of_part(WHOLE)
    topics = {topic for attribute in among for topic in attribute.topics}
    neutral = _FILLERS.union(_NEGATIONS, context.names, topics, *(a.parts for a in among))
    # "Is the handle tall and arched?" goes on about the handle.
    readable = among if part else among + [a for a in earlier if a not in among]
    # A phrase that was kept together for another part is read word by word.
    known = neutral.union(*(attribute.words for attribute in readable))
    terms = [word for term in terms for word in ([term] if term in known else term.split())]
    traits = []
    for term in terms:
        meanings = [(a, a.words[term]) for a in readable if term in a.words]
        if len(meanings) > 1 or not (meanings or term in neutral):
            return None
        traits += meanings
    words, negations = set(terms), sum(term in _NEGATIONS for term in terms)
    if part and not traits:
        if words & topics or not any(words & a.parts for a in part):
            return None
        traits = [(part[0], ANY)]
    if negations > 1 or (negations and not traits):
        return None
    # Neither "green apples" nor "does it have any red?" is about the colour of the whole.
    of_a_thing = words & context.things and len({a.name for a, _ in traits}) > 1
    of_anything = words & _HAVING and not (part or words & topics)
    if of_a_thing or (of_anything and any("colour" in a.topics for a, _ in traits)):
        return None
    return _Claim(tuple(traits), bool(negations))


def _split(terms: Iterable[str], at: Collection[str]) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for term in terms:
        if term in at or (term == "without" and "with" in at):
            groups.append([])
        if term not in at:
            groups[-1].append(term)
    return [group for group in groups if group]


def _all(truths: Iterable[Truth]) -> Truth:
    found = set(truths)
    return False if False in found else None if None in found else True


def _any(truths: Iterable[Truth]) -> Truth:
    found = set(truths)
    return True if True in found else None if None in found else False
