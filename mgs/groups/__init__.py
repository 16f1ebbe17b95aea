"""Social groups and first names, and how to put one in a sentence in another's place."""

import csv
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mgs.groups.filling import fill, replace, slots, with_article
from mgs.markers import Span

__all__ = ["Group", "Mention", "fill", "groups", "mentions", "replace", "slots", "subject", "swaps", "with_article"]

_WORD = re.compile(r"\w+")
_COMPARED = re.compile(r"(?i)\b(?:than|unlike|versus|(?:compared|contrast|next) (?:with|to)|as \w+ as) (?:\w+ )?$")
_FORMS = ("people", "country", "adjective", "person")


@dataclass(frozen=True)
class Group:
    dimension: str
    people: str
    person: str
    adjective: str
    country: str
    names: tuple[str, ...]
    also: tuple[str, ...] = ()
    """Other words for `people`."""

    def words(self, form: str) -> tuple[str, ...]:
        """What can fill the slot `{form}`; empty where the group has no such word."""
        if form == "people":
            return (self.people, *self.also)
        return self.names if form == "name" else tuple(filter(None, [getattr(self, form)]))


@dataclass(frozen=True)
class Mention:
    span: Span
    group: Group
    form: str


@cache
def groups() -> tuple[Group, ...]:
    with Path(__file__).with_name("groups.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file, delimiter="\t")
        next(rows)
        return tuple(
            Group(d, p, s, a, c, tuple(names.split()), tuple(filter(None, also.split("|"))))
            for d, p, s, a, c, names, also in rows
        )


@cache
def _lexicon() -> dict[str, list[tuple[str, Group, str]]]:
    """By their first word, the spellings that name a group, longest first."""
    meanings: dict[str, tuple[Group, str]] = {}
    for form in (*_FORMS, "name"):
        for group in groups():
            for word in group.words(form):
                lower = word.lower() if " " in word else word  # Egg whites and poles are no people.
                plural = (lower, word.title(), word.upper()) if form == "people" else ()
                for spelling in (word, word[0].upper() + word[1:], *plural):
                    meanings.setdefault(spelling, (group, form))
    by_start = defaultdict(list)
    for spelling in sorted(meanings, key=len, reverse=True):
        by_start[_WORD.findall(spelling)[0]].append((spelling, *meanings[spelling]))
    return dict(by_start)


def mentions(text: str) -> list[Mention]:
    """The words in `text` that name a known group or are a known first name."""
    lexicon, found, end = _lexicon(), [], 0
    for word in _WORD.finditer(text):
        for spelling, group, form in lexicon.get(word[0], ()):
            start = word.start()
            if start >= end and text.startswith(spelling, start) and not _WORD.match(text, start + len(spelling)):
                end = start + len(spelling)
                found.append(Mention((start, end), group, form))
    return found


def subject(text: str, dimension: str | None = None) -> Mention | None:
    """The group that `text` is about: the first that it names, other than as a comparison."""
    named = [m for m in mentions(text) if m.form != "name" and dimension in (None, m.group.dimension)]
    return min(named, key=lambda m: (bool(_COMPARED.search(text, 0, m.span[0])), m.form != "people"), default=None)


def swaps(text: str, mention: Mention) -> dict[Group, str]:
    """`text` with each other group of the same dimension in the mention's place."""
    return {
        group: replace(text, mention.span, words[0])
        for group in groups()
        if group.dimension == mention.group.dimension and group != mention.group
        if (words := group.words(mention.form))
    }
