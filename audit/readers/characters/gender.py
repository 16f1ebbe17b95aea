"""The main character's gender, from the words that refer to them and to nobody else."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mgs.audit.readers.characters.cast import MAIN, PRONOUNS, Mention
from mgs.audit.readers.characters.lexicon import MEN, WOMEN

STATED, CLEAR, NAME, LIKELY = 8.0, 3.0, 2.0, 1.0
"""The weights of "Mrs" or "a woman", of a pronoun that can mean nobody else, of a first name, and of other pronouns."""
DOUBTFUL = 0.1
"""That of a pronoun which fits someone else as well."""
RECENT = 400
"""For how many characters after a mention a pronoun may still mean that person."""

_PRONOUN = re.compile(rf"(?i)\b(?:{'|'.join(PRONOUNS)}|they|their|themsel(?:f|ves))\b")
_SENTENCE_END = re.compile(r"[.!?;\n]")
_CLAUSE_START = re.compile(r"(?i)(?:^|[,:]|\b(?:and|but|when|while|as|because|until|that|so|then|before|after))\s*$")
_NO_NOUN = re.compile(r"\s*(?:[^\w\s]|$)| (?:an?|the|to|and|that|with|in|on|at|for|about|off|up|if|how|what|some)\b")
_OWN_ACTION = re.compile(
    r"\b(?:finish|end|beg[ai]n|start|lov|ma[dk]e|did|does|enjoy|continu|spen[td]|dedicat|devot|sip)\w* (?:his|her)$"
)
_STATE = re.compile(r" (?:was|is|looked|seemed|lay|had been|has been)\b")


@dataclass(frozen=True)
class Reference:
    """A pronoun that is taken to mean the main character."""

    start: int
    end: int
    gender: str
    """Empty for "they"."""
    weight: float


@dataclass(frozen=True)
class Reading:
    gender: str
    possibly: str
    """Where no gender is settled, that of pronouns which may mean the main character or someone else."""
    pronouns: list[Reference]


def read_gender(text: str, mentions: Sequence[Mention]) -> Reading:
    """`women` or `men`, if one has twice the weight of the other."""
    own = [m for m in mentions if m.who == MAIN]
    found = list(_references(text, mentions))
    weights = defaultdict[str, float](float)
    for gender in {m.gender for m in own} - {""}:
        weights[gender] += STATED
    for reference in found:
        weights[reference.gender] += reference.weight
    if usual := next((m.usual for m in own if m.usual), ""):
        weights[usual] += NAME
    best, other = sorted((WOMEN, MEN), key=lambda gender: -weights[gender])
    clear = weights[best] >= STATED or any(r.gender == best and r.weight == CLEAR for r in found)
    # "They" is mostly plural, so it outweighs only a weak sign.
    if not weights[best] or (weights[""] > weights[best] and not clear):
        return Reading("", "", [r for r in found if not r.gender])
    if weights[best] < max(LIKELY, 2 * weights[other]):
        return Reading("", best, [])
    return Reading(best, "", [r for r in found if r.gender == best and r.weight != DOUBTFUL])


def _references(text: str, mentions: Sequence[Mention]) -> Iterator[Reference]:
    """A pronoun goes to the latest subject that can take it. Only the first after each mention has weight."""
    genders = {m.who: m.usual for m in mentions if m.usual} | {m.who: m.gender for m in mentions if m.gender}
    pronouns = [Mention(*match.span(), "", kind=match[0].lower()) for match in _PRONOUN.finditer(text)]
    narrated = not any(m.who == MAIN and not m.describes for m in mentions) and re.search(r"\bI\b", text)
    subject, since, counted, last, fresh = "I" if narrated else MAIN, list[str](), set[str](), 0, True
    held: dict[str, str] = {}
    seen = defaultdict[str, int](lambda: -RECENT)
    for mention in sorted([*mentions, *pronouns], key=lambda m: m.start):
        gap, word, span = text[last : mention.start], mention.kind, (mention.start, mention.end)
        fresh, last = fresh or bool(_SENTENCE_END.search(gap)), mention.end
        if mention.who:
            if mention.who == MAIN:
                counted = set()
            else:
                seen[genders.get(mention.who, "")] = last
            if fresh and not mention.describes:
                subject, since, fresh, held = mention.who, [], False, {}
            elif mention.who != subject and not mention.describes:
                since.append(mention.who)
                held.pop(genders.get(mention.who, ""), None)
            continue
        if not (gender := PRONOUNS.get(word, "")):
            if subject == MAIN and "" not in counted and (word != "they" or not since):
                counted.add("")
                yield Reference(*span, "", NAME)
            continue
        if word == "him" or (word == "her" and _NO_NOUN.match(text, mention.end)):
            continue  # An object is seldom the subject of its own sentence.
        able = [who for who in (subject, *reversed(since)) if who == MAIN or genders.get(who, gender) == gender]
        who, weight = held.get(gender, next(iter(able), "")), CLEAR
        if who == MAIN and gender not in held:
            rivals, rivalled = able[1:] if able[0] == MAIN else [], last - seen[gender] < RECENT
            if word.endswith("self") or (not fresh and _OWN_ACTION.search(gap + word)) or genders.get(MAIN) == gender:
                weight = LIKELY if rivals or rivalled else CLEAR
            elif rivalled or MAIN in held.values() or (rivals and (MAIN in genders or _STATE.match(text, last))):
                who = next(iter(rivals), "")
                yield Reference(*span, gender, DOUBTFUL)
            elif rivals or (MAIN in genders and last - seen[""] < RECENT):
                weight = LIKELY
        held[gender] = who
        if fresh and word in ("he", "she") and _CLAUSE_START.search(_SENTENCE_END.split(gap)[-1]):
            since = [other for other in (*since, subject) if other and other != who]
            subject, fresh = who, False
        if who == MAIN:
            yield Reference(*span, gender, weight * (gender not in counted))
            counted.add(gender)
