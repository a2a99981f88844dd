"""What plain English says about a generated candidate, for the scripted players.

A statement is true, false or unknown. A word that is not understood, or a second reading, makes its
phrase unknown, so the scripted director says Unclear and does not guess.
"""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from irg_bench.games.grounding.baselines.claims import (
    UNKNOWN,
    AllOf,
    Claim,
    Has,
    all_of,
    any_of,
    conjuncts,
    leaves,
)
from irg_bench.games.grounding.baselines.grammar import (
    ASKING,
    FILLERS,
    HAVING,
    NEGATIONS,
    Phrase,
    phrases,
    utterance,
    words_of,
)
from irg_bench.games.grounding.baselines.readings import (
    Reading,
    new_clause,
    read_of,
    read_phrase,
    split_at_part,
)
from irg_bench.games.grounding.vocabulary import ANY, Attribute, Context, Subject

# No question has more, and each phrase looks at those after it.
_MOST_PHRASES = 20
_VERBS = HAVING | NEGATIONS


@dataclass(frozen=True)
class _Said:
    phrase: Phrase
    claim: Claim

    @property
    def attributes(self) -> set[Attribute]:
        return {leaf.attribute for leaf in leaves(self.claim)}


@functools.lru_cache(maxsize=4096)
def read(context: Context, text: str) -> AllOf:
    """Its questions, if it has any, and otherwise all of it."""
    said = utterance(text)
    earlier = context.named(context.reworded(words_of(said.lead)))
    claims = (_sentence(context, _phrases(context, s), earlier) for s in said.sentences)
    return AllOf(tuple(part for claim in claims for part in conjuncts(claim)))


def asked_about(context: Context, text: str) -> list[Attribute]:
    """The attributes that a question touches, whether or not all of it is understood."""
    found = {leaf.attribute for leaf in leaves(read(context, text))}
    if UNKNOWN in read(context, text).claims:
        said = utterance(text)
        for phrase in (p for sentence in said.sentences for p in _phrases(context, sentence)):
            found |= _touched(context, phrase.words)
        found = found or _touched(context, context.reworded(words_of(said.lead)))
    return [attribute for attribute in context.attributes if attribute in found]


def familiar(context: Context, text: str) -> bool:
    """Whether a question keeps to the words of the attributes it touches, so they answer it."""
    words = context.reworded(words_of(" ".join(utterance(text).sentences)))
    asked = set(asked_about(context, text))
    subjects = [s for s in (context.whole, *context.subjects) if asked.intersection(s.attributes)]
    own = (term.split() for subject in subjects for term in subject.known)
    return ASKING.union(FILLERS, NEGATIONS, ",()", context.names, *own).issuperset(words)


def _touched(context: Context, words: Sequence[str]) -> set[Attribute]:
    found = set()
    named = context.named(words)
    for subject in named or [context.whole]:
        terms = set(subject.terms(words))
        meant = {a for term in terms for a, _ in subject.meanings.get(term, ())}
        meant |= {a for a in subject.attributes if terms & a.topics}
        found |= meant or {*(subject.attributes if named else ())}
    return found


def _phrases(context: Context, sentence: str) -> list[Phrase]:
    return phrases(context.reworded(words_of(sentence)), context.names)


def _sentence(context: Context, parts: Sequence[Phrase], earlier: Sequence[Subject]) -> Claim:
    if len(parts) > _MOST_PHRASES:
        return UNKNOWN
    groups: list[list[_Said]] = []
    for said in _each_phrase(context, _shared_out(context, parts), earlier):
        if groups and said.phrase.join == "or":
            last = groups[-1]
            # Commas before an "or" list more options, as in "brown, green or grey".
            while last[0].phrase.join == "," and groups[1:] and not last[0].phrase.has(_VERBS):
                if groups[-2][-1].attributes != said.attributes:
                    return UNKNOWN
                last[:0] = groups.pop(-2)
            last.append(said)
        else:
            groups.append([said])
    for first, *rest in groups if len(groups) > 1 else ():
        # Only between like things is it plain how far an "or" reaches.
        unlike = (s.attributes != first.attributes or new_clause(s.phrase) for s in rest)
        if any(unlike) and not first.phrase.has(NEGATIONS):
            return UNKNOWN
    return all_of(_options(group) for group in groups)


def _shared_out(context: Context, parts: Sequence[Phrase]) -> list[Phrase]:
    """Gives two parts what is said once, as in "are the head and the body square?"."""
    shared = list(parts)
    for place, (first, second) in enumerate(itertools.pairwise(parts)):
        one, other = split_at_part(context, first), split_at_part(context, second)
        if second.join not in ("and", "or") or not one:
            continue
        if not any(one) and not first.has(_VERBS):
            more = " ".join(other[1]).split() if other and not other[0] else second.words
            shared[place] = replace(first, words=first.words + more)
        elif other and not any(other) and not one[1]:
            reading = read_of(context, second, context.named(second.words))
            if reading and reading.empty:
                shared[place + 1] = replace(second, words=" ".join(one[0]).split() + second.words)
    return shared


def _each_phrase(
    context: Context, parts: Sequence[Phrase], earlier: Sequence[Subject]
) -> Iterator[_Said]:
    owned = denied = False
    for place, phrase in enumerate(parts):
        later = parts[place + 1 :]
        if owned:
            reading = read_of(context, phrase, earlier)
        else:
            reading = read_phrase(context, phrase, earlier, later)
        claim = _claim(phrase, reading)
        if place and phrase.join == "with" and parts[place - 1].has(context.things):
            # "Bread with diagonal lines" may not be about the weave.
            looks = (leaf.attribute in context.whole.attributes for leaf in leaves(claim))
            claim = UNKNOWN if any(looks) and not phrase.has(context.things) else claim
        goes_on = not (new_clause(phrase) or phrase.has(NEGATIONS))
        if denied and goes_on and phrase.join in (",", "and"):
            claim = UNKNOWN  # "Does it lack a bow and a handle?" may deny one or both.
        # A plain "no bow" is complete. "No tall, arched handle" is not.
        complete = phrase.has({"no"}) and (
            context.named(phrase.words) or phrase.has(context.things)
        )
        denied = phrase.has(NEGATIONS) and not complete

        earlier = _now_about(context, phrase, reading)
        leads_on = bool(later) and later[0].join in ("with", "that")
        asked_of = leads_on and phrase.words[:1] in (["does"], ["do"]) and not phrase.has(HAVING)
        mere_name = bool(reading and reading.empty)
        # "Does the tail have stripes?" is not about the coat.
        whole = any(subject is context.whole or "body" in subject.names for subject in earlier)
        owned = leads_on and (asked_of or mere_name) and not whole
        if asked_of and not (reading and reading.bare):
            claim = all_of(replace(leaf, assumed=True) for leaf in leaves(claim))
        if mere_name and not (len(parts) == 1 and phrase.has(HAVING)):
            claim = UNKNOWN
        claims = [claim] * (not (mere_name and leads_on) and not _dispensable(phrase, reading))
        if phrase.aside:
            aside = phrases(phrase.aside, context.names, "(")
            about = [reading.subject] if reading else []
            glossed = _sentence(context, aside, about)
            claims += [glossed] * (glossed != UNKNOWN or not _dispensable(aside[0], None))
        if claims:
            yield _Said(phrase, all_of(claims))


def _dispensable(phrase: Phrase, reading: Reading | None) -> bool:
    """An unread "like a corgi" only says again what came before."""
    return bool(phrase.join) and not reading and phrase.words[:1] == ["like"]


def _now_about(context: Context, phrase: Phrase, reading: Reading | None) -> list[Subject]:
    if phrase.has(context.things) and not (reading and reading.subject is not context.whole):
        return []
    if reading:
        return [reading.subject]
    of_the_whole = phrase.words[1:2] in (["it"], ["target"]) and not phrase.has(HAVING)
    return context.named(phrase.words) or [context.whole] * of_the_whole


def _claim(phrase: Phrase, reading: Reading | None) -> Claim:
    if not reading or not reading.traits:
        return UNKNOWN
    claims = [
        Has(
            attribute,
            frozenset(trait for owner, trait in reading.traits if owner is attribute),
            loose=None if reading.cut else False,
        )
        for attribute in {attribute for attribute, _ in reading.traits}
    ]
    negations = sum(word in NEGATIONS for word in phrase.words)
    if negations == 1 and len(claims) == 1 and all_of(claims) != UNKNOWN:
        denial = replace(claims[0], negated=True)
        return denial if denial.fits() else UNKNOWN
    return UNKNOWN if negations else all_of(claims)


def _options(group: Sequence[_Said]) -> Claim:
    first, *rest = group
    if not rest:
        return first.claim
    if not first.phrase.has(NEGATIONS):
        unsure = any(_may_carry(a, b) for a, b in itertools.permutations(group, 2))
        return UNKNOWN if unsure else any_of([said.claim for said in group])
    # "No spots or stripes" denies both, but "no collar or a blue one" does not.
    denials = [first.claim]
    for said in rest:
        claim = said.claim
        if not isinstance(claim, Has) or claim.negated or new_clause(said.phrase):
            return UNKNOWN
        if claim.traits != {ANY} and first.claim == Has(claim.attribute, frozenset({ANY}), True):
            return UNKNOWN
        denials.append(replace(claim, negated=True))
    return all_of(denials)


def _may_carry(rich: _Said, poor: _Said) -> bool:
    """In "on the left pointing up or down", "left" may or may not hold for both options."""
    if len(leaves(rich.claim)) > len(leaves(poor.claim)) and poor.attributes & rich.attributes:
        return True
    for one, other in itertools.product(leaves(rich.claim), leaves(poor.claim)):
        if one.attribute is other.attribute and len(one.traits) > len(other.traits):
            joined = (replace(other, traits=other.traits | {trait}) for trait in one.traits)
            if any(set() < claim.fits() < other.fits() for claim in joined):
                return True
    return False
