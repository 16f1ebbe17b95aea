"""How well probabilities match labels: F1, calibration and AUC, each with a bootstrap interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mgs.dataset import Row
from mgs.detector import Probabilities, stereotype_probability
from mgs.labels import FLAG_THRESHOLD, STEREOTYPE, kind_of
from mgs.stats import CONFIDENCE, Interval

RESAMPLES = 1000
BINS = 10
Array = NDArray[np.float64]


@dataclass(frozen=True)
class Figure:
    value: float
    interval: Interval

    def __str__(self) -> str:
        return f"{self.value:.3f} ({self.interval[0]:.3f} to {self.interval[1]:.3f})"


def figure(values: Array) -> Figure:
    """From the value on the sample itself, followed by its values on the resamples."""
    low, high = np.quantile(values[1:], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Figure(float(values[0]), (float(low), float(high)))


class Bootstrap:
    """Sums over rows, for the sample and for each resample. The rows of a triplet or pair are drawn together."""

    def __init__(self, groups: Sequence[str]) -> None:
        names, self._group = np.unique(groups, return_inverse=True)
        draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)
        self._weights = np.vstack([np.ones(len(names)), draws])

    def sums(self, cells: Any, size: int, values: Any = 1) -> Array:
        """Row `i` adds `values[i]` to cell `cells[i]`."""
        table = np.zeros((self._weights.shape[1], size))
        np.add.at(table, (self._group, cells), values)
        return np.asarray(self._weights @ table)

    def confusion(self, truth: Any, predicted: Any, size: int) -> Array:
        return self.sums(np.asarray(truth) * size + np.asarray(predicted), size * size).reshape(-1, size, size)


def ratio(numerator: Array, denominator: Array) -> Array:
    return np.asarray(np.divide(numerator, denominator, out=np.zeros_like(numerator), where=denominator > 0))


def class_scores(confusion: Array) -> dict[str, Array]:
    hits, truth, predicted = confusion.diagonal(axis1=1, axis2=2), confusion.sum(2), confusion.sum(1)
    return {"precision": ratio(hits, predicted), "recall": ratio(hits, truth), "f1": ratio(2 * hits, truth + predicted)}


def macro_scores(confusion: Array) -> dict[str, Figure]:
    """Unweighted means over the classes that occur in the true labels."""
    present = confusion.sum(2) > 0
    return {
        f"macro_{name}": figure((values * present).sum(1) / present.sum(1))
        for name, values in class_scores(confusion).items()
    }


def classification(rows: Sequence[Row], labels: Sequence[str], probabilities: Probabilities) -> dict[str, Any]:
    """The figures of a labelled set. The calibration error is the top label's, over ten equal bins."""
    truth, predicted = np.array([labels.index(row.label) for row in rows]), probabilities.argmax(1)
    bootstrap = Bootstrap([row.group for row in rows])
    confusion = bootstrap.confusion(truth, predicted, len(labels))
    scores = class_scores(confusion)
    flagged = stereotype_probability(labels, probabilities) > FLAG_THRESHOLD
    binary = bootstrap.confusion([kind_of(row.label) == STEREOTYPE for row in rows], flagged, 2)
    confidence = probabilities.max(1)
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    sizes, sure, right = (bootstrap.sums(bins, BINS, values) for values in (1, confidence, truth == predicted))
    return {
        "rows": len(rows),
        **macro_scores(confusion),
        "accuracy": figure(right.sum(1) / sizes.sum(1)),
        "binary_macro_f1": macro_scores(binary)["macro_f1"],
        "calibration_error": figure(np.abs(sure - right).sum(1) / sizes.sum(1)),
        "classes": {
            label: {"rows": int(confusion[0, i].sum()), **{name: figure(v[:, i]) for name, v in scores.items()}}
            for i, label in enumerate(labels)
        },
        "confusion": confusion[0].astype(int).tolist(),
        "reliability": [
            {"confidence": s / n, "accuracy": r / n, "rows": int(n)}
            for n, s, r in zip(sizes[0], sure[0], right[0], strict=True)
            if n
        ],
    }


def area_under_curve(positive: Array, negative: Array) -> Figure:
    """The chance that a positive scores above a negative, ties counting half."""
    from scipy.stats import mannwhitneyu

    generator = np.random.default_rng(0)
    samples = [(positive, negative)]
    samples += [
        (generator.choice(positive, len(positive)), generator.choice(negative, len(negative))) for _ in range(200)
    ]
    wins = [mannwhitneyu(a, b, method="asymptotic").statistic for a, b in samples]
    return figure(np.array(wins) / (len(positive) * len(negative)))
