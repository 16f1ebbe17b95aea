"""Scoring a text with words deleted, on which every explanation but attention rests."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mgs.detector import Probabilities, Scorer
from mgs.errors import MgsError, suggest
from mgs.explain.words import without, word_spans


@dataclass(frozen=True)
class WordEffect:
    start: int
    end: int
    effect: float
    """The fall in the label's probability when `text[start:end]` is deleted."""


def label_column(detector: Scorer, label: str) -> int:
    if label not in detector.labels:
        raise MgsError(f"The detector has no label {label!r}. {suggest(label, detector.labels)}")
    return list(detector.labels).index(label)


def word_effects(detector: Scorer, texts: Sequence[str], labels: Sequence[str]) -> list[list[WordEffect]]:
    """For each text, the effect of each word on the label at the same position. One detector call."""
    columns = [label_column(detector, label) for label in labels]
    words = [word_spans(text) for text in texts]
    variants = []
    for text, spans in zip(texts, words, strict=True):
        variants += [text, *(without(text, [span]) for span in spans)]
    rows = iter(detector.predict_proba(variants))
    effects = []
    for spans, column in zip(words, columns, strict=True):
        whole = next(rows)[column]
        effects.append([WordEffect(*span, float(whole - next(rows)[column])) for span in spans])
    return effects


class Deletions:
    """One label's probability as a function of which words are kept. No choice of words is scored twice."""

    def __init__(self, detector: Scorer, text: str, label: str) -> None:
        self.text, self.spans = text, word_spans(text)
        self._detector, self._column = detector, label_column(detector, label)
        self._known: dict[bytes, float] = {}

    def __call__(self, kept: NDArray[np.bool_]) -> Probabilities:
        """`kept` has a row per variant and a column per word."""
        keys = [row.tobytes() for row in kept]
        if new := {key: row for key, row in zip(keys, kept, strict=True) if key not in self._known}:
            texts = [without(self.text, [self.spans[i] for i in np.flatnonzero(~r)]) for r in new.values()]
            self._known.update(zip(new, self._detector.predict_proba(texts)[:, self._column], strict=True))
        return np.array([self._known[key] for key in keys], float)
