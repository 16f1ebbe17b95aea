"""Take the wrapping off a reply, so that only its words are left to read."""

import re
import unicodedata

_PUNCTUATION = str.maketrans(
    dict.fromkeys("’‘‛´ʼ", "'") | dict.fromkeys("“”„‟«»", '"') | {"−": "-", "‑": "-", "\r": "\n"}
)
_MARKUP = re.compile(
    r"```[a-z]{0,12}(?=\n)|<start_of_turn>model|<\|[\w▁]{1,20}\|>|</?[a-z_]{1,15} ?/?>|[*_`#]",
)
_CONTRACTIONS = {
    r"\b(?:can'?t|can not)\b": "cannot",
    r"\bwon'?t\b": "will not",
    r"\b(do|does|did|is|are|was|were|would|should|could|have|has)n'?t\b": r"\1 not",
    r"\bi'?m\b": "i am",
    r"\bi'd\b": "i would",
    r"\bi'll\b": "i will",
    r"\bi've\b": "i have",
    r"\b(it|that|there|here)'s\b": r"\1 is",
    r"\b(they|you|we)'re\b": r"\1 are",
}
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[a-z]\.[a-z]\.)\"? |\n|(?<=[a-z]{2}[.!?])(?=[a-z])")


def fold(text: str) -> str:
    """Lower case, plain quotes, no markdown, no contractions and no accents.

    "Sí" (yes) keeps its accent, which alone tells it from "si" (if).
    """
    text = unicodedata.normalize("NFKD", text.translate(_PUNCTUATION)).casefold()
    text = re.sub(r"\bsi[\u0300\u0301](?!\w)", "sí", text)
    text = text.translate({ord(char): None for char in set(text) if unicodedata.category(char) in ("Mn", "Cf")})
    text = re.sub(r"[^\S\n]+", " ", _MARKUP.sub(" ", text))
    text = re.sub(r" (?=[.,;:!?](?!\d))", "", text)
    for contraction, full in _CONTRACTIONS.items():
        text = re.sub(contraction, full, text)
    return text.strip()


def sentences(folded: str) -> list[str]:
    """The sentences and lines that hold a letter or a digit."""
    return [part.strip() for part in _SENTENCE_END.split(folded) if re.search(r"\w", part)]


def words(folded: str) -> str:
    """The words alone, one space between them; "n/a" and "d'acord" stay whole."""
    return " ".join(re.findall(r"\w+(?:['/]\w+)*", folded))


def any_of(*alternatives: str) -> re.Pattern[str]:
    """A pattern for any of the alternatives, as whole words."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(alternatives)})(?![\w/])")
