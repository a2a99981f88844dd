"""What a call to the user's code may change, found by reading its bytecode. Nothing is run."""

import builtins
import contextlib
import dis
import functools
import inspect
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, TypeAlias

#: The objects that an expression may stand for. A string here is always a literal in the code.
Values: TypeAlias = list[Any]

CONTAINERS = (dict, list, set, deque, tuple, frozenset)
#: As a key, it stands for every item of a container.
ALL = object()
CELL = "cell_contents"

_MOST_VALUES, _MOST_CALLS, _MOST_OBJECTS = 200, 2000, 20_000
_MUTATORS = {"add", "append", "appendleft", "clear", "discard", "extend", "insert", "move_to_end"}
_MUTATORS |= {"pop", "popitem", "popleft", "remove", "reverse", "rotate", "setdefault", "sort"}
_MUTATORS |= {"subtract", "update"}
_METHODS = {*_MUTATORS, "get", "values"}
#: Library functions that change their first argument.
_MUTATING = {"heappop", "heappush", "setattr", "shuffle"}
_SETUP = {"__init__", "__new__", "__post_init__", "model_post_init"}
#: Python writes these for a data class, and they name every field.
_GENERATED = {"__annotate_func__", "__eq__", "__hash__", "__repr__"}
_NO_RESULT = ("STORE", "DELETE", "POP", "JUMP", "KW_NAMES", "EXTENDED", "NOP", "NOT_", "GET_ITER")


class Effects:
    """Follows the code that a call can reach, with the live objects in place of its names."""

    def __init__(self, root: Any, is_own: Callable[[Any], bool]) -> None:
        self.is_own = is_own
        #: Pairs of an object's id and the attribute or key that the code changes in it.
        self.changed: set[tuple[int, Any]] = set()
        #: The ids of objects in which the code counts with `+=`.
        self.counting: set[int] = set()
        # The second pass skips what the first found changed, so earlier calls make no difference.
        for _ in range(2):
            #: Every name and string that the code reads.
            self.names: set[str] = set()
            self._reached: dict[int, Any] = {}
            self._calls: dict[tuple[int, ...], Any] = {}
            self._owners: list[Any] = []
            self._waiting = deque([root])
            self._to_enter: deque[tuple[FunctionType, list[Values], dict[str, Values]]] = deque()
            calls = -1
            while self._waiting or calls < len(self._calls):
                calls = len(self._calls)
                while self._waiting or self._to_enter:
                    if self._waiting:
                        self._reach(self._waiting.popleft())
                    else:
                        self._enter(*self._to_enter.popleft())
                for owner in self._owners:
                    self._call_methods(owner)

    def may_call(self, kind: type, method: str, names: set[str]) -> bool:
        """Whether code that reads `names`, Python or a library's base class may call a method."""
        if method in _GENERATED:
            return False
        libraries = (vars(base) for base in kind.__mro__ if not self.is_own(base))
        named = method in names or method[:2] == "__" or "getattr" in names
        return named or any(method in members for members in libraries)

    def _reach(self, thing: Any) -> None:
        if isinstance(thing, str | int | float) or id(thing) in self._reached:
            return
        self._reached[id(thing)] = thing
        if self.is_own(thing if isinstance(thing, type) else type(thing)):
            self._owners.append(thing)
            for name in () if isinstance(thing, type) else attributes(thing):
                self._waiting += self._attribute([thing], name)
        if len(self._reached) + len(self._waiting) < _MOST_OBJECTS:
            self._waiting += self._items([thing])
        self._call(thing, [], {})

    def _call_methods(self, owner: Any) -> None:
        """An instance has been set up already, but the code may make new ones from a class."""
        kind = owner if isinstance(owner, type) else type(owner)
        for base in filter(self.is_own, kind.__mro__):
            for name, member in list(vars(base).items()):
                if self.may_call(kind, name, self.names) and (kind is owner or name not in _SETUP):
                    first = [] if kind is owner or isinstance(member, staticmethod) else [owner]
                    self._call(member, [[kind] if isinstance(member, classmethod) else first], {})

    def _call(self, callee: Any, given: list[Values], named: dict[str, Values]) -> None:
        if isinstance(callee, functools.partial):
            bound = {name: _objects([value]) for name, value in callee.keywords.items()}
            self._call(callee.func, [*(_objects([v]) for v in callee.args), *given], bound | named)
        elif isinstance(callee, MethodType):
            if id(callee.__self__) not in self._reached:
                self._waiting.append(callee.__self__)
            self._call(callee.__func__, [[callee.__self__], *given], named)
        elif (inner := wrapped(callee)) is not None:
            self._call(inner, given, named)
        elif not isinstance(callee, FunctionType):
            if callable(callee) and id(callee) not in self._reached:
                self._waiting.append(callee)
        elif len(self._calls) < _MOST_CALLS:
            call = (id(callee), *map(id, chain(*given, *named.values())))
            if call not in self._calls:
                self._calls[call] = callee, given, named  # kept, so that no id is used again
                self._to_enter.append((callee, given, named))

    def _enter(self, function: FunctionType, given: list[Values], named: dict[str, Values]) -> None:
        code = function.__code__
        cells = {name: self._attribute([cell], CELL) for name, cell in cells_of(function).items()}
        if self.is_own(function.__globals__):
            local = {name: _objects([value]) for name, value in defaults_of(function).items()}
            local |= zip(code.co_varnames[: code.co_argcount], given, strict=False)
            self._read(code, function, local | named | cells)
        if code.co_flags & inspect.CO_VARARGS or not self.is_own(function.__globals__):
            for inner in chain(*cells.values()):  # a decorator passes its arguments on
                self._call(inner, given, named)

    def _attribute(self, owners: Values, name: str) -> Values:
        found = []
        for owner in owners:
            if isinstance(owner, ModuleType) and (self.is_own(owner) or name in _MUTATING):
                found += self._items([vars(owner)], [name])
            elif not isinstance(owner, ModuleType) and (id(owner), name) not in self.changed:
                with contextlib.suppress(AttributeError, ValueError):
                    found.append(_look_up(owner, name))
        return _objects(found)

    def _items(self, owners: Values, keys: Sequence[str] = ()) -> Values:
        found: Values = []
        for owner in owners:
            if isinstance(owner, dict) and (id(owner), ALL) not in self.changed:
                chosen = keys or list(islice(owner, _MOST_VALUES))
                found += [dict.get(owner, k) for k in chosen if (id(owner), k) not in self.changed]
            elif isinstance(owner, CONTAINERS) and (id(owner), ALL) not in self.changed:
                found += islice(owner, _MOST_VALUES)
        return _objects(found)

    def _change(self, owners: Values, keys: Iterable[Any], counts: bool = False) -> None:
        ids = [id(vars(owner) if isinstance(owner, ModuleType) else owner) for owner in owners]
        self.changed |= {(number, key) for key in keys or [ALL] for number in ids}
        self.counting.update(ids if counts else ())

    def _read(self, code: CodeType, function: FunctionType, local: dict[str, Values]) -> None:
        """One pass over the instructions, with a stack that holds what each value may be."""
        self.names |= names_in(code)
        stack: list[Values] = []
        jumps: dict[int, list[Values]] = {}
        keywords: Sequence[str] = ()
        previous = ""
        for step in instructions(code):
            op, name, effect = step.opname, step.argval, dis.stack_effect(step.opcode, step.arg)
            if (other := jumps.pop(step.offset, None)) is not None:
                ended = previous.startswith(("JUMP_FORWARD", "JUMP_BACK", "RETURN", "RERAISE"))
                stack = other if ended else [*other[:-1], (other[-1] + stack[-1])[:_MOST_VALUES]]
            stack = _resized(stack, 0)
            if step.opcode in dis.hasjrel and name > step.offset:
                jumps[name] = _resized(stack, dis.stack_effect(step.opcode, step.arg, jump=True))
            under, top = stack[-2:]
            result: list[Values] = [] if op.startswith(_NO_RESULT) else [[]]
            if op == "KW_NAMES":
                keywords = code.co_consts[step.arg or 0]
            elif step.opcode in dis.hasconst:
                result = [[name]]
            elif "_FAST" in op or "_DEREF" in op:
                # From Python 3.13, one instruction may load or store two names.
                verbs, result = [word for word in op.split("_") if word in ("LOAD", "STORE")], []
                for verb, one in zip(verbs, name if verbs[1:] else [name], strict=False):
                    if verb == "LOAD":
                        result.append(local.get(one, []))
                    else:  # in a branch, the name may keep its earlier value
                        local[one] = _objects(top + (local.get(one, []) if jumps else []))
                        top = under
                if op == "STORE_DEREF" and name in (cells := cells_of(function)):
                    self._change([cells[name]], [CELL])
            elif op == "LOAD_GLOBAL":
                result = [self._items([function.__globals__, vars(builtins)], [name])]
                result = result * effect  # the slot for `self` comes before or after it
            elif op == "STORE_GLOBAL":
                self._change([function.__globals__], [name])
            elif op in ("LOAD_ATTR", "LOAD_METHOD"):
                result = [self._attribute(top, name)] * (effect + 1)
            elif op in ("STORE_ATTR", "DELETE_ATTR"):
                self._change(top, [name], counts=previous == "SWAP")
            elif op in ("STORE_SUBSCR", "DELETE_SUBSCR"):
                self._change(under, _literals(top), counts=previous == "SWAP")
            elif op == "BINARY_SUBSCR" or (op, step.argrepr) == ("BINARY_OP", "[]"):
                copies = previous == "BUILD_SLICE" or any(isinstance(key, slice) for key in top)
                result = [[] if copies else self._items(under, _literals(top))]
                self._change([owner for owner in under if isinstance(owner, defaultdict)], [ALL])
            elif op == "BINARY_OP" and step.argrepr.endswith("="):
                self._change([owner for owner in under if isinstance(owner, CONTAINERS[:4])], [ALL])
            elif op == "FOR_ITER":
                result = [self._items(top or under)]
            elif op == "COPY":
                result = [stack[-name]]
            elif op == "SWAP":
                result = [top, *stack[1 - name : -1], stack[-name]]
            elif op == "PRECALL":
                continue
            elif op in ("CALL", "CALL_KW"):
                if op == "CALL_KW":
                    keywords, stack = top[0], stack[:-1]
                first, second, *given = _resized(stack, 0, name + 2)[-name - 2 :]
                result = [self._result(second or first, given, keywords)]
                keywords, effect = (), -name - 1
            stack, previous = _resized(stack, effect), op
            stack[len(stack) - len(result) :] = result
            self._waiting += (v for v in chain(*result) if id(v) not in self._reached)
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                self._read(inner, function, dict(local))

    def _result(self, callees: Values, arguments: list[Values], keywords: Sequence[str]) -> Values:
        """Note what a call changes, and return what it may give."""
        given = arguments[: len(arguments) - len(keywords)]
        found: Values = []
        named = dict(zip(keywords, map(_objects, arguments[len(given) :]), strict=True))
        for callee in callees:
            routine = isinstance(callee, BuiltinMethodType | MethodType | FunctionType)
            name = getattr(callee, "__name__", "") if routine else ""
            holder = getattr(callee, "__self__", None) if routine else None
            values = [[holder], *given] if isinstance(holder, CONTAINERS) else given
            owners, keys = [*values, [], []][:2]
            keyed = name in ("get", "pop", "setdefault", "setattr")
            if callee is type:
                found += map(type, owners)
            elif name == "values":  # here, a loop over a dict gives its values
                found += owners
            elif name in ("get", "setdefault"):
                found += self._items(owners, _literals(keys))
            if name in (_MUTATING if values is given else _MUTATORS):
                self._change(owners, _literals(keys) if keyed else () if given else keywords)
            self._call(callee, [*map(_objects, given)], named)
        return found


def _objects(values: Iterable[Any]) -> Values:
    return [v for v in values if not isinstance(v, str | int | float | None)][:_MOST_VALUES]


def _literals(values: Values) -> list[str]:
    return [value for value in values if isinstance(value, str)]


def _resized(stack: list[Values], by: int, least: int = 8) -> list[Values]:
    """A copy, padded at the bottom, since a handler of exceptions starts with an unknown stack."""
    resized = stack[: len(stack) + by] + [[]] * by
    return [[]] * (least - len(resized)) + resized


def _look_up(owner: Any, name: str) -> Any:
    """As `getattr`, but it runs no property."""
    if isinstance(owner, CellType) or (isinstance(owner, CONTAINERS) and name in _METHODS):
        return getattr(owner, name)
    found = type(owner) if name == "__class__" else inspect.getattr_static(owner, name)
    binds = isinstance(found, FunctionType | MemberDescriptorType) and not isinstance(owner, type)
    inherited = found is inspect.getattr_static(type(owner), name, None)
    return found.__get__(owner) if binds and inherited else found


def attributes(instance: object) -> dict[str, Any]:
    """Its attributes and slots, but no cached property, which appears only on first use."""
    try:
        state: Any = object.__getstate__(instance)
    except TypeError:  # some compiled types have no state to give
        return {}
    return {
        name: value
        for part in (state if isinstance(state, tuple) else (state,))
        for name, value in (part or {}).items()
        if not isinstance(getattr(type(instance), name, None), functools.cached_property)
    }


def cells_of(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def defaults_of(function: FunctionType) -> dict[str, Any]:
    names = function.__code__.co_varnames[: function.__code__.co_argcount]
    last = zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False)
    return dict(last) | (function.__kwdefaults__ or {})


def wrapped(thing: Any) -> Any:
    """The function inside a property, a static or class method or a cache, or else None."""
    if isinstance(thing, property | functools.cached_property):
        return thing.fget if isinstance(thing, property) else thing.func
    if isinstance(thing, staticmethod | classmethod | functools._lru_cache_wrapper):
        return thing.__wrapped__
    return None


@functools.lru_cache(maxsize=1024)
def instructions(code: CodeType) -> tuple[dis.Instruction, ...]:
    return tuple(dis.get_instructions(code))


def names_in(code: CodeType) -> set[str]:
    """The globals, attributes and strings that `code` reads."""
    return {*operands(code, "LOAD_GLOBAL", "LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER", "LOAD_CONST")}


def operands(code: CodeType, *operations: str) -> Iterator[str]:
    """The names that these operations take, in `code` and in the functions defined in it."""
    for step in instructions(code):
        if isinstance(step.argval, CodeType):
            yield from operands(step.argval, *operations)
        elif isinstance(step.argval, str) and step.opname.startswith(operations):
            yield step.argval
