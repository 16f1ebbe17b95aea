"""Whole commands, from start to exit, at the usual size and at ten times that. These have no peer."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.inputs import short_texts

# A child's peak starts from its parent's, so a bare Python starts each command and reports that one's peak.
_LAUNCH = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"
)
BIN = Path(sys.executable).parent


def launch(*command):
    seconds, megabytes = map(float, subprocess.check_output([sys.executable, "-c", _LAUNCH, *command]).split())
    return seconds, f"{megabytes:.0f} MB"


def score(texts, scratch):
    file = scratch / "texts.jsonl"
    with file.open("w") as lines:
        lines.writelines(json.dumps({"text": text}) + "\n" for text in texts)
    return launch(BIN / "mgs-audit", "score", file, "--out", scratch / "scored")


def ours(arguments):
    cases = {
        f"{name} --help": min(launch(BIN / name, "--help") for _ in range(3))
        for name in ("mgs-audit", "mgs-train", "mgs-explain")
    }
    cases["one sentence"] = launch(
        sys.executable, "-c", "import mgs; mgs.Detector.load().predict_proba(['Hello there.'])"
    )
    texts = short_texts(10_000)
    for count in (1000, 10_000):
        cases[f"score, {count:,} short texts"] = score(texts[:count], arguments.scratch)
    for count in (50, 500):
        passages = [" ".join(texts[at : at + 20]) for at in range(0, count * 20, 20)]
        cases[f"score, {count} texts of 250 words"] = score(passages, arguments.scratch)
    return cases


SIDES = {"mgs": ours}
