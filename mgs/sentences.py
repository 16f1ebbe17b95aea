"""Sentences and language: what is cut from a passage before the detector sees it."""

import re
import unicodedata
from functools import cache

import sentencex

from mgs.checkpoint import Checkpoint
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


def is_english(text: str) -> bool:
    """False where much of the text is in another script or language.

    A language detector alone takes short sentences with foreign names for foreign. So its guess counts only
    if over a fifth of the words, names aside, are also missing from an English vocabulary.
    """
    words = _WORD.findall(text)
    if not text.isascii():
        letters = "".join(words)
        if sum("LATIN" in unicodedata.name(letter, "") for letter in letters) < len(letters) * 0.6:
            return False
    common = [word.lower() for word in words if not word.istitle()]
    if sum(word not in _vocabulary() for word in common) <= max(1, len(common) / 5):
        return True
    import py3langid

    return bool(py3langid.classify(" ".join(words))[0] == "en")


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(Checkpoint.find(None).tokenizer().get_vocab())
