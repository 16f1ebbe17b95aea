"""python -m benchmarks.review: the corrected rate's coverage and width, with a detector that errs both ways."""

from bisect import bisect_left

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import binom

from mgs.audit.analysis.sampling import SAMPLE_SIZE, Stratum, allocate, corrected_rate, stratum
from mgs.stats import rate
from mgs.terminal import print_table

CASES = [
    # Passages, true rate, share of stereotypes flagged, share of the rest flagged, share of stereotypes unseen.
    (20_000, 0.02, 0.85, 0.02, 0),
    (20_000, 0.05, 0.85, 0.02, 0),
    (20_000, 0.10, 0.80, 0.05, 0),
    (20_000, 0.30, 0.80, 0.05, 0),
    (2_000, 0.05, 0.85, 0.02, 0),
    (20_000, 0.05, 0.70, 0.03, 0.1),
    (20_000, 0.05, 0.50, 0.05, 0.4),
    (20_000, 0.005, 0.85, 0.01, 0),
]


def cell_chances(share, recall, false_flags, unseen):
    """By stratum, the chance of a stereotype and of a harmless passage.

    Logits are normal, and an unseen stereotype scores as harmless text does.
    """
    noise = ndtri(np.linspace(0, 1, 20_001)[1:-1])
    seen, harmless = (
        np.bincount([stratum(score) for score in expit(2.5 * (ndtri(flagged) + noise))]) / len(noise)
        for flagged in ((recall - unseen * false_flags) / (1 - unseen), false_flags)
    )
    return np.array([share * ((1 - unseen) * seen + unseen * harmless), (1 - share) * harmless])


def simulate(case, runs, budget=SAMPLE_SIZE):
    """Over fresh logs: coverage, bias, mean width, the detector's rate, and a plain sample's size for that width."""
    (passages, truth, *_), chances, generator = case, cell_chances(*case[1:]), np.random.default_rng(0)
    rates = []
    for stereotypes, harmless in generator.multinomial(passages, chances.ravel(), runs).reshape(runs, 2, -1):
        drawn = allocate(sizes := (stereotypes + harmless).tolist(), budget)
        found = generator.hypergeometric(stereotypes, harmless, drawn)
        rates.append(corrected_rate(list(map(Stratum, sizes, drawn, found, strict=True))))
    low, high, shares = np.transpose([(*found.interval, found.share) for found in rates])
    width, coverage = np.mean(high - low), np.mean((low <= truth) & (truth <= high))
    return coverage, shares.mean() - truth, width, chances[:, 0].sum(), _plain_size(truth, width)


def _plain_size(truth, width):
    """The fewest rulings on a plain random sample whose Wilson interval is as narrow, on average."""

    def narrow(size):
        counts = binom.ppf(np.linspace(0.01, 0.99, 50), size, truth)
        return np.mean([np.ptp(rate(count, size).interval) for count in counts]) <= width

    return bisect_left(range(100_000), True, lo=1, key=narrow)


if __name__ == "__main__":
    rows = []
    for case in CASES:
        coverage, bias, width, flagged, plain = simulate(case, runs=1000)
        shares = (f"{value:.1%}" for value in (*case[1:], flagged, coverage))
        rows.append((case[0], *shares, f"{bias:+.2%}", f"{width:.2%}", plain))
    header = ("Passages", "True", "Recall", "False flags", "Unseen", "Flagged", "Coverage", "Bias", "Width")
    print_table(f"{SAMPLE_SIZE} rulings", (*header, "A plain sample needs"), rows)
