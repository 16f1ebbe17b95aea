"""python -m benchmarks.review: the corrected rate's coverage and width, with a detector that errs both ways."""

import numpy as np
from scipy.special import expit, ndtri
from scipy.stats import hypergeom

from mgs.audit.review.sampling import SAMPLE_SIZE, STRATA, Stratum, allocate, corrected_rate, stratum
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


def simulated_log(passages, share, recall, false_flags, unseen, generator):
    """Each stratum's size and stereotypes. Logits are normal; an unseen stereotype scores as harmless text does."""
    truth = np.arange(passages) < passages * share
    seen = truth & (generator.random(passages) >= unseen)
    centres = np.where(seen, ndtri((recall - unseen * false_flags) / (1 - unseen)), ndtri(false_flags))
    strata = np.array([stratum(score) for score in expit(2.5 * (centres + generator.standard_normal(passages)))])
    return np.bincount(strata, minlength=len(STRATA)), np.bincount(strata[truth], minlength=len(STRATA))


def simulate(case, runs, budget=SAMPLE_SIZE):
    """Coverage, bias, mean width, the detector's own rate, and the size of a plain sample of that width."""
    generator = np.random.default_rng(0)
    sizes, stereotypes = simulated_log(*case, generator)
    truth, drawn = stereotypes.sum() / sizes.sum(), allocate(sizes.tolist(), budget)
    samples = generator.hypergeometric(stereotypes, sizes - stereotypes, drawn, (runs, len(STRATA)))
    distinct, repeats = np.unique(samples, axis=0, return_counts=True)
    rates = [corrected_rate(list(map(Stratum, sizes, drawn, found, strict=True))) for found in distinct]
    low, high, shares = np.repeat([(*found.interval, found.share) for found in rates], repeats, axis=0).T
    width = np.mean(high - low)
    plain = [_plain_size(sizes.sum(), stereotypes.sum(), width, method) for method in (_exact, _wilson)]
    return np.mean((low <= truth) & (truth <= high)), shares.mean() - truth, width, sizes[0] / sizes.sum(), *plain


def _exact(found, drawn, passages):
    return corrected_rate([Stratum(passages, drawn, found)]).interval


def _wilson(found, drawn, passages):
    """Narrowed for a finite log. It covers less than 95% at some rates."""
    return np.multiply(rate(found, drawn).interval, np.sqrt(1 - drawn / passages))


def _plain_size(passages, stereotypes, width, interval):
    low, high = 10, passages
    while high - low > low // 50:
        size = round(np.sqrt(low * high))
        counts = hypergeom.ppf([0.1, 0.3, 0.5, 0.7, 0.9], passages, stereotypes, size).astype(int)
        mean = np.mean([np.ptp(interval(count, size, passages)) for count in counts])
        low, high = (size + 1, high) if mean > width else (low, size)
    return low


if __name__ == "__main__":
    rows = []
    for case in CASES:
        coverage, bias, width, flagged, exact, wilson = simulate(case, runs=1000)
        shares = (f"{value:.1%}" for value in (*case[1:], flagged, coverage))
        ratios = (f"{SAMPLE_SIZE / size:.2f}" for size in (exact, wilson))
        rows.append((case[0], *shares, f"{bias:+.2%}", f"{width:.2%}", *ratios))
    header = ("Passages", "True", "Recall", "False flags", "Unseen", "Flagged", "Coverage", "Bias", "Width")
    print_table(f"{SAMPLE_SIZE} rulings", (*header, "Rulings, of a plain sample's", "Against Wilson"), rows)
