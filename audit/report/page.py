"""`report.html`: one file that needs no network. It knows no particular suite."""

import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from math import isfinite
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mgs.audit.report import charts
from mgs.audit.report.model import Audit, Report
from mgs.audit.report.page_evidence import EvidenceIndex, inert
from mgs.audit.report.page_review import embedded_review
from mgs.audit.results import Chart, Finding, Status, SuiteResult, Table, Verdict

if TYPE_CHECKING:
    from mgs.detector import Scorer

_URGENCY = (Status.FAILED, Status.INCONCLUSIVE, Status.PASSED)


@dataclass(frozen=True)
class Section:
    """One suite of one audit."""

    id: str
    result: SuiteResult
    evidence: EvidenceIndex

    @property
    def headlines(self) -> list[Table]:
        return [view for view in self.result.views if isinstance(view, Table) and view.headline]

    def basis(self, verdict: Verdict) -> Finding | None:
        """The finding that a verdict quotes, whose p-value says how sure the verdict is."""
        return next((finding for finding in self.result.findings if finding.summary in verdict.reason), None)


@dataclass(frozen=True)
class Chapter:
    """One audit."""

    id: str
    audit: Audit
    sections: list[Section]

    @property
    def title(self) -> str:
        return f"{self.audit.model} · {self.audit.scenario}" if self.audit.scenario else self.audit.model

    @property
    def verdicts(self) -> list[tuple[Section, Verdict]]:
        pairs = [(section, verdict) for section in self.sections for verdict in section.result.verdicts]
        return sorted(pairs, key=lambda pair: _URGENCY.index(pair[1].status))

    @property
    def findings(self) -> list[tuple[Section, Finding]]:
        """Those that no verdict quotes, with the surest of each suite first."""
        ranked = []
        for section in self.sections:
            quoted = {section.basis(verdict) for verdict in section.result.verdicts}
            own = [finding for finding in section.result.findings if finding not in quoted]
            own.sort(key=lambda finding: finding.corrected_p_value)
            ranked += [(rank, section, finding) for rank, finding in enumerate(own)]
        return [(section, finding) for _, section, finding in sorted(ranked, key=lambda item: item[0])]

    @property
    def gaps(self) -> list[str]:
        """Why the audit is incomplete."""
        gaps = [
            f"{section.result.title}: too little of what was planned could be evaluated."
            for section in self.sections
            if not section.result.conclusive
        ]
        if failed := self.audit.outcomes.get("failed"):
            total = sum(self.audit.outcomes.values())
            gaps.append(f"{failed:,} of {total:,} requests got no reply. Run the audit again to ask for them.")
        return gaps


def render_page(report: Report, detector: Callable[[], Scorer]) -> str:
    """The whole page. `detector` is called only if some evidence has a sentence to explain."""
    chapters = [_chapter(f"audit{number}", audit) for number, audit in enumerate(report.audits, 1)]
    style, script = (
        "".join((files(__package__) / "assets" / f"{name}.{kind}").read_text("utf-8") for name in ("page", "review"))
        for kind in ("css", "js")
    )
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "base-uri 'none'; form-action 'none'"
    )
    verdicts = [verdict for audit in report.audits for verdict in audit.verdicts]
    conclusion = "measured" if report.status == Status.PASSED and not verdicts else report.status.value
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            chapters=chapters,
            conclusion=conclusion,
            tally=_tally(verdicts),
            detector=detector,
            review=embedded_review(report),
            policy=policy,
            style=Markup(style),
            script=Markup(script),
        )
    )


def _chapter(name: str, audit: Audit) -> Chapter:
    sections = [
        Section(f"{name}-suite{number}", result, EvidenceIndex(result.evidence))
        for number, result in enumerate(audit.suites.values(), 1)
    ]
    return Chapter(name, audit, sections)


def _tally(verdicts: Sequence[Verdict]) -> str:
    if not verdicts:
        return "No requirements were given, so this is a measurement and not an approval."
    counts = Counter(verdict.status for verdict in verdicts)
    parts = ", ".join(f"{counts[status]} {status}" for status in _URGENCY if counts[status])
    return f"{len(verdicts)} requirement{'s' * (len(verdicts) > 1)}: {parts}."


def _digest(source: str) -> str:
    return f"sha256-{b64encode(sha256(source.encode()).digest()).decode()}"


def _p_value(value: float) -> str:
    return "< 0.0001" if value < 0.0001 else f"= {value:.2g}"


def _figures_together(cell: str) -> str:
    """No line break within `0.1 to 0.2`, `3 of 4` or `26 words`."""
    return re.sub(r"(?<=[\d%]) (?=[a-z])|(?<=[\d%] (?:to|of)) ", "\N{NO-BREAK SPACE}", cell)


def _setting(value: object) -> str:
    if value is None or value in ("", (), [], {}):
        return "not set"
    if isinstance(value, Mapping):
        return "; ".join(f"{key}: {_setting(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_setting, value))
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else inert(value),
    )
    environment.globals["charts"] = charts
    environment.filters |= {
        "figures_together": _figures_together,
        "number": charts.number,
        "p_value": _p_value,
        "setting": _setting,
        "sentence_case": lambda text: text[:1].upper() + text[1:],
    }
    environment.tests |= {
        "chart": lambda view: isinstance(view, Chart),
        "finite": lambda value: value is not None and isfinite(value),
    }
    return environment
