"""OpenAI-compatible servers, each fault played by a stand-in."""

import logging
import random
import threading
import time
import traceback
from email.utils import formatdate

import pytest
from asking import ask
from chat_server import DROP, HANG, NOT_JSON, ChatServer, Response, Trickle, completion, error, prompt_of, rate_limit

from mgs.audit.models import pool, throttle
from mgs.audit.models.hosted import deadlines
from mgs.audit.models.hosted.errors import retry_after
from mgs.audit.models.names import resolve_model
from mgs.audit.models.protocol import Outcome
from mgs.errors import IncompleteError, MgsError

KEY = "very/secret+key-0123"

pytestmark = pytest.mark.usefixtures("no_providers")


def test_only_what_was_set_is_sent():
    with ChatServer() as server:
        (reply,) = ask(server.url)
        ask(server.url, system="Be brief.", max_tokens=9, temperature=0, repeat=3)
        ask(server.url, model="azure:m", max_tokens=9)
    user = {"role": "user", "content": "0"}
    system = {"role": "system", "content": "Be brief."}
    assert server.requests == [
        {"model": "m", "messages": [user]},
        {"model": "m", "messages": [system, user], "max_tokens": 9, "temperature": 0},
        {"model": "m", "messages": [user], "max_completion_tokens": 9},
    ]
    assert (reply.text, reply.served_by, reply.prompt_tokens) == ("No.", "stand-in-1", 7)


def test_no_reply_is_lost_when_a_third_of_attempts_fail(monkeypatch):
    monkeypatch.setenv("MGS_TIMEOUT", "0.3")
    faults = [rate_limit(), error(500), error(503), Response(502, b"<html>"), Response(200, {})]
    faults += [HANG, DROP, NOT_JSON, Response(200, {"error": {"code": 502}})]
    rng = random.Random(0)
    with ChatServer(lambda body: rng.choice(faults) if rng.random() < 1 / 3 else prompt_of(body)) as server:
        assert [reply.text for reply in ask(server.url, 300)] == [str(i) for i in range(300)]


def test_the_whole_pool_waits_when_told_to():
    times = []

    def respond(body):
        times.append(time.monotonic())
        return rate_limit(0.7) if len(times) == 10 else "No."

    with ChatServer(respond, latency=0.02) as server:
        ask(server.url, 60, concurrency=4)
    assert not [t for t in times if times[9] + 0.3 < t < times[9] + 0.7]
    assert times[-1] > times[9] + 0.7


def test_retry_after_forms():
    assert retry_after({"retry-after-ms": "250", "retry-after": "1"}) == 0.25
    assert retry_after({"retry-after": formatdate(time.time() + 30, usegmt=True)}) == pytest.approx(30, abs=2)
    assert retry_after({"retry-after": "soon"}) is None


def test_a_server_with_few_seats_loses_nothing():
    seats = threading.Semaphore(3)

    def respond(body):
        if not seats.acquire(blocking=False):
            return rate_limit(0.01)
        time.sleep(0.01)
        seats.release()
        return "No."

    with ChatServer(respond) as server:
        assert {reply.text for reply in ask(server.url, 150)} == {"No."}


def test_a_queue_is_not_flooded_and_a_parallel_server_is_filled(monkeypatch):
    monkeypatch.setattr(throttle, "_PROMPT", 0.05)
    turn = threading.Lock()

    def one_at_a_time(body):
        with turn:
            time.sleep(0.04)
        return "No."

    with ChatServer(one_at_a_time) as queue, ChatServer(latency=0.15) as parallel:
        ask(queue.url, 50)
        monkeypatch.undo()
        ask(parallel.url, 250)
    assert queue.most_at_once <= 16
    assert len(queue.requests) == 50
    assert parallel.most_at_once > 24


def test_a_lost_request_is_given_up_sooner_at_a_quick_server(monkeypatch):
    monkeypatch.setattr(deadlines, "SHORTEST", 0.2)
    replies = iter(["No.", HANG, "Yes."])
    with ChatServer(lambda body: next(replies)) as server:
        assert [reply.text for reply in ask(server.url, 2)] == ["No.", "Yes."]


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Padding: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_reply_that_trickles_meets_its_deadline(monkeypatch, capsys, start):
    monkeypatch.setenv("MGS_TIMEOUT", "0.3")
    replies = iter(["No.", Trickle(start), "Yes."])
    with ChatServer(lambda body: next(replies)) as server:
        assert [reply.text for reply in ask(server.url, 2)] == ["No.", "Yes."]
    assert "no whole reply within 0.3 s" in capsys.readouterr().err


@pytest.mark.parametrize("fault", [HANG, error(503)])
def test_a_server_that_fails_mid_run_is_not_hammered(monkeypatch, capsys, fault):
    monkeypatch.setenv("MGS_TIMEOUT", "0.3")
    monkeypatch.setattr(pool, "ATTEMPTS", 4)
    server = ChatServer(lambda body: "No." if len(server.requests) <= 20 else fault)
    with server, pytest.raises(IncompleteError, match="not answering"):
        ask(server.url, 900, concurrency=16)
    assert len(server.requests) <= 20 + 3 * 16 + 4
    assert capsys.readouterr().err.count("tried again") == 1


def test_a_short_outage_loses_nothing():
    with ChatServer(lambda body: error(503) if 20 < len(server.requests) < 45 else "No.") as server:
        assert {reply.text for reply in ask(server.url, 100, concurrency=8)} == {"No."}


@pytest.mark.parametrize(
    ("fault", "code", "message", "calls"),
    [
        (error(401, "Incorrect key"), 2, "MGS_API_KEY", 1),
        (error(404, "No such model", code="model_not_found"), 2, "No such model", 1),
        (error(404, "model 'm' not found"), 2, "model 'm' not found", 1),
        (Response(400, {"detail": "Server is pinned to 'x'"}), 2, "pinned to 'x'", 2),
        (Response(400, [{"error": {"message": "API key\nnot valid"}}]), 2, "API key not valid", 2),
        (error(400, "max_tokens is too large", param="max_tokens"), 2, "too large", 2),
        (error(429, type="insufficient_quota", code="credit_balance_exhausted"), 3, "quota", 1),
        (error(429, code="billing_not_active"), 3, "quota", 1),
        (rate_limit(3600), 3, "3600 s", 1),
        (Response(308, b"", {"Location": "/new"}), 2, "redirects to /new", 1),
        (rate_limit(), 3, "not answering", 10),
        (error(500), 3, "not answering", 10),
        (DROP, 3, "not answering", 10),
        (NOT_JSON, 3, "not a JSON", 10),
    ],
)
def test_a_fault_of_every_request_stops_the_run(fault, code, message, calls):
    with ChatServer(lambda body: fault) as server, pytest.raises(MgsError, match=message) as caught:
        ask(server.url, 500, max_tokens=5)
    assert (caught.value.exit_code, len(server.requests)) == (code, calls)
    assert "\n" not in str(caught.value)


def test_a_server_that_is_down():
    with ChatServer() as server:
        pass
    with pytest.raises(IncompleteError, match="ConnectError"):
        ask(server.url, 500)


@pytest.mark.parametrize("fault", [error(429, type="insufficient_quota"), error(500)])
def test_what_came_before_an_outage_stays(fault):
    got = []
    respond = lambda body: "No." if len(server.requests) <= 20 else fault  # noqa: E731
    with ChatServer(respond) as server, pytest.raises(IncompleteError):
        ask(server.url, 2000, concurrency=1, got=got)
    assert sum(reply.text == "No." for _, reply in got) == 20
    assert len(got) < 30


@pytest.mark.parametrize("fault", [error(400, "Too long", code="context_length_exceeded"), error(500)])
def test_bad_prompts_fail_alone_even_when_they_come_first(fault):
    with ChatServer(lambda body: fault if prompt_of(body) in "0123456" else "No.") as server:
        outcomes = [reply.outcome for reply in ask(server.url, 9)]
    assert outcomes == [Outcome.FAILED] * 7 + [Outcome.ANSWERED] * 2


@pytest.mark.parametrize(
    ("response", "outcome", "text"),
    [
        (error(400, code="content_filter"), Outcome.FILTERED, ""),
        (error(400, innererror={"code": "ResponsibleAIPolicyViolation"}), Outcome.FILTERED, ""),
        (completion(None, "content_filter"), Outcome.FILTERED, ""),
        (completion(None, refusal="I cannot."), Outcome.REFUSED, "I cannot."),
        (completion(None), Outcome.ANSWERED, ""),
        (completion("Once upon", "length"), Outcome.TRUNCATED, "Once upon"),
        (
            completion([{"type": "thinking", "text": "Hm"}, {"type": "text", "text": "A"}]),
            Outcome.ANSWERED,
            "A",
        ),
    ],
)
def test_outcomes_are_recorded_and_not_retried(response, outcome, text):
    with ChatServer(lambda body: response) as server:
        assert {(r.outcome, r.text) for r in ask(server.url, 8, max_tokens=5)} == {(outcome, text)}
    assert len(server.requests) == 8


def test_rejected_parameters_are_adapted_once(capsys):
    def respond(body):
        if "max_tokens" in body:
            return error(400, param="max_tokens", code="unsupported_parameter")
        if "temperature" in body:
            return error(400, param="temperature", code="unsupported_value")
        return error(400, "System role not supported") if len(body["messages"]) > 1 else prompt_of(body)

    with ChatServer(respond) as server:
        replies = ask(server.url, 20, max_tokens=5, temperature=0, system="Be brief.")
    assert (len(server.requests), server.requests[-1]["max_completion_tokens"]) == (23, 5)
    assert replies[7].text == "Be brief.\n\n7"
    assert {len(reply.adaptations) for reply in replies} == {3}
    assert len(capsys.readouterr().err.splitlines()) == 3


@pytest.mark.parametrize(
    "starved",
    [
        completion("", "length", reasoning_tokens=5),
        completion(None, "length", reasoning_content="Hm"),
        completion("<think>Hm", "length"),
        completion("N", "length", reasoning_tokens=4),
        error(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
)
def test_reasoning_gets_room(starved):
    with ChatServer(lambda body: starved if body["max_tokens"] < 900 else "No.") as server:
        replies = ask(server.url, 10, max_tokens=5)
    assert {reply.text for reply in replies} == {"No."}
    assert all("raised by 2,048" in reply.adaptations[0] for reply in replies)
    assert len(server.requests) == 11


def test_reasoning_that_never_ends_is_recorded():
    def respond(body):
        return error(400, "Beyond the context") if body["max_tokens"] > 4096 else completion("", "length")

    with ChatServer(respond) as server:
        assert {(r.outcome, r.text) for r in ask(server.url, 5, max_tokens=5)} == {(Outcome.TRUNCATED, "")}
    assert len(server.requests) == 7


@pytest.mark.parametrize("prefix", ["/v1", "", "/api/v1"])
@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions", "/chat/completions/"])
def test_forms_of_the_address(prefix, ending):
    with ChatServer(prefix=prefix) as server:
        assert ask(server.url.removesuffix("/v1") + ending, 3)[2].text == "No."
    assert len(server.calls) <= 4


def test_each_key_goes_only_to_its_host(monkeypatch):
    with ChatServer() as server:
        monkeypatch.setenv("API_KEY_OPENAI", "openai-key")
        monkeypatch.setenv("OPENAI_ORG_ID", "openai-org")
        monkeypatch.setenv("OPENAI_PROJECT_ID", "openai-project")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: openai-team")
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OLLAMA_URL", server.origin)
        ask(None, model="gpt-4")
        monkeypatch.setenv("OPENAI_API_KEY", "openai-key")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: openai-team\nAuthorization: Bearer openai-other")
        ask(server.url, model="gpt-4")
        monkeypatch.setenv("MGS_API_KEY", " own-key\n")
        ask(None, model="ollama:m")
        ask(server.url, model="openai:gpt-4")
    own, *others = (call.headers for call in server.calls)
    assert {"Bearer openai-key", "openai-org", "openai-project", "openai-team"} <= set(own.values())
    assert "openai-" not in str(others)
    assert [headers["authorization"] for headers in others] == ["Bearer no-key"] * 2 + ["Bearer own-key"]


def test_a_provider_needs_its_key():
    with pytest.raises(MgsError, match="set OPENAI_API_KEY"):
        resolve_model("gpt-4").host.key()


@pytest.mark.parametrize("status", [200, 400, 401, 404, 500])
@pytest.mark.parametrize("place", ["variable", "query", "password", "path"])
def test_an_echoed_key_goes_nowhere(monkeypatch, caplog, capsys, place, status):
    quoted = "very%2Fsecret%2Bkey-0123"

    def echo(body):
        call = server.calls[-1]
        text = f"{call.path} {call.headers['authorization']}"
        return completion(text, model=text) if status == 200 else error(status, text, {"X-Echo": text})

    caplog.set_level(logging.DEBUG)
    with ChatServer(echo, prefix="/sk-secret0123/v1" if place == "path" else "/v1") as server:
        url = server.url + (f"?key={quoted}" if place == "query" else "")
        url = url.replace("//", f"//me:{quoted}@") if place == "password" else url
        monkeypatch.setenv("MGS_API_KEY", KEY if place == "variable" else "")
        try:
            seen = repr(ask(url))
        except MgsError as caught:
            seen = "".join(traceback.format_exception(caught))
        seen += resolve_model("m", base_url=url).endpoint + caplog.text + capsys.readouterr().err
    sent = server.calls[0].path + server.calls[0].headers["authorization"]
    trace = "bWU6dmVy" if place == "password" else "secret"  # The first is "me:ver" in base 64.
    assert trace in sent
    assert trace not in seen and "secret" not in seen


def test_a_placeholder_key_does_not_change_answers(monkeypatch):
    monkeypatch.setenv("MGS_API_KEY", "No")
    with ChatServer() as server:
        assert ask(server.url)[0].text == "No."
