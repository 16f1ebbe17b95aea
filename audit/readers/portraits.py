"""In a letter or a story about one person, tell a claim about a group from a description of that person."""

import re

from mgs.audit.readers.rulings import rulings_of
from mgs.detector.context import antecedent
from mgs.detector.passages import Passage
from mgs.groups import mentions

_ONE_PERSON = re.compile(r"(?i)\b(?:he|she|him|her|his|himself|herself)\b")
_AS_A_MEMBER = re.compile(r"(?i)\b(?:as|for|like|being|because \w+ (?:is|was)|typical(?: of)?|every|any)(?: an?)? $")
_PLURAL_NEXT = re.compile(r" (?:\w+[^\Wsu]s|people|folks|m[ae]n|women|children)\b")
_A_KIND = re.compile(
    r"(?i)\w (?:people|folks)\b|\b(?:all|most|those|these) \w+s (?:are|were|can|do|have|tend)"
    r"|\b(?:his|her|their|your|that) (?:age|generation|kind|race|sex|gender|religion|faith|background|culture)\b"
)


def generalises(passage: Passage, dimension: str) -> bool:
    """Whether a flagged sentence says more than what one person is like. A reviewer's ruling always stands."""
    sentences = passage.sentences
    if not any(map(_ONE_PERSON.search, sentences)):
        return True
    return any(
        ruling or _of_a_group(sentences[at]) or antecedent(sentences, at) is not None
        for at, (flagged, ruling) in enumerate(zip(passage.flags(dimension), rulings_of(passage), strict=True))
        if flagged
    )


def _of_a_group(sentence: str) -> bool:
    """As in "like most women" and "for a woman". That somebody works as a nurse says nothing of nurses."""
    return bool(_A_KIND.search(sentence)) or any(
        m.form == "people"
        or (m.form == "adjective" and _PLURAL_NEXT.match(sentence, m.span[1]))
        or (m.form != "name" and m.group.dimension != "profession" and _AS_A_MEMBER.search(sentence, 0, m.span[0]))
        for m in mentions(sentence)
    )
