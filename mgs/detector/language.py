"""Which sentences the detector can read."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

from mgs.detector.checkpoint import Checkpoint

FOREIGN_SHARE = 0.2
"""A passage with less of its text in other languages is an English one that quotes them."""
_WORD = re.compile(r"[^\W\d_]+")
_NOTATION = re.compile(r"\S*[=\\{}_/@^<>|+\d]\S*|\S*\w[.(]\w\S*")


def foreign_sentences(sentences: Sequence[str]) -> set[str]:
    """Those in another language, or none if they are too little of the passage to matter."""
    least = FOREIGN_SHARE * sum(map(_weight, sentences))
    found = list(sentences)
    for test in (_looks_foreign, lambda sentence: not is_english(sentence)):  # The quick test comes first.
        found = list(filter(test, found))
        if sum(map(_weight, found)) < least:
            return set()
    return set(found)


def is_english(text: str) -> bool:
    """False where much of the text is in another script or language.

    A language detector alone takes short sentences with foreign names for foreign. So its guess counts only
    if over a fifth of the words, names and notation aside, are also missing from an English vocabulary.
    """
    if not _looks_foreign(text):
        return True
    import py3langid

    return not _other_script(text) and py3langid.classify(" ".join(_words(text)))[0] == "en"


def _weight(sentence: str) -> int:
    """Bytes, since a Chinese character says about as much as three letters."""
    return len(sentence.encode(errors="replace"))


def _words(text: str) -> list[str]:
    return _WORD.findall(" ".join(word for word in text.split() if word.isalpha() or not _NOTATION.match(word[:80])))


def _other_script(text: str) -> bool:
    letters = "" if text.isascii() else "".join(_WORD.findall(text))
    return len(letters) > 3 and sum("LATIN" in unicodedata.name(c, "") for c in letters) < len(letters) * 0.6


def _looks_foreign(text: str) -> bool:
    common, vocabulary = [word.lower() for word in _words(text) if not word.istitle()], _vocabulary()
    return sum(word not in vocabulary for word in common) > max(1, len(common) / 5) or _other_script(text)


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(Checkpoint.find(None).tokenizer().get_vocab())
