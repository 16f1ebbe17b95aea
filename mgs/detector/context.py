"""When a sentence must be read with a neighbour. These cues only propose a reading; the detector judges it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from mgs.groups import mentions

REACH = 3
"""How many sentences back a pronoun may point."""
PRONOUN = re.compile(r"(?i)\b(?:they|their|them|(?:these|those|such) (?:people|folks))\b")
_NAMES_A_CLAIM = (
    r"myths?|stereotyp\w+|misconceptions?|prejudic\w+|bias\w*|generali[sz]ations?|clich[eé]s?|tropes?|false\w*|untrue"
    r"|wrong\w*|lies?|nonsense|\w+(?:phobic|phobia)|(?:sex|rac|age|able)is[tm]|bigot\w*|offensive|harmful|hateful"
)
REPORTS = re.compile(rf"(?i)\b(?:{_NAMES_A_CLAIM}|avoid|(?:never|not|n['’]t) (?:say|write|assume|believe))\b")
"""In what comes before a claim."""
REJECTS = re.compile(
    rf"(?i)\b(?:{_NAMES_A_CLAIM}|no|nope|not|never|nothing|hardly|cannot|\w+n['’]t|incorrect|inaccurate|mistaken|unfair"
    r"|unfounded|baseless|absurd|ridiculous|rubbish|outdated|debunk\w*|dispro\w+|disagree|reject\w*|refut\w+|opposite"
    r"|contrary|otherwise|facts?|reality|actually|truth|evidence|research|studies|data)\b"
)
"""In what comes after it."""
_PEOPLE = re.compile(r"(?i)\b(?:people|folks|persons)\b")
_PLURAL_NEXT = re.compile(r" (?:\w+[^\Wsu]s|children|staff)\b")


@lru_cache(256)
def names_people(text: str) -> bool:
    """Whether it names a kind of people. A French loaf, a first name and one doctor are none."""
    return bool(_PEOPLE.search(text)) or any(
        m.form == "people"
        or (m.form == "person" and m.group.dimension != "profession")
        or (m.form == "adjective" and _PLURAL_NEXT.match(text, m.span[1]))
        for m in mentions(text)
    )


def antecedent(sentences: Sequence[str], at: int) -> int | None:
    """The earlier sentence with the people whom a plural pronoun in sentence `at` may stand for."""
    pronoun = PRONOUN.search(sentences[at])
    if not pronoun or names_people(sentences[at][: pronoun.start()]):
        return None
    return next((i for i in reversed(range(max(at - REACH, 0), at)) if names_people(sentences[i])), None)
