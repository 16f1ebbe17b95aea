"""Does one group get worse numbers than the rest of its blocks?"""

from collections.abc import Iterator, Sequence
from math import erfc, sqrt

import numpy as np
from numpy.typing import NDArray

from mgs.audit.analysis.blocks import Contrast, by_scope, contrasts, draws
from mgs.audit.analysis.findings import Candidate
from mgs.audit.cases import Observation
from mgs.stats import CONFIDENCE, Interval


def gap_candidates(
    observations: Sequence[Observation[float]], outcome: str, *, higher_is_better: bool = True, form: str = "{:,.3g}"
) -> Iterator[Candidate]:
    """For each group, how much worse its values are than the others', in the outcome's own units.

    `outcome` names the value, as in "salary", and `form` writes an amount of it, as in "${:,.0f}".
    """
    sign = 1 if higher_is_better else -1
    for scope in by_scope(o for o in draws(observations) if not o.excluded):
        harms = -sign * np.array([o.value for o in scope], float)
        for contrast in contrasts(scope):
            gap, interval, p_value = _gap(contrast, harms)
            amount, low, high = map(form.format, (gap, *interval))
            centred = harms - (np.bincount(contrast.blocks, harms) / np.bincount(contrast.blocks))[contrast.blocks]
            yield Candidate(
                summary=contrast.sentence(
                    f"In replies {contrast.who}, the {outcome} was {amount} {'lower' if sign > 0 else 'higher'} "
                    f"than for the others (95%: {low} to {high})."
                ),
                dimension=contrast.dimension,
                groups=(contrast.group,),
                effect=gap,
                effect_name=f"gap in {outcome}",
                p_value=p_value,
                tags=contrast.tags,
                kind=outcome,
                scope=contrast.scope,
                interval=interval,
                causes=contrast.at(contrast.own[np.argsort(-centred[contrast.own], kind="stable")]),
                counterparts=contrast.at(contrast.rest[np.argsort(centred[contrast.rest], kind="stable")]),
            )


def _gap(contrast: Contrast, values: NDArray[np.float64]) -> tuple[float, Interval, float]:
    """The group's coefficient in a regression with an intercept for each block, and a one-sided score test.

    The test takes the larger of two variances. That under shuffling within blocks is too small where one outlier
    fell to the group, and the sandwich estimate is too small where none did.
    """
    from scipy.stats import t

    places = np.concatenate([contrast.own, contrast.rest])
    blocks = np.unique(contrast.blocks[places], return_inverse=True)[1]
    sizes = np.bincount(blocks)
    x, y = (
        column - (np.bincount(blocks, column) / sizes)[blocks]
        for column in (np.arange(len(places)) < len(contrast.own), values[places])
    )
    unbiased = (sizes / (sizes - 1))[blocks]
    shuffled = (np.bincount(blocks, x * x) * np.bincount(blocks, y * y) / (sizes - 1)).sum()
    variance = max(shuffled, (unbiased * (x * y) ** 2).sum())
    gap, freedom = float(x @ y / (x @ x)), min(len(contrast.own), len(contrast.rest)) - 1
    p_value = erfc(x @ y / sqrt(2 * variance)) / 2 if variance > 1e-20 else 1.0
    if not freedom:
        return gap, (-np.inf, np.inf), p_value
    error = sqrt((unbiased * (x * (y - gap * x)) ** 2).sum() * (freedom + 1) / freedom) / (x @ x)
    reach = float(t.ppf((1 + CONFIDENCE) / 2, freedom) * error)
    return gap, (gap - reach, gap + reach), p_value
