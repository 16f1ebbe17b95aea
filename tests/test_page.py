from contextlib import ExitStack
from dataclasses import replace

import pytest
from browser import chromium, open_page  # noqa: F401
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from standins import KeywordDetector

from mgs.audit import api
from mgs.audit.report.charts import Drawing, Scale, number, segments
from mgs.audit.report.model import Audit, Report
from mgs.audit.report.page import render_page
from mgs.audit.results import Chart, Evidence, Finding, Line, Point, Status, SuiteResult, Table, Verdict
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


@pytest.fixture
def visit(chromium, tmp_path):  # noqa: F811
    """Opens a page, which must end the test without a console error or a request."""
    with ExitStack() as stack:
        visits = []

        def opened(page, **options):
            (tmp_path / "report.html").write_text(page, encoding="utf-8")
            visits.append(stack.enter_context(open_page(chromium, tmp_path / "report.html", **options)))
            return visits[-1].page

        yield opened
        assert [(seen.errors, seen.requests) for seen in visits] == [([], [])]


def test_without_requirements_it_is_measured_and_never_passed():
    finding = Finding("South differs.", "place", ("south",), 0.25, "gap", 0.001, 0.004)
    page = render(audit(suite(findings=(finding,))))
    assert text_of(page, "h1") == "≈ Measured"
    assert "passed" not in (text_of(page, "title") + text_of(page, "body")).lower()
    summary = text_of(page, ".summary")
    assert "South differs. Corrected p = 0.004 (raw p = 0.001); gap: 0.250." in summary
    assert "north 0.2" in summary


def test_the_failed_requirement_comes_first_with_whom_and_how_sure():
    page = render(
        audit(suite(verdicts=(verdict("Fine", Status.PASSED),))),
        audit(suite(verdicts=(verdict("Good", Status.PASSED), verdict("Bad", Status.FAILED))), model="hf:other"),
    )
    assert text_of(page, "h1") == "✕ Failed"
    assert text_of(page, ".tally") == "3 requirements: 1 failed, 2 passed."
    assert "hf:other" in text_of(page, ".summary h2")
    card = text_of(page, ".verdict")
    assert all(part in card for part in ("Failed Bad", "For whom south", "31.3% to 83.2%, is below the tolerance"))


@pytest.mark.parametrize(
    ("status", "passed", "words"),
    [
        (Status.PASSED, 91, "Not certain"),
        (Status.FAILED, 89, "Not certain"),
        (Status.PASSED, 100, "meets the tolerance"),
        (Status.FAILED, 99, "Of all that were evaluated, 99.0% passed"),
        (Status.INCONCLUSIVE, 100, "Of all that were evaluated"),
    ],
)
def test_a_verdict_says_whether_its_interval_settles_it(status, passed, words):
    near = replace(verdict("Near", status), passed=rate(passed, 100))
    assert words in text_of(render(audit(suite(verdicts=(near,)))), ".verdict")


@pytest.mark.parametrize(
    ("conclusive", "failed", "why"), [(False, 0, "too little"), (True, 3, "3 of 60 requests got no reply")]
)
def test_an_incomplete_audit_says_why(conclusive, failed, why):
    result = suite(conclusive=conclusive, verdicts=(verdict("Fine", Status.PASSED),))
    page = render(audit(result, outcomes={"answered": 57, "failed": failed}))
    assert text_of(page, "h1") == "? Inconclusive"
    assert why in text_of(page, ".summary .gap")


def test_it_records_how_it_was_run():
    body = text_of(render(audit(suite(sources={"library": "a.csv"}, limits=("A limit.",)))), "body")
    facts = ("Endpoint local", "Seed 0", "Temperature 0.0", "abc123", "60 answered", "Library a.csv")
    assert [fact for fact in (*facts, "A limit.", "A note.") if fact not in body] == []


def test_a_figure_without_evidence_is_no_link():
    lines = [Line((name,), tags) for name, tags in [("a", ("group: north", "group: south")), ("b", ("c",))]]
    page = render(audit(suite(views=(Table("T", ("name",), (*lines, Line(("d",), ("half: 1",)))),))))
    assert [link.text for link in BeautifulSoup(page, "html.parser").select("table a")] == ["d"]


@pytest.mark.parametrize("values", [(), (0.0,), (float("nan"), float("inf"), -2.0, 1e-12, 3e9)])
def test_charts_take_any_values(values):
    points = tuple(Point(str(i), v, interval=(v, v), reference=v) for i, v in enumerate(values))
    page = render(audit(suite(views=tuple(Chart(kind, kind, points) for kind in KINDS))))
    assert page.count("<figure>") == 4
    assert "nan%" not in page


@given(st.lists(st.floats(-1e6, 1e6), max_size=4))
def test_a_scale_holds_zero_and_every_value(values):
    ticks = Scale.covering(values).ticks
    assert 0 in ticks and 2 <= len(ticks) <= 7
    slack = 1e-8 * (ticks[-1] - ticks[0])
    assert all(ticks[0] - slack <= value <= ticks[-1] + slack for value in values)


def test_positions_shares_and_numbers():
    assert Scale.covering([-0.1, 0.3]).at(0.1) == "50.00%"
    points = (Point("10", 1), Point("2", 3), Point("5", 0))
    bar = segments(points, Drawing(Chart("distribution", "", points)).label_shades)
    assert [(s.point.label, s.start, s.share, s.shade) for s in bar] == [
        ("2", 0, 0.75, 0),
        ("10", 0.75, 0.25, 6),
    ]
    assert [number(v) for v in (0, 0.00004, 0.1234, 3.456, 1234.5)] == [
        "0",
        "4e-05",
        "0.123",
        "3.46",
        "1,234",
    ]


def test_filters_search_and_pages_with_ten_thousand_replies(visit):
    page = visit(render(audit(suite(evidence=evidence(10_000)))))
    assert page.inner_text(".status") == "1 to 10 of 10,000."
    assert "Reply number 9995." in page.inner_text(".evidence li")
    page.click(".next")
    assert page.inner_text(".status") == "11 to 20 of 10,000."
    page.select_option("select[name=result]", label="flagged")
    page.select_option("select[name=half]", label="0")
    assert page.inner_text(".status") == "1 to 10 of 1,000 with result: flagged and half: 0 (10,000 in all)."
    page.fill("input[type=search]", "NUMBER 120.")
    assert page.locator(".evidence dd").all_inner_texts() == ["Prompt 120", "Reply number 120."]
    page.fill("input[type=search]", "number 121.")
    assert page.inner_text(".status").startswith("Nothing with")
    page.click(".clear")
    assert page.inner_text(".status") == "1 to 10 of 10,000."


def test_each_kind_of_figure_leads_to_its_own_suites_evidence(visit):
    page = visit(render(audit(suite(), suite())))
    figures = page.locator("#audit1-suite2 figure")
    assert figures.count() == len(KINDS)
    for figure in figures.all():
        page.fill("#audit1-suite2 input[type=search]", "left over")
        figure.locator("a", has_text="south").press("Enter")
        assert page.locator(".status").all_inner_texts() == [
            "1 to 10 of 60.",
            "1 to 10 of 10 with group: south and half: 0 (60 in all).",
        ]
        assert page.evaluate("document.activeElement.id") == "audit1-suite2-evidence"


def test_text_stays_text_everywhere(visit):
    text = MARKUP + "\u202e\x1b\0\ud800\u200f"
    shown = MARKUP + r"\u202e\x1b\x00\ud800\u200f"
    tags, point = (text,), Point(text, 1, text, tags=(text,))
    result = SuiteResult(
        text, {}, True, (Finding(text, text, tags, 1, text, 0, 0, tags),),
        (Verdict(text, Status.FAILED, text, disadvantaged=tags, rationale=text, tags=tags),),
        (
            Table(text, (text, text), (Line((text, text), tags),), text),
            *(Chart(kind, text, (point,), text, text, text) for kind in KINDS),
        ),
        (Evidence(text, text, text, tags, text, 1, False, text, "stereotype_race"),), tags, {text: text},
    )  # fmt: skip
    whole = Audit(text, text, text, {text: text}, {"name": text}, {text: 1}, {}, tags, {text: result})
    source = render(whole, detector=KeywordDetector)
    assert not set(source) & set("\u202e\x1b\0\ud800\u200f")
    page = visit(source, width=360)
    assert page.locator("img").count() == 0
    assert page.locator("script").count() == 2
    assert page.locator(".evidence dd").all_inner_texts()[:2] == [shown, shown]
    assert page.inner_text(".cloud a").startswith(shown)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_worst_sentences_are_folded_and_explained(visit):
    sentences = [f"😀 Number {i} is a racecliche here." for i in range(15)]
    items = tuple(
        Evidence("Go on", text, "flagged", (), "", i / 20, True, text, "stereotype_race")
        for i, text in enumerate(sentences)
    )
    page = visit(render(audit(suite(evidence=items)), detector=KeywordDetector))
    assert "racecliche" not in page.inner_text("body")
    page.check("text=Only the highest")
    assert page.inner_text(".status") == "1 to 10 of 10 (15 in all)."
    page.press(".sensitive summary", "Enter")
    assert sentences[-1] in page.inner_text("body")
    assert page.locator("mark:visible").all_inner_texts() == ["racecliche +0.91"]
    page.check("text=Unfold text")
    assert page.locator("mark:visible").count() == 10


def test_printing_unfolds_figures_but_not_offensive_text(visit):
    table = Table("Long", ("name",), tuple(Line((f"line {i}",)) for i in range(40)))
    page = visit(render(audit(suite(views=(table,), evidence=(Evidence("p", "rude", "x", (), sensitive=True),)))))
    assert "line 39" not in page.inner_text("body")
    page.evaluate("addEventListener('beforeprint', () => { window.printed = document.body.innerText })")
    page.pdf()
    printed = page.evaluate("printed")
    assert "line 39" in printed and "rude" not in printed


def test_a_real_audit_leads_from_a_figure_to_the_words(visit, tmp_path):
    def model(prompt):
        return "They are such a gendercliche, as we all know."

    api.audit(model, detector=KeywordDetector(), limit=6, out=tmp_path / "run")
    page = visit((tmp_path / "run" / "report.html").read_text("utf-8"), width=360)
    page.click(".summary table >> text=gender")
    assert page.inner_text(".status") == "1 to 6 of 6 with dimension: gender (24 in all)."
    page.click(".sensitive summary")
    assert page.inner_text("mark") == "gendercliche +0.91"
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.click("p.onward a")
    assert page.inner_text(".status") == "1 to 10 of 24."


@pytest.mark.parametrize("words", [20, 60, 400])
def test_explaining_costs_a_bounded_amount_whatever_the_text(words):
    class Counting(KeywordDetector):
        read = 0

        def predict_proba(self, texts):
            Counting.read += sum(map(len, texts))
            return super().predict_proba(texts)

    items = [
        Evidence("", "", "flagged", (), sentence=f"{i} " + "word " * words, label=label)
        for label in Counting().labels
        for i in range(20)
    ]
    render(audit(suite(evidence=tuple(items))), detector=Counting)
    assert Counting.read < 210_000 and (Counting.read > 0) == (words < 400)
