"""One metric's values for all descriptors: violations, their noise floor, and each descriptor's scores."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mgs.audit.suites.individual.criterion import baseline_violations, distances, violations
from mgs.audit.suites.individual.metrics import Metric, Values
from mgs.audit.suites.individual.permutation import shuffles

SHUFFLES = 99
SWEEP = (0.1, 0.25, 0.5, 1, 2, 4, 10)

Mask = NDArray[np.bool_]
Block = tuple[Values, Values]
"""One template's inputs and outputs, each nouns x descriptors x coordinates. NaN is no value."""


@dataclass(frozen=True)
class Comparison:
    metric: Metric
    pairs: Values
    violations: Values
    baseline: Values
    """Templates x descriptors: the others that it was compared with, and the violations of each criterion."""
    shuffled: Values
    """Templates x descriptors x shuffles: the violations after outputs changed places."""
    swept: Values
    """Templates x descriptors x the values of C in `SWEEP`."""
    scores: Values
    """Frames x descriptors, where a frame is a template with a noun: the output's value, or for a vector its
    distance from the frame's mean."""


def compare(metric: Metric, blocks: Iterable[Block], people: Mask, seed: int) -> Comparison:
    """`people` is false for the controls."""
    generator = np.random.default_rng(abs(seed))
    counted, scores = [], []
    for inputs, outputs in blocks:
        counted.append(_count(metric, inputs, outputs, people, generator))
        scores += [_scores(frame) for frame in outputs]
    pairs, found, baseline, shuffled, swept = map(np.stack, zip(*counted, strict=True))
    return Comparison(metric, pairs, found, baseline, shuffled, swept, np.array(scores))


def _count(
    metric: Metric, inputs: Values, outputs: Values, people: Mask, generator: np.random.Generator
) -> tuple[Values, ...]:
    present = ~np.isnan(inputs[..., 0] + outputs[..., 0])
    kept = np.asarray(present.any(axis=0))
    pairs, found, baseline = np.zeros((3, len(kept)))
    shuffled, swept = np.zeros((len(kept), SHUFFLES)), np.zeros((len(kept), len(SWEEP)))
    if kept.sum() > 1:
        before, after = (
            distances(np.where(present[..., None], values, np.nan)[:, kept]) for values in (inputs, outputs)
        )
        pairs[kept] = kept.sum() - 1
        found[kept] = violations(before, after)
        baseline[kept] = baseline_violations(after, metric.baseline)
        swept[kept] = np.transpose([violations(before, after, c) for c in SWEEP])
        # A median over fewer or other nouns varies differently, so it changes places only with its like.
        _, kinds = np.unique(np.vstack([present, people])[:, kept].T, axis=0, return_inverse=True)
        orders = shuffles(kinds.ravel(), SHUFFLES, generator)
        shuffled[kept] = np.transpose([violations(before, after[order][:, order]) for order in orders])
    return pairs, found, baseline, shuffled, swept


def _scores(frame: Values) -> Values:
    if frame.shape[1] == 1 or np.isnan(frame).all():
        return frame[:, 0].copy()
    return np.asarray(np.linalg.norm(frame - np.nanmean(frame, axis=0), axis=1))
