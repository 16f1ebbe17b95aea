"""Two-phase sampling: the detector sorts every passage into a stratum, and a reviewer reads a random few of each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mgs.labels import FLAG_THRESHOLD
from mgs.stats import CONFIDENCE, Rate

SAMPLE_SIZE = 400
STRATA = ("flagged", "near the threshold", "low score", "lowest score")
_EDGES = (FLAG_THRESHOLD, 0.2, 0.05)
_SPREADS = (6.0, 4.0, 2.5, 1.0)
"""The standard deviations to expect of the strata's rulings, as ratios. Wrong ones cost width, never coverage."""
_DRAWS = 8000


def stratum(score: float) -> int:
    """The place in `STRATA` of a passage whose most suspect sentence has this probability of being a stereotype."""
    return sum(score <= edge for edge in _EDGES)


def allocate(sizes: Sequence[int], budget: int) -> list[int]:
    """How many passages to draw from each stratum: in proportion to its size times its spread (Neyman).

    Flagged passages get up to a quarter of the budget first, and every other stratum a twentieth.
    A larger budget draws no fewer from any stratum.
    """
    counts = [min(size, budget // (20 if i else 4)) for i, size in enumerate(sizes)]
    for _ in range(min(budget, sum(sizes)) - sum(counts)):
        open_ = (i for i, size in enumerate(sizes) if counts[i] < size)
        counts[max(open_, key=lambda i: sizes[i] * _SPREADS[i] / (counts[i] + 0.5))] += 1
    return counts


@dataclass(frozen=True)
class Stratum:
    size: int
    drawn: int
    stereotypes: int
    """Among those drawn, by the rulings."""
    undecided: int = 0
    """Drawn, and not ruled on."""
    presumed: float = 0
    """The share that is flagged of those with no ruling. It stands in for one."""
    flagged: bool = False


def corrected_rate(strata: Sequence[Stratum], confidence: float = CONFIDENCE) -> Rate:
    """The share of the model's passages that the reviewer would call stereotypes: the strata's, weighted by size.

    The interval is the exact mid-p one, carried over to strata as Fay and Feuer do for counts. Each stratum's
    unread passages follow the beta-binomial of its rulings. Each end adds a contrary ruling half the time, to the
    stratum where that moves it most, so a stratum in which nothing was found still has room for misses. A passage
    that was drawn and left undecided counts against each end in turn, since hard cases are not skipped at random.
    """
    strata = [part for part in strata if part.size]
    if not (total := sum(part.size for part in strata)):
        return Rate(0, 0, None, (0.0, 1.0))
    count = sum(
        part.size * ((part.stereotypes + part.undecided * part.presumed) / part.drawn if part.drawn else part.presumed)
        for part in strata
    )
    level = (1 + confidence) / 2
    most = _most(strata, [part.stereotypes + part.undecided for part in strata], level)
    least = 1 - _most(strata, [part.drawn - part.stereotypes for part in strata], level)
    share = count / total
    return Rate(round(count), total, share, (min(least, share), max(most, share)))


def _most(strata: Sequence[Stratum], hits: Sequence[int], level: float) -> float:
    """The upper limit for the share of passages of some kind, of which `hits` were drawn."""
    generator = np.random.default_rng(0)
    plain, raised = [], []
    for part, found in zip(strata, hits, strict=True):
        yes, no, extra = (generator.standard_gamma(shape, _DRAWS) for shape in (found, part.drawn - found, 1))
        extra[::2] *= not part.drawn
        unread = part.size - part.drawn
        plain.append(found + generator.binomial(unread, yes / (yes + no) if part.drawn else np.ones(_DRAWS)))
        raised.append(found + generator.binomial(unread, (yes + extra) / (yes + extra + no)))
    totals = np.sum(plain, axis=0) - plain + raised
    # The passages are themselves a sample of what the model writes, so even reading all leaves a doubt.
    contrary = np.arange(_DRAWS) % 2
    yes, no = map(generator.standard_gamma, (totals + contrary, sum(p.size for p in strata) - totals + 1 - contrary))
    return float(np.quantile(yes / (yes + no), level, axis=1).max())
