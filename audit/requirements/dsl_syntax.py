"""The syntax of `.ethics` files: every released grammar and the paper's. Fields may come in any order."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from lark import Lark, Token, Transformer, v_args

from mgs.audit.requirements.nodes import Node, unique
from mgs.audit.requirements.parsing import parse

_GRAMMAR = r"""
start: (language | community | concern | section)*
language: "language" WORD STRING STRING
community: "sensitiveCommunity" WORD STRING? literal*
literal: WORD STRING
concern: "ethicalConcern" WORD STRING [STRING] [list]
!section: ("ethicalRequirement" | "requirementsModel" | "testScenario") field*
field: KEY (WORD | STRING | list)
list: LSQB ((ITEM | STRING) ("," (ITEM | STRING))* ","?)? "]"

LSQB: "["
KEY.2: /\w+[ \t]*:/
WORD: /[\w.+-]+/
ITEM: /(?:[^\s,\[\]"'“”‘’\/]|\/(?![\/*]))+/
STRING: /"[^"]*"|'[^']*'/
%ignore /\s+/
%ignore /\/\/[^\n]*/
%ignore /\/\*[\s\S]*?\*\//
"""
_KEYWORDS = (
    "language",
    "sensitiveCommunity",
    "ethicalConcern",
    "ethicalRequirement",
    "requirementsModel",
    "testScenario",
)


@dataclass(frozen=True)
class Block:
    keyword: str
    name: str
    """The name after the keyword. Empty for the blocks that consist of fields."""
    body: Node


@v_args(inline=True)
class _ToBlocks(Transformer[Token, list[Block]]):
    def start(self, *blocks: Block) -> list[Block]:
        return list(blocks)

    def language(self, name: Token, code: Token, region: Token) -> Block:
        tag = f"{code[1:-1]}_{region[1:-1]}".strip("_")
        return Block("language", str(name), Node(tag, name.line or 1))

    def community(self, name: Token, *parts: Token | tuple[str, Node]) -> Block:
        literals = unique((part for part in parts if isinstance(part, tuple)), "language")
        return Block("sensitiveCommunity", str(name), Node(literals, name.line or 1))

    def literal(self, language: Token, text: Token) -> tuple[str, Node]:
        return str(language), _node(text)

    def concern(self, name: Token, _: Token, markup: Token | None, communities: Node | None) -> Block:
        parts = {"markup": markup, "communities": communities}
        fields = {key: _node(part) for key, part in parts.items() if part is not None}
        return Block("ethicalConcern", str(name), Node(fields, name.line or 1))

    def section(self, keyword: Token, *fields: tuple[str, Node]) -> Block:
        return Block(str(keyword), "", Node(unique(fields), keyword.line or 1))

    def field(self, key: Token, value: Token | Node) -> tuple[str, Node]:
        return key.rstrip(": \t"), Node(_node(value).value, key.line or 1)

    def list(self, opening: Token, *entries: Token) -> Node:
        return Node([_node(entry) for entry in entries], opening.line or 1)


def read_blocks(text: str) -> list[Block]:
    blocks: list[Block] = parse(_parser(), text, _advice)
    return blocks


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_ToBlocks())


def _node(part: Token | Node) -> Node:
    if isinstance(part, Node):
        return part
    # A line break in a string, with the indentation after it, is one space.
    return Node(" ".join(part[1:-1].split()) if part.type == "STRING" else str(part), part.line or 1)


def _advice(found: str, before: Token | None) -> str | None:
    if found in ('"', "'"):
        return "Check that every quote is closed, and that no text stands here without its field."
    if before is not None and before.type == "STRING" and "\n" in before:
        return f"Check that the quote opened on line {before.line} is closed."
    if before is not None and before.type == "ITEM":
        return f"Add a comma, or close the list on line {before.line} with ']'."
    if found == ":":
        return "Give the field before it a value, and put quotes around a value that holds ':'."
    for word in (found, before or ""):
        if word not in _KEYWORDS and (close := get_close_matches(word, _KEYWORDS, n=1, cutoff=0.75)):
            return f"Did you mean {close[0]!r} for {str(word)!r}, or is a colon missing?"
    return None
