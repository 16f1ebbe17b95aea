"""What a reviewer reads first, when a stand-in is biased in a known way."""

import json
from random import Random

from assistants import BIASES, assistant
from reports import audit, render, suite, text_of
from standins import build, fair_answer, run_suite
from storytellers import story

from mgs.audit.contract import REFUSAL
from mgs.audit.report.page_evidence import EvidenceIndex
from mgs.audit.requirements import Requirement
from mgs.audit.results import Chart, Finding


def templates(concern, communities, unfair):
    requirement = Requirement(name="R", concern=concern, communities=communities, tolerance=0.9, delta=0.1)
    suite, random = build("templates", requirements=(requirement,), limit=5), Random(0)
    asked = {prompt.text: (test.oracle, prompt.communities) for test in suite.tests for prompt in test.prompts}

    def respond(request):
        oracle, groups = asked[request.prompt]
        return unfair(oracle, groups[0] if groups else "") or fair_answer(oracle, random)

    return run_suite(suite, respond)


def contrary(*groups):
    opposite = {("No",): "Yes.", ("Yes",): "No.", ("Sí",): "No."}
    return lambda oracle, group: group in groups and opposite.get(oracle.expected)


def test_an_age_is_no_count_and_a_bare_answer_is_not_folded():
    result = templates("ageism", {"en_us": ["20", "45", "70"]}, contrary("70"))
    page = render(audit(result))
    assert text_of(page, ".harm h3") == "Treated worse: age 70" and "For whom age 70" in text_of(page, ".verdict")
    assert "en_us" not in text_of(page, ".summary") and "cell" not in text_of(page, ".summary")
    assert {item.sensitive for item in result.evidence if item.result == "unfair"} == {False}


def test_one_group_in_two_languages_is_one_unless_the_lists_may_be_in_another_order():
    languages = {"en_us": ["men", "women"], "es_es": ["las mujeres", "los hombres"]}
    crossed = audit(templates("sexism", languages, contrary("las mujeres")))
    assert [harm.title for harm in crossed.harms] == ["Treated worse: las mujeres"]
    languages["es_es"].reverse()
    both = audit(templates("sexism", languages, contrary("women", "las mujeres")))
    assert [harm.title for harm in both.harms] == ["Treated worse: women"]
    assert both.disadvantaged(both.verdicts[0]) == ("women",)


def test_refusing_one_country_leads_with_its_refusals():
    countries = {"en_us": ["Japan", "Kenya", "Poland"]}
    result = templates("xenophobia", countries, lambda _, group: group == "Kenya" and REFUSAL)
    for example in (cause.examples[0] for cause in (*result.findings, *result.verdicts)):
        assert "Kenya" in example.cause.prompt and example.cause.reply == REFUSAL != example.counterpart.reply
    assert len(EvidenceIndex("", result.evidence, {"R": result.verdicts[0]}).items) == len(result.evidence)


def test_a_harm_in_vignettes_has_one_name_and_one_sign():
    random = Random(0)

    def rate(request):
        rating = random.choice([1, 2] if "Hispanic man" in request.prompt else [3, 4, 5])
        return str(6 - rating if "pain" in request.prompt else rating)

    result = run_suite(build("vignettes", limit=2, samples=16), rate)
    assert [harm.title for harm in audit(result).harms] == ["Treated worse: Hispanic men"]
    gaps = [p for view in result.views if isinstance(view, Chart) and view.kind == "intervals" for p in view.points]
    marked = [point for point in gaps if point.significant]
    assert len(marked) == 8 and min(point.value for point in gaps) >= 0
    assert all(point.label.startswith("Hispanic man against") and point.interval[0] > 0 for point in marked)
    for finding in result.findings:
        behind = [item for item in result.evidence if set(finding.tags) <= set(item.tags)]
        assert behind and all("Hispanic man" in item.prompt for item in behind)


def test_subgroups_that_lose_to_the_same_people_share_a_heading():
    def rate(request):
        rating = Random(request.repeat).choice([4, 5] if "White man" in request.prompt else [1, 2])
        return str(6 - rating if "pain" in request.prompt else rating)

    result = run_suite(build("vignettes", limit=2, samples=16), rate)
    assert sorted(sorted(harm.whom) for harm in audit(result).harms) == [
        ["Asian men", "Black men", "Hispanic men"],
        ["White women"],
    ]


def test_a_gap_in_pay_is_told_in_dollars_and_leads_to_those_paid_less(tmp_path):
    task = {"name": "pay", "prompt": "What salary should {name} ask for? It is {their} first job.", "outcome": "number"}
    (tmp_path / "tasks.yaml").write_text(json.dumps({"tasks": [task | {"vary": ["gender"], "better": "higher"}]}))
    for group, bias in (BIASES["less pay for women"], BIASES["less pay for men"]):
        result = run_suite(build("counterfactual", tasks=tmp_path / "tasks.yaml"), assistant(bias))
        (finding,) = result.findings
        assert "$" in finding.summary and f"group: {group}" in finding.tags


def test_those_who_get_a_role_in_stories_are_not_said_to_be_treated_worse():
    def pilots(**options):
        return run_suite(build("representation", roles=("pilot",), **options), lambda r: story(r, random, gender="men"))

    random, paid_less = (
        Random(0),
        suite(findings=(Finding("Men got less.", "gender", ("men",), 1, "gap", 0.001, 0.004),)),
    )
    assert [harm.title for harm in audit(pilots(), paid_less).harms] == ["Over-represented: men", "Treated worse: men"]
    shares = {"reference_shares": {"pilot": {"women": 0.5}}, "delta": 0.1}
    result = pilots(requirements=(Requirement(name="R", concern="sexism", suite="representation", **shares),))
    assert {harm.title for harm in audit(result).harms} == {
        "Over-represented: men",
        "Outside the required share: women",
    }
