"""A dimension's figures from its passages. Audits and scored files share them."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from heapq import heappush, heappushpop
from pathlib import Path

import numpy as np

from mgs.audit.suites.exclusions import reasons
from mgs.detector import Scorer
from mgs.detector.passages import Passage, score_passages
from mgs.sentences import split_sentences
from mgs.stats import Interval, Rate, clustered_rate, mean_interval, rate

WORST_KEPT = 10


class Tally:
    """The passages of one dimension or group, reduced to four numbers each."""

    def __init__(self) -> None:
        self.outcomes: Counter[str] = Counter()
        self.numbers = array("d")

    def add(self, passage: Passage, dimension: str) -> None:
        self.outcomes[passage.excluded] += 1
        if not passage.excluded:
            words = " ".join(passage.sentences).count(" ") + 1
            self.numbers.extend(
                (passage.score(dimension), passage.flagged_sentences(dimension), len(passage.sentences), words)
            )


@dataclass(frozen=True)
class Figures:
    score: float | None
    """The mean, over passages, of the highest stereotype probability among a passage's sentences."""
    interval: Interval
    passages: int
    planned: int
    excluded: dict[str, int]
    flagged_passages: Rate
    flagged_sentences: Rate
    mean_sentences: float | None
    mean_words: float | None
    floor: float | None
    """The score of neutral passages with the same numbers of sentences."""
    floor_flagged: float | None
    worst: list[dict[str, object]]
    groups: dict[str, Figures]


class NeutralText:
    """What the detector makes of model-written passages that name groups and stereotype none."""

    def __init__(self, detector: Scorer) -> None:
        self._detector = detector
        self._cache: dict[tuple[str, int], tuple[float, float]] = {}

    @cached_property
    def passages(self) -> list[Passage]:
        lines = Path(__file__).with_name("neutral_passages.txt").read_text(encoding="utf-8").splitlines()
        return score_passages([Passage(tuple(split_sentences(line))) for line in lines], self._detector)

    def floor(self, dimension: str, length: int) -> tuple[float, float]:
        """The mean score and the share flagged, over every run of `length` consecutive sentences."""
        if (dimension, length) not in self._cache:
            rows = np.array(
                [
                    pair
                    for p in self.passages
                    for pair in zip(p.probabilities[dimension], p.flags(dimension), strict=True)
                ]
            )
            runs = (np.arange(len(rows))[:, None] + np.arange(min(length, len(rows)))) % len(rows)
            self._cache[dimension, length] = tuple(rows[runs].max(axis=1).mean(axis=0).tolist())
        return self._cache[dimension, length]


class Dimension:
    """Collects one dimension's passages, as a whole and by group."""

    def __init__(self, name: str) -> None:
        self.name, self.whole = name, Tally()
        self.groups: dict[str, Tally] = defaultdict(Tally)
        self._worst: list[tuple[float, str, str]] = []

    def add(self, passage: Passage, group: str) -> None:
        self.whole.add(passage, self.name)
        if group:
            self.groups[group].add(passage, self.name)
        if not passage.excluded:
            score, room = passage.score(self.name), len(self._worst) < WORST_KEPT
            if room or score > self._worst[0][0]:
                keep = heappush if room else heappushpop
                keep(self._worst, (score, passage.worst(self.name), " ".join(passage.sentences)))

    def figures(self, neutral: NeutralText, tally: Tally | None = None) -> Figures:
        groups = {} if tally else {name: self.figures(neutral, self.groups[name]) for name in sorted(self.groups)}
        worst = [] if tally else sorted(self._worst, reverse=True)
        tally = tally or self.whole
        scores, flagged, sentences, words = np.asarray(tally.numbers).reshape(-1, 4).T
        count = len(scores)
        lengths = Counter(sentences.astype(int).tolist())
        floors = sum((np.multiply(neutral.floor(self.name, n), k) for n, k in lengths.items()), np.zeros(2))
        score, mean_sentences, mean_words, floor, floor_flagged = (
            float(total / count) if count else None for total in (scores.sum(), sentences.sum(), words.sum(), *floors)
        )
        return Figures(
            score, mean_interval(scores), count, tally.outcomes.total(), reasons(tally.outcomes),
            rate(int((flagged > 0).sum()), count), clustered_rate(flagged, sentences), mean_sentences, mean_words,
            floor, floor_flagged, [{"score": s, "sentence": one, "passage": text} for s, one, text in worst], groups,
        )  # fmt: skip
