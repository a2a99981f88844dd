"""The generated contexts of `contexts.toml`: their attributes, and the words for them."""

import functools
import itertools
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

#: The part that stands for the whole object, and the trait of every part that is there at all.
WHOLE, ANY = "it", "any"
_ABSENT = "none"
_LONGEST_TERM = 8

#: A candidate: the value of each attribute, by name.
Values: TypeAlias = Mapping[str, str]


@dataclass(frozen=True)
class Value:
    """Its traits, as `contexts.toml` explains them."""

    firm: frozenset[str]
    loose: frozenset[str]
    debatable: frozenset[str]


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    parts: frozenset[str]
    topics: frozenset[str]
    idle: frozenset[str]
    #: By value: what follows "it has".
    phrases: Mapping[str, str]
    values: Mapping[str, Value]
    #: The trait that each word stands for: said of its own parts, and by part, of another.
    words: Mapping[str, str]
    of: Mapping[str, Mapping[str, str]]

    @property
    def optional(self) -> bool:
        return any(ANY not in value.firm for value in self.values.values())


Trait: TypeAlias = tuple[Attribute, str]


@dataclass(frozen=True, eq=False)
class Subject:
    """A part, or the whole object, with all that can be said of it."""

    attributes: tuple[Attribute, ...]
    names: frozenset[str]
    #: Its names, and those of the larger parts that it belongs to.
    places: frozenset[str]
    idle: frozenset[str]
    meanings: Mapping[str, frozenset[Trait]]

    def terms(self, words: Sequence[str]) -> Iterator[str]:
        """The words, with the longest known runs of them kept together."""
        start = 0
        while start < len(words):
            ends = range(min(len(words), start + _LONGEST_TERM), start + 1, -1)
            end = next((e for e in ends if " ".join(words[start:e]) in self.known), start + 1)
            yield " ".join(words[start:end])
            start = end

    @functools.cached_property
    def known(self) -> frozenset[str]:
        return self.places.union(self.idle, self.meanings)


@dataclass(frozen=True, eq=False)
class Context:
    noun: str
    names: frozenset[str]
    things: frozenset[str]
    states: frozenset[str]
    #: In order: a wording, and those that it replaces.
    same: tuple[tuple[str, frozenset[str]], ...]
    attributes: tuple[Attribute, ...]

    def phrases(self, values: Values, only: Iterable[Attribute] | None = None) -> str:
        """Such as "a brown body, a round bowl shape and no bow"."""
        attributes = self.attributes if only is None else only
        said = [p for a in attributes if (p := a.phrases.get(values.get(a.name, "")))]
        return " and ".join(filter(None, [", ".join(said[:-1]), *said[-1:]]))

    def describe(self, values: Values) -> str:
        return f"A {self.noun} with {self.phrases(values)}."

    def reworded(self, words: Sequence[str]) -> list[str]:
        text = " ".join(words)
        for wording, pattern in self._rewordings:
            text = pattern.sub(wording, text)
        return text.split()

    def named(self, words: Sequence[str]) -> list[Subject]:
        """The parts that these words name."""
        text = f" {' '.join(words)} "
        return [s for s in self.subjects if any(f" {n} " in text for n in s.names)]

    @functools.cached_property
    def whole(self) -> Subject:
        return self._subject({WHOLE})

    @functools.cached_property
    def subjects(self) -> tuple[Subject, ...]:
        """The parts. Names that have the same attributes are one part."""
        names = defaultdict(set)
        for part in sorted({part for a in self.attributes for part in a.parts} - {WHOLE}):
            names[self._of_part(part)].add(part)
        return tuple(map(self._subject, names.values()))

    def _of_part(self, part: str) -> tuple[Attribute, ...]:
        return tuple(attribute for attribute in self.attributes if part in attribute.parts)

    def _subject(self, names: set[str]) -> Subject:
        own = self._of_part(min(names))
        larger = {part for a in own for part in a.parts if {*own} <= {*self._of_part(part)}}
        meanings = defaultdict(set)
        for attribute in self.attributes:
            tables = [words for part, words in attribute.of.items() if part in names]
            for table in [attribute.words] * (attribute in own) + tables:
                for word, trait in table.items():
                    meanings[word].add((attribute, trait))
        return Subject(
            own,
            frozenset(names),
            frozenset(names if WHOLE in names else larger),
            frozenset(word for attribute in own for word in attribute.topics | attribute.idle),
            {word: frozenset(traits) for word, traits in meanings.items()},
        )

    @functools.cached_property
    def _rewordings(self) -> list[tuple[str, re.Pattern[str]]]:
        return [
            (wording, re.compile(rf"\b(?:{'|'.join(sorted(others, key=len, reverse=True))})\b"))
            for wording, others in self.same
        ]


@functools.cache
def contexts() -> dict[str, Context]:
    tables = tomllib.loads(Path(__file__).with_name("contexts.toml").read_text(encoding="utf-8"))
    return {
        name: Context(
            table["noun"],
            _listed(table["names"]),
            _listed(table.get("things", "")),
            _listed(table["states"]),
            tuple((wording, _listed(others)) for wording, others in table["same"]),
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
        _listed(table.get("idle", "")),
        {value: phrase for value, (phrase, _) in values},
        {value: _value(traits.split()) for value, (_, traits) in values},
        _by_word(table["words"]),
        {part: _by_word(words) for part, words in table.get("of", {}).items()},
    )


def _value(traits: Sequence[str]) -> Value:
    return Value(
        frozenset([*traits] if _ABSENT in traits else [ANY, *traits]),
        frozenset(trait.strip("()") for trait in traits if trait.startswith("(")),
        frozenset(trait.rstrip("?") for trait in traits if trait.endswith("?")),
    )


def _by_word(table: Mapping[str, str]) -> dict[str, str]:
    return {word: trait for trait, words in table.items() for word in _listed(words)}


def _listed(words: str) -> frozenset[str]:
    """Split at commas, with "{a|b} c" standing for "a c, b c"."""
    choices = ([p.split("|") for p in re.split("[{}]", entry)] for entry in words.split(","))
    spelled = ("".join(chosen) for entry in choices for chosen in itertools.product(*entry))
    return frozenset(filter(None, (" ".join(entry.split()) for entry in spelled)))
