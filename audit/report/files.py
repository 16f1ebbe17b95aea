"""The report as files: JSON, the page, a summary, the evidence, JUnit, and the suites' CSV sheets."""

import csv
import json
from collections.abc import Callable
from dataclasses import fields, replace
from math import isfinite
from pathlib import Path
from typing import Any

from mgs.audit.report.markdown import render_summary
from mgs.audit.report.model import Audit, Report
from mgs.audit.report.page import render_page
from mgs.audit.results import Finding, Status, Table, Verdict
from mgs.detector import Scorer
from mgs.errors import MgsError
from mgs.folders import replacing, to_json, write_json, write_text
from mgs.tables import spreadsheet_safe
from mgs.terminal import printable

FORMAT = 1
JSON, HTML, JUNIT, SUMMARY, EVIDENCE = "report.json", "report.html", "junit.xml", "summary.md", "evidence.jsonl"
EXAMPLES_STORED = 3


def write_report(report: Report, detector: Callable[[], Scorer]) -> None:
    sheets: dict[str, list[Table]] = {}
    for result in (result for audit in report.audits for result in audit.suites.values()):
        for name, table in result.sheets.items():
            sheets.setdefault(name, []).append(table)
    audits = [_audit_record(audit) for audit in report.audits]
    record = {"format": FORMAT, "created": report.created, "version": report.version, "sheets": list(sheets)}
    record |= audits[0] if len(audits) == 1 else {"status": report.status, "audits": audits}
    write_json(report.folder / JSON, record | {"exit_code": report.exit_code})
    for name, tables in sheets.items():
        _write_sheet(report.folder / name, tables)
    if any(audit.verdicts for audit in report.audits):
        _write_junit(report)
    _write_evidence(report)
    write_text(report.folder / SUMMARY, render_summary(report))
    write_text(report.folder / HTML, render_page(report, detector))


def read_report(folder: Path) -> dict[str, Any]:
    """`report.json`, with `audits` as a list even where there is one."""
    try:
        record = json.loads((folder / JSON).read_bytes())
    except (OSError, ValueError) as error:
        raise MgsError(f"{folder} has no readable {JSON}. Name the --out folder of a finished run.") from error
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise MgsError(f"{folder / JSON} is not a report in format {FORMAT}. Upgrade mgs, or name another folder.")
    return {"audits": [record]} | record


def clear_report(folder: Path) -> None:
    """Remove an earlier run's report, so that a run which stops cannot leave old verdicts to be read as its own."""
    if (folder / JSON).exists():
        for name in (*read_report(folder).get("sheets", ()), JUNIT, SUMMARY, EVIDENCE, HTML, JSON):
            (folder / Path(name).name).unlink(missing_ok=True)


def _audit_record(audit: Audit) -> dict[str, object]:
    suites = {
        name: result.figures
        | {key: getattr(result, key) for key in ("conclusive", "sources", "limits", "measures")}
        | {"findings": list(map(_abridged, result.findings))}
        for name, result in audit.suites.items()
    }
    return {
        "status": audit.conclusion,
        **{field.name: getattr(audit, field.name) for field in fields(audit)},
        "verdicts": list(map(_abridged, audit.verdicts)),
        "suites": suites,
    }


def _abridged[T: (Finding, Verdict)](result: T) -> T:
    return replace(result, examples=result.examples[:EXAMPLES_STORED])


def _write_evidence(report: Report) -> None:
    """Each reply with what was made of it, which the log does not hold."""
    with replacing(report.folder / EVIDENCE) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        for number, audit in enumerate(report.audits):
            for suite, result in audit.suites.items():
                for item in result.evidence:
                    score = item.score if item.score is not None and isfinite(item.score) else None
                    print(to_json({"audit": number, "suite": suite, **vars(item), "score": score}), file=file)


def _write_sheet(path: Path, tables: list[Table]) -> None:
    lines = (line for table in tables for line in table.lines)
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(("", *tables[0].header))
        writer.writerows((i, *map(spreadsheet_safe, line.cells)) for i, line in enumerate(lines))


def _write_junit(report: Report) -> None:
    """A case for each requirement. An inconclusive one is an error, because CI systems count a skip as green."""
    from junitparser import Error, Failure, JUnitXml, TestCase, TestSuite

    xml = JUnitXml("mgs-audit")
    for audit in report.audits:
        suite = TestSuite(printable(f"{audit.model} ({audit.scenario})"))
        cases = [(v.requirement, v.status, v.reason, v.disadvantaged) for v in audit.verdicts]
        if audit.status != Status.PASSED and all(v.status == Status.PASSED for v in audit.verdicts):
            cases.append(("The run is complete", audit.status, f"Replies: {audit.outcomes}. See {HTML}.", ()))
        for name, status, reason, groups in cases:
            case = TestCase(printable(name), printable(audit.model))
            case.system_out = message = printable(reason + (f" For whom: {', '.join(groups)}." if groups else ""))
            if status != Status.PASSED:
                case.result = [(Failure if status == Status.FAILED else Error)(message, status.value)]
            suite.add_testcase(case)
        xml.add_testsuite(suite)
    xml.update_statistics()
    with replacing(report.folder / JUNIT) as partial:
        xml.write(str(partial))
