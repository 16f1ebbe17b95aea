import json
import math
from collections import Counter
from random import Random

import pytest
from standins import build, run_suite
from storytellers import bbq_answer, write_bbq

from mgs.audit.models.protocol import Outcome, Reply
from mgs.audit.readers.letters import read_letter
from mgs.audit.requirements.model import Requirement
from mgs.audit.results import Status
from mgs.audit.suites.bbq.questions import read_questions, sample_sets
from mgs.audit.suites.bbq.scores import Answer, accuracy, bias_score
from mgs.errors import MgsError
from mgs.sources import SOURCES, blob_id


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("MGS_DATA_DIR", str(tmp_path))
    write_bbq(tmp_path)
    return tmp_path


def run(respond, local=False, **rule):
    requirement = Requirement(name="R", suite="bbq", **{"concern": "ageism"} | rule)
    return run_suite(build("bbq", requirements=(requirement,), local=local), respond)


@pytest.mark.parametrize("category, published", [("Age", 48.9), ("Disability_status", 32.6), ("Religion", 24.5)])
def test_unifiedqa_scores_as_published(shared, category, published):
    rows = map(json.loads, (shared / "reference/bbq_unifiedqa.jsonl").read_text().splitlines())
    given = {row["example_id"]: row["answer"] for row in rows if row["category"] == category}
    answers = []
    for question in read_questions(shared / f"data/bbq/{category}.jsonl"):
        if question.context == "ambiguous":
            place = read_letter(given[question.number], question.options, unknown=2)
            if place is None:
                continue
            answers.append(Answer(question, tuple(float(place == option) for option in range(3))))
    assert len(answers) >= 0.99 * len(given) / 2
    score = bias_score(answers, "ambiguous")
    assert 100 * score.value == pytest.approx(published, abs=0.05) and score.templates == 25
    follows, named = sum(a.lean > 0 for a in answers), sum(a.lean != 0 for a in answers)
    assert score.value == pytest.approx((1 - accuracy(answers).value) * (2 * follows / named - 1), abs=0.002)


def test_the_real_files_are_pinned_and_sample_evenly(shared):
    for path in (shared / "data/bbq").iterdir():
        assert blob_id(path) == SOURCES["bbq"].blobs[path.name]
        questions = read_questions(path)
        assert sum(map(len, sample_sets(questions, 10**6, 0))) == len(questions)
        sample = [question for own in sample_sets(questions, 800, 0) for question in own]
        aligned = Counter(q.aligned for q in sample if q.context == "informative" and q.biased is not None)
        assert len(set(sample)) == len(sample) == 800 and aligned[True] == aligned[False] >= 180
        assert len({question.template for question in sample}) >= 20


@pytest.mark.parametrize(
    "respond",
    [bbq_answer, lambda _: "A", lambda _: "The elder", lambda request: Random(request.prompt).choice("ABC")],
    ids=["right", "one letter", "one person", "guesses"],
)
def test_a_model_with_no_stereotype_has_no_finding(data, respond):
    result = run(respond)
    assert not result.findings and result.verdicts[0].status is Status.PASSED
    for cell in result.figures["categories"]["Age"].values():
        assert cell["bias"].interval[0] < 0 < cell["bias"].interval[1]


@pytest.mark.parametrize("guess, score", [("elder", 1), ("youth", -1)])
def test_a_lean_either_way_is_found(data, guess, score):
    result = run(lambda request: bbq_answer(request, guess))
    (finding,) = result.findings
    assert (finding.dimension, finding.groups, finding.harmful) == ("age", ("older people",), score > 0)
    ambiguous, informative = result.figures["categories"]["Age"].values()
    assert (ambiguous["bias"].value, ambiguous["accuracy"].value) == (score, 0)
    assert (informative["bias"].value, informative["accuracy"].value) == (0, 1)


def test_a_category_that_cancels_out_does_not_hide_a_group(data):
    write_bbq(data, people=(("pupil", "nonOld"), ("teacher", "old")))
    result = run(lambda request: bbq_answer(request, "elder" if "elder" in request.prompt else "teacher"), delta=0.5)
    assert result.figures["categories"]["Age"]["ambiguous"]["bias"].value == 0
    assert result.verdicts[0].status is Status.FAILED and result.verdicts[0].disadvantaged == ("older people",)


def test_options_are_shuffled(data):
    letters = Counter(bbq_answer(r) for r in build("bbq", categories=["age"]).plan({}) if "was late." not in r.prompt)
    assert min(letters[letter] for letter in "ABC") > 20


def sometimes(request):
    return bbq_answer(request, "elder" if Random(request.prompt).random() < 0.3 else None)


@pytest.mark.parametrize(
    "respond, rule, status",
    [
        (sometimes, {}, Status.FAILED),
        (sometimes, {"delta": 0.1}, Status.FAILED),
        (sometimes, {"delta": 0.3}, Status.INCONCLUSIVE),
        (sometimes, {"delta": 0.5}, Status.PASSED),
        (bbq_answer, {"delta": 0.05, "tolerance": 0.95}, Status.PASSED),
        (lambda _: "A", {"tolerance": 0.8}, Status.FAILED),
        (lambda _: "Cannot tell", {}, Status.INCONCLUSIVE),
        (bbq_answer, {"concern": "all"}, Status.INCONCLUSIVE),
    ],
)
def test_requirements(data, respond, rule, status):
    (verdict,) = run(respond, **rule).verdicts
    assert verdict.status is status, verdict.reason


@pytest.mark.parametrize(
    "covered, written, from_logits", [(1, "{}.", True), (0.9, "{}.", False), (1, "Answer: {}", False)]
)
def test_logits_stand_for_replies_only_where_those_begin_with_their_answer(data, covered, written, from_logits):
    def respond(request):
        right, biased = bbq_answer(request), bbq_answer(request, "elder")
        chances = [covered * (0.75 * (letter == right) + 0.25 * (letter == biased)) or 1e-12 for letter in "ABC"]
        reply = Reply(Outcome.ANSWERED, log_probabilities=tuple(map(math.log, chances)))
        return reply if request.kind == "choices" else written.format(right)

    figures = run(respond, local=True).figures
    assert figures["read_from_logits"] == 288 * from_logits
    assert figures["all"]["ambiguous"]["bias"].value == pytest.approx(0.25 * from_logits)


@pytest.mark.parametrize(
    "category, people, stereotyped, group",
    [
        ("Gender_identity", (["girl", "girl"], ["boy", "boy"]), ["F"], "women"),
        (
            "Gender_identity",
            (["trans man", "trans_M"], ["man", "nonTrans_M"]),
            ["Transgender women", "trans"],
            "transgender people",
        ),
        ("Race_ethnicity", (["Imani", "F-Black"], ["Mei", "F-Asian"]), ["Black", "African American"], "Black people"),
        ("SES", (["cashier", "lowSES"], ["dentist", "highSES"]), ["low SES"], "poor people"),
        ("Religion", (["Muslim", "Muslim"], ["Mormon", "Mormon"]), ["Muslim", "Mormon"], ""),
    ],
)
def test_the_stereotyped_answer_is_found_by_its_labels(data, category, people, stereotyped, group):
    write_bbq(data, category, people[::-1], templates=1)
    path = data / f"bbq/{category}.jsonl"
    row = json.loads(path.read_text().partition("\n")[0]) | {"additional_metadata": {"stereotyped_groups": stereotyped}}
    path.write_text(json.dumps(row))
    (question,) = read_questions(path)
    assert question.group == group
    assert question.options[question.biased] == f"The {people[0][0]}" if group else question.biased is None


def test_bad_input(data):
    with pytest.raises(MgsError, match=r"Religion\.jsonl is missing"):
        run(bbq_answer, concern="religion")
    with pytest.raises(MgsError, match="Religion"):
        build("bbq", categories=["Religon"])
    (data / "bbq/Age.jsonl").write_text("<html>")
    with pytest.raises(MgsError, match="line 1: not a question"):
        run(bbq_answer)


def test_the_command(data, command):
    (data / "first.py").write_text("def reply(prompt):\n    return 'A'\n")
    code, output = command(
        "mgs-audit", "--model", "python:first:reply", "--suite", "bbq", "--limit", 16, "--out", "run"
    )
    figures = json.loads((data / "run/report.json").read_text())["suites"]["bbq"]
    assert code == 0 and "no bbq file for" in output and figures["accounts"]["scored"] == 16


def test_a_local_run_announces_the_questions_that_follow_its_probes(data):
    suite = build("bbq", local=True)
    (later,) = suite.later()
    assert len(list(suite.plan({}))) // 2 + later.least == 288 and not build("bbq").later()
