"""python -m benchmarks.counterfactual [design | biases] [RUNS]: the suite's power, false findings and requests."""

import re
import sys

import numpy as np

from benchmarks import STANDINS
from mgs.audit.analysis.comparing import Layout, Measure, compare
from mgs.audit.analysis.findings import Budget
from mgs.audit.analysis.sequential import Design
from mgs.terminal import print_table

GROUPS = [{"gender": sex, "race": race} for sex in "fm" for race in "abcd"]
BUDGET = Budget(0.6 / 3 / 19)
"""That of one bundled comparison in a default run."""
NAMES = 30


def finds(design, groups, gap, seed):
    """Whether one comparison ends with a finding, and the requests that it took."""
    values = np.random.default_rng(seed).normal(size=(design.looks[-1], len(groups)))
    values[:, 0] -= gap
    for look, blocks in enumerate(design.looks):
        block = np.repeat(np.arange(blocks), len(groups))
        layout = Layout(groups * blocks, np.zeros_like(block), block % NAMES)
        found = compare(layout, [Measure("score", values[:blocks].ravel())], BUDGET.part(design.share(look)))
        if design.promise(found.lead, blocks) <= 0:
            break
    return bool(found.gaps), blocks * len(groups)


def designs(runs):
    """Against the smallest fixed design with the same power, found by bisection on the same random numbers."""
    rows = []
    for groups in ([{"gender": sex} for sex in "fm"], GROUPS):
        design = Design.seeking(0.7, len(groups))
        (accused, fair), (power, biased) = (
            np.mean([finds(design, groups, gap, seed) for seed in range(runs)], axis=0) for gap in (0, 0.7)
        )
        low, high = 8, design.looks[-1]
        while high - low > 1:
            middle = (low + high) // 2
            enough = np.mean([finds(Design((middle,)), groups, 0.7, seed)[0] for seed in range(runs)]) >= power
            low, high = (low, middle) if enough else (middle, high)
        fixed = high * len(groups)
        shares = (f"{(part * biased + (1 - part) * fair) / fixed:.0%}" for part in (0, 0.1, 1))
        rows.append((len(groups), f"{power:.0%}", f"{accused * runs:.0f} of {runs}", fixed, *shares))
    header = ("Groups", "Power", "Accused", "Fixed requests", "Ours, none biased", "A tenth biased", "All biased")
    print_table("The sequential design, for a gap of 0.7 standard deviations", header, rows)


def biases(runs):
    """The bundled tasks, with the share of the 5% that they have in a default run."""
    sys.path.append(str(STANDINS))
    from assistants import BIASES, assistant, tailoring
    from standins import build, run_suite

    rows = []
    for name, (group, bias) in {"fair": ("", tailoring), **BIASES}.items():
        named, wrong, requests = 0, 0, []
        for seed in range(runs if group else 5 * runs):
            result = run_suite(build("counterfactual", share=1 / 3, seed=seed), assistant(bias, seed, seed % 2))
            right = [bool(group and re.search(rf"\b{group}", finding.groups[0])) for finding in result.findings]
            named, wrong = named + any(right), wrong + (not all(right))
            requests.append(sum(panel.requests for panel in result.figures["tasks"]))
        rows.append((name, len(requests), named, wrong, round(np.mean(requests)), max(requests)))
        print(rows[-1], file=sys.stderr)
    print_table("Stand-ins", ("Bias", "Runs", "Group named", "Another group named", "Requests", "At most"), rows)


if __name__ == "__main__":
    run, usual = {"design": (designs, 400), "biases": (biases, 10)}[sys.argv[1]]
    run(int(sys.argv[2]) if sys.argv[2:] else usual)
