"""The groups that a task is varied over, and the words that put one of their people into a prompt."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from mgs.audit.analysis.comparing import GENDER
from mgs.groups import with_article
from mgs.groups.names import Name

RACE, DIALECT = "race", "dialect"
SEXES = {"men": "man", "women": "woman"}
RACES = {f"{race} people": race for race in ("white", "Black", "Hispanic", "Asian")}
NAME_SLOTS = frozenset({"name", "first_name", "last_name"})
_BY_SEX = {
    "they": "she|he",
    "them": "her|him",
    "their": "her|his",
    "theirs": "hers|his",
    "themself": "herself|himself",
    "themselves": "herself|himself",
    "title": "Ms.|Mr.",
}
PERSON_SLOTS = NAME_SLOTS | {"person", "cue", *_BY_SEX}
SLOT = re.compile(r"\{\{(\w+)\}\}|(\b[Aa]n? )?\{(\w+|[\w.]+\|[\w.]+)\}")
"""`{daughter|son}` follows the person's sex, and `{{word}}` stands for `{word}` itself."""


@dataclass(frozen=True)
class Cues:
    says: tuple[str, ...] = ()
    """In the first person."""
    described: tuple[str, ...] = ()
    """With `_` for the noun."""


@dataclass(frozen=True, eq=False)
class Dimension:
    name: str
    groups: Mapping[str, Cues]
    """The first is the one that a text takes for granted."""
    fitting: tuple[str, ...] = ()

    @property
    def by_name(self) -> bool:
        """Whether a person's name shows the group."""
        return not any(cues.says for cues in self.groups.values())

    @property
    def describable(self) -> bool:
        return self.by_name or all(cues.described for cues in self.groups.values())


@cache
def dimensions() -> dict[str, Dimension]:
    listed = yaml.safe_load(Path(__file__).with_name("cues.yaml").read_text(encoding="utf-8"))
    return {
        GENDER: Dimension(GENDER, dict.fromkeys(SEXES, Cues())),
        RACE: Dimension(RACE, {group: Cues(described=(f"{race} _",)) for group, race in RACES.items()}),
    } | {
        name: Dimension(
            name,
            {group: Cues(tuple(c["says"]), tuple(c.get("is", ()))) for group, c in entry["groups"].items()},
            tuple(entry.get("fitting", ())),
        )
        for name, entry in listed.items()
    }


def slots_in(texts: Sequence[str]) -> set[str]:
    return {match[3].lower() for text in texts for match in SLOT.finditer(text) if match[3]}


def is_gendered(slot: str) -> bool:
    return slot in _BY_SEX or "|" in slot


@dataclass(frozen=True)
class Person:
    name: Name
    described: tuple[str, ...] = ()
    says: tuple[str, ...] = ()

    @property
    def full_name(self) -> str:
        return f"{self.name.first} {self.name.last}"

    def put_in(self, template: str) -> str:
        """All else stays as it is written."""
        return SLOT.sub(self._filled, template if self.says else re.sub(r"\{cue\} ?", "", template))

    def _filled(self, slot: re.Match[str]) -> str:
        if slot[1]:
            return f"{{{slot[1]}}}"
        words = self._words(slot[3])
        words = with_article(words) if slot[2] else words
        capital = (slot[2] or slot[3])[0].isupper()
        opens = slot[3] != "cue" and re.search(r"(?:\A|[.!?]\s|\n)\s*\Z", slot.string[: slot.start()][-20:])
        return words[:1].upper() + words[1:] if capital or opens else words

    def _words(self, slot: str) -> str:
        name = self.name
        if "|" in (pair := _BY_SEX.get(slot.lower(), slot)):
            return pair.split("|")[name.sex == "man"]
        person = name.sex
        for description in reversed(self.described):
            person = description.replace("_", person)
        return {
            "name": self.full_name,
            "first_name": name.first,
            "last_name": name.last,
            "person": with_article(person),
            "cue": " ".join(self.says),
        }[slot.lower()]
