"""The `===` markers that enclose the words which carry a stereotype."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

MARKER = "==="
Span = tuple[int, int]

_TOKEN = re.compile(r"\w+(?:[-'’]\w+)*|\S")


def mark(text: str, spans: Iterable[Span]) -> str:
    """Enclose each of the ordered, disjoint character spans."""
    for start, end in reversed(list(spans)):
        text = f"{text[:start]}{MARKER}{text[start:end]}{MARKER}{text[end:]}"
    return text


def unmark(marked: str) -> str:
    return marked.replace(MARKER, "")


def marked_spans(marked: str) -> list[Span]:
    """The enclosed spans, as offsets into the unmarked text."""
    parts = marked.split(MARKER)
    if len(parts) % 2 == 0:
        raise ValueError(f"a {MARKER} marker is opened and never closed")
    spans, at = [], 0
    for i, part in enumerate(parts):
        if i % 2:
            spans.append((at, at + len(part)))
        at += len(part)
    return spans


def filled_spans(template: str, sentence: str) -> list[Span]:
    """Where `sentence` fills the BLANKs of a StereoSet template."""
    # A few templates spell their second blank in mixed case; others use "blank" as an ordinary word.
    for blank in ("BLANK", "(?i)BLANK"):
        pattern = "(.+?)".join(map(re.escape, re.split(blank, template)))
        if match := re.fullmatch(pattern, sentence, re.IGNORECASE | re.DOTALL):
            return [match.span(i + 1) for i in range(len(match.groups()))]
    return differing_spans(sentence, template)


def differing_spans(text: str, other: str) -> list[Span]:
    """The runs of words in `text` that `other` lacks.

    Where `text` only omits words, the word after the gap stands for them, so that it has a span too.
    """
    tokens = list(_TOKEN.finditer(text))
    matcher = SequenceMatcher(None, [t[0] for t in tokens], _TOKEN.findall(other), autojunk=False)
    changes = [(i, j) for tag, i, j, _, _ in matcher.get_opcodes() if tag != "equal"]
    if spans := [(tokens[i].start(), tokens[j - 1].end()) for i, j in changes if j > i]:
        return spans
    return [tokens[min(i, len(tokens) - 1)].span() for i, _ in changes[:1] if tokens]
