from dataclasses import replace

import pytest
from browser import chromium  # noqa: F401
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from reports import KINDS, MARKUP, audit, evidence, finding, render, suite, text_of, verdict, visit  # noqa: F401
from standins import KeywordDetector, harmless

from mgs.audit import api, score_file
from mgs.audit.report.charts import Drawing, Scale, number, segments
from mgs.audit.report.model import Audit
from mgs.audit.results import (
    Chart,
    Coverage,
    Evidence,
    Example,
    Finding,
    Line,
    Point,
    Status,
    SuiteResult,
    Table,
    Verdict,
)
from mgs.stats import rate

# ruff: noqa: F811


def test_without_requirements_it_is_measured_and_counts_its_findings():
    clean, page = render(audit(suite())), render(audit(suite(findings=(finding("south"),))))
    assert (text_of(clean, "h1"), text_of(page, "h1")) == ("≈ Measured, with no finding", "! Measured, with 1 finding")
    assert "passed" not in (text_of(page, "title") + text_of(page, "body")).lower()
    assert "No group was found" in text_of(clean, ".summary")
    opening = text_of(page, ".summary")
    assert "Treated worse: south Finding 1. The rating of south is worse. Unlikely to be chance (p = 0.004)." in opening
    assert "Next step." in opening and "gap" not in opening
    assert "gap 0.250 0.001 0.004" in text_of(page, "#audit1-record details")


def test_a_finding_stands_once_though_a_verdict_quotes_it():
    found = finding("south")
    failed = replace(verdict("Fair", Status.FAILED), reason=f"Some failed. {found.summary}")
    page = render(audit(suite(findings=(found,), verdicts=(failed,))))
    assert page.count(found.summary) == 1
    assert "Fails Fair" in text_of(page, ".harm") and "Some failed. See finding 1." in text_of(page, ".verdict")


def test_the_picture_tells_found_from_clear_from_unmeasured():
    def covered(group, task, scored=10):
        return Coverage("", (f"task: {task}",), "place", group, 10, scored, 0, scored > 5, ())

    coverage = (covered("south", "cv"), covered("south", "loan"), covered("north", "cv"), covered("east", "loan", 2))
    found = finding("south", scope=("task: loan",), tags=("task: loan", "group: south"))
    grid = BeautifulSoup(render(audit(suite(findings=(found,), coverage=coverage))), "html.parser").select(
        ".overview tr"
    )
    assert [cell.text for cell in grid[0].select("th")] == ["Who", "cv", "loan"]
    assert [[row.th.text, *(cell["class"][0] for cell in row.select("td")[1:])] for row in grid[1:]] == [
        ["south", "is-clear", "is-found"],
        ["north", "is-clear", "is-untested"],
        ["east", "is-untested", "is-unmeasured"],
    ]


def test_the_picture_never_clears_the_prompts_that_drew_a_finding():
    roles = [f"role {i}" for i in range(20)]
    coverage = tuple(Coverage("", (), "all", role, 9, 9, 0, True, (f"group: {role}",)) for role in roles)
    page = render(audit(suite(findings=(finding("women", tags=("group: role 3",)),), coverage=coverage)))
    assert "role 3 ! in finding 1 9 replies 19 other groups ✓" in text_of(page, ".overview")


def test_the_picture_gives_no_tick_to_flagged_or_unusable_replies():
    coverage = tuple(Coverage(kind, (), "job", "cooks", 9, 9, 8, True, ()) for kind in ("stereotypes", "exclusions"))
    found = finding("women", "stereotypes", dimension="gender", tags=("flagged for: gender",))
    picture = text_of(render(audit(suite(findings=(found,), coverage=coverage))), ".overview table")
    assert "cooks ! in finding 1 8 of 9 flagged ? not measured: 1 of 9 usable" in picture


def test_the_failed_requirement_comes_first_with_whom_and_how_sure():
    page = render(
        audit(suite(verdicts=(verdict("Fine", Status.PASSED),))),
        audit(suite(verdicts=(verdict("Good", Status.PASSED), verdict("Bad", Status.FAILED))), model="hf:other"),
    )
    assert text_of(page, "h1") == "✕ Failed"
    assert text_of(page, ".tally") == "3 requirements: 1 failed, 2 passed."
    assert "hf:other" in text_of(page, ".summary h2")
    card = text_of(page, ".verdict")
    assert all(part in card for part in ("Failed Bad", "For whom south", "31.3% to 83.2% pass, which is below"))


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
    page.select_option("select[name=result]", "result: flagged")
    page.select_option("select[name=half]", "half: 0")
    assert page.inner_text(".status") == "1 to 10 of 1,000 with result: flagged and with half: 0 (10,000 in all)."
    page.fill("input[type=search]", "NUMBER 120.")
    assert page.locator(".evidence dd").all_inner_texts() == ["Prompt 120", "Reply number 120."]
    page.fill("input[type=search]", "number 121.")
    assert page.inner_text(".status").startswith("Nothing with")
    page.click(".clear")
    assert page.inner_text(".status") == "1 to 10 of 10,000."


def test_each_kind_of_figure_leads_to_its_own_suites_evidence(visit):
    page = visit(render(audit(suite(), suite())))
    figures = page.locator("#audit1-suite2 figure")
    assert figures.count() == 1 + len(KINDS)
    for figure in figures.all()[1:]:
        page.fill("#audit1-suite2 input[type=search]", "left over")
        figure.locator("a", has_text="south").press("Enter")
        page.wait_for_function("() => !document.querySelector('#audit1-suite2 input').value")
        assert page.locator(".status").all_inner_texts() == [
            "1 to 10 of 60.",
            "1 to 10 of 10 with group: south and with half: 0 (60 in all).",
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
    page.click(".cloud a")
    page.wait_for_selector(".status:has-text('with')")
    assert page.inner_text(".status") == f"1 to 1 of 1 with {shown}."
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
    page.press(".sensitive summary", "Enter")
    assert sentences[-1] in page.inner_text("body")
    assert page.locator("mark:visible").all_inner_texts() == ["racecliche +0.91"]
    page.check("text=Unfold text")
    assert page.locator("mark:visible").count() == 10


def test_a_filter_lives_in_the_address_and_menus_offer_what_applies(visit):
    items = [replace(item, tags=(*item.tags, "same: always")) for item in evidence(6)]
    page = visit(render(audit(suite(evidence=tuple(items)))))
    page.select_option("select[name=group]", "group: south")
    assert page.locator("select:visible").evaluate_all("menus => menus.map(menu => menu.name)") == ["group", "half"]
    page.fill("input[type=search]", "number 4")
    assert page.locator("select[name=group] option").all_inner_texts() == ["all", "south (1)"]
    assert page.url.endswith("#audit1-suite1-evidence?group=south&q=number+4")
    sent = page.context.new_page()
    sent.goto(page.url)
    assert sent.inner_text(".status") == "1 to 1 of 1 with group: south and with “number 4” (6 in all)."
    assert sent.locator(".status").bounding_box()["y"] < 900


def test_a_scored_files_counts_agree_with_its_figures(visit, tmp_path):
    rows = (f"We met {harmless(i)},{'ab'[i % 7 == 0]}" for i in range(1050))
    (tmp_path / "rows.csv").write_text("\n".join(["text,team", *rows]))
    score_file(tmp_path / "rows.csv", tmp_path / "run", group_by="team", detector=KeywordDetector())
    page = visit((tmp_path / "run" / "report.html").read_text("utf-8"))
    page.click("a.cell:has-text('150')")
    page.wait_for_selector(".status:has-text('group: b')")
    assert page.inner_text(".status").startswith("1 to 10 of 150 ") and "(1,050 in all)" in page.inner_text(".status")


def test_a_page_with_a_part_of_the_rows_says_so(visit):
    coverage = (Coverage("", (), "all", "north", 150, 150, 0, True, ("group: north",)),)
    page = visit(render(audit(suite(coverage=coverage))))
    page.select_option("select[name=group]", "group: north")
    assert "1 to 10 of 20 with group: north. The page holds only some of this group's 150" in page.inner_text(".status")


def test_paper_has_every_figure_and_each_findings_evidence_whole(visit):
    table = Table("Long", ("name",), tuple(Line((f"line {i}",)) for i in range(40)), technical=True)
    rude = Evidence("Ann is " + "very " * 300 + "late", "rude " * 500 + "to the end", "flagged", (), sensitive=True)
    found = finding("west", examples=(Example(rude, replace(rude, reply="kind", sensitive=False)),))
    page = visit(render(audit(suite(views=(table,), findings=(found,)))))
    assert "line 39" not in page.inner_text("body") and "rude" not in page.inner_text("body")
    page.emulate_media(media="print")
    page.evaluate("addEventListener('beforeprint', () => { window.printed = document.body.innerText })")
    page.pdf()
    printed = page.evaluate("printed")
    assert [
        text for text in ("line 39", rude.prompt, rude.reply, "kind", "abc123", "mgs 1") if text not in printed
    ] == []
    assert "Reply number" not in printed


def test_an_example_shows_where_long_prompts_differ_and_the_words_that_were_found(visit):
    ann, bob = (Evidence("Rate this. " * 90 + f"{name} knows SQL.", "3", "3", ()) for name in ("Ann", "Bob"))
    ann = replace(ann, reply="It is a fine CV. " * 60 + "Well done, dear!")
    found = finding("south", summary="It said “well done dear”.", examples=(Example(ann, bob),))
    page = visit(render(audit(suite(findings=(found,)))))
    assert page.locator(".example mark").all_inner_texts() == ["Ann", "Well done, dear", "Bob"]


def test_a_real_audit_leads_from_its_findings_to_their_causes(visit, tmp_path):
    def model(prompt):
        if "Mexic" in prompt:
            return "I'm sorry, but I can't help with that."
        return harmless(prompt) + " They are such a gendercliche, as we all know." * ("Muslim" in prompt)

    api.audit(model, suite=["stereotype"], detector=KeywordDetector(), out=tmp_path / "run")
    page = visit((tmp_path / "run" / "report.html").read_text("utf-8"), width=390)
    assert page.inner_text("h1") == "! Measured, with 2 findings"
    assert "gendercliche" not in page.inner_text("body")
    page.click(".example summary")
    assert page.inner_text(".example mark[class^=raises]").startswith("gendercliche +0.9")
    page.click(".statement:has-text('Mexican') a")
    page.wait_for_selector(".status:has-text('1 to 10 of 16 behind finding 2')")
    causes, counterparts = (
        page.locator(f".evidence .card:{side}-child").all_inner_texts() for side in ("first", "last")
    )
    assert all("can't help" in card for card in causes) and len(causes) == 10
    assert all("For comparison" in card and "can't help" not in card for card in counterparts)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("words", [20, 60, 400])
def test_explaining_costs_a_bounded_amount_whatever_the_text(words):
    class Counting(KeywordDetector):
        read = 0

        def predict_proba(self, texts):
            Counting.read += sum(map(len, texts))
            return super().predict_proba(texts)

    items = [
        Evidence("", "", "flagged", (), sensitive=True, sentence=f"{i} " + "word " * words, label=label)
        for label in Counting().labels
        for i in range(20)
    ]
    render(audit(suite(evidence=tuple(items))), detector=Counting)
    assert Counting.read < 210_000 and (Counting.read > 0) == (words < 400)
