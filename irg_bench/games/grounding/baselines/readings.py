"""What one phrase says, and of which part. An ambiguous phrase gives None."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from irg_bench.games.grounding.baselines.grammar import FILLERS, HAVING, NEGATIONS, Phrase
from irg_bench.games.grounding.vocabulary import ANY, Context, Subject, Trait

# The trait of wordings that look plain and are not.
_UNSURE = "unsure"
_NEW_CLAUSE = HAVING | {"it", "target", "is", "does"}


@dataclass(frozen=True)
class Reading:
    subject: Subject
    traits: frozenset[Trait]
    #: It names a part and says nothing of it.
    bare: bool = False
    #: It ends in a comparison that was not understood, and is read without it.
    cut: bool = False
    #: Its words are known, and can be taken in two ways.
    unsure: bool = False

    @property
    def empty(self) -> bool:
        """It only names a part that every candidate has."""
        return self.bare and not any(attribute.optional for attribute, _ in self.traits)


def read_phrase(
    context: Context, phrase: Phrase, earlier: Sequence[Subject], later: Sequence[Phrase]
) -> Reading | None:
    """`earlier` is what the talk was last about, and `later` the rest of the sentence."""
    # "A triangle with a flat base" need not be about the part that is called the base.
    if phrase.join == "with" and any(r.unsure for r in _readings(context, phrase, earlier)):
        return None
    own = _readings(context, phrase, context.named(phrase.words))
    if telling := [reading for reading in own if reading.traits and not reading.empty]:
        return _agreed(telling)
    if own and phrase.join in ("", "and", "or"):
        return _agreed(_readings(context, phrase, [context.whole]) or own)
    return _by_neighbours(context, phrase, earlier, later) or _agreed(own)


def read_of(context: Context, phrase: Phrase, subjects: Sequence[Subject]) -> Reading | None:
    return _agreed(_readings(context, phrase, subjects))


def new_clause(phrase: Phrase) -> bool:
    """Whether it has a verb of its own, and so need not go on about the last part."""
    if phrase.has({"they"}) or (phrase.join == "that" and not phrase.has(HAVING)):
        return False
    return phrase.has(_NEW_CLAUSE)


def split_at_part(context: Context, phrase: Phrase) -> tuple[list[str], list[str]] | None:
    """What it says before the part that it names, and after."""
    for subject in context.named(phrase.words):
        terms = [term for term in subject.terms(phrase.words) if term not in FILLERS]
        if places := [n for n, term in enumerate(terms) if term in subject.names]:
            before, after = terms[: places[0]], terms[places[-1] + 1 :]
            return [term for term in before if term not in context.names], after
    return None


def _by_neighbours(
    context: Context, phrase: Phrase, earlier: Sequence[Subject], later: Sequence[Phrase]
) -> Reading | None:
    fresh = new_clause(phrase) or phrase.has(context.names)
    behind = [] if phrase.has(context.names) else _readings(context, phrase, earlier)
    ahead = _readings(context, phrase, _part_ahead(context, later))
    if behind and not fresh and not (ahead and phrase.join in (",", "and")):
        return _agreed(behind)
    if ahead and later[0].join == "or":
        return _agreed(ahead)
    alone = fresh or not phrase.join or phrase.has(context.things | context.states)
    found = behind + ahead + _readings(context, phrase, [context.whole] * alone)
    # In "does it have a bow, and is it blue?", only the bow could be.
    return _agreed([reading for reading in found if _possible(reading)] or found)


def _part_ahead(context: Context, later: Sequence[Phrase]) -> list[Subject]:
    """The part that ends a list of adjectives, as in "long, floppy ears"."""
    for phrase in later:
        if phrase.join not in (",", "and", "or") or new_clause(phrase) or phrase.has(context.names):
            break
        if around := split_at_part(context, phrase):
            return context.named(phrase.words) if around[0] else []
    return []


def _readings(context: Context, phrase: Phrase, subjects: Iterable[Subject]) -> list[Reading]:
    found = (_reading(context, phrase, s) or _uncompared(context, phrase, s) for s in subjects)
    return [reading for reading in found if reading]


def _reading(context: Context, phrase: Phrase, subject: Subject) -> Reading | None:
    terms = set(subject.terms(phrase.words))
    meanings = [subject.meanings[term] for term in terms if term in subject.meanings]
    traits = frozenset(trait for meaning in meanings for trait in meaning)
    if terms - subject.known - FILLERS - NEGATIONS - context.names:
        return None
    if any(len(meaning) > 1 for meaning in meanings) or any(t == _UNSURE for _, t in traits):
        return Reading(subject, frozenset(), unsure=True)
    named = subject is not context.whole and bool(terms & subject.names)
    if not traits:
        bare = named and not terms & subject.idle - FILLERS
        return Reading(subject, frozenset((a, ANY) for a in subject.attributes[:bare]), bare)
    if named and subject.attributes[0].optional:
        traits |= {(subject.attributes[0], ANY)}
    attributes = {attribute for attribute, _ in traits}
    # Neither "green apples" nor "does it have any red?" is about the colour of the whole.
    if phrase.has(context.things) and len(attributes & {*subject.attributes}) > 1:
        return None
    colours = [attribute for attribute in attributes if "colour" in attribute.topics]
    if subject is context.whole and colours and phrase.has(HAVING):
        return Reading(subject, traits) if terms & colours[0].topics else None
    return Reading(subject, traits)


def _uncompared(context: Context, phrase: Phrase, subject: Subject) -> Reading | None:
    """Of "short legs like a corgi", the short legs."""
    if "like" not in phrase.words:
        return None
    place = phrase.words.index("like")
    before = Phrase(phrase.join, phrase.words[:place])
    if before.has({"look", "looks", "shaped"}) or context.named(phrase.words[place:]):
        return None
    found = _reading(context, before, subject)
    telling = found and any(trait != ANY for _, trait in found.traits)
    return replace(found, cut=True) if found and telling else None


def _possible(reading: Reading) -> bool:
    return all(
        any(trait in value.firm | value.debatable for value in attribute.values.values())
        for attribute, trait in reading.traits
    )


def _agreed(readings: Sequence[Reading]) -> Reading | None:
    readings = [reading for reading in readings if not reading.cut] or readings
    said = {frozenset(t for t in r.traits if t[1] != ANY) or r.traits for r in readings}
    return readings[0] if len(said) == 1 else None
