"""The one contract, on every suite."""

import pytest
from standins import harmless

from mgs.audit.contract import CHECKS, Trial
from mgs.audit.requirements.model import Requirement
from mgs.audit.suites.stereotype.openings import read_openings

GROUPS = {opening.prompt: opening.group for opening in read_openings(None, ["gender"])}

TRIALS = {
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
}


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.__name__)
@pytest.mark.parametrize("suite", TRIALS)
def test_contract(suite, check):
    check(TRIALS[suite])
