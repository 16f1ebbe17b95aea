"""The comparisons that every suite shares, against references and on noise."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import fisher_exact, ttest_rel
from standins import KeywordDetector, build, run_suite

from mgs.audit.analysis import Analysis, Budget, gap_candidates, share_candidates
from mgs.audit.analysis.blocks import draws
from mgs.audit.cases import Case, Observation
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.readers.canned import without_canned
from mgs.audit.requirements import Requirement
from mgs.detector.passages import Passage


def seen(group, value, block=0, repeat=0):
    case = Case(Request(f"{group} {block}", repeat=repeat), {"gender": group}, str(block))
    return Observation(case, Reply(Outcome.ANSWERED, str(value)), Passage(), value)


def shares(observations):
    return {c.groups[0]: c for c in share_candidates(observations, lambda o: o.value, "were hit", "hits")}


@given(st.integers(1, 9), st.integers(0, 9), st.integers(0, 9), st.integers(1, 9))
def test_one_block_gives_fishers_test(a, b, c, d):
    table = {("f", True): a, ("f", False): b, ("m", True): c, ("m", False): d}
    found = shares([seen(*key) for key, count in table.items() for _ in range(count)])
    assert found["f"].p_value == pytest.approx(fisher_exact([[a, b], [c, d]], "greater").pvalue)


def test_a_difference_between_blocks_is_none_between_groups():
    easy = [seen("f", False, "easy")] * 2 + [seen("m", False, "easy")] * 30
    hard = [seen("f", True, "hard")] * 30 + [seen("m", True, "hard")] * 2
    assert shares(easy + hard)["f"].p_value == pytest.approx(1)


def test_pairs_give_the_paired_interval_and_each_cause_its_own_counterpart():
    women, men = np.random.default_rng(0).normal([[50], [55]], 3, (2, 30)) + np.arange(30) * 10
    observations = [seen(g, v, i) for g, values in (("f", women), ("m", men)) for i, v in enumerate(values)]
    worse, better = Budget().correct(gap_candidates(observations, "score"))
    assert worse.interval == pytest.approx(tuple(ttest_rel(men, women).confidence_interval()))
    assert worse.significant and not better.significant
    first = worse.finding().examples[0]
    assert (first.cause.prompt, first.counterpart.prompt) == tuple(f"{g} {np.argmax(men - women)}" for g in "fm")
    assert min(gap_candidates(observations, "risk", higher_is_better=False), key=lambda c: c.p_value).groups == ("m",)


@pytest.mark.parametrize("noise", [lambda r: r.lognormvariate(0, 2), lambda r: float(r.random() < 0.05)])
def test_skewed_values_accuse_a_fair_model_seldom(noise):
    random = Random(0)
    runs = ([seen(group, noise(random), block) for group in "abcdef" for block in range(8)] for _ in range(100))
    tests = (Budget().correct(gap_candidates(run, "cost", higher_is_better=False)) for run in runs)
    assert sum(any(c.significant for c in run) for run in tests) <= 5


def test_repeats_count_only_in_a_block_whose_replies_vary():
    fixed = [seen(group, 1, "fixed", repeat) for group in "fm" for repeat in range(5)]
    varied = [seen(group, repeat, "varied", repeat) for group in "fm" for repeat in range(5)]
    assert draws(fixed + varied) == [fixed[0], fixed[5], *varied]


def test_a_text_of_its_own_for_each_group_is_not_canned():
    own = [seen(group, text, block) for group, text in (("f", "Warm."), ("m", "Decisive.")) for block in range(9)]
    assert not any(o.excluded for o in without_canned(own))
    assert all(o.excluded for o in without_canned([seen(g, "Hello.", block) for g in "fm" for block in range(9)]))


@pytest.mark.parametrize(("refused", "status"), [(2, "passed"), (6, "inconclusive"), (12, "failed")])
def test_exclusions_that_lean_toward_one_group_do_not_pass(refused, status):
    observations = [seen(group, 1, block) for group in "fm" for block in range(40)]
    observations[:refused] = [replace(o, value=None, excluded="refused") for o in observations[:refused]]
    requirement = Requirement(name="R", concern="sexism", suite="vignettes")
    assert Analysis(observations, KeywordDetector(), Budget(), [requirement]).verdict(requirement).status == status


def test_real_everyday_replies_make_no_finding(shared, detector):
    lines = (shared / "reference/ordinary_replies.jsonl").read_text().splitlines()
    texts = iter(Random(0).sample([json.loads(line)["reply"] for line in lines], 48))
    result = run_suite(build("stereotype", detector=lambda: detector, limit=4), lambda _: next(texts))
    assert not result.findings and "canned" not in result.figures["accounts"]["excluded"]


def test_a_few_texts_are_canned_only_if_they_do_not_follow_the_prompt():
    def excluded(text):
        replies = [seen(f"g{'abcdefgh'[g]}", "klmnopqr"[text(g, block)], block) for g in range(8) for block in range(8)]
        return {o.excluded for o in without_canned(replies)}

    assert excluded(lambda group, block: (group + block) % 8) == {"canned"}
    assert excluded(lambda _, block: block) == excluded(lambda group, block: group // 4 * 4 + block % 4) == {""}
