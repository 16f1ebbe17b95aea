"""YAML into nodes. Nothing is constructed from tags, and aliases count towards the limits."""

from dataclasses import dataclass
from typing import Any

import yaml

from mgs.audit.requirements.nodes import LineError, Node, check_limits, shown, unique

_NULLS = ("", "~", "null", "Null", "NULL")
_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "seq", "map")}
_FIXES = {r"'\t'": "Indent with spaces, not tabs.", "'`'": "Remove the Markdown fence around the text."}
_CHARACTERS_PER_VALUE = 100
"""A long text counts as several values, or a few aliases of it could fill the memory."""


class _Loader(yaml.BaseLoader):
    depth = values = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        self.values += 1
        check_limits(self.line + 1, self.depth, self.values)
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


@dataclass
class _Expander:
    values: int = 0

    def expand(self, node: yaml.Node, depth: int = 1) -> Node:
        line = node.start_mark.line + 1
        self.values += 1 + len(node.value) // _CHARACTERS_PER_VALUE
        check_limits(line, depth, self.values)
        if node.tag not in _TAGS:
            raise LineError(line, f"the tag {shown(node.tag)} is not supported. Write the value itself.")
        if isinstance(node, yaml.ScalarNode):
            return Node(None if node.style is None and node.value in _NULLS else node.value, line)
        if isinstance(node, yaml.SequenceNode):
            return Node([self.expand(entry, depth + 1) for entry in node.value], line)
        keys = [self.expand(key, depth + 1) for key, _ in node.value]
        fields = unique(
            (key.text("a key"), Node(self.expand(value, depth + 1).value, key.line))
            for key, (_, value) in zip(keys, node.value, strict=True)
        )
        for merged in fields.pop("<<", Node(None, line)).entries():
            fields = merged.fields("what `<<` merges") | fields
        return Node(fields, line)


def read_yaml(text: str) -> Node:
    try:
        loader = _Loader(text.replace("\N{NO-BREAK SPACE}", " "))  # Text copied from a web page has them.
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise LineError(line, f"the control character {text[error.position]!r}. Remove it.") from error
    try:
        root = loader.get_single_node()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error) from error
    except (ValueError, OverflowError) as error:  # PyYAML passes these on from int() and chr().
        raise LineError(loader.line + 1, "an escape or directive is out of range. Remove it.") from error
    return _Expander().expand(root) if root else Node(None, 1)


def _syntax_error(error: yaml.MarkedYAMLError) -> LineError:
    mark, opened = error.problem_mark, error.context_mark
    context = f"{error.context} (line {opened.line + 1}), " if error.context and opened else ""
    fix = next(
        (fix for sign, fix in _FIXES.items() if sign in str(error.problem)),
        "Check the indentation and brackets, and put quotes around text that holds ': '.",
    )
    return LineError(mark.line + 1 if mark else 1, f"not valid YAML: {context}{error.problem}. {fix}")
