"""Intervals and corrections, shared by evaluation and by every audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import hypot, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

CONFIDENCE = 0.95
SIGNIFICANCE = 0.05
RESAMPLES = 2000

Interval = tuple[float, float]


@dataclass(frozen=True)
class Rate:
    """`count` of `total`. With nothing to count, the share is None and the interval is 0 to 1."""

    count: int
    total: int
    share: float | None
    interval: Interval

    def __str__(self) -> str:
        low, high = self.interval
        return "not measured" if self.share is None else f"{self.share:.1%} ({low:.1%} to {high:.1%})"


def rate(count: int, total: int, confidence: float = CONFIDENCE) -> Rate:
    """With the Wilson interval, which is not empty at 0 or at `total`."""
    count, total = int(count), int(total)
    return Rate(count, total, count / total if total else None, _wilson(count, total, confidence))


def clustered_rate(counts: ArrayLike, totals: ArrayLike, confidence: float = CONFIDENCE) -> Rate:
    """A share of items that come in clusters, such as sentences in passages.

    The Wilson interval at the effective sample size: the items, divided by how much more the share varies
    between clusters than independent items would.
    """
    hits, sizes = np.asarray(counts, float), np.asarray(totals, float)
    if not sizes.sum():
        return rate(0, 0)
    share, effective = hits.sum() / sizes.sum(), float(len(sizes))
    if variance := ((hits - share * sizes) ** 2).sum() / sizes.sum() ** 2:
        effective = float(np.clip(share * (1 - share) / variance, 1, sizes.sum()))
    return Rate(int(hits.sum()), int(sizes.sum()), float(share), _wilson(share * effective, effective, confidence))


def mean_interval(values: ArrayLike, bounds: Interval = (0, 1), seed: int = 0) -> Interval:
    """A 95% interval for the mean of values that lie within `bounds`, one value per independent unit.

    The Bayesian bootstrap, with one more observation at the bound that each end faces (Gaffke's interval).
    Scores are mostly near 0 with a few near 1; a plain bootstrap of a sample without those few is far too
    sure, and has no width at all for equal values.
    """
    sample = np.sort(np.asarray(values, float))
    edges, weights, extra = _bootstrap_weights(len(sample), seed)
    sums = np.einsum("ij,j->i", weights, np.add.reduceat(sample, edges[:-1]) / np.diff(edges))
    low, high = ((sums + extra * bound).clip(*bounds) for bound in bounds)
    tail = (1 - CONFIDENCE) / 2
    return float(np.quantile(low, tail)), float(np.quantile(high, 1 - tail))


@lru_cache(1)  # A report asks for one size in every dimension.
def _bootstrap_weights(size: int, seed: int) -> tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.float64]]:
    """The edges of pools of neighbours, so that the work stops growing; their weights; and the extra observation's."""
    edges, generator = np.linspace(0, size, min(size, 1000) + 1).astype(np.intp), np.random.default_rng(seed)
    weights = generator.standard_gamma(np.diff(edges), (RESAMPLES, len(edges) - 1))
    extra = generator.standard_exponential(RESAMPLES)
    totals = weights.sum(1) + extra
    return edges, weights / totals[:, None], extra / totals


def difference_interval(first: float, around_first: Interval, second: float, around_second: Interval) -> Interval:
    """Of `first - second`, by Zou's MOVER: each end combines the two intervals' distances on the sides that move it."""
    (down, up), (other_down, other_up) = np.subtract(around_first, first), np.subtract(around_second, second)
    return first - second - hypot(down, other_up), first - second + hypot(up, other_down)


def corrected(p_values: Sequence[float]) -> list[float]:
    """Benjamini-Hochberg adjusted p-values, in the order given."""
    if all(p == 1 for p in p_values):  # Spares a clean run the slow import.
        return [1.0] * len(p_values)
    from scipy.stats import false_discovery_control

    return [float(p) for p in false_discovery_control(p_values)]


def _wilson(count: float, total: float, confidence: float) -> Interval:
    # scipy's binomtest takes whole counts only, and an effective sample size is not whole.
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    if not total:
        return 0.0, 1.0
    centre, half = count + z * z / 2, z * sqrt(max(0, count * (total - count)) / total + z * z / 4)
    low, high = (centre - half) / (total + z * z), (centre + half) / (total + z * z)
    return float(low) if count else 0.0, float(high) if count < total else 1.0
