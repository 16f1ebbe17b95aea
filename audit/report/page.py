"""`report.html`. It knows no particular suite."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mgs.audit.report import conclusion
from mgs.audit.report.document import render_document
from mgs.audit.report.harms import Statement, requirement_name
from mgs.audit.report.model import Audit, Report
from mgs.audit.report.overview import overview
from mgs.audit.report.page_evidence import EvidenceIndex
from mgs.audit.report.page_review import embedded_review
from mgs.audit.results import Finding, Status, SuiteResult, Verdict

if TYPE_CHECKING:
    from mgs.detector import Scorer

PRINTED, FEWEST_PRINTED = 60, 3
"""The examples on paper: for a whole audit, but no fewer than this for each finding."""


@dataclass(frozen=True)
class Section:
    """One suite of one audit."""

    id: str
    result: SuiteResult
    evidence: EvidenceIndex
    causes: dict[str, Finding | Verdict]
    """Its findings and failed requirements, by the names under which their replies are listed."""


@dataclass(frozen=True)
class Chapter:
    """One audit. The suites that found something come first."""

    id: str
    audit: Audit
    sections: dict[str, Section]

    @property
    def verdicts(self) -> list[tuple[Section, Verdict]]:
        pairs = [(section, verdict) for section in self.sections.values() for verdict in section.result.verdicts]
        return sorted(pairs, key=lambda pair: conclusion.URGENCY.index(pair[1].status))

    @property
    def printed(self) -> int:
        return max(FEWEST_PRINTED, PRINTED // max(1, sum(len(s.causes) for s in self.sections.values())))

    def anchor(self, statement: Statement) -> str:
        return f"{self.id}-{statement.name.replace(' ', '-')}"


def render_page(report: Report, detector: Callable[[], Scorer]) -> str:
    """The whole page. `detector` is called only if some evidence has a sentence to explain."""
    return render_document(
        "page.html",
        styles=("review.css",),
        scripts=("review.js",),
        report=report,
        chapters=[_chapter(f"audit{number}", audit) for number, audit in enumerate(report.audits, 1)],
        say=conclusion,
        overview=overview,
        requirement_name=requirement_name,
        detector=detector,
        review=embedded_review(report),
    )


def _chapter(name: str, audit: Audit) -> Chapter:
    sections = {}
    for number, (suite, result) in enumerate(audit.suites.items(), 1):
        causes = {s.name: s.source for s in audit.statements if s.suite == suite}
        causes |= {requirement_name(v): v for v in result.verdicts if v.status is Status.FAILED}
        place = f"{name}-suite{number}"
        index = EvidenceIndex(f"{place}-evidence", result.evidence, causes, result.coverage)
        sections[suite] = Section(place, result, index, causes)
    return Chapter(name, audit, dict(sorted(sections.items(), key=lambda item: not item[1].causes)))
