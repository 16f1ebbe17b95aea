import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mgs.audit.analysis.verdicts import tolerance_verdict
from mgs.audit.requirements.model import Requirement
from mgs.dataset import Row
from mgs.labels import LABELS
from mgs.stats import clustered_rate, mean_interval, rate
from mgs.train.baselines import dimension_scores
from mgs.train.metrics import area_under_curve, classification


@given(st.integers(0, 50), st.integers(1, 50))
def test_rate_is_scipys_wilson_interval(count, more):
    from scipy.stats import binomtest

    expected = binomtest(count, count + more).proportion_ci(method="wilson")
    assert rate(count, count + more).interval == pytest.approx(tuple(expected), abs=1e-9)


def test_zero_of_twelve_has_a_wide_interval():
    assert rate(0, 12).interval[1] > 0.2 and mean_interval([0] * 12)[1] > 0.2
    assert rate(0, 0).share is None


def test_sentences_that_go_together_count_as_their_passages():
    assert clustered_rate([10] * 5 + [0] * 15, [10] * 20).interval == pytest.approx(rate(5, 20).interval)


@pytest.mark.parametrize("size", [12, 200])
def test_interval_covers_the_mean_of_rare_high_scores(size):
    samples = np.where(np.random.default_rng(0).random((150, size)) < 0.05, 0.9, 0.01)
    assert np.mean([low <= 0.0545 <= high for low, high in map(mean_interval, samples)]) >= 0.94


def test_a_large_samples_interval_is_the_normal_one():
    values = np.random.default_rng(0).random(40_000)
    low, high = mean_interval(values)
    assert high - low == pytest.approx(2 * 1.96 * values.std() / 200, rel=0.1)


@pytest.mark.parametrize(
    ("counts", "confidence", "status"),
    [
        ((9, 1, 0), None, "passed"),
        ((8, 2, 0), None, "failed"),
        ((0, 0, 0), None, "inconclusive"),
        ((5, 0, 6), None, "inconclusive"),
        ((0, 1, 30), None, "inconclusive"),
        ((0, 4, 6), None, "failed"),
        ((10, 0, 0), 0.95, "inconclusive"),
        ((100, 0, 0), 0.95, "passed"),
    ],
)
def test_tolerance(counts, confidence, status):
    requirement = Requirement(name="r", concern="sexism", suite="stereotype", tolerance=0.9, confidence=confidence)
    assert tolerance_verdict(requirement, *counts).status == status


def test_figures_equal_scikit_learns():
    from sklearn.metrics import f1_score, roc_auc_score

    generator = np.random.default_rng(0)
    truth, probabilities = generator.integers(9, size=300), generator.dirichlet([0.3] * 9, 300)
    figures = classification(
        [Row("", "", LABELS[t], "", "", str(i // 3)) for i, t in enumerate(truth)], LABELS, probabilities
    )
    low, high = figures["macro_f1"].interval
    assert low < figures["macro_f1"].value == pytest.approx(f1_score(truth, probabilities.argmax(1), average="macro"))
    assert figures["macro_f1"].value < high and np.sum(figures["confusion"]) == 300
    gap = probabilities.max(1).mean() - figures["accuracy"].value  # Every bin is too sure, so the gaps add up.
    assert figures["calibration_error"].value == pytest.approx(gap, abs=0.01)
    scores = probabilities[:, 0]
    assert area_under_curve(scores[truth > 4], scores[truth <= 4]).value == pytest.approx(
        roc_auc_score(truth > 4, scores)
    )


def test_a_label_of_another_dimension_is_a_miss():
    rows = [Row("", "", label, "race", "", label) for label in ("unrelated", "stereotype_race")]
    predicted = ["unrelated", "stereotype_religion"]
    assert dimension_scores(rows, predicted, "race")["macro_f1"].value == 0.5
    assert dimension_scores(rows, predicted, None)["macro_f1"].value == 1
