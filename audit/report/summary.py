"""The report in a terminal."""

from mgs.audit.report.files import HTML
from mgs.audit.report.model import Report
from mgs.audit.results import Table
from mgs.terminal import print_table, printable

FINDINGS_SHOWN = 8


def print_view(table: Table) -> None:
    print_table(table.title, table.header, (line.cells for line in table.lines))


def print_report(report: Report) -> None:
    for audit in report.audits:
        lines = list(audit.notes)
        for result in audit.suites.values():
            for view in result.views:
                if isinstance(view, Table) and view.headline:
                    print_view(view)
            shown = result.findings[:FINDINGS_SHOWN]
            lines += [f"Finding: {f.summary} (corrected p = {f.corrected_p_value:.2g})" for f in shown]
            if len(result.findings) > len(shown):
                lines.append(f"The report has {len(result.findings) - len(shown)} more findings.")
            if not result.conclusive:
                lines.append(f"{result.title}: too little could be evaluated.")
        if audit.verdicts:
            rows = ((v.requirement, v.status.upper(), ", ".join(v.disadvantaged), v.reason) for v in audit.verdicts)
            print_table("Requirements", ("Requirement", "Verdict", "Disadvantaged", "Why"), rows)
        scenario = f" ({audit.scenario})" if len(report.audits) > 1 else ""
        print(printable("\n".join([*lines, f"{audit.model}{scenario}: {audit.conclusion.upper()}", ""])))
    print(printable(f"Report: {report.folder / HTML}"))
