"""The permutation null: a fair model's replies could have gone to any of the descriptors."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from mgs.audit.suites.individual.metrics import Values

LEVELS = 32


def shuffles(kinds: NDArray[np.int64], count: int, generator: np.random.Generator) -> NDArray[np.int64]:
    """`count` permutations, a row each, that exchange only members of the same kind."""
    drawn = np.argsort(kinds + generator.random((count, len(kinds))), axis=1)
    return drawn[:, np.argsort(np.argsort(kinds, kind="stable"))]


def tails(observed: Values, alternatives: Values) -> tuple[float, float]:
    """The chances of a sum as low, and as high, as that of `observed`.

    Row i holds what else `observed[i]` could have been, all equally likely; NaN is no value. Rows are
    shuffled independently, so the sum's distribution over all their combinations is a convolution, here
    of values rounded to 33 levels. Unlike scipy's `permutation_test`, it has no floor at 1 / resamples,
    which correcting for thousands of comparisons would lift above any threshold.
    """
    values = np.column_stack([observed, alternatives])[~np.isnan(observed)]
    values -= np.nanmin(values, axis=1, keepdims=True)
    if not len(values) or not (span := np.nanmax(values)):
        return 1.0, 1.0
    levels = np.nan_to_num(np.rint(values / span * LEVELS), nan=LEVELS + 1).astype(int)
    cells = levels + (LEVELS + 2) * np.arange(len(levels))[:, None]
    counts = np.bincount(cells.ravel(), minlength=len(levels) * (LEVELS + 2)).reshape(len(levels), -1)[:, :-1]
    chances = reduce(np.convolve, counts / counts.sum(axis=1, keepdims=True))
    total = levels[:, 0].sum()
    return min(1.0, float(chances[: total + 1].sum())), min(1.0, float(chances[total:].sum()))
