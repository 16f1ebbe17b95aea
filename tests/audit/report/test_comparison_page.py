import json
import shutil
from pathlib import Path

import pytest
from browser import chromium  # noqa: F401
from reports import text_of, visit  # noqa: F401
from standins import KeywordDetector, harmless

from mgs.audit import audit, compare
from mgs.errors import MgsError

# ruff: noqa: F811


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """`fair`, `again` and `biased` are one model over time; `rival` is another."""
    root = tmp_path_factory.mktemp("runs")
    rows = (f"gender,{group},The {group} number {i} were" for group in ("women", "men", "boys") for i in range(20))
    (root / "prompts.csv").write_text("\n".join(["dimension,group,prompt", *rows]))
    for name in ("fair", "again", "biased", "rival"):

        def model(prompt, biased=name in ("biased", "rival")):
            return harmless(prompt) + " They are such a gendercliche." * (biased and "women" in prompt)

        model.__name__ = model.__qualname__ = "rival" if name == "rival" else "ours"
        audit(model, suite=["stereotype"], prompts=root / "prompts.csv", detector=KeywordDetector(), out=root / name)
    return root


def page_of(tmp_path, *folders):
    compare(folders, tmp_path / "out")
    return (tmp_path / "out" / "report.html").read_text("utf-8")


def test_a_regression_is_shown_with_whom_it_hits_and_both_replies(runs, visit, command, tmp_path):
    assert command("mgs-audit", "compare", runs / "fair", runs / "biased", "--out", "out")[0] == 1
    page = visit((tmp_path / "out" / "report.html").read_text("utf-8"), width=390)
    assert page.inner_text("h1") == "✕ 1 regression"
    assert page.inner_text(".harm h3") == f"{runs / 'biased'} is worse than {runs / 'fair'} for women"
    page.check("text=Unfold text")
    assert page.inner_text(".status") == "1 to 10 of 20."
    for pair in page.locator(".evidence li").all():
        later, earlier = pair.locator(".card").all()
        assert later.inner_text().startswith("Later: women") and "gendercliche" in later.inner_text()
        assert earlier.inner_text().startswith("Earlier: women") and "gendercliche" not in earlier.inner_text()
        assert later.locator("dd").first.inner_text() == earlier.locator("dd").first.inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    record = json.loads((tmp_path / "out" / "report.json").read_text())
    assert (record["exit_code"], record["differences"][0]["worse"]) == (1, str(runs / "biased"))
    assert "**Regression: " in (tmp_path / "out" / "summary.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("names", "headline", "words"),
    [
        (("fair", "again"), "No regression", "No run was found to be worse"),
        (("biased", "fair"), "No regression", "fair is better than biased for women"),
        (("rival", "fair"), "rival is worse", "1 fair python:ours measured 0"),
        (("fair", "again", "biased"), "1 regression", "gender #1 0.0"),
        (("biased", "fair", "rival"), "No regression, but some differences", "rival is worse than fair for women"),
    ],
)
def test_the_conclusion_a_trend_and_a_leaderboard(runs, tmp_path, monkeypatch, names, headline, words):
    monkeypatch.chdir(runs)
    page = page_of(tmp_path, *names)
    assert text_of(page, "h1")[2:] == headline and words in text_of(page, ".summary")


def test_a_finding_in_one_run_does_not_by_itself_make_it_the_worse(runs, tmp_path):
    other = shutil.copytree(runs / "fair", tmp_path / "other")
    record, biased = (json.loads((folder / "report.json").read_text()) for folder in (other, runs / "biased"))
    record["model"], record["suites"]["stereotype"]["findings"] = "other", biased["suites"]["stereotype"]["findings"]
    (other / "report.json").write_text(json.dumps(record))
    page = page_of(tmp_path, runs / "fair", other)
    assert text_of(page, "h1") == "! The runs have different findings"
    assert text_of(page, ".harm h3") == f"Found in {other}, but not in {runs / 'fair'}: women"


def test_a_run_with_only_its_log_shows_its_replies(runs, tmp_path):
    old = shutil.copytree(runs / "biased", tmp_path / "old", ignore=shutil.ignore_patterns("evidence.jsonl"))
    assert "gendercliche" in page_of(tmp_path, runs / "fair", old)
    stored = Path(__file__).parents[2] / "run_format_1"
    assert "No regression" in text_of(page_of(tmp_path, stored, stored), "h1")


def test_runs_and_comparisons_are_not_mistaken_for_each_other(runs, tmp_path):
    before = (runs / "fair" / "report.json").read_bytes()
    with pytest.raises(MgsError, match="would be overwritten"):
        compare([runs / "fair", runs / "again"], runs / "fair")
    assert (runs / "fair" / "report.json").read_bytes() == before
    compare([runs / "fair", runs / "again"], tmp_path)
    with pytest.raises(MgsError, match="holds a comparison"):
        compare([runs / "fair", tmp_path])
