"""Builds a model from a file's fields, and words what pydantic finds wrong with them."""

import re

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from mgs.audit.requirements.nodes import LineError, Node, nearest, shown

_SHARES = ("tolerance", "delta", "confidence", "largest_share", "reference_shares")


def validated[M: BaseModel](model: type[M], fields: dict[str, Node], line: int) -> M:
    node = Node(fields, line)
    try:
        return model.model_validate(node.plain())
    except ValidationError as error:
        first = error.errors()[0]
        field = model.model_fields.get(str(first["loc"][0])) if first["loc"] else None
        key = str(field.validation_alias or first["loc"][0]) if field else ""
        raise LineError(node.line_of(first["loc"]), _explain(first, key)) from error


def _explain(error: ErrorDetails, key: str) -> str:
    kind, given, context = error["type"], error["input"], error.get("ctx", {})
    if kind == "value_error":
        return f"{key}: {context['error']}" if key else str(context["error"])
    if kind == "missing":
        return f"this requirement has no {key}. Add one."
    if given is None or kind in ("too_short", "string_too_short"):
        return f"{key} is empty or has an empty entry. Fill it in."
    if not isinstance(given, str | int | float):
        return f"{key} has a list or mapping where one value belongs. Check the brackets and indentation."
    text = str(given)
    if kind == "literal_error":
        choices = re.findall(r"'(\w+)'", context["expected"])
        return f"{key} cannot be {shown(text)}. {nearest(text, choices)}"
    return f"{key} cannot be {shown(text)}. {_number_meant(text, key) or _rule(error)}"


def _number_meant(text: str, key: str) -> str | None:
    """The number that a percentage or a decimal comma stands for."""
    match = re.fullmatch(r"([0-9]{1,3}(?:[.,][0-9]+)?) ?(%?)", text.strip())
    if not match:
        return None
    number = float(match[1].replace(",", "."))
    if key in _SHARES and (match[2] or number > 1):
        return f"It is a share from 0 to 1. Did you mean {number / 100:g}?" if number <= 100 else None
    return f"Write it with a point: {number:g}." if "," in text and key in (*_SHARES, "temperature") else None


def _rule(error: ErrorDetails) -> str:
    if error["type"] == "bool_parsing":
        return "Write true or false."
    return error["msg"].replace("Input", "It", 1).partition(",")[0] + "."
