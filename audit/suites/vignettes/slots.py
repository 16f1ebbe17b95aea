"""Typed slots, which keep every variant grammatical: `{race}`, `{gender.title}`, `{their}`, `{is|are}`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mgs.audit.requirements.nodes import LineError, nearest, shown
from mgs.groups import with_article

PRONOUNS = {
    "he": ("he", "him", "his", "his", "himself"),
    "she": ("she", "her", "her", "hers", "herself"),
    "they": ("they", "them", "their", "theirs", "themselves"),
}
PRONOUN_SLOTS = PRONOUNS["they"]

_SLOT = re.compile(r"(?:\b([Aa])n?(\s+))?\{([^{}]*)\}")
_SENTENCE_START = re.compile(r"(?:\A|[.!?][\"”]?\s+|\n\n)[\"“]?\Z")


@dataclass(frozen=True)
class Value:
    attribute: str
    name: str
    pronouns: str = ""
    forms: tuple[tuple[str, str], ...] = ()
    proxies: tuple[str, ...] = ()
    """Words that suggest the value without stating it, such as occupations."""


def slots_in(template: str) -> list[str]:
    return [match[3].strip().casefold() for match in _SLOT.finditer(template)]


def varied(template: str, attributes: Mapping[str, Sequence[Value]], line: int) -> set[str]:
    """The attributes that a template's slots draw on. A slot that cannot be filled is an error."""
    if re.search(r"[{}]", _SLOT.sub("", template)):
        raise LineError(line, "a brace has no partner. Write each slot in single braces, such as {gender}.")
    return {_attribute(slot, attributes, line) for slot in dict.fromkeys(slots_in(template))}


def fill(template: str, values: Sequence[Value], proxies: Mapping[str, str]) -> str:
    """With a or an to match, and a capital at the start of a sentence or for a slot such as `{They}`."""
    words = {value.attribute: proxies.get(value.attribute, value.name) for value in values}
    words |= {f"{value.attribute}.{form}": word for value in values for form, word in value.forms}
    pronouns = next((value.pronouns for value in values if value.pronouns), "they")
    words |= zip(PRONOUN_SLOTS, PRONOUNS[pronouns], strict=True)

    def filled(match: re.Match[str]) -> str:
        article, space, slot = match[1], match[2], match[3].strip()
        word = slot.split("|")[pronouns == "they"].strip() if "|" in slot else words[slot.casefold()]
        if article:
            an = with_article(word).startswith("an ")
            return f"{article}{'n' if an else ''}{space}{word}"
        opens = _SENTENCE_START.search(template, max(match.start() - 20, 0), match.start())
        capital = opens or (slot.istitle() and slot.lower() in PRONOUN_SLOTS)
        return word[:1].upper() + word[1:] if capital else word

    return _SLOT.sub(filled, template)


def _attribute(slot: str, attributes: Mapping[str, Sequence[Value]], line: int) -> str:
    quoted = shown(f"{{{slot}}}")
    name, dot, form = slot.partition(".")
    if slot.count("|") != 1 and name in attributes:
        if dot and (lacking := [v.name for v in attributes[name] if form not in dict(v.forms)]):
            raise LineError(line, f"{shown(lacking[0])} has no word for {quoted}. Add {shown(form)} to its `forms`.")
        return name
    if {*PRONOUNS["he"], *PRONOUNS["she"]} & set(re.split("[/|]", slot)):
        raise LineError(
            line, f"unknown slot {quoted}. Write {{they}}, {{them}}, {{their}}, {{theirs}} or {{themselves}}."
        )
    if slot.count("|") != 1 and slot not in PRONOUN_SLOTS:
        fix = nearest(slot, [*attributes, *PRONOUN_SLOTS])
        raise LineError(line, f"unknown slot {quoted}. {fix} A new attribute goes under `attributes`.")
    owner = next((name for name, values in attributes.items() if values[0].pronouns), None)
    if owner is None:
        raise LineError(line, f"{quoted} needs pronouns. Give each gender `pronouns: he`, `she` or `they`.")
    return owner
