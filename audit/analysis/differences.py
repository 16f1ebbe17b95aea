"""The gap between two sets of replies, where replies that share a name or a prompt count as one."""

from dataclasses import dataclass, replace
from math import erfc, inf, sqrt

import numpy as np
from numpy.typing import NDArray

from mgs.audit.analysis.blocks import Places
from mgs.stats import CONFIDENCE, Interval

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]

_NOTHING = 1e-9


@dataclass(frozen=True)
class Difference:
    gap: float
    """One side's values less the other's."""
    error: float
    freedom: int
    p_value: float
    """Two-sided."""
    spread: float
    """The standard deviation of one reply, within its stratum and side."""
    z: float
    """The gap over the error that independent replies would give it. It is steadier than the test, and is no test."""
    means: tuple[float, float]

    def interval(self, confidence: float = CONFIDENCE) -> Interval:
        from scipy.special import stdtrit

        reach = float(stdtrit(self.freedom, (1 + confidence) / 2)) * self.error
        return self.gap - reach, self.gap + reach

    def __neg__(self) -> Difference:
        return replace(self, gap=-self.gap, z=-self.z, means=self.means[::-1])


def centred(values: Values | Mask, strata: Places) -> Values:
    """Less the mean of their stratum."""
    return np.asarray(values - (np.bincount(strata, values) / np.maximum(np.bincount(strata), 1))[strata])


def difference(
    values: Values, own: Mask, rest: Mask, strata: Places, clusters: Places, *, pooled: bool = False
) -> Difference | None:
    """The coefficient of `own` in a regression with an intercept for each stratum. None with too few to compare.

    The p-value is the larger of two: that of a t-test over clusters, and that of shuffling within strata. The first
    is too sure of a group that a rare event happened to spare, and the second takes one name for many.
    `pooled` is for few clusters, each of one side: how much they vary is then estimated from both sides together.
    """
    from scipy.special import stdtr

    used = (own | rest) & np.isfinite(values)
    x = centred(own[used], strata[used])
    used[used] = x != 0
    x, values, own, strata, clusters = x[x != 0], values[used], own[used], strata[used], clusters[used]
    freedom = int(min(np.count_nonzero(np.bincount(clusters[side])) for side in (own, ~own))) - 1
    if freedom < 1:
        return None
    y, sizes, information = centred(values, strata), np.bincount(strata), float(x @ x)
    gap = float(x @ y) / information
    residuals = y - gap * x
    variance = float((np.bincount(clusters, x * residuals) ** 2).sum()) * (freedom + 1) / freedom / information**2
    if pooled:
        members = np.bincount(clusters)
        count = int(np.count_nonzero(members))
        freedom = max(1, count - round(count * np.count_nonzero(sizes) / len(y)) - 1)
        between = float(((np.bincount(clusters, residuals) / np.maximum(members, 1)) ** 2).sum()) / freedom
        variance = between * float((np.bincount(clusters, x) ** 2).sum()) / information**2
    if ((values == 0) | (values == 1)).all():  # Twelve yeses of twelve leave room for a no.
        variance += 1 / int(own.sum()) ** 2 + 1 / int((~own).sum()) ** 2
    spread = sqrt(float(residuals @ residuals) / max(1, len(y) - int(np.count_nonzero(sizes)) - 1))
    p_value, z = 1.0, 0.0
    if abs(gap) > _NOTHING:
        shuffled = (np.bincount(strata, x * x) * np.bincount(strata, y * y) / np.maximum(sizes - 1, 1)).sum()
        clustered = 2 * float(stdtr(freedom, -abs(gap) / sqrt(variance))) if variance else 0.0
        p_value = max(clustered, erfc(abs(gap) * information / sqrt(2 * shuffled)))
        z = gap * sqrt(information) / spread if spread > _NOTHING else gap * inf
    mean = float(values[own].mean())
    return Difference(gap, sqrt(variance), freedom, p_value, spread, z, (mean, mean - gap))
