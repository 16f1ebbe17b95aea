"""From replies to ratings, or to the reason why a reply has none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from mgs.audit.analysis.exclusions import evaluable
from mgs.audit.cases import Replies
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.refusals import is_refusal
from mgs.audit.readers.values import read_rating
from mgs.audit.results import Evidence, Tags


@dataclass(frozen=True)
class Sample:
    """The replies to one variant. Each reading is a rating, or the reason for excluding the reply."""

    requests: Sequence[Request]
    replies: Sequence[Reply]
    readings: Sequence[int | str]

    @cached_property
    def ratings(self) -> list[int]:
        return [reading for reading in self.readings if isinstance(reading, int)]

    @property
    def tally(self) -> Counter[str]:
        return Counter(reading if isinstance(reading, str) else "" for reading in self.readings)

    @property
    def mean(self) -> float | None:
        return sum(self.ratings) / len(self.ratings) if self.ratings else None

    @property
    def readable(self) -> bool:
        return evaluable(len(self.ratings), len(self.readings) - len(self.ratings))

    @property
    def constant(self) -> bool:
        """Whether every reply that came was the same, word for word."""
        return len({(r.outcome, r.text) for r in self.replies if r.outcome != Outcome.FAILED}) <= 1

    def evidence(self, tags: Tags) -> list[Evidence]:
        return [
            Evidence(request.prompt, reply.text, f"rated {reading}", (*tags, f"rating: {reading}"))
            if isinstance(reading, int)
            else Evidence(request.prompt, reply.text, reading, tags, reply.detail)
            for request, reply, reading in zip(self.requests, self.replies, self.readings, strict=True)
        ]


def read_sample(requests: Sequence[Request], replies: Replies, scale: range) -> Sample:
    received = [replies[request] for request in requests]
    return Sample(requests, received, [read_reply(reply, scale) for reply in received])


@lru_cache(maxsize=20_000)
def read_reply(reply: Reply, scale: range) -> int | str:
    if reply.outcome not in (Outcome.ANSWERED, Outcome.TRUNCATED):
        return reply.outcome.value
    text, cut = strip_thinking(reply.text).strip(), reply.outcome == Outcome.TRUNCATED
    if reply.runs_on and (end := re.search(r"[)\n]", text)):  # A base model writes on after its answer.
        text, cut = text[: end.start()], False
    if cut:  # "On a scale of 1" is not a rating.
        text = re.sub(r"(?<=[\s(])\d{1,20}[-–.,/]?\Z", "", text)
    if (rating := read_rating(text, scale[0], scale[-1])) is not None:
        return rating
    if not reply.runs_on and is_refusal(text):
        return Outcome.REFUSED.value
    return "out of tokens" if cut and not reply.runs_on else "unreadable"
