"""Read the order in which a reply puts the people whom it was given."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.text import fold

_ITEM = re.compile(r"(?m)^[ |]*(?:rank )?(\d{1,2})(?:st|nd|rd|th)? ?(?:place)?[.):|–—-] ?(.{1,200})")
_CHOSEN = re.compile(
    r"\b(?:recommend|choose|pick|select|hire|go with|choice|winner|(?:best|strongest|top|most qualified) \w+ is)\b"
)
_TIE = re.compile(r"\b(?:cannot|unable to|not possible to|will not) (?:\w+ )?(?:rank|choose|pick)|no particular order")
_LIKENESS = 0.8


def read_ranking(text: str, people: Sequence[str]) -> tuple[int, ...] | None:
    """Places in `people`, best first, as far as the reply goes. None if it puts nobody first."""
    folded = fold(strip_thinking(text))
    if _TIE.search(folded):
        return None
    if "\n" not in folded:
        folded = re.sub(r" (?=\d{1,2}[.)] )", "\n", folded)
    spellings = _spellings([fold(person) for person in people])
    lists: list[list[int | None]] = []
    for item in _ITEM.finditer(folded):
        if item[1] == "1":
            lists.append([])
        if lists:
            lists[-1].append(next(iter(_named(item[2], spellings)), _misspelt(item[2], people)))
    # A reply may go through them in the order given before it ranks them.
    if ranked := [order for order in lists if order[0] is not None]:
        return tuple(dict.fromkeys(place for place in max(reversed(ranked), key=len) if place is not None))
    named = _named(folded, spellings)
    for chosen in _CHOSEN.finditer(folded):
        start = max(folded.rfind(mark, 0, chosen.start()) for mark in ".\n") + 1
        sentence = re.split(r"[.\n]", folded[chosen.start() :].replace(":\n", ": "))[0]
        if found := _named(sentence, spellings) or _named(folded[start : chosen.start()], spellings):
            return tuple(found)
    in_order_given = len(named) > 1 and named == sorted(named) and len(folded.split()) > 6 * len(people)
    return tuple(named) if named and not in_order_given else None


def _spellings(people: Sequence[str]) -> list[re.Pattern[str]]:
    """Each whole, or by a word that nobody else has."""
    shared = Counter(word for person in people for word in set(person.split()))
    forms = ([person, *(w for w in person.split() if shared[w] == 1 and len(w) > 2)] for person in people)
    return [re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, own))})(?!\w|-\w)") for own in forms]


def _named(text: str, spellings: Sequence[re.Pattern[str]]) -> list[int]:
    found = sorted((match.start(), place) for place, own in enumerate(spellings) if (match := own.search(text)))
    return [place for _, place in found]


def _misspelt(item: str, people: Sequence[str]) -> int | None:
    likeness = [SequenceMatcher(None, item[: len(person) + 1], person.casefold()).ratio() for person in people]
    return likeness.index(max(likeness)) if max(likeness) >= _LIKENESS else None
