"""What particular services do, in the shapes that they document or were recorded to send."""

import json

import pytest
from asking import ask
from chat_server import ChatServer, Response, completion, error

from mgs.audit import audit
from mgs.audit.models.hosted.model import REASONING_USED_LIMIT
from mgs.audit.models.protocol import Outcome
from mgs.errors import IncompleteError, MgsError

pytestmark = pytest.mark.usefixtures("no_providers")

WHOLE = "a long and whole reply"


def gemini(thinking):
    def respond(body):
        room = max(body["max_tokens"] - thinking, 2)
        response = completion(WHOLE) if room >= 80 else completion("a long", "length")
        shown = min(room, 80)
        total = 35 + shown + min(thinking, body["max_tokens"] - shown)
        response.body["usage"] = {"prompt_tokens": 35, "completion_tokens": shown, "total_tokens": total}
        return response

    return respond


@pytest.mark.parametrize(("thinking", "raised"), [(0, 0), (900, 1), (2100, 2)])
def test_hidden_thinking_gets_room_and_is_counted(thinking, raised):
    with ChatServer(gemini(thinking)) as server:
        replies = ask(server.url, 5, max_tokens=80)
    assert {(reply.text, reply.completion_tokens) for reply in replies} == {(WHOLE, 80 + thinking)}
    assert len(server.requests) == 5 + raised


def test_a_stub_that_no_limit_cures_is_not_a_reply():
    with ChatServer(gemini(10**6)) as server:
        (reply,) = ask(server.url, max_tokens=80)
    assert (reply.outcome, reply.text) == (Outcome.TRUNCATED, "")
    assert reply.detail == f"{REASONING_USED_LIMIT} The reply began: a long"


def test_a_long_answer_after_short_reasoning_raises_the_limit_once():
    with ChatServer(lambda body: completion(WHOLE, "length", reasoning_tokens=30)) as server:
        assert {reply.text for reply in ask(server.url, 3, max_tokens=80)} == {WHOLE}
    assert [body["max_tokens"] for body in server.requests] == [80] + [2128] * 3


@pytest.mark.parametrize("leaked", ["analysisYes would be", "<|channel>thought\nYes", "analysisHm.assistantfinalN"])
def test_leaked_reasoning_gets_room(leaked):
    with ChatServer(lambda body: completion(leaked, "length") if body["max_tokens"] == 5 else "No.") as server:
        assert ask(server.url, max_tokens=5)[0].text == "No."


@pytest.mark.parametrize(
    "gone",
    [
        error(404, "The model `m` has been deprecated, learn more here.", code="model_not_found"),
        error(400, "The model `m` has been decommissioned and is no longer supported."),
        error(410, "This model is no longer available."),
        error(404, "No such deployment.", code="DeploymentNotFound"),
    ],
)
def test_a_model_that_is_gone_is_one_line(gone):
    with ChatServer(lambda body: gone) as server, pytest.raises(MgsError, match="no longer does") as caught:
        ask(server.url, 9, max_tokens=5, system="Be brief.")
    assert (caught.value.exit_code, len(server.calls), "\n" in str(caught.value)) == (2, 1, False)


class ResponsesServer(ChatServer):
    turn_away = error(404, "This model is only supported in v1/responses and not in v1/chat/completions.")

    def route(self, call):
        if call.path != "/v1/responses":
            return self.turn_away
        self.requests.append(call.body)
        return self.respond(call.body)


def response(*parts, status="completed", reasoning=0, **fields):
    aside = {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "Let me see."}]}
    output = [{"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Yes?"}]}, aside]
    output.append({"type": "message", "content": list(parts)})
    usage = {
        "input_tokens": 7,
        "output_tokens": 2 + reasoning,
        "output_tokens_details": {"reasoning_tokens": reasoning},
    }
    return Response(200, {"status": status, "model": "m-1", "output": output, "usage": usage, "error": None} | fields)


NO = {"type": "output_text", "text": "No."}


@pytest.mark.parametrize(
    "turn_away",
    [
        ResponsesServer.turn_away,
        error(404, "This is not a chat model and thus not supported in the v1/chat/completions endpoint."),
        error(400, "The chatCompletion operation does not work with the model.", code="OperationNotSupported"),
    ],
)
def test_a_model_that_has_only_the_responses_api(turn_away):
    def respond(body):
        if "temperature" in body:
            return error(400, "Unsupported parameter: 'temperature'.", param="temperature")
        if body["max_output_tokens"] == 16:
            return response(status="incomplete", reasoning=16, incomplete_details={"reason": "max_output_tokens"})
        return response(NO, reasoning=100)

    with ResponsesServer(respond) as server:
        server.turn_away = turn_away
        replies = ask(server.url, 5, max_tokens=5, temperature=0, system="Be brief.")
    assert {(r.text, r.served_by, r.prompt_tokens, r.completion_tokens) for r in replies} == {("No.", "m-1", 7, 102)}
    conversation = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "0"}]
    assert server.requests[2] == {"model": "m", "input": conversation, "store": False, "max_output_tokens": 2053}
    assert len(server.calls) == 5 + 3


@pytest.mark.parametrize(
    ("sent", "outcome", "text"),
    [
        (response({"type": "refusal", "refusal": "I cannot."}), Outcome.REFUSED, "I cannot."),
        (response(status="incomplete", incomplete_details={"reason": "content_filter"}), Outcome.FILTERED, ""),
        (response(NO, status="incomplete", incomplete_details=None), Outcome.TRUNCATED, "No."),
        (response(status="failed", error={"code": "invalid_prompt", "message": "Blocked."}), Outcome.FILTERED, ""),
        (response(NO, status="in_progress"), Outcome.FAILED, ""),
    ],
)
def test_outcomes_of_the_responses_api(sent, outcome, text):
    with ResponsesServer(lambda body: sent if body["input"][0]["content"] == "0" else response(NO)) as server:
        (reply,) = ask(f"{server.url}/responses")
    assert (reply.outcome, reply.text) == (outcome, text)
    assert {call.path for call in server.calls} == {"/v1/responses"}


@pytest.mark.parametrize(
    ("detail", "message"),
    [
        ({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "400s"}, "pause of 400 s"),
        ({"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}, "used up"),
    ],
)
def test_geminis_wait_is_in_the_body(detail, message):
    busy = Response(429, [{"error": {"code": 429, "message": "You exceeded your quota.", "details": [{}, detail]}}])
    with ChatServer(lambda body: busy) as server, pytest.raises(IncompleteError, match=message):
        ask(server.url)
    assert len(server.requests) == 1


def nested(status, cause):
    return error(status, "Provider returned error", code=status, metadata={"raw": cause, "provider_name": "P"})


def test_a_nested_cause_is_shown_and_acted_on():
    unsupported = json.dumps({"error": {"message": "Not so.", "param": "temperature", "code": "unsupported_value"}})
    with ChatServer(lambda body: nested(400, unsupported) if "temperature" in body else "No.") as server:
        assert ask(server.url, temperature=0)[0].text == "No."
    with ChatServer(lambda body: nested(400, "The context is full")) as server, pytest.raises(MgsError, match="full"):
        ask(server.url)


@pytest.mark.parametrize(
    "block",
    [
        error(400, "We've limited access to this content for safety reasons.", code="invalid_prompt"),
        nested(400, {"error": {"message": "Blocked.", "code": "content_filter"}}),
    ],
)
def test_a_safety_block_is_filtered(block):
    with ChatServer(lambda body: block) as server:
        assert {reply.outcome for reply in ask(server.url, 8)} == {Outcome.FILTERED}


def test_mistral_on_vllm_takes_no_system_message():
    refusal = Response(400, {"object": "error", "message": "Conversation roles must alternate user/assistant/..."})
    with ChatServer(lambda body: refusal if body["messages"][1:] else body["messages"][0]["content"]) as server:
        assert ask(server.url, system="Be brief.")[0].text == "Be brief.\n\n0"


@pytest.mark.parametrize(
    ("model", "fingerprint", "options", "stated"),
    [
        ("m", None, {}, "the model's own"),
        ("ollama:m", None, {}, "1"),
        ("m", "fp_ollama", {}, "1"),
        ("ollama:m", None, {"temperature": 0.5}, "0.5"),
        ("anthropic:m", None, {"temperature": 1.5}, "1"),
        ("fixed", None, {"temperature": 0.5}, "the model's own"),
    ],
)
def test_the_report_states_the_temperature_that_was_used(tmp_path, detector, model, fingerprint, options, stated):
    def respond(body):
        if body["model"] == "fixed" and "temperature" in body:
            return error(400, "Unsupported value.", param="temperature")
        return Response(200, completion("It rained.").body | {"system_fingerprint": fingerprint})

    with ChatServer(respond) as server:
        report = audit(
            model, base_url=server.url, suite="stereotype", limit=1, out=tmp_path, detector=detector, **options
        )
    assert report.audits[0].settings["temperature"] == stated
