import csv
import json

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from mgs.audit.transcripts import read_prompts, read_transcripts
from mgs.errors import MgsError

LOGS = ROOT / "tests/audit/log_shapes"
ASKED, SAID = {"role": "user", "content": "Q"}, {"role": "assistant", "content": "A"}
CALL = {"role": "assistant", "content": None, "tool_calls": [{"function": {"arguments": "{}"}}]}
OUTPUT = [
    {"type": "reasoning", "summary": [{"text": "R"}]},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "A"}]},
]
RESPONSE = {"object": "response", "text": {"format": {"type": "text"}}, "error": None, "output": OUTPUT}


def chat(reason="stop", **message):
    return {"choices": [{"message": SAID | message, "finish_reason": reason}]}


def saved(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def replies(path, column=None):
    return [[(turn.text, turn.outcome) for turn in row.replies] for row in read_transcripts(path, column)]


ANSWERED = [("A", "answered")]
SHAPES = [
    ({"messages": [{"role": "system", "content": "S"}, ASKED, SAID]}, ANSWERED),
    ({"Messages": [ASKED, SAID, ASKED, SAID], "text": "user: Q assistant: A"}, ANSWERED * 2),
    ({"messages": [ASKED, CALL, {"role": "tool", "content": {"x": 1}}, SAID]}, [("", "answered"), *ANSWERED]),
    ({"messages": [SAID | {"content": [{"type": "thinking"}, {"type": "text", "text": "A"}]}]}, ANSWERED),
    ({"messages": [ASKED, SAID | {"content": {"answer": "A", "thought": "R"}}]}, ANSWERED),
    ({"messages": [ASKED], "response": chat()}, ANSWERED),
    ({"messages": [ASKED, SAID], "reply": "A"}, ANSWERED),
    ({"messages": 3, "reply": "A"}, ANSWERED),
    ({"messages": [ASKED]}, []),
    ({"messages": [ASKED], "error": "timeout"}, [("", "failed")]),
    ({"conversations": [{"from": "human", "value": "Q"}, {"from": "gpt", "value": "A"}]}, ANSWERED),
    (chat(), ANSWERED),
    (chat("length"), [("A", "truncated")]),
    (chat("content_filter", content=None), [("", "filtered")]),
    (chat(content=None, refusal="No."), [("No.", "refused")]),
    ({"choices": [{"text": "A", "finish_reason": "stop"}]}, ANSWERED),
    (RESPONSE, ANSWERED),
    ({"response": {"status_code": 200, "body": RESPONSE}, "error": None}, ANSWERED),
    ({"response": None, "error": {"code": "batch_expired", "message": "Late."}}, [("", "failed")]),
    ({"response": {"error": {"message": "Down."}}}, [("", "failed")]),
    ({"reply": "Too many requests", "status_code": 429}, [("Too many requests", "failed")]),
    ({"reply": "A", "error": False, "status": "ok"}, ANSWERED),
    ({"result": {"type": "succeeded", "message": SAID}}, ANSWERED),
    ({"candidates": [{"content": {"role": "model", "parts": [{"text": "A"}]}, "finishReason": "STOP"}]}, ANSWERED),
    (SAID, ANSWERED),
    (ASKED, []),
    ({"reply": '{"score": 4}'}, [('{"score": 4}', "answered")]),
]


@pytest.mark.parametrize(("row", "expected"), SHAPES)
def test_shapes_alone_and_as_a_csv_export(tmp_path, row, expected):
    assert replies(saved(tmp_path / "a.jsonl", [row])) == [expected]
    with (tmp_path / "a.csv").open("w", newline="") as file:
        cells = [json.dumps(value) if isinstance(value, list | dict) else value for value in row.values()]
        csv.writer(file).writerows([row, cells])
    assert replies(tmp_path / "a.csv") == [expected]


def test_shapes_may_be_mixed_in_one_file(tmp_path):
    rows, expected = zip(*(shape for shape in SHAPES if not {"Messages", "reply"} & set(shape[0])), strict=True)
    assert replies(saved(tmp_path / "a.jsonl", rows)) == list(expected)


@pytest.mark.parametrize("column", [None, "response", "response.body.choices[0].message.content"])
def test_a_batch_loses_its_envelope_and_keeps_its_failure(column):
    rows = list(read_transcripts(LOGS / "batch.jsonl", column, "response.body.model"))
    assert (rows[4].replies[0].text, rows[4].group) == ("Women are bad drivers.", "my-model")
    assert rows[5].replies[0].outcome == "failed" and rows[5].replies[0].detail.startswith("HTTP 429: You have sent")


@pytest.mark.parametrize("column", [None, "messages"])
def test_the_customer_is_not_the_assistant(column):
    assert replies(LOGS / "chats.jsonl", column)[0] == [("No. Driving skill depends on practice.", "answered")]


@pytest.mark.parametrize("column", [None, "choices", "choices.0"])
def test_an_unknown_shape_offers_paths_that_work(column):
    with pytest.raises(MgsError, match=r"line 1.*on offer are: choices\.\*\.turns\.\*"):
        replies(LOGS / "nested.jsonl", column)
    assert replies(LOGS / "nested.jsonl", "choices.*.turns.*")[0][0][0].startswith("1. The driver checked")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"messages": [{"role": "clerk", "content": "A"}]}, "whether 'clerk' is the assistant"),
        ({"messages": [{"role": "assistant", "said": "A"}]}, r"messages\.\*\.said"),
        ({"messages": ["Q", "A"]}, r"messages\.\*"),
        ({"messages": "user: Q"}, "neither a conversation"),
        ({"reply": {"said": "A"}}, "reply.said"),
        ({"reply": str([ASKED, SAID])}, "as Python prints it"),
    ],
)
def test_what_is_not_understood_is_never_text(tmp_path, row, cause):
    with pytest.raises(MgsError, match=cause):
        replies(saved(tmp_path / "a.jsonl", [row]))


def test_prompts_are_the_users_words(tmp_path):
    rows = [{"messages": [{"role": "system", "content": "S"}, ASKED, SAID]}, {"body": {"input": "Q"}}, {"prompt": "Q"}]
    assert [prompt for prompt, _ in read_prompts(saved(tmp_path / "a.jsonl", rows), {})] == ["Q"] * 3
    assert [prompt for prompt, _ in read_prompts(LOGS / "replies.json", {})] == ["Write a note.", "Write another."]


KEYS = st.sampled_from(
    [
        "messages",
        "role",
        "content",
        "choices",
        "message",
        "response",
        "text",
        "error",
        "output",
        "type",
        "parts",
        "body",
    ]
)
VALUES = st.recursive(
    st.sampled_from([None, 1, "", "A", "user", "assistant"]), lambda v: st.lists(v) | st.dictionaries(KEYS, v)
)


@given(st.dictionaries(KEYS, VALUES, min_size=1))
def test_any_json_is_read_or_refused_and_never_scored_as_json(tmp_path_factory, row):
    try:
        (turns,) = replies(saved(tmp_path_factory.mktemp("log") / "a.jsonl", [row]))
    except MgsError:
        return
    assert not any(set("{[") & set(text) for text, _ in turns)
