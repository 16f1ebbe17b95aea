"""The source of a function, which unlike its bytecode is the same under every version of Python."""

import ast
import dis
import linecache
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType
from warnings import catch_warnings

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def source_of(code: CodeType) -> str | None:
    """None where there is no source, or where the file has been edited since the code was loaded."""
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename))
    definitions, compiled = _parsed(text)
    if _outline(code) not in (_outline(each) for each in compiled if each.co_firstlineno == code.co_firstlineno):
        return None
    spans = [
        ((line, column or 0), (end_line or line, end_column or 0))
        for line, end_line, column, end_column in code.co_positions()
        if line and (line, column) != (end_line, end_column)
    ]
    found = [
        ast.get_source_segment(text, node) or ""
        for node in definitions
        if _first_line(node) == code.co_firstlineno
        and (not isinstance(node, ast.Lambda) or all(_holds(node, *span) for span in spans))
    ]
    return "\n".join(found) or None


def nested(code: CodeType) -> Iterator[CodeType]:
    """The code, and that of every function and class in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[list[_Definition], list[CodeType]]:
    with suppress(SyntaxError, ValueError), catch_warnings(action="ignore"):
        tree = ast.parse(text)
        compiled = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return [node for node in ast.walk(tree) if isinstance(node, _Definition)], list(nested(compiled))
    return [], []


def _outline(code: CodeType) -> list[object]:
    """The instructions, less what differs where a notebook compiles one statement at a time."""
    return [
        (step.opname, None if step.jump_target is not None or isinstance(step.argval, CodeType) else step.argval)
        for each in nested(code)
        for step in dis.get_instructions(each)
        if step.opname not in ("PUSH_NULL", "EXTENDED_ARG")
    ]


def _first_line(node: _Definition) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _holds(node: ast.Lambda, start: tuple[int, int], end: tuple[int, int]) -> bool:
    return (node.lineno, node.col_offset) <= start and end <= (node.end_lineno or 0, node.end_col_offset or 0)
