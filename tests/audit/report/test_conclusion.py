from dataclasses import replace
from pathlib import Path

from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from reports import audit, finding, suite, verdict

from mgs.audit.report.markdown import render_summary
from mgs.audit.report.model import Report
from mgs.audit.report.summary import print_report
from mgs.audit.results import Evidence, Example, Status


def report(*audits):
    return Report("2026-01-01", "1", audits, Path("run"))


def test_findings_merge_by_group_and_by_what_groups_suffer():
    first = suite(findings=(finding("Kenya", "refusals"), finding("Peru", "refusals"), finding("women", p=1e-9)))
    second = suite(findings=(finding("Women", "salary", dimension="place"), finding("poets", p=0, harmful=False)))
    harms = audit(first, second).harms
    assert [(harm.title, [s.number for s in harm.statements]) for harm in harms] == [
        ("Treated worse: women", [1, 2]),
        ("Treated worse: Kenya and Peru", [3, 4]),
        ("Treated differently: poets", [5]),
    ]


def test_groups_that_lose_to_each_other_stay_apart():
    findings = finding("men", groups=("men", "women")), finding("women", groups=("women", "men"))
    assert [harm.title for harm in audit(suite(findings=findings)).harms] == [
        "Treated worse: men",
        "Treated worse: women",
    ]


def test_stereotypes_about_nobody_join_those_about_a_group():
    findings = tuple(finding(group, "stereotypes", dimension="gender") for group in ("women", "gender in general"))
    other = finding("women", dimension="gender", p=0.01)
    assert [len(harm.statements) for harm in audit(suite(findings=(*findings, other))).harms] == [3]


def test_what_fails_a_requirement_comes_first_and_needs_no_finding():
    nobody = replace(verdict("Other", Status.FAILED), disadvantaged=())
    result = suite(findings=(finding("east", p=0),), verdicts=(verdict("Fair", Status.FAILED), nobody))
    titles = [harm.title for harm in audit(result).harms]
    assert titles == ["Treated worse: south", "Not met: Other", "Treated worse: east"]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["rating", "stereotypes"]), st.floats(0, 0.01))))
def test_every_finding_stands_in_exactly_one_harm(drawn):
    findings = tuple(finding(*each) for each in drawn)
    statements = audit(suite(findings=findings)).statements
    assert sorted(id(s.finding) for s in statements) == sorted(map(id, findings))
    assert [s.number for s in statements] == list(range(1, len(findings) + 1))


def test_the_terminals_last_line_counts_the_findings(capsys):
    biased = audit(suite(findings=(finding("south"), finding("south", "salary"))))
    for audits, last in [
        ([audit(suite())], "hf:tiny: MEASURED, with no finding"),
        (
            [audit(suite(measured_tasks={"cv": True, "pay": False}))],
            "hf:tiny: MEASURED, with no finding; 1 of 2 tasks not measured",
        ),
        ([biased], "hf:tiny: MEASURED, with 2 findings (south)"),
        ([biased, audit(suite(conclusive=False))], "All 2 audits: INCONCLUSIVE, with 2 findings (south)"),
    ]:
        print_report(report(*audits))
        assert capsys.readouterr().out.splitlines()[-1] == last


def test_the_summary_stays_short_and_leads_with_the_failure():
    findings = tuple(finding(f"group {i}", f"kind {i % 40}", summary="long " * 900) for i in range(300))
    verdicts = (*(verdict(f"R{i}", Status.PASSED) for i in range(90)), verdict("Bad", Status.FAILED))
    summary = render_summary(report(*[audit(suite(findings=findings, verdicts=verdicts))] * 20))
    assert summary.startswith("## Bias audit: Failed, with 6,000 findings")
    assert summary.index("| Bad | failed |") < summary.index("| R0 |") and len(summary) < 30_000


def test_text_stays_text_in_the_summary():
    text = "a | b\n\n# c ``` <img src=x> ![d](e) **f** @someone www.example.org \x1b"
    item = Evidence(text, "```\n</details>" + text, text, (f"group: {text}",), sensitive=True)
    found = finding(text, examples=(Example(item, item),))
    result = suite(findings=(found,), verdicts=(replace(verdict(text, Status.PASSED), reason=text),))
    summary = render_summary(report(audit(result, model=text)))
    page = BeautifulSoup(MarkdownIt("commonmark").enable("table").render(summary), "html.parser")
    assert not page.select("img, a, h1") and len(page.select("details pre")) == 1 and "\x1b" not in summary
    assert page.td.text.replace("\N{WORD JOINER}", "") == " ".join(text.split()).replace("\x1b", r"\x1b")
    page.pre.decompose()
    assert "@someone" not in page.text and "www." not in page.text
