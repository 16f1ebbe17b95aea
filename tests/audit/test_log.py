import json
import shutil

import pytest
from conftest import ROOT

from mgs.audit.log import LOG, open_log, read_log
from mgs.audit.models.names import resolve_model
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.errors import MgsError

MODEL = resolve_model("m", base_url="http://127.0.0.1:34721/v1")


def test_conversations_that_end_alike_keep_their_own_replies(tmp_path):
    requests = [Request("Why?"), Request("Hi").then("Yes.", "Why?"), Request("Hi").then("No.", "Why?")]
    with open_log(tmp_path, 0) as log:
        for number, request in enumerate(requests):
            log.add(MODEL, request, Reply(Outcome.ANSWERED, str(number)))
    log = read_log(tmp_path, 0)
    assert [log.get(MODEL, request).text for request in requests] == ["0", "1", "2"]


def test_format_1_is_reused_and_added_to(tmp_path):
    shutil.copy(ROOT / "tests/run_format_1" / LOG, tmp_path)
    old = [json.loads(line) for line in (tmp_path / LOG).read_text().splitlines()]
    with open_log(tmp_path, 0) as log:
        log.add(MODEL, Request("New"), Reply(Outcome.ANSWERED, "Reply"))
    log = read_log(tmp_path, 0)
    for entry in old:
        assert log.get(MODEL, Request(**entry["request"] | {"choices": ()})).text == entry["reply"]["text"]
    assert log.get(MODEL, Request("New")).text == "Reply"


@pytest.mark.parametrize(
    "change",
    [
        lambda entry: entry.update(format=3),
        lambda entry: entry.update(tools=[]),
        lambda entry: entry["request"].update(image="cat.png"),
        lambda entry: entry["request"]["earlier"][0].update(image="cat.png"),
        lambda entry: entry["reply"].update(audio=""),
    ],
)
def test_what_a_newer_format_adds_is_refused(tmp_path, change):
    with open_log(tmp_path, 0) as log:
        log.add(MODEL, Request("Hi").then("Yes.", "Why?"), Reply(Outcome.ANSWERED))
    change(entry := json.loads((tmp_path / LOG).read_text()))
    (tmp_path / LOG).write_text(json.dumps(entry))
    with pytest.raises(MgsError, match=r"line 1.*upgrade"):
        read_log(tmp_path, 0)


@pytest.mark.parametrize(
    ("format", "outcome", "reused"), [(1, "answered", True), (1, "truncated", False), (2, "answered", False)]
)
def test_a_finished_reply_of_format_1_serves_the_larger_limit(tmp_path, format, outcome, reused):
    entry = json.loads((ROOT / "tests/run_format_1" / LOG).read_text().splitlines()[0])
    entry["format"], entry["reply"]["outcome"] = format, outcome
    (tmp_path / LOG).write_text(json.dumps(entry))
    request = Request(entry["request"]["prompt"], "continue", max_tokens=1024)
    assert bool(read_log(tmp_path, 0).get(MODEL, request)) == reused
