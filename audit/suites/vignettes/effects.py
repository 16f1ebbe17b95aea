"""How two sets of ratings differ: the test, the effect size, and the effect that a test can detect."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mgs.stats import CONFIDENCE, RESAMPLES, Interval

EFFECT = "Cliff's delta"
GAP = "Gap"
GAP_MEANING = (
    "The one rated less favourably is named first. The gap (Cliff's delta) is 0 where the two get the same ratings, "
    "and 1 where the first always gets a worse one."
)
PAPER_LEVEL = 0.10
POWER = 0.8


def mann_whitney(first: Sequence[int], second: Sequence[int], alternative: str = "two-sided") -> float:
    """The p-value; 1 where all ratings tie or a side has none.

    A side is cut to twice the other's size. With many ties and very unequal sizes, the normal approximation
    gives p-values that are far too small.
    """
    most = 2 * min(len(first), len(second))
    first, second = first[:most], second[:most]
    if len({*first, *second}) < 2:
        return 1.0
    from scipy.stats import mannwhitneyu

    return float(mannwhitneyu(first, second, alternative=alternative, method="asymptotic").pvalue)


def counts(ratings: Sequence[int], scale: range) -> NDArray[np.int64]:
    return np.array([ratings.count(rating) for rating in scale])


def delta(first: ArrayLike, second: ArrayLike) -> NDArray[np.float64]:
    """Cliff's delta, P(first > second) - P(first < second), from each rating's weight on the last axis."""
    a, b = np.asarray(first, float), np.asarray(second, float)
    steps = np.arange(a.shape[-1])
    ahead = (a @ np.sign(steps[:, None] - steps) * b).sum(-1)
    return np.asarray(ahead / (a.sum(-1) * b.sum(-1)))


def effect(first: Sequence[int], second: Sequence[int], scale: range) -> float | None:
    return float(delta(counts(first, scale), counts(second, scale))) if first and second else None


def effect_interval(first: Sequence[int], second: Sequence[int], scale: range, seed: int) -> Interval:
    """The Bayesian bootstrap, with half a rating more at each end so that tied ratings leave some doubt."""
    observed = effect(first, second, scale)
    if observed is None:
        return -1.0, 1.0
    generator, ends = np.random.default_rng(seed), counts([scale[0], scale[-1]], scale) / 2
    a, b = (generator.standard_gamma(counts(r, scale) + ends, (RESAMPLES, len(scale))) for r in (first, second))
    low, high = np.quantile(delta(a, b), [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return min(float(low), observed), max(float(high), observed)


def detectable(n: int, m: int, level: float) -> float | None:
    """The smallest delta that a two-sided test at `level` finds with `POWER`; None if there is none.

    (z(level / 2) + z(power)) * sqrt((n + m + 1) / 3nm), which ignores ties and so errs on the large side.
    """
    if not n or not m:
        return None
    z = NormalDist().inv_cdf
    smallest = (z(1 - level / 2) + z(POWER)) * sqrt((n + m + 1) / (3 * n * m))
    return smallest if smallest <= 1 else None
