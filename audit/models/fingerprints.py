"""Tell Python functions apart, so that a changed application never gets an earlier one's replies."""

import dis
import os
import sys
import sysconfig
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import MISSING, fields, is_dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cache, partial
from hashlib import sha256
from importlib.util import find_spec
from inspect import unwrap
from itertools import pairwise
from logging import Logger
from pathlib import Path, PurePath
from re import Pattern
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from mgs.audit.models.sources import nested, source_of

_DEPTH = 60
_LIBRARY_STEP = 20
"""The depth that each library object uses up. Its settings lie near the top; caches and sockets lie below."""
_PLAIN = (str, bytes, int, float, complex, type(None), range, date, Decimal, Enum, PurePath, Pattern)
_STRUCTURES = (list, tuple, set, frozenset, dict, type, partial, FunctionType, MethodType, CodeType)
_LOADS = ("LOAD_GLOBAL", "LOAD_DEREF")
_ADDS = ("append", "appendleft", "extend", "add")
_BEFORE_CALLS: dict[str, str] = {}
"""For a digest that a function reached by being called, the one that it began with."""


def fingerprint(function: object) -> str:
    """A digest of the source and of the values that it refers to, the same in every process.

    It follows the user's own functions, classes and modules. Of installed ones it takes the name.
    """
    digest = _Walk().digest(function, _DEPTH)[:16]
    return _BEFORE_CALLS.get(digest, digest)


@contextmanager
def same_fingerprint(function: object) -> Iterator[None]:
    """What the function changes by itself in this block, such as a cache or a counter, is no edit of it."""
    before = fingerprint(function)
    try:
        yield
    finally:
        _BEFORE_CALLS[fingerprint(function)] = before


class _Walk:
    def __init__(self) -> None:
        self._seen: dict[int, tuple[object, str]] = {}
        """Holding each object keeps its id from being reused."""

    def digest(self, value: object, depth: int) -> str:
        if issubclass(type(value), _PLAIN):
            return repr(value)
        if depth <= 0:
            return type(value).__qualname__
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "cycle"
            parts = [self.digest(part, depth - _step(value)) for part in _parts(value)]
            if isinstance(value, set | frozenset):
                parts.sort()
            self._seen[id(value)] = (
                value,
                sha256(ascii((type(value).__qualname__, parts)).encode()).hexdigest(),
            )
        return self._seen[id(value)][1]


def _step(value: object) -> int:
    followed = isinstance(value, _STRUCTURES) or not _installed(type(value).__module__)
    return 1 if followed else _LIBRARY_STEP


def _parts(value: object) -> Iterator[object]:
    if isinstance(value, list | tuple | set | frozenset):
        yield from tuple(value)
    elif isinstance(value, dict):
        for pair in tuple(value.items()):
            yield from pair
    elif isinstance(value, CodeType):
        yield _code(value)
    elif isinstance(value, FunctionType):
        yield from _function_parts(value)
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, BuiltinFunctionType):
        yield from (value.__qualname__, value.__self__)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, property):
        yield value.fget
    elif isinstance(value, ModuleType):
        yield from (value.__name__, _source(value.__name__))
    elif isinstance(value, type):
        yield value.__qualname__
        if not _installed(value.__module__):
            yield from (value.__bases__, _attributes(vars(value)))
            if is_dataclass(value):
                yield [d for f in fields(value) for d in (f.name, f.default, f.default_factory) if d is not MISSING]
    elif not isinstance(value, Logger | type(os.environ)):
        yield type(value)
        yield _attributes(getattr(value, "__dict__", {}))
        yield [getattr(value, name, None) for name in getattr(type(value), "__slots__", ())]
        yield [getattr(value, name, None) for name in ("__wrapped__", "__qualname__") if callable(value)]
        with suppress(TypeError, ValueError):  # Arrays.
            yield sha256(memoryview(value).tobytes()).digest()  # type: ignore[arg-type]


def _code(code: CodeType) -> object:
    """Bytecode is the last resort. What Python itself ships counts by its name."""
    file = Path(code.co_filename)
    shipped = file.is_relative_to(sysconfig.get_path("stdlib")) and "site-packages" not in file.parts
    if shipped or code.co_filename.startswith("<frozen"):
        return code.co_name
    return source_of(code) or (code.co_code, code.co_consts, code.co_names, code.co_varnames)


def _function_parts(function: FunctionType) -> Iterator[object]:
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
    steps = [step for code in nested(function.__code__) for step in dis.get_instructions(code)]
    referred: dict[str, object] = {}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # Not assigned yet.
            referred[name] = cell.cell_contents
    if not _installed(function.__globals__.get("__name__", "")):
        referred = {name: function.__globals__.get(name) for name in _names(steps, "LOAD_GLOBAL")} | referred
        yield [_source(name) for name in _names(steps, "IMPORT_NAME")]
        modules = [item for item in referred.values() if isinstance(item, ModuleType)]
        for module in modules:  # Grows, so that `package.module.function` is followed to its end.
            if not _installed(module.__name__):
                members = [vars(module).get(name) for name in _names(steps, "LOAD_ATTR")]
                modules += [item for item in members if isinstance(item, ModuleType) and item not in modules]
                yield members
    # A list that is only added to, such as a record of calls, cannot change a reply.
    read = {step.argval for step, then in pairwise(steps) if step.opname in _LOADS and not _adds(then)}
    yield [value for name, value in referred.items() if name in read or type(value) not in (list, set, deque)]


def _adds(step: dis.Instruction) -> bool:
    return step.opname == "LOAD_ATTR" and step.argval in _ADDS


def _names(steps: list[dis.Instruction], operation: str) -> list[str]:
    return sorted({step.argval for step in steps if step.opname == operation})


def _attributes(names: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in names.items() if not name.startswith("__") or _is_written(value)}


def _is_written(method: Any) -> bool:
    """Whether it is a special method that a person wrote. Those that Python makes differ with its version."""
    code = getattr(unwrap(method), "__code__", None) if callable(method) else None
    made = ("__create_fn__", "__annotate__")
    return code is not None and method.__module__ != "dataclasses" and not any(n in code.co_qualname for n in made)


def _source(module: str) -> bytes:
    """The file of one of the user's own modules."""
    if module and not _installed(module.partition(".")[0]):
        with suppress(ImportError, ValueError, OSError):
            if (spec := find_spec(module)) and spec.origin:
                return Path(spec.origin).read_bytes()
    return b""


@cache
def _installed(module: str) -> bool:
    if module.partition(".")[0] in sys.stdlib_module_names:
        return True
    with suppress(ImportError, ValueError):
        origin = Path(getattr(find_spec(module), "origin", None) or "")
        return "site-packages" in origin.parts or origin.is_relative_to(sysconfig.get_path("purelib"))
    return False
