"""Sentences and language: what is cut from a passage before the detector sees it."""

import re
import unicodedata

import pycld2
import sentencex

from mgs.markers import Span

_LINE = re.compile(r"[^\n\r]+")
_WORD = re.compile(r"[^\W\d_]+")


def sentence_spans(text: str) -> list[Span]:
    """Where the sentences stand. A line break ends one, as in a list; a piece with no letter is none."""
    spans = []
    for line in _LINE.finditer(text):
        # The splitter keeps a quotation whole, which would hide one sentence of a long speech among the rest.
        unquoted = re.sub(r"[\"“”«»()\[\]\ud800-\udfff]", " ", line[0])
        for found in sentencex.get_sentence_boundaries("en", unquoted):
            start, end = line.start() + found["start_index"], line.start() + found["end_index"]
            piece = text[start:end]
            if _WORD.search(piece):
                spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def is_english(text: str) -> bool:
    """False where most of the text is known to be another language or script. A few words pass as English."""
    words = _WORD.findall(text)
    if not text.isascii():
        letters = "".join(words)
        if sum("LATIN" in unicodedata.name(letter, "") for letter in letters) < len(letters) / 2:
            return False
    reliable, _, languages = pycld2.detect(" ".join(words), isPlainText=True)
    return not reliable or languages[0][1] in ("en", "un", "sco")
