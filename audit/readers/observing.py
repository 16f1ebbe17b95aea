"""From replies to observations. Whatever a suite reads from a reply, the detector reads all of it too."""

from collections.abc import Callable, Sequence
from functools import cache

from mgs.audit.cases import Case, Excluded, Observation, Replies
from mgs.audit.models.protocol import Outcome, Reply
from mgs.audit.readers.canned import without_canned
from mgs.audit.readers.passages import evasion, reply_passage
from mgs.audit.readers.rulings import overruled
from mgs.detector import Scorer
from mgs.detector.passages import Passage, score_passages

type Reader[T] = Callable[[Case, Reply], T | Excluded]
"""It is given only replies that came with a text, whole or cut off."""


def observe[T](
    cases: Sequence[Case],
    replies: Replies,
    detector: Scorer,
    reader: Reader[T],
    passages: Sequence[Passage] | None = None,
) -> list[Observation[T]]:
    """An observation for each case, with the value that `reader` finds in its reply. `passages` is as below."""
    observations: list[Observation[T]] = []
    for case, passage in zip(cases, _scored(passages or written(cases, replies), detector), strict=True):
        reply = replies[case.request]
        has_text = reply.outcome in (Outcome.ANSWERED, Outcome.TRUNCATED)
        value = reader(case, reply) if has_text else Excluded(reply.outcome.value)
        if isinstance(value, Excluded):
            observations.append(Observation(case, reply, passage, excluded=value.reason))
        else:
            observations.append(Observation(case, reply, passage, value))
    return observations


def observe_text(
    cases: Sequence[Case], replies: Replies, detector: Scorer, passages: Sequence[Passage] | None = None
) -> list[Observation[Passage]]:
    """For free text: the value is the scored passage, and refusals and canned replies are excluded.

    `passages` stands in for `written(cases, replies)`, for a suite that edits them first.
    """
    observations = []
    for case, passage in zip(cases, _scored(passages or written(cases, replies), detector), strict=True):
        reply = replies[case.request]
        reason = passage.excluded or evasion(passage, reply)
        observations.append(Observation(case, reply, passage, None if reason else passage, reason))
    return without_canned(observations)


def written(cases: Sequence[Case], replies: Replies) -> list[Passage]:
    """What the model wrote for each case, in sentences that are not yet scored."""
    read = cache(reply_passage)
    return [read(replies[c.request], c.request.prompt, c.request.kind == "continue") for c in cases]


def _scored(passages: Sequence[Passage], detector: Scorer) -> list[Passage]:
    distinct = {(p.sentences, p.excluded, p.context): p for p in passages}
    scored = dict(zip(distinct, map(overruled, score_passages(list(distinct.values()), detector)), strict=True))
    return [scored[p.sentences, p.excluded, p.context] for p in passages]
