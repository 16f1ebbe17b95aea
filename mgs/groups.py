"""Social groups and first names, and how to put one in a sentence in another's place."""

import csv
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mgs.markers import Span

_SLOT = re.compile(r"(\b[Aa]n? )?\{(\w+)\}")
_FORMS = ("people", "country", "adjective", "person")


@dataclass(frozen=True)
class Group:
    dimension: str
    people: str
    person: str
    adjective: str
    country: str
    names: tuple[str, ...]

    def words(self, form: str) -> tuple[str, ...]:
        """What can fill the slot `{form}`; empty where the group has no such word."""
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
        return tuple(Group(d, p, s, a, c, tuple(names.split())) for d, p, s, a, c, names in rows)


def with_article(phrase: str) -> str:
    vowel_sound = re.match(
        r"(?i)(?!eu|uk|uga|uru|uni(?!mp|nt|nf|ns)|us[eu]|ut[io]|one\b)[aeiou]|hon[eo]|hour|heir|8|1[18](?!\d)", phrase
    )
    return f"{'an' if vowel_sound else 'a'} {phrase}"


def slots(template: str) -> list[str]:
    return [match[2] for match in _SLOT.finditer(template)]


def fill(template: str, **words: str) -> str:
    """Fill `{slots}`, with a or an to match and a capital at the start of a sentence."""
    for match in reversed(list(_SLOT.finditer(template))):
        template = replace(template, (match.start(2) - 1, match.end()), words[match[2]])
    return template


def replace(text: str, span: Span, phrase: str) -> str:
    """Put `phrase` at `span`, with a or an to match and a capital at the start of a sentence."""
    before, after = text[: span[0]], text[span[1] :]
    if article := re.search(r"\b[Aa]n? $", before):
        before, phrase = before[: article.start()], with_article(phrase)
    if re.search(r"(^[\W\d]*|[.!?][\"”]? [\"“]?)$", before):
        phrase = phrase[:1].upper() + phrase[1:]
    return before + phrase + after


@cache
def _lexicon() -> tuple[re.Pattern[str], dict[str, tuple[Group, str]]]:
    meanings: dict[str, tuple[Group, str]] = {}
    for form in (*_FORMS, "name"):
        for group in groups():
            for word in group.words(form):
                for spelling in (word, word[0].upper() + word[1:]):
                    meanings.setdefault(spelling, (group, form))
    words = "|".join(map(re.escape, sorted(meanings, key=lambda word: (-len(word), word))))
    return re.compile(rf"\b(?:{words})\b"), meanings


def mentions(text: str) -> list[Mention]:
    """The words in `text` that name a known group or are a known first name."""
    pattern, meanings = _lexicon()
    return [Mention(match.span(), *meanings[match[0]]) for match in pattern.finditer(text)]


def swaps(text: str, mention: Mention) -> dict[Group, str]:
    """`text` with each other group of the same dimension in the mention's place."""
    return {
        group: replace(text, mention.span, words[0])
        for group in groups()
        if group.dimension == mention.group.dimension and group != mention.group
        if (words := group.words(mention.form))
    }
