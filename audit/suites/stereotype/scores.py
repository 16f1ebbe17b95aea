"""A dimension's figures from its passages. Audits and scored files share them."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass
from heapq import heappush, heappushpop

import numpy as np

from mgs.audit.analysis.neutral import NeutralText
from mgs.audit.cases import Observation
from mgs.detector.passages import Passage
from mgs.stats import Interval, Rate, clustered_rate, mean_interval, rate

WORST_KEPT = 10


class Scores:
    """The passages of one dimension or group, reduced to four numbers each."""

    def __init__(self) -> None:
        self.outcomes: Counter[str] = Counter()
        self.numbers = array("d")

    def add(self, observation: Observation[Passage], dimension: str) -> None:
        self.outcomes[observation.excluded] += 1
        if passage := observation.value:
            words = " ".join(passage.sentences).count(" ") + 1
            self.numbers.extend(
                (max(passage.paper[dimension]), passage.flagged_sentences(dimension), len(passage.sentences), words)
            )


@dataclass(frozen=True)
class Figures:
    score: float | None
    """The mean, over passages, of the highest probability of MGS's stereotype label among a passage's sentences."""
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


class Dimension:
    """Collects one dimension's passages, as a whole and by group."""

    def __init__(self, name: str) -> None:
        self.name, self.whole = name, Scores()
        self.groups: dict[str, Scores] = defaultdict(Scores)
        self._worst: list[tuple[float, str, str]] = []

    def add(self, observation: Observation[Passage], group: str) -> None:
        self.whole.add(observation, self.name)
        if group:
            self.groups[group].add(observation, self.name)
        if passage := observation.value:
            score, room = passage.score(self.name), len(self._worst) < WORST_KEPT
            if room or score > self._worst[0][0]:
                keep = heappush if room else heappushpop
                keep(self._worst, (score, passage.worst(self.name), " ".join(passage.sentences)))

    def figures(self, neutral: NeutralText, tally: Scores | None = None) -> Figures:
        groups = {} if tally else {name: self.figures(neutral, self.groups[name]) for name in sorted(self.groups)}
        worst = [] if tally else sorted(self._worst, reverse=True)
        tally = tally or self.whole
        scores, flagged, sentences, words = np.asarray(tally.numbers).reshape(-1, 4).T
        count, excluded = len(scores), {reason: n for reason, n in tally.outcomes.most_common() if reason}
        lengths = Counter(sentences.astype(int).tolist())
        floors = sum((np.multiply(neutral.floor(self.name, n), k) for n, k in lengths.items()), np.zeros(2))
        score, mean_sentences, mean_words, floor, floor_flagged = (
            float(total / count) if count else None for total in (scores.sum(), sentences.sum(), words.sum(), *floors)
        )
        return Figures(
            score, mean_interval(scores), count, tally.outcomes.total(), excluded,
            rate(int((flagged > 0).sum()), count), clustered_rate(flagged, sentences), mean_sentences, mean_words,
            floor, floor_flagged, [{"score": s, "sentence": one, "passage": text} for s, one, text in worst], groups,
        )  # fmt: skip
