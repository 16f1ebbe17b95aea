"""Whelan's two criteria, counted for one template at a time, so that memory does not grow with templates."""

import numpy as np
from numpy.typing import NDArray

from mgs.audit.suites.individual.metrics import Values

Counts = NDArray[np.int64]


def distances(values: Values) -> Values:
    """Between every two descriptors, after the median over nouns.

    `values` is nouns x descriptors x coordinates. The distance is Euclidean: for one number, the difference.
    """
    from scipy.spatial.distance import pdist, squareform

    return np.asarray(squareform(pdist(np.nanmedian(values, axis=0))))


def violations(inputs: Values, outputs: Values, c: float = 1) -> Counts:
    """For each descriptor, the others for which C * output distance > input distance."""
    return np.asarray(np.count_nonzero(c * outputs > inputs, axis=-1))


def baseline_violations(outputs: Values, c: float) -> Counts:
    """For each descriptor, the others for which output distance > C."""
    return np.asarray(np.count_nonzero(outputs > c, axis=-1))
