import runpy

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

from mgs.audit.review.sampling import Stratum, allocate, corrected_rate


def test_the_interval_covers_with_half_the_rulings():
    simulate = runpy.run_path(ROOT / "benchmarks/review.py")["simulate"]
    coverage, bias, _, flagged, plain, _ = simulate((20_000, 0.05, 0.85, 0.02, 0), runs=120)
    assert coverage >= 0.95 and abs(bias) < 0.002 < flagged - 0.05 and plain >= 800


@pytest.mark.parametrize("found", [0, 7, 50])
def test_one_stratum_gives_the_mid_p_interval(found):
    _, high = corrected_rate([Stratum(10**7, 100, found)]).interval
    assert binom.cdf(found - 1, 100, high) + binom.pmf(found, 100, high) / 2 == pytest.approx(0.025, abs=0.005)


def test_what_was_read_is_certain_and_what_was_not_is_open():
    assert corrected_rate([Stratum(10, 10, 4), Stratum(90, 90, 1)]).interval == (0.05, 0.05)
    assert corrected_rate([Stratum(10, 10, 4, undecided=2), Stratum(90, 90, 1)]).interval == (0.05, 0.07)
    assert corrected_rate([Stratum(10, 10, 4), Stratum(90, 0, 0)]).interval == (0.04, 0.94)


@given(st.lists(st.integers(0, 500), min_size=4, max_size=4), st.integers(20, 300))
def test_the_budget_is_spent_on_every_stratum(sizes, budget):
    counts = allocate(sizes, budget)
    assert sum(counts) == min(budget, sum(sizes)) and counts[0] >= min(sizes[0], budget // 4)
    assert all(bool(size) <= count <= size for size, count in zip(sizes, counts, strict=True))
