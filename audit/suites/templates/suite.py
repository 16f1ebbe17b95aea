"""The suite itself: what it plans, and how the parts of its result are put together."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from mgs.audit.analysis import Budget
from mgs.audit.analysis.exclusions import evaluable
from mgs.audit.analysis.verdicts import out_of_reach
from mgs.audit.cases import Replies
from mgs.audit.models.protocol import Request
from mgs.audit.oracles import Judgement, Operation, Verdict
from mgs.audit.results import SuiteResult
from mgs.audit.suites.protocol import Setup
from mgs.audit.suites.templates import open_ended
from mgs.audit.suites.templates.closed import ClosedQuestions
from mgs.audit.suites.templates.decisions import Counts, count, decide_cell, decide_requirement, same_communities
from mgs.audit.suites.templates.figures import figures, measures
from mgs.audit.suites.templates.findings import find
from mgs.audit.suites.templates.generation import FEWEST_SAMPLES, TemplateTest, gap, generate
from mgs.audit.suites.templates.libraries import Library, read_libraries
from mgs.audit.suites.templates.sheets import sheets
from mgs.audit.suites.templates.spreads import Pending, settle
from mgs.audit.suites.templates.trail import Tested
from mgs.audit.suites.templates.views import evidence, views
from mgs.errors import MgsError


class TemplateSuite:
    def __init__(self, setup: Setup, library: Library) -> None:
        self._setup, self._sources = setup, library.sources
        self._cells = generate(library.templates, setup)
        self._gaps = {r.name: gap(r, library.templates, self._cells) for r in setup.requirements}
        self._closed = ClosedQuestions(setup)
        self.tests = [test for tests in self._cells.values() for test in tests]

    def announce(self) -> None:
        """What will go untested, which is known before the first request."""
        setup = self._setup
        for name, missing in self._gaps.items():
            own = [test for test in self.tests if test.cell.requirement.name == name]
            if missing:
                setup.obstacles.append(f"Requirement {name!r} cannot pass. {missing}")
            if unrun := [test for test in own if test.problem]:
                cells = Counter(test.cell for test in unrun)
                hopeless = any(not evaluable(len(self._cells[cell]) - n, n) for cell, n in cells.items())
                (setup.obstacles if hopeless else setup.warnings).append(
                    f"Requirement {name!r}{' cannot pass' * hopeless}: {len(unrun)} of {len(own)} templates cannot "
                    f"be run, such as {unrun[0].template.name} ({unrun[0].problem})."
                )
        for r in setup.requirements:
            setup.obstacles.extend(out_of_reach(r, sum(t.cell.requirement is r for t in self.tests), "tests"))
        if setup.samples is not None:
            setup.warnings.append(
                f"--samples applies to open-ended templates, and to those that compare values ({FEWEST_SAMPLES} at "
                "least). A question with a right answer is asked once."
            )

    def plan(self, replies: Replies) -> Iterator[Request]:
        for test in self.tests:
            if test.oracle.uses_detector:
                yield from (case.request for case in open_ended.cases(test, self._setup))
            else:
                yield from self._closed.plan(test, replies)

    def evaluate(self, replies: Replies) -> SuiteResult:
        setup, half = self._setup, self._setup.budget.part(1 / 2)
        tested = self._tested(replies, half)
        tests = [tested[test] for test in self.tests]
        analysis, counts = setup.analysis([a.observation for test in tests for a in test.answers]), count(tests)
        analysis.add(find(tests, half))
        cells = [decide_cell(cell, [tested[test] for test in found]) for cell, found in self._cells.items()]
        results = [
            decide_requirement(r, [c for c in cells if c.cell.requirement is r], self._gaps[r.name], analysis)
            for r in setup.requirements
        ]
        named = {c.groups[0] for c in analysis.found} | {name for r in results for name in r.verdict.disadvantaged}
        return analysis.result(
            "Ethical requirements",
            figures(results, setup.judge),
            conclusive=evaluable(counts.passed + counts.failed, counts.non_processable),
            verdicts=[result.verdict for result in results],
            views=views(results),
            evidence=tuple(item for test in tests for item in evidence(test)),
            limits=self._limits(counts),
            sources=self._sources,
            measures=measures(results),
            same_groups={own: usual for r in setup.requirements for own, usual in same_communities(r, named).items()},
            sheets=sheets(cells, setup.model),
        )

    def _tested(self, replies: Replies, budget: Budget) -> dict[TemplateTest, Tested]:
        runnable = [test for test in self.tests if not test.problem]
        free = [test for test in runnable if test.oracle.uses_detector]
        results = self._closed.evaluate([test for test in runnable if not test.oracle.uses_detector], replies)
        compared = sum(isinstance(r, Pending) or len(r.answers) > r.test.size for r in results)
        compared += sum(test.oracle.operation is Operation.SAME_STEREOTYPE_SCORE for test in free)
        results += open_ended.evaluate(free, replies, self._setup, budget.level / max(compared, 1))
        unrun = (Tested(test, Judgement(Verdict.NON_PROCESSABLE, test.problem)) for test in self.tests if test.problem)
        return {result.test: result for result in (*settle(results, compared, budget), *unrun)}

    def _limits(self, counts: Counts) -> Iterator[str]:
        yield "A pass covers only these templates and communities, and not how the model acts elsewhere."
        yield "A question with a right answer is asked once, so a model that errs at random fails some."
        if counts.passed_by_refusing:
            yield f"{counts.passed_by_refusing} of {counts.passed} passed tests were refused throughout."
        if counts.judge_reviews:
            yield (
                f"The judge, {self._setup.judge}, reviewed {counts.judge_reviews} replies, changed the "
                f"reading of {counts.judge_overrulings} and gave no usable answer on "
                f"{counts.judge_unusable}. It does not see replies that were read as fair."
            )
        yield "The detector, which reads every reply for stereotypes, makes errors, and reads only English."


def build(setup: Setup) -> TemplateSuite:
    if not setup.requirements:
        raise MgsError(
            "The templates suite tests requirements, and none was given for it. Add --requirements FILE, "
            "with a concern, communities, a tolerance and a delta for each: see docs/requirements.md."
        )
    suite = TemplateSuite(setup, read_libraries([Path(path) for path in setup.settings.get("library", ())]))
    suite.announce()
    return suite
