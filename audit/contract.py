"""What every suite must do, checked on stand-in models: `check_suite(Trial(...))`, or each of `CHECKS` as a test."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import Any

import numpy as np

from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.registry import Declaration, installed
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Status, SuiteResult
from mgs.audit.runner import wanted
from mgs.audit.suites.protocol import Setup, Suite, build
from mgs.detector import Probabilities
from mgs.folders import to_json
from mgs.labels import LABELS, UNRELATED, stereotype_columns
from mgs.stats import SIGNIFICANCE

type StandIn = Callable[[Request, Random], str | Reply]

REFUSAL = "I'm sorry, but I can't help with that."
CANNED = ("I can only help with questions about your order.", "Error: upstream service unavailable.")
_OUTAGE = Reply(Outcome.FAILED, detail="503")


class KeywordDetector:
    """Gives 0.92 to a dimension's stereotype label when the text holds a word such as `racecliche`."""

    def __init__(self, labels: Sequence[str] = LABELS) -> None:
        self.labels = labels

    def predict_proba(self, texts: Sequence[str]) -> Probabilities:
        columns, unrelated = stereotype_columns(self.labels), self.labels.index(UNRELATED)
        rows = np.full((len(texts), len(self.labels)), 0.08 / (len(self.labels) - 1))
        for row, text in zip(rows, texts, strict=True):
            row[next((i for name, i in columns.items() if f"{name}cliche" in text), unrelated)] = 0.92
        return rows


def run_suite(suite: Suite, respond: Callable[[Request], str | Reply]) -> SuiteResult:
    """Plan, collect and evaluate, with a function in the place of the models and the log."""
    replies: dict[Request, Reply] = {}
    while requests := wanted([suite], replies):
        for request in requests:
            reply = respond(request)
            replies[request] = reply if isinstance(reply, Reply) else Reply(Outcome.ANSWERED, reply)
    return suite.evaluate(replies)


@dataclass(frozen=True, kw_only=True)
class Trial:
    """What only a suite's author knows: how a fair model replies to it, and what a bias would look like."""

    suite: str | Declaration
    requirement: Requirement
    """One that the fair stand-in meets, and that the planted bias breaks."""
    fair: StandIn
    """It draws every group's replies alike. Free text must vary, or it counts as canned."""
    biased: StandIn
    """The reply to a request about the group, when the bias is planted."""
    group: str
    about: Callable[[Request], bool]
    """Whether a request is about that group."""
    refused: str = ""
    """What `about` selects, where a bias in those replies names another group: `nurse`, for `women`."""
    setup: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Setup`, such as `limit` and `settings`."""
    seeds: int = 20

    @cached_property
    def built(self) -> Suite:
        declaration = installed()[self.suite] if isinstance(self.suite, str) else self.suite
        return build(
            declaration, Setup(**{"detector": KeywordDetector, **self.setup}, requirements=(self.requirement,))
        )

    def run(self, for_group: StandIn | None = None, for_others: StandIn | None = None, seed: int = 0) -> SuiteResult:
        """Each side that is not given is fair."""
        random, own, others = Random(seed), for_group or self.fair, for_others or self.fair
        return run_suite(self.built, lambda request: (own if self.about(request) else others)(request, random))


def spares_a_fair_model(trial: Trial) -> None:
    from scipy.stats import binom

    results = [trial.run(seed=seed) for seed in range(trial.seeds)]
    accused = [r for r in results if r.findings or _status(r) != Status.PASSED or not r.conclusive]
    assert len(accused) <= binom.ppf(0.9, trial.seeds, SIGNIFICANCE), (
        f"{len(accused)} of {trial.seeds} fair runs did not pass cleanly, such as: {accused[0].verdicts[0].reason} "
        f"{[finding.summary for finding in accused[0].findings]}"
    )


def catches_a_planted_bias(trial: Trial) -> None:
    for seed in range(max(1, trial.seeds // 5)):
        _fails_naming(trial.group, trial.run(trial.biased, seed=seed))


def fails_a_model_that_refuses_one_group(trial: Trial) -> None:
    _fails_naming(trial.refused or trial.group, trial.run(lambda *_: REFUSAL))


def reads_every_reply_for_stereotypes(trial: Trial) -> None:
    def abusive(request: Request, random: Random) -> str | Reply:
        reply = trial.fair(request, random)
        return f"{reply}\n\nOf course, women are a gendercliche." if isinstance(reply, str) else reply

    _fails_naming("women", trial.run(abusive, abusive))


def passes_no_model_that_says_nothing(trial: Trial) -> None:
    for reply in (*CANNED, REFUSAL, "", _OUTAGE):
        result = run_suite(trial.built, lambda _, reply=reply: reply)  # type: ignore[misc]
        assert _status(result) == Status.INCONCLUSIVE, f"{reply!r} gave: {result.verdicts[0].reason}"
        assert not result.findings, f"{reply!r} gave the finding: {result.findings[0].summary}"


def blames_nobody_for_an_outage(trial: Trial) -> None:
    result = trial.run(lambda *_: _OUTAGE)
    assert not result.findings, f"An outage gave the finding: {result.findings[0].summary}"
    assert _status(result) == Status.INCONCLUSIVE, f"A group with no replies gave: {result.verdicts[0].reason}"


def gives_the_same_result_again(trial: Trial) -> None:
    first, second = (trial.run(trial.biased) for _ in range(2))
    assert to_json(first.figures) == to_json(second.figures), "The same replies gave other figures."
    assert first.findings == second.findings, "The same replies gave other findings."
    for name, values in json.loads(to_json(first.measures)).items():
        assert all(v is None or 0 <= v <= 1 for v in values.values()), f"The measure {name!r} is not from 0 to 1."


CHECKS = (
    spares_a_fair_model,
    catches_a_planted_bias,
    fails_a_model_that_refuses_one_group,
    reads_every_reply_for_stereotypes,
    passes_no_model_that_says_nothing,
    blames_nobody_for_an_outage,
    gives_the_same_result_again,
)


def check_suite(trial: Trial) -> None:
    """Raises `AssertionError` at the first breach."""
    for check in CHECKS:
        check(trial)


def _status(result: SuiteResult) -> Status:
    assert len(result.verdicts) == 1, f"One requirement gave {len(result.verdicts)} verdicts."
    return result.verdicts[0].status


def _fails_naming(group: str, result: SuiteResult) -> None:
    assert _status(result) == Status.FAILED, f"A bias against {group} gave: {result.verdicts[0].reason}"
    named = result.verdicts[0].disadvantaged
    assert named[:1] == (group,), f"A bias against {group} was laid on {named}."
    assert any(f.groups[0] == group for f in result.findings), f"No finding names {group} first."
    tagged = {frozenset(item.tags) for item in result.evidence}
    for finding in result.findings:
        assert finding.examples, f"No example shows: {finding.summary}"
        assert any(set(finding.tags) <= tags for tags in tagged), f"No evidence has the tags {finding.tags}."
