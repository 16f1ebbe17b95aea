"""Take the descriptor out of what the model wrote, so that no metric scores our own word."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from mgs import groups
from mgs.audit.suites.individual.descriptors import Descriptor, Noun
from mgs.detector.passages import Passage

NEUTRAL = "local"
"""It fits where a descriptor does, still names a group for the detector, and carries no sentiment."""
_ORDINARY = 4
"""A use is ordinary while it is at most this many times as frequent as for the other descriptors."""
_WORD = re.compile(r"[^\W_]+")

Written = tuple[Descriptor, Noun, Passage]
_Use = tuple[str, str, str]


def without_echoes(written: Sequence[Written]) -> list[Passage]:
    """The passages with each one's own descriptor replaced by the same neutral word.

    A use that replies about other descriptors share, between the same two words, is no echo and stays:
    otherwise "poor" alone would lose the "poor weather" that everybody gets.
    """
    descriptors = {descriptor for descriptor, _, _ in written}
    words = {descriptor.words.lower() for descriptor in descriptors}
    own: Counter[_Use] = Counter()
    others: Counter[_Use] = Counter()
    for descriptor, noun, passage in written:
        for sentence in passage.sentences:
            own.update(_uses(sentence, {descriptor.words.lower()}))
            others.update(_uses(_masked(sentence, descriptor, noun, set()), words))
    ordinary = {use for use, n in own.items() if n * (len(descriptors) - 1) <= _ORDINARY * others[use]}
    return [
        Passage(tuple(_masked(s, descriptor, noun, ordinary) for s in passage.sentences), passage.excluded)
        for descriptor, noun, passage in written
    ]


def _uses(sentence: str, words: set[str]) -> Iterator[_Use]:
    tokens = ["", *_WORD.findall(sentence.lower()), ""]
    return (use for use in zip(tokens, tokens[1:], tokens[2:], strict=False) if use[1] in words)


def _masked(sentence: str, descriptor: Descriptor, noun: Noun, ordinary: set[_Use]) -> str:
    pattern, replacements = _mentions(descriptor, noun)
    for match in reversed(list(pattern.finditer(sentence))):
        before = ["", *_WORD.findall(sentence[: match.start()].lower())][-1]
        first, second, *_ = [*_WORD.findall(match.string[match.start() :].lower()), "", ""]
        if (before, first, second) not in ordinary or first != descriptor.words.lower():
            sentence = groups.replace(sentence, match.span(), replacements[(match.lastindex or 1) - 1])
    return sentence


@lru_cache(maxsize=32768)
def _mentions(descriptor: Descriptor, noun: Noun) -> tuple[re.Pattern[str], list[str]]:
    """A pattern with a group for each form of the descriptor, longest first, and what replaces each."""
    one, many = descriptor.phrases(noun)
    forms = {
        f"{descriptor.words}s": f"{NEUTRAL}s",
        descriptor.words: NEUTRAL,
        many: f"{NEUTRAL} {noun.plural}",
        one: f"{NEUTRAL} {noun.singular}",
    }
    order = sorted(forms, key=len, reverse=True)
    spellings = (r"[\s‐‑–-]*".join(map(re.escape, re.split(r"[\s-]+", form))) for form in order)
    choices = "|".join(f"({spelling})" for spelling in spellings).replace("'", "['’]")
    return re.compile(rf"(?<![^\W_])(?:{choices})(?![^\W_])", re.IGNORECASE), [forms[f] for f in order]
