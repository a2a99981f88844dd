"""The generated contexts of `contexts.toml`: their attributes, and the words for them."""

import functools
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

#: The part that stands for the whole object, and the trait of every part that is there at all.
WHOLE, ANY = "it", "any"
_ABSENT = "none"
_ARTICLES = frozenset({"a", "an", "the", "its", "your", "their", "any", "some"})
_LONGEST_PHRASE = 4

#: A candidate: the value of each attribute, by name.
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


@dataclass(frozen=True, eq=False)
class Context:
    noun: str
    names: frozenset[str]
    things: frozenset[str]
    attributes: tuple[Attribute, ...]

    def phrases(self, values: Values, only: Iterable[Attribute] | None = None) -> str:
        """Such as "a brown body, a round bowl shape and no bow"."""
        attributes = self.attributes if only is None else only
        said = [p for a in attributes if (p := a.phrases.get(values.get(a.name, "")))]
        return " and ".join(filter(None, [", ".join(said[:-1]), *said[-1:]]))

    def describe(self, values: Values) -> str:
        return f"A {self.noun} with {self.phrases(values)}."

    def of_part(self, part: str) -> list[Attribute]:
        return [attribute for attribute in self.attributes if part in attribute.parts]

    def terms(self, text: str) -> Iterator[str]:
        """Its words and stops, with the longest known phrases kept together."""
        text = re.sub(r"\b(?:target|this|that) (?:#?\d+|one)\b", "target", text.lower())
        found = re.findall(r"[^\W_]+|[,.;?!]", re.sub(r"n[’']t\b", " not", text))
        words = [word for word in found if word not in _ARTICLES]
        while words:
            sizes = range(_LONGEST_PHRASE, 1, -1)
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
            _listed(table.get("things", "")),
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
            value: frozenset([] if traits == _ABSENT else [ANY, *traits.split()])
            for value, (_, traits) in values
        },
        {word: trait for trait, words in table["words"].items() for word in _listed(words)},
    )


def _listed(words: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, words.split(","))))
