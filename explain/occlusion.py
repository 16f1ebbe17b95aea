"""The cheapest explanation: delete each word in turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from mgs.detector import Scorer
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
