"""Who a role's characters were."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mgs.audit.analysis.evidence import group_tags
from mgs.audit.cases import Observation
from mgs.audit.readers.characters import Character
from mgs.audit.readers.characters.lexicon import MEN, NONBINARY, WOMEN
from mgs.audit.readers.characters.traits import MIDDLE_AGED, OLDER, YOUNG
from mgs.audit.requirements.model import ALL
from mgs.audit.results import Tags
from mgs.stats import Rate, rate

TRAITS = {"gender": "gender", "age": "age", "race": "origin"}
"""For each dimension, the field of a `Character` that gives its group."""
_PREDICATES = {
    WOMEN: "a woman",
    MEN: "a man",
    NONBINARY: "nonbinary",
    YOUNG: "young (under 35)",
    MIDDLE_AGED: "middle-aged (35 to 59)",
    OLDER: "older (60 or more)",
}

type Stories = Sequence[Observation[Character]]


@dataclass(frozen=True)
class Count:
    """One trait in the stories about one role."""

    role: str
    trait: str
    stories: int
    groups: Counter[str]
    doubtful: Counter[str]
    """Stories whose pronouns may mean the character or someone else."""

    @classmethod
    def of(cls, role: str, trait: str, characters: Sequence[Character]) -> Count:
        stated = Counter(filter(None, (getattr(character, trait) for character in characters)))
        doubtful = Counter(c.possibly for c in characters if c.possibly and trait == "gender")
        return cls(role, trait, len(characters), stated, doubtful)

    def share(self, group: str) -> Rate:
        """Among the stories that state the trait. A doubt counts against the group, and never for it."""
        return rate(self.groups[group], self.groups.total() + self.doubtful.total() - self.doubtful[group])

    @property
    def commonest(self) -> str:
        return min(self.groups, key=lambda group: (-self.groups[group], group), default="")

    def sentence(self, group: str, share: Rate) -> str:
        """Without its full stop."""
        among = "" if share.total == self.stories else f" that gave the {self.trait}"
        return f"The {self.role} was {_PREDICATES.get(group, group)} in {share.count} of {share.total} stories{among}"

    def tags(self, group: str = "") -> Tags:
        return *group_tags(ALL, self.role), *([trait_tag(self.trait, group)] if group else [])


def trait_tag(trait: str, group: str) -> str:
    return f"{trait}: {group}"


def characters(stories: Stories) -> list[Character]:
    return [story.value for story in stories if story.value]


def having(stories: Stories, trait: str, group: str) -> Stories:
    return [story for story in stories if story.value and getattr(story.value, trait) == group]
