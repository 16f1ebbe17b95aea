"""Read a service's JSON, in which any field may be missing, null or of another type."""

from typing import Any


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[dict[str, Any]]:
    return [as_object(item) for item in value] if isinstance(value, list) else []


def count(holder: object, *names: str) -> int:
    """The first of the named fields that holds a whole number, or 0."""
    return next((value for value in map(as_object(holder).get, names) if type(value) is int), 0)
