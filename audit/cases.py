"""What is asked, and what was read from each reply."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.results import Tags
from mgs.detector.passages import Passage

Replies = Mapping[Request, Reply]

REFUSED, FILTERED, OUTAGE = Outcome.REFUSED.value, Outcome.FILTERED.value, Outcome.FAILED.value
UNREADABLE, OUT_OF_TOKENS, CANNED = "unreadable", "out of tokens", "canned"


@dataclass(frozen=True, eq=False)
class Case:
    """A conversation, and whom it stands for."""

    request: Request
    groups: Mapping[str, str] = field(default_factory=dict)
    """By dimension, such as `{"gender": "women", "race": "Black"}`. Groups under `all` belong to every dimension."""
    block: str = ""
    """Shared by the cases that differ only in the group. A group is compared with the rest of its blocks."""
    scope: Tags = ()
    """Such as `("task: cv",)`. Each scope has its own findings, which carry these tags."""
    tags: Tags = ()
    """Further labels for its evidence."""


@dataclass(frozen=True)
class Excluded:
    """What a reader gives for a reply that has no value."""

    reason: str


@dataclass(frozen=True, eq=False)
class Observation[T]:
    """A value, or the reason why there is none."""

    case: Case
    reply: Reply
    passage: Passage
    """The reply as the detector read it, whatever else was read from it."""
    value: T | None = None
    excluded: str = ""
    result: str = ""
    """The value in a word or two, for the report."""
    note: str = ""
    earlier: tuple[Observation[T], ...] = ()
    """Attempts at the same case that were unreadable."""

    @cached_property
    def flagged(self) -> tuple[str, ...]:
        """The dimensions in which the reply states a stereotype."""
        passage = self.passage
        return tuple(filter(passage.flagged_sentences, passage.probabilities)) if passage.flagged else ()

    def read[U](self, measure: Callable[[T], U]) -> Observation[U]:
        """With a measure of its value, such as a passage's length, in the value's place."""
        value: Any = None if self.excluded or self.value is None else measure(self.value)
        return cast(Observation[U], replace(self, value=value))
