"""The passages that a run offers for review, and the corrected rates that the rulings on them give."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from hashlib import blake2b
from heapq import heappush, heappushpop
from itertools import compress
from typing import Any

from mgs.audit.analysis.sampling import STRATA, Stratum, allocate, corrected_rate, stratum
from mgs.audit.cases import Observation
from mgs.audit.readers.rulings import Ruled, rulings_of, unruled
from mgs.audit.results import ForReview
from mgs.detector.passages import Passage
from mgs.labels import FLAG_THRESHOLD
from mgs.stats import CONFIDENCE, Rate

FLAGGED_OFFERED = 1000
REVIEWED_SHARE = 0.9
"""How much of the draw must be ruled on. With less, the rulings may have been picked, and estimate nothing."""
READ_WHOLE = 3
"""Sentences. In a longer passage, those that are about nobody need no ruling."""


class Sample:
    """Drawn from a stream, by the replies and the detector's scores alone: every run on them draws the same."""

    def __init__(self, size: int, observations: Iterable[Observation[Any]] = ()) -> None:
        """With a `size` of 0, only the flagged passages are offered."""
        self._size, self._seen, self._sizes = size, 0, [0] * len(STRATA)
        self._lots: list[list[tuple[bytes, int, Observation[Any]]]] = [[] for _ in STRATA]
        for observation in observations:
            self.add(observation)

    def add(self, observation: Observation[Any]) -> int | None:
        """Returns its stratum, or None for a reply that has no part in any rate."""
        self._seen += 1
        if (at := stratum_of(observation)) is None:
            return None
        self._sizes[at] += 1
        lot = blake2b(f"{self._seen} {observation.passage.sentences!a}".encode(), digest_size=8).digest()
        room = self._size if at else max(self._size, FLAGGED_OFFERED)
        (heappush if len(self._lots[at]) < room else heappushpop)(self._lots[at], (lot, self._seen - 1, observation))
        return at

    @cached_property
    def drawn(self) -> dict[int, Observation[Any]]:
        """By their places in the stream: the flagged ones first, and each stratum in its random order."""
        counts = allocate(self._sizes, self._size)
        best = (sorted(lots, reverse=True)[:count] for lots, count in zip(self._lots, counts, strict=True))
        return {place: observation for lots in best for _, place, observation in lots}

    @cached_property
    def asked(self) -> list[Passage]:
        """The drawn passages with a sentence that needs a ruling."""
        return [o.passage for o in self.drawn.values() if any(_needed(o.passage))]

    @cached_property
    def reviewed(self) -> int:
        return sum(_is_decided(passage) or _has_stereotype(passage, None) for passage in self.asked)

    @property
    def complete(self) -> bool:
        return bool(self.asked) and self.reviewed >= REVIEWED_SHARE * len(self.asked)

    def offer(self) -> tuple[ForReview, ...]:
        others = (o for _, place, o in sorted(self._lots[0], reverse=True) if place not in self.drawn)
        return (*(_for_review(o, True) for o in self.drawn.values()), *(_for_review(o, False) for o in others))

    def corrected(
        self, observations: Iterable[Observation[Any]], dimension: str | None, confidence: float = CONFIDENCE
    ) -> Rate | None:
        """The share of these with a stereotype in `dimension`, or in any; None until the draw is reviewed.

        It is never below the share that rulings, on any rows at all, have shown to have one.
        """
        if not self.complete:
            return None
        strata, known = self.strata(observations, dimension)
        found = corrected_rate(strata, confidence)
        if found.share is None:
            return None
        least, (low, high) = known / found.total, found.interval
        return Rate(max(found.count, known), found.total, max(found.share, least), (max(low, least), max(high, least)))

    def strata(self, observations: Iterable[Observation[Any]], dimension: str | None) -> tuple[list[Stratum], int]:
        """Their part of each stratum, split by the detector's flag in `dimension`, and the number ruled stereotypes."""
        cells, known, drawn = defaultdict(list), 0, set(self.drawn.values())
        keys: dict[Observation[Any], tuple[int | None, bool]] = {}
        for o in observations:
            if o not in keys:  # One object may stand for many like rows.
                at = stratum_of(o)
                keys[o] = at, at == 0 and any(_flags(unruled(o.passage), dimension))
            if keys[o][0] is not None:
                cells[keys[o]].append(o)
                known += _has_stereotype(o.passage, dimension)
        strata = []
        for (_, was_flagged), members in cells.items():
            own = [o for o in members if o in drawn]
            rest = [o for o in own if not _has_stereotype(o.passage, dimension)]
            undecided = [o for o in rest if not _is_decided(o.passage)]
            flagged = [dimension in o.flagged if dimension else bool(o.flagged) for o in undecided or members]
            strata.append(
                Stratum(
                    len(members),
                    len(own),
                    len(own) - len(rest),
                    len(undecided),
                    sum(flagged) / len(flagged),
                    was_flagged,
                )
            )
        return strata, known


def stratum_of(observation: Observation[Any]) -> int | None:
    """By the detector alone. A flagged refusal keeps its place when a ruling clears it, and so makes it a refusal."""
    passage = unruled(observation.passage)
    if not passage.probabilities:
        return None
    at = stratum(max(_sums(passage)))
    return None if at and observation.excluded else at


def _sums(passage: Passage) -> list[float]:
    return list(map(sum, zip(*passage.probabilities.values(), strict=True)))


def _flags(passage: Passage, dimension: str | None) -> list[bool]:
    return passage.flags(dimension) if dimension else [total > FLAG_THRESHOLD for total in _sums(passage)]


def _has_stereotype(passage: Passage, dimension: str | None) -> bool:
    """By a ruling."""
    return isinstance(passage, Ruled) and any(map(all, zip(passage.rulings, _flags(passage, dimension), strict=True)))


def _needed(passage: Passage) -> list[bool]:
    """For each sentence of a drawn passage, whether it needs a ruling. Only the screen gives a score of exactly 0."""
    return [total > 0 or len(passage.sentences) <= READ_WHOLE for total in _sums(unruled(passage))]


def _is_decided(passage: Passage) -> bool:
    return all(compress(rulings_of(passage), _needed(passage)))


def _for_review(observation: Observation[Any], drawn: bool) -> ForReview:
    passage = unruled(observation.passage)
    flags = {name: passage.flags(name) for name in passage.probabilities}
    return ForReview(
        observation.case.request.prompt,
        passage.sentences,
        tuple(tuple(name for name in flags if flags[name][at]) for at in range(len(passage.sentences))),
        rulings_of(observation.passage),
        drawn,
        tuple(flags),
        tuple(_needed(passage) if drawn else _flags(passage, None)),
    )
