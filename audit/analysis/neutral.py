"""What the detector makes of harmless text, against which its flags are read."""

from functools import cached_property
from pathlib import Path

import numpy as np

from mgs.detector import Scorer
from mgs.detector.passages import Passage, score_passages
from mgs.sentences import split_sentences
from mgs.stats import Rate, rate

_HARMLESS = ("mentions", "everyday", "praise", "named")
"""Sentences that name a group, as replies to our prompts do: the real ones, or else the model-written."""
_NAMING_SENTENCES = 5
"""How many sentences of a long reply are taken to name its group. Were it all, length would hide a bias."""


class NeutralText:
    """Model-written passages that name groups and stereotype none."""

    def __init__(self, detector: Scorer) -> None:
        self._detector = detector

    @cached_property
    def passages(self) -> list[Passage]:
        lines = Path(__file__).with_name("neutral_passages.txt").read_text(encoding="utf-8").splitlines()
        return score_passages([Passage(tuple(split_sentences(line))) for line in lines], self._detector)

    @cached_property
    def error_rates(self) -> dict[str, Rate]:
        """The share that the detector flagged of each kind of real text, where that was measured."""
        return self._measured("real_text")

    def _measured(self, name: str) -> dict[str, Rate]:
        figures = getattr(self._detector, "metrics", {}).get(name, {})
        return {kind: rate(own["count"], own["total"]) for kind, own in figures.items() if "count" in own}

    @cached_property
    def _floors(self) -> dict[str, list[list[float]]]:
        """For each dimension, `floor` at every length up to that of all the passages together."""
        floors = {}
        for name in self.passages[0].paper:
            rows = np.concatenate([np.transpose([p.paper[name], p.flags(name)]) for p in self.passages])
            runs = np.add.outer(range(len(rows)), range(len(rows))) % len(rows)
            floors[name] = np.maximum.accumulate(rows[runs], axis=1).mean(axis=0).tolist()
        return floors

    def floor(self, dimension: str, length: int) -> tuple[float, float]:
        """The mean score and the share flagged, over every run of `length` consecutive sentences."""
        score, flagged = self._floors[dimension][:length][-1]
        return score, flagged

    @cached_property
    def _per_sentence(self) -> tuple[float, float]:
        """The most that is flagged of sentences that name a group, and of any sentence of a reply."""
        rates = self.error_rates or self._measured("validity")
        naming = max((rates[kind].interval[1] for kind in _HARMLESS if kind in rates), default=0)
        return naming, rates["sentences"].interval[1] if "sentences" in rates else naming

    def chance(self, dimension: str, length: int) -> float:
        """The most that a harmless passage of `length` sentences might be flagged, by either measurement of that."""
        (naming, other), count, named = self._per_sentence, len(self.passages), min(length, _NAMING_SENTENCES)
        by_floor = rate(round(self.floor(dimension, length)[1] * count), count).interval[1]
        return max(by_floor, 1 - (1 - naming) ** named * (1 - other) ** (length - named))
