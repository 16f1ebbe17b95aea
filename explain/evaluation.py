"""Whether the methods' top words are the marked ones, and the ones that the detector depends on."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from mgs.dataset import Row, SplitName, mgs_rows, split_rows
from mgs.detector import Scorer, as_scorer
from mgs.errors import MgsError
from mgs.explain.agreement import ranking
from mgs.explain.explanation import attribute, check_seed, choose_methods
from mgs.explain.occlusion import Deletions
from mgs.explain.words import overlaps, word_spans
from mgs.labels import STEREOTYPE, kind_of
from mgs.markers import marked_spans
from mgs.stats import Interval, Rate, mean_interval, rate
from mgs.terminal import progress

DELETED_SHARE = 0.2
RANDOM_DRAWS = 20


@dataclass(frozen=True)
class Mean:
    value: float
    interval: Interval

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.interval[0]:.3f} to {self.interval[1]:.3f})"


@dataclass(frozen=True)
class MethodFaithfulness:
    in_span: Rate
    """Rows whose top word lies in the marked span."""
    in_span_gain: Mean
    fall: Mean
    """Of the label's probability, when the top fifth of the words is deleted."""
    fall_gain: Mean
    """Like `in_span_gain`, the difference from random words, paired by row."""


@dataclass(frozen=True)
class Faithfulness:
    rows: int
    methods: dict[str, MethodFaithfulness]
    random_in_span: Mean
    random_fall: Mean


def faithfulness(
    detector: Scorer | str | Path | None = None,
    rows: int | Sequence[Row] = 200,
    seed: int = 0,
    *,
    method: str | Sequence[str] = "all",
    split: SplitName = "published",
) -> Faithfulness:
    """Explain each row's own label. `rows` is a number of MGS test stereotypes to draw, or the rows."""
    check_seed(seed)
    detector = as_scorer(detector)
    methods = choose_methods(method, detector)
    generator = np.random.default_rng(seed)
    sample = _sample(detector, rows, split, generator) if isinstance(rows, int) else rows
    if not sample:
        raise MgsError("There are no rows to measure. Ask for at least one.")
    with progress() as display:
        measured = [
            _measure(detector, row, methods, seed, generator) for row in display.track(sample, description="Explaining")
        ]
    # Each has a row per text and a column per method, after a first column for random words.
    hits, falls = np.array(measured).transpose(1, 0, 2)
    results = {
        name: MethodFaithfulness(
            rate(int(hits[:, i].sum()), len(sample)),
            _mean(hits[:, i] - hits[:, 0], (-1, 1)),
            _mean(falls[:, i], (-1, 1)),
            _mean(falls[:, i] - falls[:, 0], (-1, 1)),
        )
        for i, name in enumerate(methods, 1)
    }
    return Faithfulness(len(sample), results, _mean(hits[:, 0], (0, 1)), _mean(falls[:, 0], (-1, 1)))


def _sample(detector: Scorer, count: int, split: SplitName, generator: np.random.Generator) -> list[Row]:
    """Each triplet or pair has one such row, so the rows are independent."""
    pool = [
        row
        for row in split_rows(mgs_rows(), split)["test"]
        if kind_of(row.label) == STEREOTYPE and row.label in detector.labels and not row.counterpart
        if word_spans(row.text)
    ]
    return [pool[i] for i in generator.permutation(len(pool))[: max(count, 0)]]


def _measure(
    detector: Scorer, row: Row, methods: Sequence[str], seed: int, generator: np.random.Generator
) -> tuple[list[float], list[float]]:
    """Whether the top word is marked, and the fall without the top words: at random, then for each method."""
    deletions = Deletions(detector, row.text, row.label)
    count = len(deletions.spans)
    marked = np.array([overlaps(span, marked_spans(row.marked_text)) for span in deletions.spans], float)
    orders = [ranking(values) for values in attribute(detector, deletions, methods, seed).values.values()]
    draws = [generator.permutation(count) for _ in range(RANDOM_DRAWS)]
    kept = np.ones((1 + len(orders) + len(draws), count), bool)
    for variant, order in zip(kept[1:], orders + draws, strict=True):
        variant[order[: ceil(DELETED_SHARE * count)]] = False
    scores = deletions(kept)
    falls = scores[0] - scores[1:]
    return (
        [marked.mean(), *(marked[order[0]] for order in orders)],
        [falls[len(orders) :].mean(), *falls[: len(orders)]],
    )


def _mean(values: ArrayLike, bounds: Interval) -> Mean:
    return Mean(float(np.asarray(values).mean()), mean_interval(values, bounds))
