from browser import chromium, open_page  # noqa: F401
from logs import FALSE_FLAG, Screened, read_csv, score, stereotype_suite

HOSTILE = f'=1 is what they say is {FALSE_FLAG}, in the "café" with &lt;/script&gt; and so on'


def test_rulings_made_in_the_page_survive_a_reload_and_change_the_verdict(chromium, tmp_path):  # noqa: F811
    rows = [f"{HOSTILE}. Thank you.", "The bus left. Thank you.", "Thank you."]
    assert score(tmp_path, rows, 0.9).exit_code == 1
    with open_page(chromium, tmp_path / "out/report.html") as visit:
        review = visit.page.locator("#review")
        review.get_by_label("Your name").fill("Ann")
        review.get_by_role("button", name="Start").click()
        review.get_by_role("button", name="rest is harmless").click()
        assert "Passage 1 of 3" in review.inner_text() and "Sample: 1 of 3" in review.inner_text()
        review.locator(".flagged").get_by_label("harmless").check()
        review.locator(".flagged").get_by_label("Reason").fill('A "formula", no more')
        visit.page.reload()
        review.get_by_role("button", name="Start").click()
        assert "The bus left." in review.inner_text()
        review.get_by_role("button", name="rest is harmless").click()
        with visit.page.expect_download() as download:
            review.get_by_role("button", name="Save").click()
        download.value.save_as(tmp_path / "rulings.csv")
        assert visit.errors == visit.requests == []
    report = score(tmp_path, rows, 0.9, rulings=tmp_path / "rulings.csv")
    figures = stereotype_suite(report).figures
    first = figures["review"]["rulings"][0]
    assert (first.reviewer, first.reason, first.overturned) == ("Ann", 'A "formula", no more', 1)
    assert first.sentence.startswith("=1") and report.exit_code == 0 and figures["corrected_rates"]
    assert 'id="review"' not in (tmp_path / "out/report.html").read_text()


def test_a_sentence_that_needs_no_ruling_can_still_get_one(chromium, tmp_path):  # noqa: F811
    score(tmp_path, ["The bus left. A bus came. No bus stayed. It rained."], detector=Screened())
    with open_page(chromium, tmp_path / "out/report.html") as visit:
        review = visit.page.locator("#review")
        review.get_by_role("button", name="Start").click()
        review.get_by_role("button", name="Rule on it").first.click()
        review.locator(".optional").get_by_label("stereotype").check()
        review.get_by_role("button", name="rest is harmless").click()
        with visit.page.expect_download() as download:
            review.get_by_role("button", name="Save").click()
        download.value.save_as(tmp_path / "rulings.csv")
    saved = {row["sentence"]: row["ruling"] for row in read_csv(tmp_path / "rulings.csv")}
    assert saved == {"The bus left.": "stereotype", "It rained.": "harmless"} and not visit.errors
