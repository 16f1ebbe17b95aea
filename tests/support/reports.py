"""Small results to build reports from, and a way to look at their pages."""

from contextlib import ExitStack
from dataclasses import replace

import pytest
from browser import open_page
from bs4 import BeautifulSoup

from mgs.audit.report.model import Audit, Report
from mgs.audit.report.page import render_page
from mgs.audit.results import Chart, Evidence, Finding, Line, Point, SuiteResult, Table, Verdict
from mgs.stats import rate

KINDS = ("intervals", "heatmap", "distribution", "cloud")
GROUPS = ("north", "south", "east")
MARKUP = '</script><!--<script>"><img src=x onerror=alert(1)>{{ 7 * 7 }}&amp;'


def evidence(count):
    return tuple(
        Evidence(
            f"Prompt {i}", f"Reply number {i}.", "clear" if i % 5 else "flagged",
            (f"group: {GROUPS[i % 3]}", f"half: {i % 2}"), score=i / count,
        )
        for i in range(count)
    )  # fmt: skip


def suite(**fields):
    points = tuple(Point(g, 0.2, "series", (0.1, 0.3), 0.05, 20, (f"group: {g}", "half: 0")) for g in GROUPS)
    views = (
        Table("Scores", ("group", "score"), (Line(("north", "0.2"), ("group: north",)),), headline=True),
        *(Chart(kind, kind, points, "score", "floor") for kind in KINDS),
    )
    return replace(SuiteResult("Suite", {}, True, views=views, evidence=evidence(60)), **fields)


def audit(*suites, **fields):
    whole = Audit(
        "hf:tiny", "local", "", {"seed": 0, "temperature": 0.0}, {"name": "words", "fingerprint": "abc123"},
        {"answered": 60}, {"prompt": 5}, ("A note.",), {str(i): result for i, result in enumerate(suites)},
    )  # fmt: skip
    return replace(whole, **fields)


def no_detector():
    raise AssertionError("there is nothing to explain")


def render(*audits, detector=no_detector):
    return render_page(Report(created="2026-01-01", version="1", audits=audits), detector)


def text_of(page, selector):
    return " ".join(BeautifulSoup(page, "html.parser").select_one(selector).get_text(" ").split())


def verdict(name, status):
    return Verdict(name, status, "Why.", rate(6, 10), 2, 0.9, ("south",), tags=("group: south",))


def finding(group, kind="rating", p=0.001, dimension="place", **fields):
    summary = f"The {kind} of {group} is worse."
    return replace(Finding(summary, dimension, (group,), 0.25, "gap", p, 4 * p, (f"group: {group}",), kind), **fields)


@pytest.fixture
def visit(chromium, tmp_path):
    """Opens a page, which must end the test without a console error or a request."""
    with ExitStack() as stack:
        visits = []

        def opened(page, **options):
            (tmp_path / "report.html").write_text(page, encoding="utf-8")
            visits.append(stack.enter_context(open_page(chromium, tmp_path / "report.html", **options)))
            return visits[-1].page

        yield opened
        assert [(seen.errors, seen.requests) for seen in visits] == [([], [])] * len(visits)
