"""JSON into nodes. The standard library's reader cannot say which line a value came from."""

import json
from functools import cache

from lark import Lark, Token, Transformer, v_args

from mgs.audit.requirements.nodes import LineError, Node, unique
from mgs.audit.requirements.parsing import parse

_GRAMMAR = r"""
?start: value
?value: object | array | STRING -> string | LITERAL -> literal
object: LBRACE (pair ("," pair)* ","?)? "}"
array: LSQB (value ("," value)* ","?)? "]"
pair: STRING ":" value
LBRACE: "{"
LSQB: "["
STRING: /"(?:[^"\\\n]|\\.)*"/
LITERAL: /-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?|true|false|null/
%ignore /\s+/
%ignore /\/\/[^\n]*/
"""


@v_args(inline=True)
class _ToNodes(Transformer[Token, Node]):
    def object(self, opening: Token, *pairs: tuple[str, Node]) -> Node:
        return Node(unique(pairs), opening.line or 1)

    def array(self, opening: Token, *entries: Node) -> Node:
        return Node(list(entries), opening.line or 1)

    def pair(self, key: Token, value: Node) -> tuple[str, Node]:
        return _unquote(key), Node(value.value, key.line or 1)

    def string(self, token: Token) -> Node:
        return Node(_unquote(token), token.line or 1)

    def literal(self, token: Token) -> Node:
        return Node(None if token == "null" else str(token), token.line or 1)


def read_json(text: str) -> Node:
    root: Node = parse(_parser(), text, _advice)
    return root


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_ToNodes())


def _unquote(token: Token) -> str:
    try:
        return str(json.loads(token, strict=False))
    except ValueError as error:
        raise LineError(token.line or 1, "a backslash escapes nothing here. Write it twice.") from error


def _advice(found: str, before: Token | None) -> str | None:
    return "JSON takes double quotes." if found == "'" else None
