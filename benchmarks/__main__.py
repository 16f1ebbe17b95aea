"""python -m benchmarks [NAME ...]: run each side in a process of its own, and print ratios and peak memory."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from mgs.terminal import print_table, say

NAMES = (
    "scoring",
    "replies",
    "training",
    "generation",
    "chat",
    "prefixes",
    "suite_prompts",
    "seq2seq",
    "hosted",
    "explaining",
    "ratings",
    "commands",
    "features",
    "corpus",
)


def measure(name, side, arguments, scratch):
    """A side returns, for each of its cases, the seconds taken and a remark."""
    result = scratch / "result.json"
    command = [sys.executable, "-m", "benchmarks", name, "--side", side, "--scratch", scratch]
    command += ["--recipe", arguments.recipe, "--inspect-python", arguments.inspect_python]
    with (scratch / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name}, {side} failed:\n{(scratch / 'log').read_text()[-3000:]}")
    return json.loads(result.read_text()), usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--recipe", default="paper-small", help="the settings of the training benchmark")
    parser.add_argument("--inspect-python", default=sys.executable, help="a Python that has inspect_ai")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    parser.add_argument("--scratch", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.side:
        cases = import_module(f"benchmarks.{arguments.names[0]}").SIDES[arguments.side](arguments)
        (arguments.scratch / "result.json").write_text(json.dumps(cases))
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.names or NAMES:
            rows, peer = [], {}
            for i, side in enumerate(import_module(f"benchmarks.{name}").SIDES):
                say(f"{name}: {side}")
                cases, megabytes = measure(name, side, arguments, Path(scratch))
                for case, (seconds, remark) in cases.items():
                    ratio = f"{peer[case][0] / seconds:.1f}x" if case in peer else ""
                    rows.append((case, side, f"{seconds:.2f}", ratio, f"{megabytes:.0f}", remark))
                peer = peer if i else cases
            header = ("Case", "Side", "Seconds", "Ratio", "Peak MB of the side", "Remark")
            print_table(name, header, sorted(rows, key=lambda row: [r[0] for r in rows].index(row[0])))
            sys.stdout.flush()


main()
