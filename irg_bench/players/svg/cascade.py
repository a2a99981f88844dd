"""Works out which CSS declarations hold for an element, since resvg reads only simple sheets."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import cssselect2
import tinycss2

#: A property, its value, and whether it is !important.
Declaration = tuple[str, str, bool]

# Variables that each repeat the one before would otherwise double without end.
_LONGEST_VALUE = 20_000
_OUR_SCREEN = re.compile(
    r"(?:only|screen|all|and|\(prefers-[a-z-]+:(?:light|no-preference)\)|\(hover:hover\))*"
)


class Sheet:
    def __init__(self, css: str, missed: set[str]) -> None:
        self._matcher = cssselect2.Matcher()
        self._last_frames: dict[str, list[Declaration]] = {}
        self._missed = missed
        self._add(css)

    def declared(self, element: cssselect2.ElementWrapper) -> list[tuple[str, str]]:
        """Weakest first, so that a value which cannot be drawn leaves the one before it."""
        rules = (rule for *_, pseudo, rule in self._matcher.match(element) if not pseudo)
        found = [declaration for rule in rules for declaration in rule]
        found += self._declarations(element.etree_element.get("style", ""))
        # A shape that fades or grows in is drawn as it ends up.
        animation = " ".join(value for name, value, _ in found if name.startswith("animation"))
        words = re.findall(r"[\w-]+", animation)
        if {"forwards", "both"} & set(words):
            found += [last for word in words for last in self._last_frames.get(word, ())]
        return [(name, value) for name, value, _ in sorted(found, key=lambda one: one[2])]

    def _add(self, css: str | list[Any]) -> None:
        for rule in tinycss2.parse_stylesheet(css):
            if rule.type == "qualified-rule":
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:
                    continue  # as a browser does
                declarations = self._declarations(rule.content)
                for selector in selectors:
                    self._matcher.add_selector(selector, declarations)
            elif rule.type == "at-rule" and rule.content:
                self._add_group(rule.lower_at_keyword, _text(rule.prelude), rule.content)

    def _add_group(self, kind: str, condition: str, rules: list[Any]) -> None:
        if kind == "keyframes":
            for frame in tinycss2.parse_stylesheet(rules):
                if frame.type == "qualified-rule" and re.search("to|100%", _text(frame.prelude)):
                    self._last_frames[condition] = self._declarations(frame.content)
        elif kind == "media" and _OUR_SCREEN.fullmatch(condition.replace(" ", "")):
            self._add(rules)
        elif kind in ("layer", "supports") or (kind == "media" and "width" in condition):
            self._missed.add(f"@{kind} rules")

    def _declarations(self, css: str | list[Any]) -> list[Declaration]:
        found = []
        for item in tinycss2.parse_blocks_contents(css):
            if item.type == "declaration":
                name = item.name if item.name.startswith("--") else item.lower_name
                found.append((name, _text(item.value), item.important))
            elif item.type == "qualified-rule" and ":hover" not in _text(item.prelude):
                self._missed.add("nested CSS rules")
        return found


class Variables:
    """An element's custom properties, each resolved once."""

    def __init__(self, inherited: dict[str, str | None], own: Mapping[str, str]) -> None:
        self.values = {**inherited, **dict.fromkeys(own)} if own else inherited
        self._pending = dict(own)
        while self._pending:
            self._value(next(iter(self._pending)))

    def fill(self, value: str) -> str | None:
        """The value with no var() left, or None if one is undefined or refers to itself."""
        if "var(" not in value:
            return value
        try:
            filled = "".join(self._pieces(tinycss2.parse_component_value_list(value)))
        except LookupError:
            return None
        return filled.strip() if len(filled) <= _LONGEST_VALUE else None

    def _value(self, name: str) -> str | None:
        if name in self._pending:
            self.values[name] = self.fill(self._pending.pop(name))
        return self.values.get(name)

    def _pieces(self, tokens: Sequence[Any]) -> Iterator[str]:
        for token in tokens:
            if token.type != "function":
                yield token.serialize()
            elif token.lower_name != "var":
                yield from (f"{token.name}(", *self._pieces(token.arguments), ")")
            else:
                name, comma, fallback = _text(token.arguments).partition(",")
                value = self._value(name.strip())
                if value is None and (not comma or (value := self.fill(fallback)) is None):
                    raise LookupError(name)
                yield value


def _text(tokens: Sequence[Any]) -> str:
    return "".join(" " if t.type == "comment" else t.serialize() for t in tokens).strip()
