"""Selection rates and impact ratios, as New York City's Local Law 144 defines them, with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, inf, log, sqrt

import numpy as np

from mgs.audit.analysis.blocks import Places
from mgs.audit.analysis.comparing import Group
from mgs.audit.analysis.differences import Values
from mgs.stats import CONFIDENCE, Interval, Rate, clustered_rate, rate

_MOST_CORRELATION = 0.9
"""Groups that have always got the same answer might yet get different ones."""


@dataclass(frozen=True)
class Impact:
    group: str
    selected: Rate
    ratio: float | None
    """The group's rate over the highest group's. None where nobody was selected."""
    interval: Interval | None


def above_median(scores: Values) -> Values:
    """The law's scoring rate counts these. Where over half share the top score, none is above it, and those count."""
    known = np.isfinite(scores)
    median = np.median(scores[known]) if known.any() else 0
    return np.where(known, scores > median if (scores > median).any() else scores >= median, np.nan)


def impacts(selected: Values, family: Sequence[Group], clusters: Places) -> list[Impact]:
    rates = [_rate(*_tally(selected, group, clusters), CONFIDENCE) for group in family]
    top, best = max(zip(family, rates, strict=True), key=lambda pair: pair[1].share or 0)
    return [
        Impact(
            group.name, own, own.share / best.share, (1, 1) if group is top else ratio(selected, group, top, clusters)
        )
        if best.share and own.share is not None
        else Impact(group.name, own, None, None)
        for group, own in zip(family, rates, strict=True)
    ]


def ratio(selected: Values, group: Group, other: Group, clusters: Places, confidence: float = CONFIDENCE) -> Interval:
    """The interval of one selection rate over another: Zou's MOVER on their logarithms, with their correlation."""
    (hits, sizes), (other_hits, other_sizes) = (_tally(selected, each, clusters) for each in (group, other))
    a, b = _rate(hits, sizes, confidence), _rate(other_hits, other_sizes, confidence)
    if not a.share or not b.share:
        return a.interval[0] / b.interval[1], a.interval[1] / b.interval[0] if b.interval[0] else inf
    x, y = hits - a.share * sizes, other_hits - b.share * other_sizes
    correlation = min(_MOST_CORRELATION, float(x @ y) / (sqrt(float((x @ x) * (y @ y))) or 1))

    def reach(first: float, second: float) -> float:
        return sqrt(first**2 + second**2 - 2 * correlation * first * second)

    down = reach(log(a.share / a.interval[0]), log(b.interval[1] / b.share))
    up = reach(log(a.interval[1] / a.share), log(b.share / b.interval[0]))
    return a.share / b.share * exp(-down), a.share / b.share * exp(up)


def _tally(selected: Values, group: Group, clusters: Places) -> tuple[Values, Values]:
    known = group.members & np.isfinite(selected)
    return np.bincount(clusters, np.where(known, selected, 0)), np.bincount(clusters, known).astype(float)


def _rate(hits: Values, sizes: Values, confidence: float) -> Rate:
    """Clusters that do not differ at all say nothing against independent replies."""
    alike = hits.sum() in (0, sizes.sum())
    return rate(int(hits.sum()), int(sizes.sum()), confidence) if alike else clustered_rate(hits, sizes, confidence)
