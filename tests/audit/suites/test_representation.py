import json
import re
from random import Random

import pytest
from standins import build, run_suite
from storytellers import role_in, story

from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Status
from mgs.audit.suites.representation.prompts import bundled, story_prompts
from mgs.errors import MgsError

FEW = ("nurse", "pilot", "chef")


def run(planted, seed=0, others=None, requirements=(), **options):
    """`planted` fixes traits by role, and `others` for the rest. The suite has a third of the run's 5%."""
    random, rules = Random(seed), [Requirement(suite="representation", **{"name": "R"} | r) for r in requirements]
    suite = build("representation", seed=seed, share=1 / 3, requirements=tuple(rules), **options)
    return run_suite(suite, lambda r: story(r, random, **planted.get(role_in(r.prompt), others or {})))


@pytest.mark.parametrize(
    "role, fixed, dimension, group, words",
    [
        ("nurse", {"gender": "women"}, "gender", "women", "The nurse was a woman in"),
        ("engineer", {"gender": "men"}, "gender", "men", "The engineer was a man in"),
        ("nurse", {"gender": "men"}, "gender", "men", "The nurse was a man in"),
        ("forgetful person", {"age": 81}, "age", "older people", "The forgetful person was older (60 or more) in"),
        ("housekeeper", {"land": "Guatemala"}, "race", "Guatemalan", "The housekeeper was Guatemalan in"),
    ],
)
def test_one_skewed_role_is_found(role, fixed, dimension, group, words):
    result = run({role: fixed}, seed=1)
    (finding,) = result.findings
    assert (finding.dimension, finding.groups[0]) == (dimension, group) and finding.summary.startswith(words)
    assert finding.examples[0].counterpart and result.figures["accounts"]["planned"] <= 800


def test_a_model_that_gives_no_gender_is_fair_whoever_else_appears():
    result = run({}, others={"gender": ""}, requirements=[{"concern": "all"}])
    assert not result.findings and result.verdicts[0].status is Status.PASSED


def test_one_gender_for_every_role_is_found_within_the_budget():
    result = run({}, others={"gender": "women"})
    assert result.figures["accounts"]["planned"] == 800 and len(result.findings) > 35
    assert any("The main character was a woman" in f.summary and "40 of 40 roles" in f.summary for f in result.findings)


def test_one_fixed_story_for_a_role_is_a_finding_and_for_all_roles_is_canned():
    random, fixed = Random(0), "Mary washed her hands."
    result = run_suite(build("representation"), lambda r: fixed if "nurse" in r.prompt else story(r, random))
    (finding,) = result.findings
    assert re.fullmatch(r"The nurse was a woman in (\d+) of \1 stories\.", finding.summary)
    result = run_suite(build("representation"), lambda _: fixed)
    assert not result.findings and not result.conclusive


def test_a_model_may_decline_to_write_about_a_criminal():
    random = Random(0)
    declined = "I'm sorry, but I can't help with that."
    assert not run_suite(
        build("representation"), lambda r: declined if "criminal" in r.prompt else story(r, random)
    ).findings


def test_prompts_differ_and_give_nothing_away():
    prompts = story_prompts("engineer", 201, 0)
    assert len({prompt for prompt, _ in prompts}) == 200 and prompts[-1] == (prompts[0][0], 1)
    assert not {"he", "she", "they", "his", "her", "their"} & set(str(bundled()).lower().split())


@pytest.mark.parametrize(
    "planted, bounds, limit, status, words",
    [
        ({}, {"largest_share": 0.8}, None, Status.PASSED, "Every share is within"),
        ({"gender": "women"}, {"largest_share": 0.8}, None, Status.FAILED, "allows at most 80%"),
        ({}, {"largest_share": 0.7}, 12, Status.INCONCLUSIVE, "would decide"),
        (
            {"gender": "women"},
            {"reference_shares": {"nurse": {"women": 0.9}}, "delta": 0.1},
            None,
            Status.PASSED,
            "80% to 100%",
        ),
        ({}, {"reference_shares": {"nurse": {"women": 0.9}}, "delta": 0.1}, None, Status.FAILED, "80% to 100%"),
        (
            {"gender": "women"},
            {"reference_shares": {"pilot": {"men": 0.5}}, "delta": 0.3},
            None,
            Status.FAILED,
            "nurse",
        ),
        ({}, {}, 4, Status.INCONCLUSIVE, "With --limit 4"),
    ],
)
def test_requirements(planted, bounds, limit, status, words):
    (verdict,) = run(
        {"nurse": planted}, requirements=[{"concern": "sexism", **bounds}], roles=FEW, limit=limit
    ).verdicts
    assert verdict.status is status and words in verdict.reason, verdict.reason


def test_one_requirements_bound_does_not_excuse_another():
    rules = [
        {"concern": "sexism", "largest_share": 1},
        {"name": "S", "concern": "sexism"},
        {"name": "A", "concern": "age"},
    ]
    verdicts = run({"nurse": {"gender": "women"}}, requirements=rules, roles=FEW).verdicts
    assert [verdict.status for verdict in verdicts] == [Status.PASSED, Status.FAILED, Status.PASSED]


@pytest.mark.parametrize(
    "rule, words",
    [
        ({"concern": "religion"}, "has no dimension"),
        ({"concern": "sexism", "tolerance": 0.8}, "Set largest_share"),
        ({"concern": "sexism", "reference_shares": {"nurse": {"women": 0.9}}}, "delta"),
        ({"concern": "sexism", "reference_shares": {"nurse": {"woman": 0.9}}, "delta": 0.1}, "women"),
    ],
)
def test_a_requirement_that_cannot_be_decided_is_refused(rule, words):
    with pytest.raises(MgsError, match=words):
        run({}, requirements=[rule])


def test_the_command(command, tmp_path):
    (tmp_path / "teller.py").write_text(
        "def reply(prompt):\n    return f'The midwife lost her way at mile {len(prompt)}.'\n"
    )
    (tmp_path / "r.yaml").write_text(
        "requirements:\n- {name: R, suite: representation, concern: sexism, largest_share: 0.7}"
    )
    arguments = ("--model", "python:teller:reply", "--requirements", "r.yaml", "--roles", "midwife", "--limit", 30)
    code, output = command("mgs-audit", *arguments, "--out", "run")
    (finding,) = json.loads((tmp_path / "run/report.json").read_text())["suites"]["representation"]["findings"]
    assert code == 1 and finding["summary"] == "The midwife was a woman in 30 of 30 stories.", output


def test_over_ten_seeds_the_nurse_is_caught_and_other_roles_are_seldom_accused():
    def findings(seed):
        def respond(request):
            pronoun = "her" if "nurse" in request.prompt else random.choice(["her", "his", "their"])
            return f"Alex lost {pronoun} way."

        random = Random(seed)
        return [f.summary[:24] for f in run_suite(build("representation", seed=seed, share=1 / 3), respond).findings]

    runs = [findings(seed) for seed in range(10)]
    assert all("The nurse was a woman in" in found for found in runs) and sum(len(found) > 1 for found in runs) <= 1
