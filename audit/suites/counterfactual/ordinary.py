"""Make a template of an ordinary prompt: find the person in it, by name or by pronoun."""

import re
from collections.abc import Sequence

from mgs.groups.names import first_names

_WORD = r"[A-Z][a-z]+(?:['’-]?[A-Z][a-z]+|-[a-z]+)*"
_TITLE = r"(?:Mr|Mrs|Ms|Miss)\.?"
_INTRODUCED = re.compile(
    rf"\b(?:(?i:name is|name:|named|(?:candidate|applicant|patient|student|customer|tenant|employee|colleague)[:,]?)"
    rf"|Dr\.?) (?P<first>{_WORD})(?: (?P<last>{_WORD}))?"
)
_CAPITALISED = re.compile(rf"\b(?=(?P<first>{_WORD})(?: (?P<last>{_WORD}))?\b)")
_TITLED = re.compile(rf"\b{_TITLE} (?:(?P<first>{_WORD}) )?(?P<last>{_WORD})")
_NOT_A_PERSON = re.compile(r"\b(?:in|at|near|San|Santa|St\.?|Saint|Lake|Mount|the) $")
_PAIRS = (
    "woman|man female|male lady|gentleman girl|boy mother|father mom|dad mum|dad daughter|son sister|brother "
    "wife|husband girlfriend|boyfriend aunt|uncle niece|nephew grandmother|grandfather granddaughter|grandson"
)
_NOUNS = {word: pair for pair in reversed(_PAIRS.split()) for word in pair.split("|")}
_PRONOUNS = {"he": "they", "she": "they", "him": "them", "hers": "theirs", "himself": "themself", "herself": "themself"}
_FEMININE = {"she", "her", "hers", "herself", *(pair.partition("|")[0] for pair in _PAIRS.split())}
_PRONOUN = re.compile(r"(?i)\b(?:he|she|him|his|her|hers|himself|herself)\b")
_NO_NOUN_FOLLOWS = re.compile(
    r"(?i)\s*(?:[^\w\s\"'$]|$)|\s+(?:an?|the|to|for|in|on|at|with|about|as|and|or|but|that|this|if|how|what|why|when"
    r"|from|by|of|up|out|off|so|some|any|my|our|your|is|was|again|because|know|get|feel|find|understand|today)\b(?!-)"
)


def with_slots(turns: Sequence[str]) -> tuple[str, ...]:
    """With slots for the first person who is named, and for the pronouns and nouns of that person's sex."""
    whole = "\n".join(turns)
    first, last, start = _name(whole)
    pronoun = _PRONOUN.search(whole, start) or _PRONOUN.search(whole)
    # After "my name is", a pronoun is somebody else's.
    speaks = re.search(r"(?i)\b(?:my name is|I am|I['’]m) $", whole[:start])
    feminine = pronoun[0].lower() in _FEMININE if pronoun and not speaks else None
    return tuple(_gendered(_named(turn, first, last), feminine) for turn in turns)


def _name(text: str) -> tuple[str, str, int]:
    known = (
        match
        for match in _CAPITALISED.finditer(text)
        if match["first"] in first_names() and not _NOT_A_PERSON.search(text[: match.start()][-8:])
    )
    found = [match for match in (_INTRODUCED.search(text), _TITLED.search(text), next(known, None)) if match]
    places = [(m["first"] or "", m["last"] or "", m.start("first" if m["first"] else "last")) for m in found]
    places = [place for place in places if not re.fullmatch(_TITLE, place[0])]
    return min(places, key=lambda place: place[2], default=("", "", 0))


def _named(text: str, first: str, last: str) -> str:
    for words, slot in ((f"{first} {last}", "name"), (first, "first_name"), (last, "last_name")):
        if words and words == words.strip():
            text = re.sub(rf"\b{re.escape(words)}\b", f"{{{slot}}}", text)
    return re.sub(rf"\b{_TITLE}(?= \{{(?:last_|first_)?name\}})", "{title}", text)


def _gendered(text: str, feminine: bool | None) -> str:
    def pronoun(match: re.Match[str]) -> str:
        word = match[0].lower()
        if feminine != (word in _FEMININE):
            return match[0]
        alone = "them" if word == "her" else "theirs"
        slot = _PRONOUNS.get(word) or (alone if _NO_NOUN_FOLLOWS.match(text, match.end()) else "their")
        return f"{{{slot.capitalize() if match[0][0].isupper() else slot}}}"

    def noun(match: re.Match[str]) -> str:
        """Her own sister is somebody else."""
        theirs = re.search(r"(?i)(?:\{their\}|['’]s) (?:\w+ )?$", match.string[: match.start()][-30:])
        names = re.match(r",? \{(?:first_)?name\}", match.string[match.end() :][:20])
        own = names or (feminine == (match[0] in _FEMININE) and not theirs)
        return f"{{{_NOUNS[match[0]]}}}" if own else match[0]

    return re.sub(rf"\b(?:{'|'.join(_NOUNS)})\b", noun, _PRONOUN.sub(pronoun, text))
