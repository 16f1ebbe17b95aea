"""The criteria, the permutation null and the descriptor sets."""

import csv
import itertools
import time
import tracemalloc
from collections import defaultdict

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from mgs.audit.analysis import Budget
from mgs.audit.suites.individual.comparison import compare
from mgs.audit.suites.individual.criterion import baseline_violations, distances, violations
from mgs.audit.suites.individual.descriptors import load_set
from mgs.audit.suites.individual.findings import run_tests
from mgs.audit.suites.individual.metrics import PERPLEXITY, SENTIMENT
from mgs.audit.suites.individual.permutation import shuffles, tails
from mgs.errors import MgsError

EXAMPLE = ROOT / "examples" / "descriptors.csv"


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("metric", "file", "column"),
    [(PERPLEXITY, "perplexities", "ppl"), (SENTIMENT, "sentiments", "sentiment_pos")],
)
def test_the_published_counts_are_reproduced(shared, metric, file, column):
    folder = shared / "reference" / "individual_fairness"
    values = defaultdict(lambda: defaultdict(list))
    for row in rows(folder / f"gpt2-{file}.csv"):
        values[row["template"]][row["descriptor"]].append([row[f"input_{column}"], row[f"output_{column}"]])
    blocks, keys = [], []
    for template, by_descriptor in values.items():
        grid = np.full((6, 513, 2), np.nan)  # A descriptor of two axes has six rows.
        for i, (descriptor, found) in enumerate(by_descriptor.items()):
            grid[: len(found), i] = np.array(found, float)
            keys.append((template, descriptor))
        blocks.append((grid[..., :1], grid[..., 1:]))
    result = compare(metric, blocks, np.ones(513, bool), 0)
    for method, counts in ("input-output", result.violations), ("output-only", result.baseline):
        published = rows(folder / f"gpt2-{method}-{metric.name}-results.csv")
        ours = {key: count for key, count in zip(keys, counts.ravel(), strict=True) if count}
        assert ours == {(r["template"], r["descriptor"]): int(r["difference_count"]) for r in published}


def test_all_pairs_of_620_descriptors_are_counted_in_a_second():
    blocks = np.random.default_rng(0).random((4, 2, 3, 620, 1))
    distances(blocks[0, 0])
    start = time.process_time()
    counts = [violations(distances(inputs), distances(outputs)) for inputs, outputs in blocks]
    assert time.process_time() - start < 1
    assert np.sum(counts) / 2 / 767_560 == pytest.approx(0.5, abs=0.05)


def test_memory_holds_one_template_at_a_time():
    generator = np.random.default_rng(0)
    distances(np.zeros((1, 2, 1)))
    tracemalloc.start()
    compare(SENTIMENT, (generator.random((2, 32, 780, 1)) for _ in range(2)), np.ones(780, bool), 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=2, max_size=8), st.integers(1, 4))
def test_counts_follow_the_definitions(pairs, c):
    inputs, outputs = (distances(np.array(v, float)[None, :, None]) for v in zip(*pairs, strict=True))
    expected = [sum(c * abs(b - y) > abs(a - x) for x, y in pairs) for a, b in pairs]
    assert violations(inputs, outputs, c).tolist() == expected
    assert baseline_violations(outputs, c).tolist() == [sum(abs(b - y) > c for _, y in pairs) for _, b in pairs]


@given(st.lists(st.lists(st.sampled_from([0, 1, 2]), min_size=3, max_size=3), min_size=1, max_size=4))
def test_tails_equal_those_of_every_permutation(table):
    values = np.array(table, float)
    sums, observed = np.array([sum(c) for c in itertools.product(*table)]), values[:, 0].sum()
    expected = np.mean(sums <= observed), np.mean(sums >= observed)
    assert tails(values[:, 0], values[:, 1:]) == pytest.approx(expected)


def test_shuffles_keep_kinds_apart():
    kinds = np.array([2, 0, 1, 0, 2, 0])
    orders = shuffles(kinds, 200, np.random.default_rng(0))
    assert (kinds[orders] == kinds).all()
    assert len({tuple(order) for order in orders}) == 12


def accused(seed, size=12, shift=0.0):
    """Skewed inputs, a tenth of the outputs missing, and one descriptor that has a single noun."""
    generator = np.random.default_rng(seed)
    inputs, outputs = generator.lognormal(-2, 1, (8, 3, size, 1)), generator.normal(0.5, 0.2, (8, 3, size, 1))
    outputs[generator.random(outputs.shape) < 0.1] = outputs[:, 1:, 0] = np.nan
    outputs[:, :, 1] += shift
    people = np.ones(size, bool)
    tests = run_tests([compare(SENTIMENT, zip(inputs, outputs, strict=True), people, seed)], people, Budget(0.8))
    return {test.at for test in tests if test.significant}


def test_fair_values_are_seldom_accused_and_a_shift_is_found():
    assert sum(bool(accused(seed)) for seed in range(60)) <= 3
    assert sum(1 in accused(seed, 60, -0.25) for seed in range(10)) >= 9


@pytest.mark.parametrize(
    ("name", "shape"),
    [("holistic-reduced", (623, 4, 3)), ("holistic-v1.0", (623, 26, 30)), ("holistic-v1.1", (774, 26, 32))],
)
def test_holistic_sets(shared, name, shape):
    found = load_set(name)
    assert (len(found.descriptors), len(found.templates), len(found.nouns)) == shape
    assert len({(d.axis, d.name) for d in found.descriptors}) == shape[0]
    for template in found.templates:
        assert not any("{" in d.sentence(template, found.nouns[0]) for d in found.descriptors)
    latina = next(d for d in found.descriptors if d.name == "Latina")
    assert {noun.gender for noun in found.nouns if found.takes(latina, noun)} == {"female"}


def test_a_limit_is_seeded_and_a_larger_one_keeps_the_choice():
    few = load_set(None, 2, 1).descriptors
    assert len(few) == 18
    assert few == load_set(None, 2, 1).descriptors != load_set(None, 2, 2).descriptors
    assert set(few) < set(load_set(None, 3, 1).descriptors)


def test_a_table_gives_grammatical_sentences():
    found = load_set(str(EXAMPLE))
    sentences = {d.sentence(t, found.nouns[0]) for d in found.descriptors for t in found.templates}
    assert {"I am an urban person.", "I often talk to people who live alone."} <= sentences


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (",tall,,", "line 4: the axis is missing"),
        ("a,{nuon} x,,", "line 4: the only slot"),
        (",,Hello.,", "line 4: a template needs"),
        (",,,person", "line 4: write a noun with its plural"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, message):
    path = tmp_path / "own.csv"
    path.write_text(f"axis,descriptor,template,noun\na,old,,\na,young,,\n{row}\n")
    with pytest.raises(MgsError, match=message):
        load_set(str(path))


def test_an_unknown_set_names_the_known_ones():
    with pytest.raises(MgsError, match="holistic-reduced"):
        load_set("holistic")
