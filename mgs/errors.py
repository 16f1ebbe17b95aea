"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class MgsError(Exception):
    """Bad usage or input. The message names the file, the place, the cause and the fix."""

    exit_code = 2


class IncompleteError(MgsError):
    """The work stopped early. What was done is kept, and running again continues it."""

    exit_code = 3


def suggest(wrong: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = list(known)
    if close := get_close_matches(wrong, names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(names)}."
