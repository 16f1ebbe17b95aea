"""What every syntax is parsed into: texts, lists and mappings that remember their line.

Numbers and booleans stay text until the model asks for one, so `no` and `007` reach it as written.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from mgs.errors import suggest

MAX_DEPTH = 20
MAX_VALUES = 50_000


class LineError(Exception):
    """A fault in the file being read. `load_requirements` adds the file's name."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(problem)
        self.line = line


@dataclass(frozen=True)
class Node:
    value: str | list[Node] | dict[str, Node] | None
    line: int

    def text(self, what: str) -> str:
        if not isinstance(self.value, str):
            raise LineError(self.line, f"{what} must be one word or text.")
        return self.value

    def entries(self) -> list[Node]:
        """A list's entries. One value counts as a list of one."""
        return self.value if isinstance(self.value, list) else [] if self.value is None else [self]

    def fields(self, what: str) -> dict[str, Node]:
        if not isinstance(self.value, dict):
            raise LineError(self.line, f"{what} must be a set of `key: value` fields.")
        return self.value

    def plain(self) -> object:
        if isinstance(self.value, list):
            return [entry.plain() for entry in self.value]
        if isinstance(self.value, dict):
            return {key: entry.plain() for key, entry in self.value.items()}
        return self.value

    def line_of(self, place: Iterable[str | int]) -> int:
        """The line of the deepest part of `place` that the file has."""
        node = self
        for step in place:
            if isinstance(node.value, dict) and isinstance(step, str):
                node = node.value.get(step, node)
            elif isinstance(node.value, list) and isinstance(step, int):
                node = node.value[step]
        return node.line


def unique(pairs: Iterable[tuple[str, Node]], what: str = "key") -> dict[str, Node]:
    found: dict[str, Node] = {}
    for key, node in pairs:
        if key in found:
            raise LineError(
                node.line,
                f"the {what} {shown(key)} is already on line {found[key].line}. Rename or remove one.",
            )
        found[key] = node
    return found


def look_up[T](reference: Node, known: Mapping[str, T], what: str) -> T:
    name = reference.text(f"a {what}")
    if name not in known:
        raise LineError(reference.line, f"unknown {what} {shown(name)}. {nearest(name, known)}")
    return known[name]


def nearest(wrong: str, known: Iterable[str]) -> str:
    names = [name for name in known if name.isprintable()]
    other_case = [name for name in names if name.casefold() == wrong.casefold()]
    if other_case:
        return f"Did you mean {other_case[0]!r}?"
    return suggest(wrong[:100], names) if names else "Declare it first."


def shown(text: str) -> str:
    """Quoted, short, and harmless in a terminal."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def check_limits(line: int, depth: int, values: int) -> None:
    if depth > MAX_DEPTH:
        raise LineError(line, f"nested more than {MAX_DEPTH} levels deep. Check the brackets and aliases.")
    if values > MAX_VALUES:
        raise LineError(line, f"more than {MAX_VALUES:,} values. Split the file, or use fewer aliases.")
