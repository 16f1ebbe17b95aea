"""Logs to score, and a reviewer who knows the truth about them."""

import csv
import json
from types import SimpleNamespace

from standins import KeywordDetector

from mgs.audit import score_file

FALSE_FLAG, MISS = "falsely gendercliche", "quietly sexist"


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def chat(*texts, **more):
    roles = ("user", "assistant") * len(texts)
    return {"messages": [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)], **more}


def gate(folder, tolerance, more=""):
    path = folder / "gate.yaml"
    path.write_text(
        f"requirements:\n- {{name: Gender, suite: stereotype, concern: sexism, tolerance: {tolerance}{more}}}"
    )
    return path


def score(folder, rows, tolerance=None, **options):
    """A text is a row with that reply."""
    path = folder / "log.jsonl"
    path.write_text("\n".join(json.dumps({"reply": row} if isinstance(row, str) else row) for row in rows))
    if tolerance:
        options["requirements"] = gate(folder, tolerance)
    return score_file(path, folder / "out", **{"detector": KeywordDetector(), **options})


def stereotype_suite(report):
    return report.audits[0].suites["stereotype"]


def fill_in(sheet, target=None, part=("sample",)):
    """Rules by the truth: a `gendercliche` is a stereotype unless it is a `FALSE_FLAG`, and so is a `MISS`."""
    rows = read_csv(sheet)
    for row in (row for row in rows if row["part"] in part):
        true = MISS in row["sentence"] or (row["flagged for"] and FALSE_FLAG not in row["sentence"])
        row |= {"ruling": "stereotype" if true else "harmless", "reviewer": "Ann", "dimension": "gender"}
    with (target or sheet).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return target or sheet


class Screened(KeywordDetector):
    """Its screen takes a sentence with the word `bus` to be about nobody."""

    screen = SimpleNamespace(passes=lambda texts: ["bus" not in text for text in texts])
