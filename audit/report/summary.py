"""The report in a terminal. Its last line is the conclusion."""

from collections.abc import Sequence

from mgs.audit.analysis.naming import p_value
from mgs.audit.report import conclusion
from mgs.audit.report.files import HTML
from mgs.audit.report.model import Audit, Report
from mgs.audit.report.wording import distinct, listed
from mgs.audit.results import Table
from mgs.terminal import print_table, printable

HARMS_SHOWN, STATEMENTS_SHOWN = 6, 3


def print_view(table: Table) -> None:
    print_table(table.title, table.header, (line.cells for line in table.lines))


def print_report(report: Report) -> None:
    several = len(report.audits) > 1
    for audit in report.audits:
        for result in audit.suites.values():
            for view in result.views:
                if isinstance(view, Table) and view.headline:
                    print_view(view)
        if audit.verdicts:
            rows = (
                (v.requirement, v.status.upper(), ", ".join(audit.disadvantaged(v)), v.reason) for v in audit.verdicts
            )
            print_table("Requirements", ("Requirement", "Verdict", "For whom", "Why"), rows)
        lines = [*audit.notes, *_harms(audit), *conclusion.gaps(audit)]
        if several:
            lines += [_last_line(f"{audit.model} ({audit.scenario})", [audit]), ""]
        print(*map(printable, lines), sep="\n")
    print(printable(f"Report: {report.folder / HTML}"))
    print(printable(_last_line(f"All {len(report.audits)} audits" if several else audit.model, report.audits)))


def _harms(audit: Audit) -> list[str]:
    lines, hidden = [], sum(len(result.findings) for result in audit.suites.values())
    for harm in audit.harms[:HARMS_SHOWN]:
        shown = [s.finding for s in harm.statements if s.finding][:STATEMENTS_SHOWN]
        hidden -= len(shown)
        if shown:
            lines += [
                harm.title,
                *(f"  Finding: {f.summary} (corrected p {p_value(f.corrected_p_value)})" for f in shown),
            ]
    return lines + [f"The report has {hidden} more."] * bool(hidden)


def _last_line(subject: str, audits: Sequence[Audit]) -> str:
    groups = distinct(group for audit in audits for harm in audit.harms for group in harm.whom)
    whom = f" ({listed(groups)})" if groups else ""
    unmeasured = conclusion.unmeasured(audits)
    return f"{subject}: {conclusion.conclusion(audits).upper()}{conclusion.with_findings(audits)}{whom}{unmeasured}"
