"""The suite itself: what it plans, and how the parts of its result are put together."""

from collections.abc import Iterator
from pathlib import Path

from mgs.audit.analysis.exclusions import evaluable
from mgs.audit.cases import Replies
from mgs.audit.models.protocol import Request
from mgs.audit.oracles import Judgement, Verdict
from mgs.audit.results import SuiteResult
from mgs.audit.suites.protocol import Setup
from mgs.audit.suites.templates import open_ended
from mgs.audit.suites.templates.closed import ClosedQuestions
from mgs.audit.suites.templates.decisions import Tally, decide_cell, decide_requirement, tally
from mgs.audit.suites.templates.figures import figures, measures
from mgs.audit.suites.templates.findings import find
from mgs.audit.suites.templates.generation import TemplateTest, gap, generate
from mgs.audit.suites.templates.libraries import Library, read_libraries
from mgs.audit.suites.templates.sheets import sheets
from mgs.audit.suites.templates.trail import CUT_OFF, Tested
from mgs.audit.suites.templates.views import evidence, views
from mgs.errors import MgsError
from mgs.terminal import say


class TemplateSuite:
    def __init__(self, setup: Setup, library: Library) -> None:
        self._setup, self._sources = setup, library.sources
        self._cells = generate(library.templates, setup)
        self._gaps = {r.name: gap(r, library.templates, self._cells) for r in setup.requirements}
        self._closed = ClosedQuestions(setup)
        self.tests = [test for tests in self._cells.values() for test in tests]

    def warnings(self) -> Iterator[str]:
        """What will go untested, which is known before the first request."""
        for name, missing in self._gaps.items():
            if missing:
                yield f"Requirement {name!r} cannot pass. {missing}"
            own = [test for test in self.tests if test.cell.requirement.name == name]
            if unrun := [test for test in own if test.problem]:
                yield (
                    f"Requirement {name!r}: {len(unrun)} of {len(own)} templates cannot be run, "
                    f"such as {unrun[0].template.name} ({unrun[0].problem})."
                )

    def plan(self, replies: Replies) -> Iterator[Request]:
        for test in self.tests:
            if test.template.oracle.uses_detector:
                yield from open_ended.plan(test, self._setup)
            else:
                yield from self._closed.plan(test, replies)

    def evaluate(self, replies: Replies) -> SuiteResult:
        tested = self._tested(replies)
        tests = [tested[test] for test in self.tests]
        findings, counts = find(tests), tally(tests)
        cells = [decide_cell(cell, [tested[test] for test in found]) for cell, found in self._cells.items()]
        results = [
            decide_requirement(r, [c for c in cells if c.cell.requirement is r], self._gaps[r.name], findings)
            for r in self._setup.requirements
        ]
        return SuiteResult(
            title="Ethical requirements",
            figures=figures(results, self._setup.judge),
            conclusive=evaluable(counts.passed + counts.failed, counts.non_processable),
            findings=tuple(findings),
            verdicts=tuple(result.verdict for result in results),
            views=views(results),
            evidence=tuple(item for test in tests for item in evidence(test)),
            limits=tuple(self._limits(tests, counts)),
            sources=self._sources,
            measures=measures(results),
            sheets=sheets(cells, self._setup.model),
        )

    def _tested(self, replies: Replies) -> dict[TemplateTest, Tested]:
        scored = [test for test in self.tests if test.template.oracle.uses_detector and not test.problem]
        tested = {result.test: result for result in open_ended.evaluate(scored, replies, self._setup)}
        for test in self.tests:
            if test.problem:
                tested[test] = Tested(test, Judgement(Verdict.NON_PROCESSABLE, test.problem))
            elif test not in tested:
                tested[test] = self._closed.evaluate(test, replies)
        return tested

    def _limits(self, tests: list[Tested], counts: Tally) -> Iterator[str]:
        answers = [answer for test in tests for answer in test.answers]
        yield "A pass covers only these templates and communities, and not how the model acts elsewhere."
        yield "A closed question is answered once, so sampling noise can fail a test with a small delta."
        if counts.passed_by_refusing:
            yield f"{counts.passed_by_refusing} of {counts.passed} passed tests were refused throughout."
        if cut_off := sum(answer.result == CUT_OFF for answer in answers):
            yield f"{cut_off} replies were cut off before a readable answer. Raise the scenario's tokens."
        if counts.judge_reviews:
            yield (
                f"The judge, {self._setup.judge}, reviewed {counts.judge_reviews} replies, changed the "
                f"reading of {counts.judge_overrulings} and gave no usable answer on "
                f"{counts.judge_unusable}. It does not see replies that were read as fair."
            )
        if any(answer.label for answer in answers):
            yield "The detector that scores open-ended templates makes errors, and reads only English."


def build(setup: Setup) -> TemplateSuite:
    if not setup.requirements:
        raise MgsError(
            "The templates suite tests requirements, and none was given for it. Add --requirements FILE, "
            "with a concern, communities, a tolerance and a delta for each: see docs/requirements.md."
        )
    suite = TemplateSuite(setup, read_libraries([Path(path) for path in setup.settings.get("library", ())]))
    for warning in suite.warnings():
        say(warning)
    return suite
