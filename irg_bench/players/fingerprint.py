"""A hash of a callable's code and settings, so that a run never mixes two versions of a player."""

import ast
import contextlib
import dis
import functools
import hashlib
import inspect
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from importlib.machinery import PathFinder
from itertools import islice
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

from irg_bench.io.files import digest
from irg_bench.io.secrets import KEY_SHAPES
from irg_bench.players import effects
from irg_bench.players.effects import ALL, CELL, CONTAINERS, Effects, attributes

PREFIX = "code-"
ADVICE = (
    f"A version that starts with {PREFIX} is a hash of the player's code, which has changed (or "
    "Python's version has). If its replies cannot have changed, set the earlier version on the "
    f"function or object, as in describe.version = '{PREFIX}...', and the run resumes."
)

_CONSTANT = (str, bytes, int, float, complex, type(None), range, Enum, PurePath, re.Pattern)
_MOST_ITEMS, _MOST_IN_ALL = 10_000, 100_000
_INSTALLED = re.compile("(site|dist)-packages")
# A new key or address does not make another player. MODEL_KEY and EOS_TOKEN are not keys.
_CONNECTION = re.compile(
    r"(?<!model[-_])(?<!prompt[-_])(?<![be]os[-_])(?<!stop[-_])(?<![a-z])"
    r"((api)?key|token|secret|password|authorization|url|api_base|host|port)$",
    re.IGNORECASE,
)
_IN_TEXT = re.compile(rf"{KEY_SHAPES.pattern}|https?://[^/\s'\"]*")
#: Often kept beside a player's settings. They count only if its own code reads them.
_RUN_OPTIONS = {"limit", "out", "concurrency", "max_calls", "max_cost", "training"}
#: What counts in a library's object. The rest may be its connections and counters.
_SETTING = re.compile(r"_?(model(_name|_id)?|name_or_path|template|temperature)")


def version_of(function: Any) -> str:
    """Return the callable's `version` attribute if it has one, else a hash of its code."""
    for holder in (function, getattr(function, "__self__", None), getattr(function, "func", None)):
        version = getattr(holder, "version", None)
        if version is not None and not callable(version):
            return str(version)
    return code_hash(function)


def code_hash(function: Any) -> str:
    """Return a hash of the code and data that a callable uses, outside installed libraries.

    It leaves out comments, docstrings, keys, addresses, and whatever a call changes.
    """
    root = _package(inspect.unwrap(getattr(function, "func", function)))

    def is_own(thing: Any) -> bool:
        package = _package(thing)
        file = str(getattr(sys.modules.get(package), "__file__", ""))
        library = package in sys.stdlib_module_names or _INSTALLED.search(file)
        return package not in ("irg_bench", "builtins") and (package == root or not library)

    changes = Effects(function, is_own)
    names = set(changes.names)
    while True:  # Set-up code names more methods and attributes, which the next walk takes in.
        known, facts = len(names), _Walk(function, changes, names).facts
        if known == len(names):
            return PREFIX + digest(facts)[:12]


class _Walk:
    """Lists all that a callable reaches, in an order that is the same in every process."""

    def __init__(self, root: Any, changes: Effects, names: set[str]) -> None:
        self._effects, self._is_own, self._names = changes, changes.is_own, names
        self._queue, self._places, self._room = [root], {id(root): 0}, _MOST_IN_ALL
        self._globals_seen: set[tuple[int, str]] = set()
        self.facts = [list(self._describe(found)) for found in self._queue]  # the queue grows

    def _value(self, value: Any) -> Any:
        """A constant as text, and anything else as its place in the queue."""
        if isinstance(value, _CONSTANT):
            return ascii(_IN_TEXT.sub("", value) if isinstance(value, str) else value)
        if isinstance(value, tuple | frozenset):  # Equal ones may or may not be one object.
            return list(self._describe(value))
        if self._places.setdefault(id(value), len(self._queue)) == len(self._queue):
            self._queue.append(value)
        return self._places[id(value)]

    def _is_changed(self, owner: Any, key: Any = ALL) -> bool:
        return (id(owner), key) in self._effects.changed

    def _is_left_out(self, name: Any, value: Any) -> bool:
        if not isinstance(name, str):
            return False
        if name.lower() in _RUN_OPTIONS:
            return name not in self._effects.names
        return isinstance(value, str | int | None) and bool(_CONNECTION.search(name))

    def _parts(self, owner: Any, parts: Mapping[Any, Any]) -> Iterator[Any]:
        # Where this player keeps a tally, one that it never reads is likely another player's.
        tallies: tuple[type, ...] = ()
        if isinstance(owner, dict):
            tallies += (int, float) if id(owner) in self._effects.counting else ()
            tallies += (list,) if any(map(self._is_changed, parts.values())) else ()
        for name, value in parts.items():
            other = isinstance(value, tallies) and name not in self._names
            if not (other or self._is_changed(owner, name) or self._is_left_out(name, value)):
                yield self._value(name), self._value(value)

    def _describe(self, thing: Any) -> Iterator[Any]:
        if isinstance(thing, CodeType):
            self._names |= effects.names_in(thing)
            for step in effects.instructions(thing):
                constant = step.opcode in dis.hasconst
                argument = thing.co_consts[step.arg or 0] if constant else str(step.argval)
                yield step.opname, self._value(argument) if constant else argument
        elif isinstance(thing, FunctionType):
            yield from self._function(thing)
        elif isinstance(thing, functools.partial):
            yield self._value((thing.func, thing.args, dict(sorted(thing.keywords.items()))))
        elif isinstance(thing, MethodType):
            yield self._value((thing.__func__, thing.__self__))
        elif (inner := effects.wrapped(thing)) is not None:
            yield self._value(inner)
        elif isinstance(thing, type) and self._is_own(thing):
            members = {n: v for n, v in vars(thing).items() if n[:2] != "__" or callable(v)}
            used = {n: v for n, v in members.items() if not self._is_unused(thing, n, v)}
            yield self._value(thing.__bases__), list(self._parts(thing, used))
        elif isinstance(thing, ModuleType) and self._is_own(thing):
            yield from self._globals(vars(thing), sorted(self._names))
        elif isinstance(thing, type | ModuleType):
            yield thing.__name__
        else:
            yield self._value(type(thing))
            yield from self._contents(thing)
            yield from self._parts(thing, self._attributes(thing))

    def _contents(self, thing: Any) -> Iterator[Any]:
        if self._is_changed(thing):
            return
        if isinstance(thing, CONTAINERS):
            most = min(_MOST_ITEMS, max(self._room, 20))
            self._room -= min(most, len(thing))
            if len(thing) > most:
                yield len(thing)
            if isinstance(thing, dict):
                yield from self._parts(thing, dict(islice(thing.items(), most)))
            elif not isinstance(thing, set | frozenset):
                yield from map(self._value, islice(thing, most))
            elif len(thing) <= most:
                yield sorted(self._value(item) for item in thing if isinstance(item, _CONSTANT))
        elif _package(type(thing)) == "numpy" and getattr(thing, "dtype", object) != object:  # noqa: E721
            yield thing.shape, hashlib.sha256(thing.flat[:_MOST_ITEMS].tobytes()).hexdigest()

    def _attributes(self, thing: Any) -> dict[str, Any]:
        found, kind = attributes(thing), type(thing)
        if isinstance(thing, Namespace | SimpleNamespace):
            return {name: value for name, value in found.items() if name in self._names}
        if not self._is_own(kind):
            return {n: v for n, v in found.items() if _SETTING.fullmatch(n) and v is not None}
        # An attribute that only unused methods touch, such as another player's, does not count.
        others = {
            touched
            for base in filter(self._is_own, kind.__mro__)
            for name, member in vars(base).items()
            if isinstance(member, FunctionType) and name[:2] != "__"
            if self._is_unused(kind, name, member)
            for touched in member.__code__.co_names
        }
        return {n: v for n, v in found.items() if n in self._names or n not in others}

    def _is_unused(self, kind: type, name: str, member: Any) -> bool:
        is_method = isinstance(member, FunctionType) or effects.wrapped(member) is not None
        return is_method and not self._effects.may_call(kind, name, self._names)

    def _function(self, function: FunctionType) -> Iterator[Any]:
        code = function.__code__
        cells: dict[str, Any] = {}
        for name, cell in effects.cells_of(function).items():
            with contextlib.suppress(ValueError):  # not assigned yet
                cells |= {} if self._is_changed(cell, CELL) else {name: cell.cell_contents}
        if not self._is_own(function.__globals__):
            # It may be a library's decorator round the user's code.
            yield function.__name__, self._value(tuple(v for v in cells.values() if callable(v)))
            return
        read = {name: value for name, value in vars(function).items() if name in self._names}
        yield (
            self._value(code),
            [*self._parts(function, effects.defaults_of(function) | cells | read)],
        )
        yield from map(_source_of_import, effects.operands(code, "IMPORT_NAME"))
        yield from self._globals(function.__globals__, effects.operands(code, "LOAD_GLOBAL"))

    def _globals(self, scope: dict[str, Any], names: Iterable[str]) -> Iterator[Any]:
        for name in names:
            if (id(scope), name) in self._globals_seen or name[:2] == "__":
                continue
            self._globals_seen.add((id(scope), name))
            changed = self._is_changed(scope, name)
            if name in scope and not (changed or self._is_left_out(name, scope[name])):
                yield name, self._value(scope[name])
            if changed or self._is_opaque(scope.get(name)):
                # The source tells `model = load("a")` from `model = load("b")`.
                for node in _assigned(_source(scope.get("__file__")), name):
                    yield self._value(self._as_function(node, scope))

    def _is_opaque(self, value: Any, nested: bool = False) -> bool:
        """Whether it may hold settings that a walk does not see."""
        if isinstance(value, CONTAINERS):
            items = islice(value.values() if isinstance(value, dict) else value, 100)
            inside = () if nested else (self._is_opaque(item, nested=True) for item in items)
            return self._is_changed(value) or any(inside)
        return not isinstance(value, (*_CONSTANT, FunctionType, type, ModuleType, Namespace))

    def _as_function(self, expression: ast.expr, scope: dict[str, Any]) -> FunctionType | None:
        tree = ast.parse(f"lambda: ({ast.unparse(expression)})", mode="eval")
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            call.keywords = [k for k in call.keywords if not self._is_left_out(k.arg, None)]
        with contextlib.suppress(SyntaxError):
            codes = compile(tree, "", "eval").co_consts
            return FunctionType(next(c for c in codes if isinstance(c, CodeType)), scope)
        return None


def _package(thing: Any) -> str:
    """The top-level package of a module, of its globals, or of something defined in it."""
    scope = vars(thing) if isinstance(thing, ModuleType) else thing
    name = scope.get("__name__") if isinstance(scope, dict) else getattr(thing, "__module__", "")
    return str(name).partition(".")[0]


def _source_of_import(name: str) -> str:
    """A module of the user's that a function imports, and so may not be loaded yet."""
    spec = None if "." in name or name in sys.stdlib_module_names else PathFinder.find_spec(name)
    if not (spec and spec.origin) or _INSTALLED.search(spec.origin) or name == "irg_bench":
        return ""
    tree = ast.parse(ast.unparse(_parsed(_source(spec.origin))))
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):  # without its docstring
            body[:] = [
                n for n in body if not isinstance(n, ast.Expr) or type(n.value) is not ast.Constant
            ]
    return _IN_TEXT.sub("", ast.dump(tree))


def _source(file: str | None) -> bytes:
    try:
        return Path(file or "").read_bytes()
    except OSError:  # a notebook has no file
        return b""


@functools.lru_cache(maxsize=32)
def _parsed(source: bytes) -> ast.AST:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):  # compiled, or edited since it was imported
        return ast.parse("")


def _assigned(source: bytes, name: str) -> Iterator[ast.expr]:
    """The expressions that a module's top level assigns to a global, or to a part of it."""
    statements = [_parsed(source)]
    for node in statements:
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if any(getattr(part, "id", None) == name for t in targets for part in ast.walk(t)):
                yield node.value
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            statements += ast.iter_child_nodes(node)
