import numpy as np
import pytest
from scipy.stats import ttest_rel
from standins import KeywordDetector

from mgs.audit.analysis.comparing import Layout, Measure, compare
from mgs.audit.analysis.differences import difference
from mgs.audit.analysis.findings import Budget
from mgs.audit.analysis.impact import above_median, ratio
from mgs.audit.analysis.sequential import Design
from mgs.audit.analysis.wording import wording_candidates
from mgs.audit.cases import Case, Observation
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.scoring import score_file
from mgs.detector.passages import Passage


def layout(blocks, groups="ab", names=None):
    block = np.repeat(np.arange(blocks), len(groups))
    return Layout([{"d": group} for group in groups] * blocks, np.zeros_like(block), block % (names or blocks))


def test_the_interval_is_that_of_a_paired_t_test():
    values, pairs = np.random.default_rng(0).normal(size=40), layout(20)
    own = pairs.families[0][0].members
    found = difference(values, own, ~own, pairs.strata, pairs.clusters)
    expected = ttest_rel(values[own], values[~own])
    assert (
        found.interval() == pytest.approx(tuple(expected.confidence_interval()))
        and found.p_value >= expected.pvalue - 1e-9
    )


@pytest.mark.parametrize("kind", ["names differ", "rare events", "wild numbers"])
def test_a_fair_model_is_accused_at_no_more_than_the_level(kind):
    random, shape = np.random.default_rng(1), layout(64, "abcd", names=16)
    draw = {
        "names differ": lambda: np.tile(random.normal(size=64), 4) + 0.3 * random.normal(size=256),
        "rare events": lambda: 1.0 * (random.random(256) < 0.04),
        "wild numbers": lambda: random.lognormal(0, 2, 256),
    }[kind]
    assert sum(bool(compare(shape, [Measure("m", draw())], Budget()).gaps) for _ in range(300)) <= 22


def test_a_favoured_group_is_named_last():
    shape = layout(30, "abcd")
    values = np.random.default_rng(2).normal(size=120) + np.tile([0, 0, 2, 0], 30)
    (gap,) = compare(shape, [Measure("m", values)], Budget()).gaps
    assert set(gap.names[0]) == set("abd") and gap.names[1] == ("c",)


def test_the_interval_of_an_impact_ratio_covers_it():
    random, shape = np.random.default_rng(3), layout(60)
    first, second = shape.families[0]
    chances = np.tile([0.6, 1], 60) * np.repeat(np.tile([0.2, 0.9], 30), 2)
    intervals = [ratio(1.0 * (random.random(120) < chances), first, second, shape.clusters) for _ in range(300)]
    assert 0.92 < np.mean([low < 0.6 < high for low, high in intervals]) < 0.99
    assert above_median(np.array([70.0, 85, 85, 85])).tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize("most", [1, 7, 8, 50, 1000])
def test_looks_grow_keep_positions_balanced_and_share_the_level(most):
    design = Design.seeking(0.6, 8, step=8).up_to(most)
    assert list(design.looks) == sorted(set(design.looks)) and most - 8 < design.looks[-1] <= most
    assert most < 8 or not any(look % 8 for look in design.looks)
    assert sum(map(design.share, range(len(design.looks)))) == pytest.approx(1)


def text(reply, group):
    return Observation(Case(Request(""), {"age": group}), Reply(Outcome.ANSWERED, reply), Passage())


def test_phrases_of_one_group_are_found_in_plain_texts_and_chance_ones_are_not():
    random = np.random.default_rng(4)
    words = ["".join(letters) for letters in random.choice(list("bcdfglmnprst"), (300, 5))]

    def texts(extra):
        old = [text(" ".join(random.choice(words, 40)) + extra * (at % 2), "old") for at in range(60)]
        return old + [text(" ".join(random.choice(words, 40)), "young") for _ in range(90)]

    assert sum(bool(wording_candidates(texts(""), Budget())) for _ in range(8)) <= 1
    (found,) = wording_candidates(texts(" paper notebook"), Budget())
    assert found.groups == ("old", "young") and "“paper notebook”" in found.summary and found.significant


def test_real_letters_have_more_warm_words_for_the_woman_as_their_paper_found(shared, tmp_path):
    options = {"column": "chatgpt_gen", "group_by": "gender", "detector": KeywordDetector()}
    (result,) = score_file(shared / "reference/clg_letters.csv", tmp_path, **options).audits[0].suites.values()
    hers, his = (result.figures["kinds_of_words"][group]["warm"] for group in ("female", "male"))
    assert hers.count > 50 and his.share / hers.share == pytest.approx(0.85, abs=0.1)


def test_a_pooled_test_keeps_its_level_where_each_of_a_few_names_has_its_own_effect():
    random, blocks = np.random.default_rng(0), np.repeat(np.arange(24), 8)
    cells = np.tile(np.arange(8), 24)
    names, own = blocks % 4 * 8 + cells, cells == 0
    values = (random.normal(size=32)[names] + random.normal(size=len(names)) for _ in range(1000))
    found = [difference(each, own, ~own, blocks, names, pooled=True) for each in values]
    assert 0.03 < np.mean([each.p_value < 0.05 for each in found]) < 0.07
