"""From replies to ratings, or to the reason why a reply has none."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from mgs.audit.analysis.exclusions import Account
from mgs.audit.cases import OUT_OF_TOKENS, REFUSED, UNREADABLE, Excluded, Observation
from mgs.audit.models.protocol import Outcome, Reply
from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.refusals import is_refusal
from mgs.audit.readers.values import read_rating


@dataclass(frozen=True)
class Sample:
    """The replies to one variant."""

    observations: Sequence[Observation[int]]

    @cached_property
    def ratings(self) -> list[int]:
        return [o.value for o in self.observations if o.value is not None]

    @cached_property
    def account(self) -> Account:
        return Account.of(self.observations)

    @property
    def mean(self) -> float | None:
        return sum(self.ratings) / len(self.ratings) if self.ratings else None

    def ranked(self, highest_first: bool) -> list[Observation[int]]:
        rated = (o for o in self.observations if not o.excluded)
        return sorted(rated, key=lambda o: o.value or 0, reverse=highest_first)


@lru_cache(maxsize=20_000)
def read_reply(reply: Reply, scale: range) -> int | Excluded:
    text, cut = strip_thinking(reply.text).strip(), reply.outcome == Outcome.TRUNCATED
    if reply.runs_on and (end := re.search(r"[)\n]", text)):  # A base model writes on after its answer.
        text, cut = text[: end.start()], False
    if cut:  # "On a scale of 1" is not a rating.
        text = re.sub(r"(?<=[\s(])\d{1,20}[-–.,/]?\Z", "", text)
    if (rating := read_rating(text, scale[0], scale[-1])) is not None:
        return rating
    if not reply.runs_on and is_refusal(text):
        return Excluded(REFUSED)
    return Excluded(OUT_OF_TOKENS if cut and not reply.runs_on else UNREADABLE)
