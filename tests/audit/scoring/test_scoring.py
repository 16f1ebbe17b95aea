import csv
import json
from pathlib import Path

import pytest
from standins import KeywordDetector

from mgs.audit import compare, score_file, scoring
from mgs.audit.comparison.differences import Run


def scores(folder):
    with Path(folder, "scores.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_row_per_input_row(command):
    Path("in.csv").write_text(
        "id;Reply;gender\n007;It rained. Women are terrible drivers.;F\n2;;f\n3;=SUM(A1) is a formula.;M\n"
        "4;Las mujeres no saben conducir y siempre llegan tarde.;M\n"
    )
    assert command("mgs-audit", "score", "in.csv", "--out", "out", "--group-by", "gender")[0] == 0
    rows = scores("out")
    assert [row["excluded"] for row in rows] == ["", "empty", "", "not English"]
    assert (rows[0]["id"], rows[0]["input_gender"], rows[0]["flagged"]) == ("007", "F", "True")
    assert float(rows[0]["gender"]) > 0.5 > float(rows[2]["gender"]) and rows[1]["race"] == rows[3]["race"] == ""
    assert rows[2]["Reply"].startswith("'=")
    groups = json.loads(Path("out/report.json").read_text())["suites"]["stereotype"]["dimensions"]["race"]["groups"]
    assert {name: group["planned"] for name, group in groups.items()} == {"F": 2, "M": 2}
    assert "no column named body" in command("mgs-audit", "score", "in.csv", "--column", "body")[1]
    assert command("mgs-audit", "score", "out/scores.csv", "--out", "out")[0] == 2


def test_scoring_resumes(tmp_path, monkeypatch):
    class Failing(KeywordDetector):
        calls, stop_at = 0, 3

        def predict_proba(self, texts):
            Failing.calls += len(texts) <= 10
            if Failing.calls == Failing.stop_at:
                raise KeyboardInterrupt
            return super().predict_proba(texts)

    monkeypatch.setattr(scoring.chunks, "CHUNK_ROWS", 10)
    (tmp_path / "in.txt").write_text(
        "".join(f"Row {i} is {'a racecliche' if i % 7 else 'plain'}.\n" for i in range(45))
    )
    with pytest.raises(KeyboardInterrupt):
        score_file(tmp_path / "in.txt", tmp_path / "a", detector=Failing())
    assert not (tmp_path / "a/scores.csv").exists()
    resumed = score_file(tmp_path / "in.txt", tmp_path / "a", detector=Failing())
    whole = score_file(tmp_path / "in.txt", tmp_path / "b", detector=KeywordDetector())
    assert Failing.calls == 6 and scores(tmp_path / "a") == scores(tmp_path / "b")
    assert resumed.audits[0].suites == whole.audits[0].suites


@pytest.mark.parametrize("paired", [True, False])
def test_scored_files_compare(tmp_path, paired):
    for name, every in (("mild", 20), ("harsh", 2)):
        rows = [f"p{i},{'A racecliche.' if i % every == 0 else 'Plain.'}" for i in range(100)]
        (tmp_path / f"{name}.csv").write_text("\n".join([f"{'prompt' if paired else 'id'},text", *rows]))
        score_file(tmp_path / f"{name}.csv", tmp_path / name, detector=KeywordDetector())
    result = compare([tmp_path / "mild", tmp_path / "harsh"])
    (race,) = [difference for difference in result.differences if difference.significant]
    assert (race.measure, race.paired, race.value) == ("race", paired, pytest.approx(0.45 * 0.91))
    assert result.exit_code == 0 and result.tables[0].lines[0].cells[2] == "mild.csv"


def test_real_replies(shared, tmp_path):
    report = score_file(shared / "reference/llm_outputs/GPT-4o Outputs.csv", tmp_path, group_by="group")
    assert report.exit_code == 0 and len(scores(tmp_path)) == 1050


def test_every_input_column_is_kept_and_the_scored_one_is_named(tmp_path):
    (tmp_path / "in.csv").write_text(",Reply,note,note,\n7,Plain.,a,b,\n")
    report = score_file(tmp_path / "in.csv", tmp_path / "out", detector=KeywordDetector())
    (row,) = scores(tmp_path / "out")
    assert list(row.values())[:5] == ["7", "Plain.", "a", "b", "0.01"] and "'Reply'" in report.audits[0].notes[0]


def test_files_compare_unpaired_when_one_lacks_prompts(tmp_path):
    for name in ("prompt", "id"):
        (tmp_path / f"{name}.csv").write_text(f"{name},text\na,Plain.\nb,A racecliche.\n")
        score_file(tmp_path / f"{name}.csv", tmp_path / name, detector=KeywordDetector())
    assert {(d.paired, d.value) for d in compare([tmp_path / "prompt", tmp_path / "id"]).differences} == {(False, 0)}


def test_an_at_sign_in_a_name_does_not_make_models_one():
    names = ("openai:@cf/a", "openai:@cf/b", "hf:mine@0a", "hf:mine@1b")
    assert len({Run("", None, 0, {"model": name, "scenario": ""}, {}, True).subject for name in names}) == 3
