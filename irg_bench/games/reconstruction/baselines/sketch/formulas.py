"""Turns a written formula such as 2(x - 1)² + 3 into values. Nothing is ever executed."""

import re
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

Values: TypeAlias = np.typing.NDArray[np.float64]

_FUNCTIONS: dict[str, Callable[[Values], Values]] = {
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "exp": np.exp, "sqrt": np.sqrt, "√": np.sqrt,
    "abs": np.abs, "ln": np.log, "log₂": np.log2, "log2": np.log2, "log": np.log10,
}  # fmt: skip
_CONSTANTS = {"e": np.e, "pi": np.pi, "π": np.pi}
_TOKEN = re.compile(
    rf" ?({'|'.join(_FUNCTIONS)}|[0-9]{{1,9}}(?:\.[0-9]{{1,9}})?|(?:x|e|pi)(?![a-z])|[-+*/^()|π])"
)
_SPELLING = str.maketrans(
    {"²": "^2 ", "³": "^3 ", "⁴": "^4 ", "×": "*", "·": "*", "{": "(", "}": ")"}
)


def evaluate(text: str, x: Values) -> Values | None:
    """The values of the formula with which `text` starts, or None if it starts with none."""
    text, tokens, at = re.sub(" +", " ", text[:100].translate(_SPELLING)), [], 0
    while match := _TOKEN.match(text, at):
        tokens.append(match[1])
        at = match.end()
    while tokens and tokens[-1] in "(-+":
        tokens.pop()
    try:
        with np.errstate(all="ignore"):
            return _Parser(["", *reversed(tokens)], x).sum()
    except (ValueError, IndexError):
        return None


class _Parser:
    def __init__(self, stack: list[str], x: Values) -> None:
        self._stack, self._x, self._in_bars = stack, x, False

    def _take(self, *tokens: str) -> str:
        return self._stack.pop() if self._stack[-1] in tokens else ""

    def sum(self) -> Values:
        total = self._product()
        while sign := self._take("+", "-"):
            total = total + self._product() * (1 if sign == "+" else -1)
        return total

    def _product(self) -> Values:
        total = self._power()
        while self._stack[-1] not in ("", "+", "-", ")", "|" * self._in_bars):
            total = total / self._power() if self._take("*", "/") == "/" else total * self._power()
        return total

    def _power(self) -> Values:
        if self._take("-"):
            return -self._power()
        base = self._atom()
        return base ** self._power() if self._take("^") else base

    def _atom(self) -> Values:
        token = self._stack.pop()
        if token in _FUNCTIONS:
            return _FUNCTIONS[token](self._atom() if self._stack[-1] == "(" else self._product())
        if token in ("(", "|"):
            self._in_bars |= token == "|"
            inner = self.sum()
            self._take(")" if token == "(" else "|")
            self._in_bars &= token != "|"
            return inner if token == "(" else np.abs(inner)
        return (
            self._x
            if token == "x"
            else np.full_like(self._x, _CONSTANTS.get(token) or float(token))
        )
