"""A hash of a callable's code, so that a run never mixes two versions of one player."""

import ast
import contextlib
import dis
import functools
import inspect
import re
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from enum import Enum
from importlib.machinery import PathFinder
from pathlib import Path, PurePath
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from irg_bench.io.files import digest

PREFIX = "code-"
ADVICE = (
    f"A version that starts with {PREFIX} is a hash of the player's code, which has changed (or "
    "Python's version has). If its replies cannot have changed, set the earlier version on the "
    f"function or object, as in describe.version = '{PREFIX}...', and the run resumes."
)

_CONSTANT = (str, bytes, int, float, complex, type(None), range, Enum, PurePath, re.Pattern)
# A new key or address does not make another player.
_CONNECTION = re.compile(r"(^|_)((api)?key|token|secret|password|url|host|port)$", re.IGNORECASE)
_INSTALLED = re.compile("(site|dist)-packages")
_STORES = {"STORE_GLOBAL": "global", "STORE_DEREF": "cell", "STORE_ATTR": "attribute"}


def version_of(function: Any) -> str:
    """Return the callable's `version` attribute if it has one, else a hash of its code.

    The hash covers the functions, classes and constants that the code uses, outside installed
    libraries. It leaves out comments, docstrings, and variables that the code itself assigns.
    """
    for holder in (function, getattr(function, "__self__", None), getattr(function, "func", None)):
        version = getattr(holder, "version", None)
        if version is not None and not callable(version):
            return str(version)
    # The first walk finds the variables, so that the second can leave them out.
    variables = _Walk(function, set()).variables
    return PREFIX + digest(_Walk(function, variables).facts)[:12]


class _Walk:
    """Lists all that a callable reaches, in an order that is the same in every process."""

    def __init__(self, root: Any, variables: set[tuple[str, str]]) -> None:
        self.variables = variables
        self._package = _package(inspect.unwrap(getattr(root, "func", root)))
        self._queue, self._places = [root], {id(root): 0}
        self.facts = [list(self._describe(found)) for found in self._queue]  # the queue grows

    def _is_own(self, thing: Any) -> bool:
        package = _package(thing)
        file = str(getattr(sys.modules.get(package), "__file__", ""))
        library = package in sys.stdlib_module_names or _INSTALLED.search(file)
        return package != "irg_bench" and (package == self._package or not library)

    def _value(self, value: Any, contents: bool = False) -> Any:
        """A constant as text, and anything else as its place in the queue."""
        if isinstance(value, _CONSTANT):
            return ascii(value)
        if isinstance(value, tuple) or (contents and isinstance(value, list)):
            return [self._value(item, contents) for item in value]
        if isinstance(value, frozenset):
            return sorted(ascii(item) for item in value if isinstance(item, _CONSTANT))
        if contents and isinstance(value, dict):
            return self._value(list(value.items()), contents)
        if self._places.setdefault(id(value), len(self._queue)) == len(self._queue):
            self._queue.append(value)
        return self._places[id(value)]

    def _named(self, kind: str, values: Mapping[str, Any]) -> Iterator[Any]:
        for name, value in values.items():
            address = isinstance(value, str | int) and _CONNECTION.search(name)
            if (kind, name) not in self.variables and not address:
                yield name, self._value(value)

    def _describe(self, thing: Any) -> Iterator[Any]:
        if isinstance(thing, CodeType):
            yield from self._code(thing)
        elif isinstance(thing, FunctionType):
            yield from self._function(thing)
        elif isinstance(thing, functools.partial):
            yield self._value([thing.func, thing.args, sorted(thing.keywords.items())], True)
        elif inspect.ismethod(thing):
            yield self._value((thing.__func__, thing.__self__))
        elif isinstance(thing, property | functools.cached_property):
            yield self._value(thing.fget if isinstance(thing, property) else thing.func)
        elif isinstance(thing, staticmethod | classmethod | functools._lru_cache_wrapper):
            yield self._value(thing.__wrapped__)
        elif isinstance(thing, type) and self._is_own(thing):
            members = {n: v for n, v in vars(thing).items() if n[:2] != "__" or callable(v)}
            yield self._value(thing.__bases__), list(self._named("attribute", members))
        elif isinstance(thing, type | ModuleType):
            yield thing.__name__
        else:
            yield self._value(type(thing))
            if self._is_own(type(thing)):
                yield from self._named("attribute", _attributes(thing))

    def _code(self, code: CodeType) -> Iterator[Any]:
        for step in dis.get_instructions(code):
            constant = step.opcode in dis.hasconst
            argument = self._value(code.co_consts[step.arg or 0]) if constant else str(step.argval)
            yield step.opname, argument
            kind = _STORES.get(step.opname)
            initial = kind == "attribute" and code.co_name in ("__init__", "__post_init__")
            if kind and not initial and (kind != "cell" or step.argval in code.co_freevars):
                self.variables.add((kind, step.argval))

    def _function(self, function: FunctionType) -> Iterator[Any]:
        code, scope, cells = function.__code__, function.__globals__, {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not assigned yet
                cells[name] = cell.cell_contents
        if not self._is_own(scope):  # but it may be a library's decorator round the user's code
            yield function.__name__, self._value(tuple(filter(callable, cells.values())))
            return
        defaults = (function.__defaults__, tuple((function.__kwdefaults__ or {}).items()))
        yield self._value((code, defaults)), list(self._named("cell", cells))
        for name in _names_in(code, "IMPORT_NAME"):
            yield _source_of_import(name)
        scopes = [scope]
        for within in scopes:  # grows, for `helpers.prompt` and `args.model`
            names = _names_in(code, "LOAD_GLOBAL" if within is scope else "LOAD_")
            used = {name: within[name] for name in names if name in within and name[:2] != "__"}
            yield from self._named("global", used)
            for name, value in used.items():
                if ("global", name) in self.variables or not isinstance(value, _CONSTANT):
                    yield _assignments(_source(within.get("__file__")), name)
            for value in (*used.values(), *cells.values()):
                own_module = isinstance(value, ModuleType) and self._is_own(value)
                opened = own_module or isinstance(value, Namespace | SimpleNamespace)
                if opened and all(vars(value) is not seen for seen in scopes):
                    scopes.append(vars(value))


def _attributes(instance: object) -> dict[str, Any]:
    """Its attributes and slots, but no cached property, which appears only on first use."""
    state: Any = object.__getstate__(instance)
    return {
        name: value
        for part in (state if isinstance(state, tuple) else (state,))
        for name, value in (part or {}).items()
        if not isinstance(getattr(type(instance), name, None), functools.cached_property)
    }


def _package(thing: Any) -> str:
    """The top-level package of a module, of its globals, or of something defined in it."""
    scope = vars(thing) if isinstance(thing, ModuleType) else thing
    name = scope.get("__name__") if isinstance(scope, dict) else getattr(thing, "__module__", "")
    return str(name).partition(".")[0]


def _names_in(code: CodeType, operation: str) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opcode in dis.hasname and step.opname.startswith(operation):
            yield step.argval
        elif isinstance(step.argval, CodeType):
            yield from _names_in(step.argval, operation)


def _source_of_import(name: str) -> str:
    """A module of the user's that a function imports, and so may not be loaded yet."""
    spec = None if "." in name or name in sys.stdlib_module_names else PathFinder.find_spec(name)
    if not (spec and spec.origin) or _INSTALLED.search(spec.origin) or name == "irg_bench":
        return ""
    return ast.unparse(_parsed(_source(spec.origin)))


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


def _assignments(source: bytes, name: str) -> list[str]:
    """The source that sets a global. It tells `model = load("a")` from `model = load("b")`."""
    statements = [_parsed(source)]
    found = []
    for node in statements:
        if isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            if any(getattr(part, "id", None) == name for t in targets for part in ast.walk(t)):
                found.append(ast.unparse(node))
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            statements += ast.iter_child_nodes(node)
    return found
