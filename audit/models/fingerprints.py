"""Tell Python functions apart, so that a changed application never gets an earlier one's replies."""

import dis
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from enum import Enum
from functools import cache, partial
from hashlib import sha256
from importlib.util import find_spec
from logging import Logger
from pathlib import Path, PurePath
from re import Pattern
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType

_DEPTH = 60
_LIBRARY_STEP = 20
"""The depth that each library object uses up. Its settings lie near the top; caches and sockets lie below."""
_PLAIN = (str, bytes, int, float, complex, type(None), range, date, Decimal, Enum, PurePath, Pattern)
_STRUCTURES = (list, tuple, set, frozenset, dict, type, partial, FunctionType, MethodType, CodeType)


def fingerprint(function: object) -> str:
    """A digest of the code and of the values that it refers to, the same in every process.

    It follows the user's own functions, classes and modules. Of installed ones it takes the name.
    """
    return _Walk().digest(function, _DEPTH)[:16]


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
        yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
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
    elif not isinstance(value, Logger | type(os.environ)):
        yield type(value)
        yield _attributes(getattr(value, "__dict__", {}))
        yield [getattr(value, name, None) for name in getattr(type(value), "__slots__", ())]
        yield [getattr(value, name, None) for name in ("__wrapped__", "__qualname__") if callable(value)]
        with suppress(TypeError, ValueError):  # Arrays.
            yield sha256(memoryview(value).tobytes()).digest()  # type: ignore[arg-type]


def _function_parts(function: FunctionType) -> Iterator[object]:
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__, vars(function))
    referred = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # Not assigned yet.
            referred.append(cell.cell_contents)
    if not _installed(function.__globals__.get("__name__", "")):
        steps = list(_instructions(function.__code__))
        referred += [function.__globals__.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"]
        yield [_source(step.argval) for step in steps if step.opname == "IMPORT_NAME"]
        used = [step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")]
        modules = [item for item in referred if isinstance(item, ModuleType)]
        for module in modules:  # Grows, so that `package.module.function` is followed to its end.
            if not _installed(module.__name__):
                members = [vars(module).get(name) for name in used]
                modules += [item for item in members if isinstance(item, ModuleType) and item not in modules]
                yield members
    yield from referred


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _attributes(names: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in names.items() if not name.startswith("__") or callable(value)}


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
