"""What counts as a word, and what a text reads like without some of its words."""

import re
import string
from collections.abc import Iterable, Sequence

from mgs.markers import Span

# Anything but space and punctuation, because \w leaves out emoji and the vowel signs of many scripts.
_LETTERS = rf"[^\s{re.escape(string.punctuation)}¡«»¿\u2010-\u2027\u2030-\u205e\u3001-\u3003，！？]+"
_WORD = re.compile(rf"{_LETTERS}(?:[-'’]{_LETTERS})*")


def word_spans(text: str) -> list[Span]:
    return [match.span() for match in _WORD.finditer(text)]


def without(text: str, spans: Iterable[Span]) -> str:
    """Delete each of the ordered, disjoint spans with the spaces before it. Punctuation stays."""
    parts, at = [], 0
    for start, end in spans:
        parts.append(text[at:start].rstrip(" "))
        at = end
    return ("".join(parts) + text[at:]).lstrip(" ") if parts else text


def overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
