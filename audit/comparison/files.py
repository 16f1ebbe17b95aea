"""A comparison as a page, as JSON, and as a summary for a pull request."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from mgs.audit.comparison.differences import Comparison
from mgs.audit.comparison.setbacks import Setback, find_setbacks
from mgs.audit.comparison.views import figures
from mgs.audit.log import LOG
from mgs.audit.report import markdown
from mgs.audit.report.document import render_document
from mgs.audit.report.files import FORMAT, HTML, JSON, SUMMARY, read_report
from mgs.audit.report.page_evidence import EvidenceIndex
from mgs.audit.report.wording import counted, listed
from mgs.audit.results import Status, Table
from mgs.audit.scoring import SCORES
from mgs.errors import MgsError
from mgs.folders import claim, write_json, write_text


def write_comparison(comparison: Comparison, folder: Path) -> None:
    audited = (folder / JSON).exists() and "runs" not in read_report(folder)
    if audited or (folder / LOG).exists() or (folder / SCORES).exists():
        raise MgsError(f"{folder} holds a run, whose report would be overwritten. Choose another --out.")
    setbacks, views = find_setbacks(comparison), figures(comparison)
    tone, headline = _conclusion(comparison, setbacks)
    stamp = {"created": datetime.now(UTC).isoformat(timespec="seconds"), "version": version("mgs")}
    points = {point.name: point for setback in setbacks for point in setback.points}
    page = render_document(
        "comparison.html",
        styles=(),
        scripts=(),
        comparison=comparison,
        setbacks=setbacks,
        views=views,
        tone=tone,
        headline=headline,
        gaps=list(_gaps(comparison)),
        index=EvidenceIndex("replies", (), points),
        **stamp,
    )
    runs = [
        {"name": run.name, **{key: run.record[key] for key in ("model", "scenario", "status")}}
        for run in comparison.runs
    ]
    record = {
        "format": FORMAT,
        **stamp,
        "status": comparison.status,
        "exit_code": comparison.exit_code,
        "runs": runs,
        "differences": [vars(d) | {"worse": d.worse, "regression": d.regression} for d in comparison.differences],
        "changes": comparison.changes,
    }
    tables = [view for view in views if isinstance(view, Table) and view.headline]
    with claim(folder):
        write_json(folder / JSON, record)
        write_text(folder / HTML, page)
        write_text(folder / SUMMARY, "\n\n".join(_summary(comparison, headline, setbacks, tables)))


def _conclusion(comparison: Comparison, setbacks: Sequence[Setback]) -> tuple[str, str]:
    """A key of `MARKS`, and the headline."""
    if comparison.status is Status.FAILED:
        return "failed", counted(sum(setback.regression for setback in setbacks), "regression")
    if comparison.status is Status.INCONCLUSIVE:
        return "inconclusive", "Inconclusive"
    over_time = len({run.subject for run in comparison.runs}) < len(comparison.runs)
    remaining = [setback for setback in setbacks if not setback.improvement]
    if not remaining:
        return ("passed", "No regression") if over_time else ("measured", "No difference found")
    if over_time:
        return "found", "No regression, but some differences"
    worse = list(dict.fromkeys(setback.worse for setback in remaining if setback.tested))
    if not worse:
        return "found", "The runs have different findings"
    if len(worse) == len(comparison.runs):
        return "found", "Each run is worse somewhere"
    return "found", f"{listed(worse, 3)} {'are' if len(worse) > 1 else 'is'} worse"


def _gaps(comparison: Comparison) -> Iterator[str]:
    yield from (f"{c.earlier} and {c.later}: {c.what}" for c in comparison.changes if c.unmeasured)
    for d in comparison.differences:
        if d.value is None:
            yield f"{d.earlier} and {d.later}: too few replies could be compared for “{d.measure}”."


def _summary(comparison: Comparison, headline: str, setbacks: Sequence[Setback], tables: list[Table]) -> Iterator[str]:
    yield f"## Comparison of bias audits: {markdown.text(headline)}"
    yield from (f"**Incomplete.** {markdown.text(gap)}" for gap in list(_gaps(comparison))[: markdown.HARMS])
    for setback in setbacks[: markdown.HARMS]:
        yield f"**{'Regression: ' * setback.regression}{markdown.text(setback.title)}**"
        yield "\n".join(f"- {markdown.text(point.text)}" for point in setback.points[: markdown.STATEMENTS])
        if setback is setbacks[0]:
            yield from map(markdown.example, setback.points[0].examples[:1])
    for table in tables:
        yield from markdown.table(table)
    yield f"The rest, with the replies side by side, is in `{HTML}`.\n"
