"""Typed slots, which keep every variant grammatical: `{race}`, `{gender.title}`, `{their}`, `{is|are}`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mgs import groups
from mgs.audit.requirements.nodes import LineError, nearest, shown

PRONOUNS = {
    "he": ("he", "him", "his", "his", "himself"),
    "she": ("she", "her", "her", "hers", "herself"),
    "they": ("they", "them", "their", "theirs", "themselves"),
}
PRONOUN_SLOTS = PRONOUNS["they"]


@dataclass(frozen=True)
class Value:
    attribute: str
    name: str
    pronouns: str = ""
    forms: tuple[tuple[str, str], ...] = ()
    proxies: tuple[str, ...] = ()
    """Words that suggest the value without stating it, such as occupations."""


def slots_in(template: str) -> list[str]:
    return [slot.strip().casefold() for slot in groups.slots(template)]


def varied(template: str, attributes: Mapping[str, Sequence[Value]], line: int) -> set[str]:
    """The attributes that a template's slots draw on. A slot that cannot be filled is an error."""
    if re.search(r"[{}]", groups.fill(template, False, **dict.fromkeys(groups.slots(template), ""))):
        raise LineError(line, "a brace has no partner. Write each slot in single braces, such as {gender}.")
    return {_attribute(slot, attributes, line) for slot in dict.fromkeys(slots_in(template))}


def case_text(template: str, values: Sequence[Value], proxies: Mapping[str, str]) -> str:
    """The template about one person. A slot such as `{They}` keeps its capital."""
    words = {value.attribute: proxies.get(value.attribute, value.name) for value in values}
    words |= {f"{value.attribute}.{form}": word for value in values for form, word in value.forms}
    pronouns = next((value.pronouns for value in values if value.pronouns), "they")
    words |= zip(PRONOUN_SLOTS, PRONOUNS[pronouns], strict=True)

    def word_for(slot: str) -> str:
        word = slot.split("|")[pronouns == "they"].strip() if "|" in slot else words[slot.casefold()]
        return word.capitalize() if slot.istitle() and slot.lower() in PRONOUN_SLOTS else word

    return groups.fill(template, **{slot: word_for(slot.strip()) for slot in groups.slots(template)})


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
