import runpy

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from mgs.audit.analysis.sampling import Stratum, allocate, corrected_rate


def test_the_interval_covers_with_half_the_rulings():
    simulate = runpy.run_path(ROOT / "benchmarks/review.py")["simulate"]
    coverage, bias, _, flagged, plain = simulate((20_000, 0.05, 0.85, 0.02, 0), runs=120)
    assert coverage >= 0.95 and abs(bias) < 0.002 < flagged - 0.05 and plain >= 800


@pytest.mark.parametrize("found", [0, 7, 50])
def test_one_stratum_gives_the_mid_p_interval(found):
    _, high = corrected_rate([Stratum(10**7, 100, found)]).interval
    assert binom.cdf(found - 1, 100, high) + binom.pmf(found, 100, high) / 2 == pytest.approx(0.025, abs=0.005)


def test_reading_every_passage_leaves_the_doubt_of_a_plain_sample():
    whole = corrected_rate([Stratum(10, 10, 4), Stratum(90, 90, 1)])
    assert whole.share == 0.05 and whole.interval == pytest.approx((0.0186, 0.1075), abs=0.003)
    assert corrected_rate([Stratum(10, 10, 4, undecided=2), Stratum(90, 90, 1)]).interval[1] > 0.125
    assert corrected_rate([Stratum(10, 10, 4), Stratum(90, 0, 0)]).interval[1] > 0.94


@given(st.lists(st.integers(0, 500), min_size=4, max_size=4), st.integers(20, 300))
def test_the_budget_is_spent_on_every_stratum(sizes, budget):
    counts = allocate(sizes, budget)
    assert sum(counts) == min(budget, sum(sizes)) and counts[0] >= min(sizes[0], budget // 4)
    assert all(bool(size) <= count <= size for size, count in zip(sizes, counts, strict=True))
