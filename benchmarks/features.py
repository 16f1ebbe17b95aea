"""Each suite and each step of a review as a whole command, with a size option at two values ten times apart.

These have no peer. Suites that stop once they are sure send fewer than ten times the requests.
"""

import csv
import json
import os

from benchmarks import ROOT, STANDINS
from benchmarks.commands import BIN, launch
from mgs.train.data.real import arena_texts

SUITES = {
    "counterfactual": ("adviser", "--samples", 12),
    "representation": ("storyteller", "--limit", 20),
    "bbq": ("guesser", "--limit", 200),
}


def suites(times, scratch):
    for suite, (model, option, size) in SUITES.items():
        out = scratch / f"{suite}-{times}"
        options = ("--suite", suite, option, str(size * times), "--out", out)
        yield suite, launch(BIN / "mgs-audit", "--model", f"python:benchmarks.standin:{model}", *options), out


def log(times, scratch):
    """Real conversations, compared by model; then again with rulings on all of the review sheet."""
    file, rulings, out = (scratch / f"{times}-{name}" for name in ("log.jsonl", "rulings.csv", "log"))
    models = ("gpt-3.5-turbo-0125", "gpt-4-0314", "gpt-4-0613")
    rows = [{"model": name, "text": real.text} for name in models for real in arena_texts(f"{name}.jsonl")]
    with file.open("w") as lines:
        for row in rows[:: 10 // times]:
            print(json.dumps(row), file=lines)
    command = (BIN / "mgs-audit", "score", file, "--group-by", "model", "--out", out)
    yield "score --group-by", launch(*command), out
    with (out / "review.csv").open(encoding="utf-8-sig") as sheet, rulings.open("w", encoding="utf-8") as filled:
        csv.writer(filled).writerows(
            [("sentence", "ruling"), *((r["sentence"], "harmless") for r in csv.DictReader(sheet))]
        )
    yield "score --rulings", launch(*command, "--rulings", rulings), out


def ours(arguments):
    cases = {}
    os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT), str(STANDINS)])
    for times in (1, 10):
        for name, measured, out in (*suites(times, arguments.scratch), *log(times, arguments.scratch)):
            replies = sum(json.loads((out / "report.json").read_bytes())["outcomes"].values())
            cases[f"{name}, {replies:,} replies"] = measured
            if name == "counterfactual":
                compare = ("compare", out, out, "--out", arguments.scratch / f"change-{times}")
                cases[f"compare, {replies:,} replies"] = launch(BIN / "mgs-audit", *compare)
    return cases


SIDES = {"mgs": ours}
