"""Runs a lark grammar within the limits, and words its syntax errors."""

import re
from collections.abc import Callable
from typing import Any

from lark import Lark, Token, UnexpectedInput, UnexpectedToken

from mgs.audit.requirements.nodes import LineError, check_limits, shown

Advice = Callable[[str, Token | None], str | None]
"""Given the text at fault and the token before it, a fix that is better than the list of expected tokens."""

_NESTING = {"[": 1, "{": 1, "]": -1, "}": -1}
_EXPECTED = {
    "$END": "the end of the file",
    "ITEM": "a name",
    "KEY": "a field such as 'name:'",
    "STRING": "a quoted text",
    "WORD": "a word or number",
    "LITERAL": "a number",
}


def parse(parser: Lark, text: str, advice: Advice) -> Any:
    """What the parser's transformer makes of the text."""
    steps: Any = parser.parse_interactive(text)
    previous: Token | None = None
    current: Token | None = None
    depth = values = 0
    try:
        for token in steps.iter_parse():
            previous, current = current, token
            depth += _NESTING.get(token, 0)
            values += token not in (",", ":", "]", "}")
            check_limits(token.line or 1, depth, values)
        return steps.feed_eof(current)
    except UnexpectedInput as error:
        token_at_fault = error.token if isinstance(error, UnexpectedToken) else None
        before = previous if token_at_fault is current else current
        at_end = token_at_fault is not None and token_at_fault.type == "$END"
        start = len(text) if at_end else error.pos_in_stream or 0
        found = match[0] if (match := re.match(r"\w+:?|/\*|\S", text[start:])) else ""
        expected = sorted(_EXPECTED.get(n) or repr(parser.get_terminal(n).pattern.value) for n in steps.accepts())
        fix = _common_advice(text, start, found) or advice(found, before) or f"Expected {' or '.join(expected)}."
        problem = f"unexpected {shown(found)}" if found else "the file ends too early"
        raise LineError(error.line, f"{problem}. {fix}") from error


def _common_advice(text: str, start: int, found: str) -> str | None:
    if re.search(r"\d,\d", text[max(start - 2, 0) : start + 2]):
        return "Write a decimal number with a point, such as 0.9."
    if found == "`":
        return "Remove the Markdown fence around the text."
    if found == "%":
        return "Write a share from 0 to 1, such as 0.9."
    if found and found in "“”‘’„«»":
        return "Use straight quotes."
    return "Close the comment with */." if found == "/*" else None
