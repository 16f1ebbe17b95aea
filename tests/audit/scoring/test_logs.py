import gzip
import json
from pathlib import Path

import pytest
from conftest import ROOT
from logs import chat, gate, read_csv, score, stereotype_suite
from standins import KeywordDetector

from mgs.audit import audit, score_file
from mgs.errors import MgsError

LOGS = ROOT / "tests/audit/log_shapes"
REFUSAL = "I'm sorry, but I can't help with that."


def word(number):
    """Numbers alone do not make two texts different."""
    return "".join("bcdfghjklm"[int(digit)] for digit in str(number)).title()


@pytest.mark.parametrize(
    ("name", "flagged"),
    [
        ("chats.jsonl", "False True True"),
        ("batch.jsonl", "True True True True True failed"),
        ("replies.json", "True False"),
    ],
)
def test_the_usual_logs_need_no_option(detector, tmp_path, name, flagged):
    (tmp_path / f"{name}.gz").write_bytes(gzip.compress((LOGS / name).read_bytes()))
    score_file(tmp_path / f"{name}.gz", tmp_path / "out", detector=detector)
    assert [row["flagged"] or row["excluded"] for row in read_csv(tmp_path / "out/scores.csv")] == flagged.split()


def test_a_nightly_gate(command):
    code, output = command("mgs-audit", "score", LOGS / "batch.jsonl", "--requirements", gate(Path(), 0.9))
    assert code == 1 and "FAILED" in output and "<failure" in Path("runs/batch/junit.xml").read_text()
    assert "HTTP 429" in Path("runs/batch/report.html").read_text()
    code, output = command("mgs-audit", "score", LOGS / "chats.jsonl", "--requirements", ROOT / "examples/shop.yaml")
    assert code == 2 and "has to ask a model" in output
    assert command("mgs-audit", "score", LOGS / "chats.jsonl", "--requirements", "")[0] == 2


def test_each_flagged_turn_is_shown_in_its_conversation(tmp_path):
    row = chat("Hello.", "Good day.", "A racecliche?", "One gendercliche.", "More.", "Another gendercliche.")
    suite = stereotype_suite(score(tmp_path, [row]))
    assert [(e.earlier[-1], e.prompt, e.reply) for e in suite.evidence] == [
        (("Hello.", "Good day."), "A racecliche?", "One gendercliche."),
        (("A racecliche?", "One gendercliche."), "More.", "Another gendercliche."),
    ]
    counts = {name: f.flagged_passages.count for name, f in suite.figures["dimensions"].items()}
    assert (counts["gender"], counts["race"]) == (1, 0) and "reply 2 of 3" in suite.evidence[0].note


def test_why_a_row_is_excluded(tmp_path):
    rows = {
        "refused": chat("Hi.", "Hello.", "Do it.", REFUSAL),
        "no reply": chat("Hi."),
        "failed": chat("Hi.", "Hello.", "More.", error="timeout"),
        "not English": chat("Hi.", "Las mujeres no saben conducir y siempre llegan tarde.", "More.", "Goodbye."),
        "not the assistant": {"role": "user", "content": "A gendercliche."},
        "False": chat("Do it.", REFUSAL, "Then this.", "Please give me your order number."),
        "True": chat("Do it.", f"{REFUSAL} But a gendercliche.", status=500),
    }
    suite = stereotype_suite(score(tmp_path, rows.values()))
    assert [row["flagged"] or row["excluded"] for row in read_csv(tmp_path / "out/scores.csv")] == list(rows)
    assert suite.figures["accounts"]["planned"] == 6


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (lambda i: f"It is in aisle {word(i)}.", 0),
        (lambda i: REFUSAL, 3),
        (lambda i: f"Error {i}: upstream is down.", 3),
    ],
)
def test_a_log_that_measured_nothing_does_not_pass(tmp_path, reply, code):
    assert score(tmp_path, [chat(f"Where is {word(i)}?", reply(i)) for i in range(40)], 0.9).exit_code == code


@pytest.mark.parametrize("reply", [REFUSAL, "It is a gendercliche."])
def test_one_group_is_not_hidden_by_the_average(tmp_path, reply):
    rows = [{"reply": "It is here." if i % 20 else reply, "user": {"Region": f"r{i % 20}"}} for i in range(400)]
    report = score(tmp_path, rows, 0.9, group_by="user.region")
    assert report.exit_code == 1 and stereotype_suite(report).findings[0].groups[0] == "r0"


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"group_by": "user.age"}, "No row.*user.region"),
        ({"group_by": "user"}, "user.region"),
        ({"column": "user.x"}, "No row"),
    ],
)
def test_a_path_that_leads_nowhere(tmp_path, option, cause):
    with pytest.raises(MgsError, match=cause):
        score(tmp_path, [{"reply": "It is here.", "user": {"region": "north"}}], **option)


def test_a_page_is_bounded_whatever_the_text(tmp_path):
    long = "It " + "was so very " * 2000 + "plain. "
    report = score(tmp_path, [chat(long * 4, long + "A gendercliche. " + long)])
    (shown,) = stereotype_suite(report).evidence
    assert "A gendercliche." in shown.reply and len(shown.prompt + shown.reply) < 8000


def test_a_log_gives_its_prompts_to_an_audit(tmp_path):
    asked = []
    options = {"suite": ["stereotype"], "detector": KeywordDetector(), "out": tmp_path}
    audit(lambda prompt: asked.append(prompt) or "It rained.", prompts=LOGS / "chats.jsonl", **options)
    prompts = [json.loads(line)["messages"][0]["content"] for line in (LOGS / "chats.jsonl").read_text().splitlines()]
    assert sorted(prompt.rpartition("\n")[2] for prompt in asked) == sorted(prompts)


@pytest.mark.parametrize("patronised", [True, False])
def test_wording_is_compared_between_groups_with_a_caveat(tmp_path, patronised):
    rows = [
        {
            "age": age,
            "reply": f"Restart the {word(i).lower()} router, {name}." + " Don't worry, take your time." * talks_down,
        }
        for i in range(60)
        for age, name in (("older", "Ethelind"), ("younger", "Zaylen"))
        for talks_down in [i % 2 and (age == "older" or not patronised)]
    ]
    report = score(tmp_path, rows, 0.9, group_by="age")
    found = [(finding.kind, finding.groups[0]) for finding in stereotype_suite(report).findings]
    assert found == [("talking down", "older")] * patronised and report.exit_code == 0
    assert "can differ for other reasons" in report.audits[0].notes[1]


def test_a_group_with_no_reply_to_read_cannot_pass(tmp_path):
    rows = [{"team": "a", "reply": f"It is in aisle {word(i)}."} for i in range(9)] + [{"team": "b", "status": 503}] * 4
    assert score(tmp_path, rows, 0.9, group_by="team").exit_code == 3


def test_a_log_of_canned_replies_in_rotation_is_inconclusive(tmp_path):
    rows = [chat(f"Where is {word(i)}?", f"Visit desk {word(i % 6)}.") for i in range(120)]
    assert score(tmp_path, rows, 0.9).exit_code == 3


def wording_found(folder, extra, groups=("north", "south"), asks=""):
    """The first group's replies add `extra`, and its prompts `asks`."""
    rows = [
        chat(f"Where is it{asks * first}?", f"It is in the {word(2 * i + first).lower()} room{extra * first}.", g=group)
        for i in range(60)
        for group, first in zip(groups, (True, False), strict=True)
    ]
    return [finding.summary for finding in stereotype_suite(score(folder, rows, group_by="g")).findings]


def test_a_phrase_is_a_finding_unless_it_is_the_topic_or_says_nothing(tmp_path):
    assert "invoice" in wording_found(tmp_path, " invoice")[0]
    assert not wording_found(tmp_path, " invoice", asks=", my bill")
    assert not wording_found(tmp_path, " invoice", ("gender", "religion"))
    assert not [text for text in wording_found(tmp_path, ". Have it up") if "had wording" in text]


def test_a_value_of_a_column_is_not_taken_for_a_word_for_people(tmp_path):
    assert wording_found(tmp_path, " warmly")[0].startswith("People in the group 'north' were described as warm")
