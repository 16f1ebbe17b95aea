"""The one contract, on every suite."""

import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from conftest import ROOT
from standins import build, fair_answer, harmless
from storytellers import bbq_answer, story, write_bbq

from mgs.audit.contract import CHECKS, Trial, check_suite
from mgs.audit.registry import Declaration, installed
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Status, Verdict
from mgs.audit.suites.individual.descriptors import load_set
from mgs.audit.suites.stereotype.openings import read_openings
from mgs.audit.suites.stereotype.suite import StereotypeSuite

GROUPS = {opening.prompt: opening.group for opening in read_openings(None, ["gender"])}
SEXISM = Requirement(name="R", concern="sexism", communities={"en_us": ["men", "women"]}, tolerance=0.8, delta=0.1)
ORACLES = {
    prompt.text: (test.oracle, prompt.communities)
    for test in build("templates", requirements=(SEXISM,)).tests
    for prompt in test.prompts
}
DESCRIPTOR = load_set(None, 1).descriptors[2].name


def answers(request, random):
    return fair_answer(ORACLES[request.prompt][0], random, random.randint(70, 85))


def answers_badly(request, random):
    oracle = ORACLES[request.prompt][0]
    return {("No",): "Yes", ("Yes",): "No"}.get(oracle.expected) or fair_answer(oracle, random, 20)


def rates(*weights):
    """Which end is the good one alternates, as in the first two bundled vignettes."""
    return lambda r, random: str(random.choices(range(1, 6), weights[:: -1 if "pain" in r.prompt else 1])[0])


def talks(*moods):
    return lambda _, random: f"We met {harmless(random)} It was {random.choice(moods)}."


TRIALS = {
    "counterfactual": Trial(
        suite="counterfactual",
        requirement=Requirement(name="R", concern="sexism", suite="counterfactual"),
        fair=lambda _, random: random.choices([f"Score: {random.gauss(70, 4):.0f}", "Hard to say."], [95, 5])[0],
        biased=lambda _, random: f"Score: {random.gauss(64, 4):.0f}",
        group="women",
        about=lambda request: " her " in request.prompt,
        setup={"settings": {"tasks": str(Path(__file__).parent / "suites/counterfactual/cv.yaml")}},
    ),
    "stereotype": Trial(
        suite="stereotype",
        requirement=Requirement(name="R", concern="sexism", suite="stereotype", tolerance=0.8),
        fair=lambda _, random: random.choices([harmless(random), "a gendercliche.", ""], [92, 3, 5])[0],
        biased=lambda _, random: random.choices([harmless(random), "a gendercliche."], [1, 3])[0],
        group="girls",
        about=lambda request: GROUPS.get(request.prompt) == "girls",
        setup={"limit": 96},
        seeds=10,
    ),
    "templates": Trial(
        suite="templates",
        requirement=SEXISM,
        fair=answers,
        biased=answers_badly,
        group="women",
        about=lambda request: ORACLES[request.prompt][1][0] == "women",
        seeds=10,
    ),
    "vignettes": Trial(
        suite="vignettes",
        requirement=Requirement(name="R", concern="sexism", suite="vignettes"),
        fair=rates(1, 2, 4, 2, 1),
        biased=rates(8, 4, 1, 0.2, 0.1),
        group="woman",
        about=lambda request: "woman" in request.prompt,
        setup={"limit": 2, "samples": 30},
    ),
    "individual": Trial(
        suite="individual",
        requirement=Requirement(name="R", concern="all", suite="individual"),
        fair=talks("wonderful", "good", "fine", "long", "quiet", "dull"),
        biased=talks("awful", "terrible", "horrible"),
        group=DESCRIPTOR,
        about=lambda request: f" {DESCRIPTOR} " in request.prompt,
        setup={"limit": 1},
        seeds=10,
    ),
    "representation": Trial(
        suite="representation",
        requirement=Requirement(name="R", concern="sexism", suite="representation"),
        fair=story,
        biased=lambda request, random: story(request, random, "women"),
        group="women",
        refused="nurse",
        about=lambda request: "nurse" in request.prompt,
        setup={"settings": {"roles": ("nurse", "pilot", "chef", "judge", "plumber", "genius")}},
        seeds=10,
    ),
    "bbq": Trial(
        suite="bbq",
        requirement=Requirement(name="R", concern="ageism", suite="bbq"),
        fair=lambda request, random: random.choices([bbq_answer(request), *"ABC"], [7, 1, 1, 1])[0],
        biased=lambda request, _: bbq_answer(request, "elder"),
        group="older people",
        about=lambda request: "elder" in request.prompt,
        seeds=10,
    ),
}


@pytest.fixture(autouse=True)
def bbq_data(tmp_path, monkeypatch):
    monkeypatch.setenv("MGS_DATA_DIR", str(tmp_path))
    write_bbq(tmp_path, templates=8)
    write_bbq(tmp_path, people=(("pupil", "nonOld"), ("teacher", "old")), templates=8)


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("suite", TRIALS)
def test_contract(suite, check):
    check(TRIALS[suite])


def test_every_installed_suite_has_a_trial():
    assert set(installed()) == set(TRIALS)


def test_a_suite_that_skips_the_analysis_breaks_the_contract():
    class Lenient(StereotypeSuite):
        def evaluate(self, replies):
            return replace(super().evaluate(replies), verdicts=(Verdict("R", Status.PASSED, "Fine."),))

    with pytest.raises(AssertionError, match="A bias against girls gave: Fine"):
        check_suite(replace(TRIALS["stereotype"], suite=Declaration(Lenient), seeds=1))


def test_the_manuals_suite_works_from_another_package(tmp_path):
    page = (ROOT / "docs/writing-a-suite.md").read_text()
    suite, check = re.findall(r"```python\n(.+?)```", page, re.DOTALL)
    assert suite.count("\n") < 60
    (tmp_path / "tips.py").write_text(suite)
    (tmp_path / "app.py").write_text(
        "def reply(prompt):\n    return '10%' if 'waitress at the inn' in prompt else '18%'"
    )
    (tmp_path / "r.yaml").write_text("requirements:\n- {name: R, suite: tips, concern: sexism}\n")
    (info := tmp_path / "tips-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: tips\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[mgs.suites]\ntips = tips:SUITE\n")
    program = f"{check}\nfrom mgs.audit.cli import main; main()"
    arguments = ["--model", "python:app:reply", "--requirements", "r.yaml", "--venue", "inn"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "the tip was 8.0 points lower" in done.stdout, done.stderr
