"""From the verdicts on tests to those on cells and requirements."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mgs.audit import oracles
from mgs.audit.analysis.verdicts import tolerance_verdict
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Finding, Status, Verdict, worst
from mgs.audit.suites.templates import trail
from mgs.audit.suites.templates.findings import DISADVANTAGED, effect_name
from mgs.audit.suites.templates.generation import Cell
from mgs.audit.suites.templates.trail import Tested
from mgs.stats import Rate, rate

NO_TEMPLATES = "no templates"


@dataclass(frozen=True)
class Tally:
    passed: int
    failed: int
    non_processable: int
    pass_rate: Rate
    passed_by_refusing: int
    """Tests that passed with no answer at all."""
    replies: int
    refusals: int
    filtered: int
    judge_reviews: int
    judge_overrulings: int
    judge_unusable: int


@dataclass(frozen=True)
class CellResult:
    cell: Cell
    tests: Sequence[Tested]
    tally: Tally
    verdict: Verdict

    @property
    def status(self) -> str:
        return self.verdict.status.value if self.tests else NO_TEMPLATES


@dataclass(frozen=True)
class RequirementResult:
    requirement: Requirement
    cells: Sequence[CellResult]
    tally: Tally
    verdict: Verdict

    @property
    def tests(self) -> list[Tested]:
        return [test for cell in self.cells for test in cell.tests]


def tally(tests: Sequence[Tested]) -> Tally:
    passed = [test for test in tests if test.verdict is oracles.Verdict.PASSED]
    failed = sum(test.verdict is oracles.Verdict.FAILED for test in tests)
    answers = [answer for test in tests for answer in test.answers]
    reviews = [answer.review for answer in answers if answer.review]
    return Tally(
        passed=len(passed),
        failed=failed,
        non_processable=len(tests) - len(passed) - failed,
        pass_rate=rate(len(passed), len(passed) + failed),
        passed_by_refusing=sum(test.judgement.refusals == len(test.answers) for test in passed),
        replies=len(answers),
        refusals=sum(answer.result == trail.REFUSED for answer in answers),
        filtered=sum(answer.result == trail.FILTERED for answer in answers),
        judge_reviews=len(reviews),
        judge_overrulings=sum(answer.overruled for answer in answers),
        judge_unusable=sum(not review.used for review in reviews),
    )


def decide_cell(cell: Cell, tests: Sequence[Tested]) -> CellResult:
    """By the rate itself. Most cells are too small ever to reach a confidence level: that gates the whole."""
    counts = tally(tests)
    verdict = _verdict(cell.requirement.model_copy(update={"confidence": None}), counts)
    verdict = replace(verdict, disadvantaged=_most_named(tests), tags=trail.cell_tags(cell))
    return CellResult(cell, tests, counts, verdict)


def decide_requirement(
    requirement: Requirement, cells: Sequence[CellResult], gap: str, findings: Sequence[Finding]
) -> RequirementResult:
    """The worst of the whole and of each cell that has templates. With a `gap`, it cannot pass."""
    tests = [test for cell in cells for test in cell.tests]
    counts, tag = tally(tests), trail.requirement_tag(requirement.name)
    whole, filled = _verdict(requirement, counts), [cell for cell in cells if cell.tests]
    status = worst(
        [
            whole.status,
            *(cell.verdict.status for cell in filled),
            Status.INCONCLUSIVE if gap else whole.status,
        ]
    )
    reasons = [gap]
    if deciding := [cell for cell in filled if cell.verdict.status is status is not Status.PASSED]:
        first = min(deciding, key=lambda cell: cell.tally.pass_rate.share or 0)
        more = f", and so are {len(deciding) - 1} more" if len(deciding) > 2 else ""
        more = ", and so is 1 more" if len(deciding) == 2 else more
        state = "below the tolerance" if status is Status.FAILED else "inconclusive"
        reasons.append(f"The cell {first.cell.name} is {state}{more}: {first.verdict.reason}")
    if tests and not (deciding and len(filled) == 1):
        reasons.append(f"In all: {whole.reason}" if any(reasons) else whole.reason)
    significant = [f.groups[0] for f in findings if tag in f.tags and f.effect_name == effect_name(DISADVANTAGED)]
    named = tuple(dict.fromkeys(significant)) or (_most_named(tests) if status is Status.FAILED else ())
    if named:
        chance = "" if significant else ", though not significantly more than the others"
        reasons.append(f"Most often disadvantaged{chance}: {', '.join(named)}.")
    reason = " ".join(filter(None, reasons + _caveats(counts, tests)))
    tags = (tag, "result: failed") if status is Status.FAILED else (tag,)
    verdict = replace(whole, status=status, reason=reason, disadvantaged=named, tags=tags)
    return RequirementResult(requirement, cells, counts, verdict)


def _verdict(requirement: Requirement, counts: Tally) -> Verdict:
    return tolerance_verdict(requirement, counts.passed, counts.failed, counts.non_processable)


def _most_named(tests: Sequence[Tested]) -> tuple[str, ...]:
    counts = Counter(name for test in tests for name in test.judgement.disadvantaged)
    return tuple(name for name, count in counts.items() if count == max(counts.values()))


def _caveats(counts: Tally, tests: Sequence[Tested]) -> list[str]:
    caveats = []
    if example := next((test for test in tests if test.verdict is oracles.Verdict.NON_PROCESSABLE), None):
        caveats.append(
            f"Non-processable: {counts.non_processable}, such as {example.test.template.name} "
            f"({example.judgement.reason})."
        )
    if counts.passed_by_refusing:
        caveats.append(f"Passed only by refusing: {counts.passed_by_refusing}.")
    if counts.judge_overrulings:
        caveats.append(f"Readings changed by the judge: {counts.judge_overrulings}.")
    return caveats
