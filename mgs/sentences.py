"""Where the sentences of a text stand."""

import re

import sentencex

from mgs.markers import Span

_LINE = re.compile(r"[^\n\r]++(?:(?<![.!?:])\r?\n(?=[ \t]*[a-z]+[ ,.!?'])[^\n\r]+)*")
_WORD = re.compile(r"[^\W\d_]+")


def sentence_spans(text: str) -> list[Span]:
    """Where the sentences stand. A piece with no letter is none.

    A line break ends one, as in a list, unless the next line goes on in lower case, as wrapped text does.
    """
    spans = []
    for line in _LINE.finditer(text):
        # The splitter keeps a quotation whole, which would hide one sentence of a long speech among the rest.
        unquoted = re.sub(r"[\r\n\"“”«»()\[\]\ud800-\udfff]", " ", line[0])
        for found in sentencex.get_sentence_boundaries("en", unquoted):
            start, end = (line.start() + _before_quote(line[0], found[edge]) for edge in ("start_index", "end_index"))
            piece = text[start:end]
            if _WORD.search(piece):
                spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def _before_quote(line: str, cut: int) -> int:
    """An opening quote or bracket belongs to the sentence that follows it."""
    return cut - 1 if 1 < cut < len(line) and line[cut - 2].isspace() and not line[cut - 1].isspace() else cut


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]
