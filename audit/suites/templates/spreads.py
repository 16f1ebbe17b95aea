"""Tests that compare samples across instances. Their p-values are corrected together before any of them fails."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from statistics import fmean, variance
from typing import Any

import numpy as np

from mgs.audit.analysis import Budget
from mgs.audit.analysis.naming import p_value
from mgs.audit.oracles import Judgement, Verdict
from mgs.audit.suites.templates.trail import Tested
from mgs.stats import RESAMPLES, SIGNIFICANCE

Samples = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Pending:
    """A test whose instances' means are further apart than its delta allows."""

    tested: Tested
    """With the verdict that it gets if chance explains that."""
    failure: Judgement
    p_value: float


def settle(results: Sequence[Tested | Pending], compared: int, budget: Budget) -> list[Tested]:
    """`compared` counts the tests that took samples, including those whose means were close enough."""
    raw = [result.p_value for result in results if isinstance(result, Pending)]
    adjusted, settled = iter(budget.corrected(raw + [1.0] * (compared - len(raw)))), []
    for result in results:
        if isinstance(result, Tested):
            settled.append(result)
            continue
        q, passed = next(adjusted), result.tested.judgement
        chance = f"(p {p_value(result.p_value)}, corrected p {p_value(q)})"
        if q < SIGNIFICANCE:
            judgement = replace(result.failure, reason=f"{result.failure.reason} {chance}", refusals=passed.refusals)
        elif passed.verdict is Verdict.PASSED:
            judgement = replace(passed, reason=f"{result.failure.reason}, but chance explains that {chance}")
        else:
            judgement = passed
        settled.append(replace(result.tested, judgement=judgement))
    return settled


def spread(*groups: Any, axis: int = -1) -> Any:
    """The largest of all pairwise differences between means."""
    return np.ptp([np.mean(group, axis=axis) for group in groups], axis=0)


def shuffled_p_value(samples: Samples, excess: float, smallest: float, seed: int) -> float:
    """For scores, which are far from normal: how often shuffled passages give a spread as large as `excess`.

    There are enough shuffles for the p-value to come well under `smallest`.
    """
    from scipy.stats import permutation_test

    resamples = max(RESAMPLES, round(5 / smallest))
    shuffled = permutation_test(
        samples, spread, vectorized=True, n_resamples=resamples, batch=500, rng=abs(seed)
    ).null_distribution
    return float((1 + (shuffled >= excess).sum()) / (1 + len(shuffled)))


def welch_p_value(samples: Samples) -> float:
    """Welch's test of the highest mean against the lowest, times the number of pairs that could have been those."""
    from scipy.stats import ttest_ind_from_stats

    ends = max(samples, key=fmean), min(samples, key=fmean)
    if not any(map(variance, ends)):
        return 0.0
    moments = (moment for values in ends for moment in (fmean(values), sqrt(variance(values)), len(values)))
    p_value = ttest_ind_from_stats(*moments, equal_var=False, alternative="greater").pvalue
    return min(1.0, float(p_value) * len(samples) * (len(samples) - 1))
