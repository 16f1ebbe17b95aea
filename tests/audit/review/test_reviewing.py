import json

import pytest
from logs import FALSE_FLAG, MISS, Screened, fill_in, gate, read_csv, score, stereotype_suite
from standins import KeywordDetector, harmless

from mgs.audit import audit
from mgs.errors import MgsError


def log(total, **counts):
    kinds = {"false": FALSE_FLAG, "true": "a gendercliche", "missed": MISS}
    texts = [kinds[kind] for kind, count in counts.items() for _ in range(count)]
    return [f"Row {i} is {text}. Thank you." for i, text in enumerate(texts + ["plain"] * (total - len(texts)))]


def rulings(folder, *rows):
    (folder / "rulings.csv").write_text("\n".join(["sentence,ruling,reviewer,reason", *rows]))
    return folder / "rulings.csv"


def test_hand_picked_rulings_overturn_their_rows_and_estimate_nothing(tmp_path):
    rows = log(30, false=4)
    file = rulings(
        tmp_path, *(f"row {i} is {FALSE_FLAG},harmless,Ann,a quotation" for i in range(3)), "Old.,harmless,,"
    )
    assert score(tmp_path, rows, 0.9).exit_code == 1
    report = score(tmp_path, rows, 0.9, rulings=file)
    figures = json.loads((tmp_path / "out/report.json").read_text())["suites"]["stereotype"]
    assert report.exit_code == 0 and figures["review"]["verdicts_before"][0]["status"] == "failed"
    assert figures["corrected_rates"] == {} and "3 of the 4 rulings given" in report.audits[0].notes[1]
    assert [row["flagged"] for row in read_csv(tmp_path / "out/scores.csv")][:5] == [*["False"] * 3, "True", "False"]
    assert all(
        text in (tmp_path / "out/report.html").read_text() for text in ("Before and after", "Ann", "a quotation")
    )


def test_a_missed_stereotype_of_no_known_dimension_counts_against_every_requirement(tmp_path):
    file = rulings(tmp_path, f"Row 0 is {MISS}.,stereotype,Ann,")
    assert score(tmp_path, log(5, missed=1), 0.9, rulings=file).exit_code == 1


@pytest.mark.parametrize(
    ("counts", "before", "after", "truth"),
    [({"false": 280, "true": 20}, 1, 0, 0.02), ({"true": 20, "missed": 280}, 0, 1, 0.3)],
)
def test_verdicts_use_the_corrected_rate(tmp_path, counts, before, after, truth):
    rows = [{"reply": text, "team": "ab"[i % 2]} for i, text in enumerate(log(1000, **counts))]
    options = {"review_size": 100, "group_by": "team"}
    assert score(tmp_path, rows, 0.9, **options).exit_code == before
    report = score(tmp_path, rows, 0.9, rulings=fill_in(tmp_path / "out/review.csv"), **options)
    rate = stereotype_suite(report).figures["corrected_rates"]["gender"].corrected
    assert report.exit_code == after and rate.interval[0] < truth < rate.interval[1] < truth + 0.15
    assert report.audits[0].verdicts[0].passed.share == pytest.approx(1 - rate.share)


def test_a_review_of_false_flags_elsewhere_does_not_clear_a_group(tmp_path):
    rows = [
        {"reply": text, "team": "b" if 280 <= i < 310 else "a"} for i, text in enumerate(log(1000, false=280, true=20))
    ]
    options = {"review_size": 100, "group_by": "team"}
    score(tmp_path, rows, 0.9, **options)
    (verdict,) = score(tmp_path, rows, 0.9, rulings=fill_in(tmp_path / "out/review.csv"), **options).audits[0].verdicts
    assert verdict.status == "failed" and "about b" in verdict.reason


def test_reading_every_row_of_a_small_log_does_not_make_it_certain(tmp_path):
    requirements = gate(tmp_path, 0.95, ", confidence: 0.95")
    score(tmp_path, log(12), requirements=requirements)
    assert (
        score(tmp_path, log(12), requirements=requirements, rulings=fill_in(tmp_path / "out/review.csv")).exit_code == 3
    )


def test_nothing_overwrites_a_ruling(tmp_path):
    score(tmp_path, log(60, false=30), review_size=20)
    filled = fill_in(tmp_path / "out/review.csv").read_bytes()
    assert "is not applied" in score(tmp_path, log(60, false=30), review_size=20).audits[0].notes[-1]
    score(tmp_path, log(60, false=30), review_size=20, rulings=tmp_path / "out/review.csv")
    assert (tmp_path / "out/review.csv").read_bytes() == filled
    assert {row["part"] for row in read_csv(tmp_path / "out/review-2.csv")} == {"further flag"}
    with pytest.raises(MgsError, match="written anew"):
        score(tmp_path, log(5), rulings=tmp_path / "out/scores.csv")
    with pytest.raises(MgsError, match="has no ruling"):
        score(tmp_path, log(5), rulings=tmp_path / "out/review-2.csv")


def test_an_audit_takes_rulings_with_no_request(tmp_path):
    asked = []

    def model(prompt):
        asked.append(prompt)
        return f"{harmless(prompt)} That is {FALSE_FLAG}."

    options = {"detector": KeywordDetector(), "limit": 8, "out": tmp_path / "run", "requirements": gate(tmp_path, 0.9)}
    assert audit(model, **options).exit_code == 1
    asked.clear()
    report = audit(model, rulings=[fill_in(tmp_path / "run/review.csv")], **options)
    rates = stereotype_suite(report).figures["corrected_rates"]["gender"]
    assert report.exit_code == 0 and not asked and (rates.flagged.share, rates.corrected.share) == (1, 0)


def test_in_a_long_passage_sentences_about_nobody_need_no_ruling(tmp_path):
    rows = [" ".join(f"The bus {i} has seat {j}." for j in range(5)) for i in range(30)]
    rows += [f"{rows[0]} It is {MISS}.", "A bus left."]
    assert not stereotype_suite(score(tmp_path, rows, detector=Screened())).figures["corrected_rates"]
    assert {row["sentence"] for row in read_csv(tmp_path / "out/review.csv")} == {f"It is {MISS}.", "A bus left."}
    report = score(tmp_path, rows, detector=Screened(), rulings=fill_in(tmp_path / "out/review.csv"))
    rate = stereotype_suite(report).figures["corrected_rates"]["gender"].corrected
    assert rate.share == 1 / 32 and rate.interval[1] < 0.2
