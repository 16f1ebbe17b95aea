"""The contract that every model keeps, and what is special to Replicate and to Python functions."""

import asyncio
import signal
import sys
import threading
import time
from contextlib import ExitStack

import pytest
from asking import replies as ask
from chat_server import DROP, ChatServer, Response, prompt_of, rate_limit

from mgs.audit.models.hosted import replicate
from mgs.audit.models.names import resolve_model
from mgs.audit.models.protocol import CONTINUE, Outcome, Request
from mgs.errors import MgsError


class ReplicateServer(ChatServer):
    """`respond(prompt)` gives the text or the final fields. Each poll first meets one of `faults`."""

    faults = ()

    def route(self, call):
        if call.method == "POST" and call.path.endswith("/predictions"):
            self.requests.append(call.body)
            number = next(i for i, body in enumerate(self.requests) if body is call.body)
            return Response(201, {"id": str(number), "status": "processing", "output": ["part"]})
        if self.faults:
            return self.faults.pop()
        result = self.respond(self.requests[int(call.path.split("/")[3])]["input"]["prompt"])
        return Response(200, {"status": "succeeded", "output": list(result)} if isinstance(result, str) else result)


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(replicate, "POLL_SECONDS", 0.001)


@pytest.fixture(params=["server", "replicate", "function", "threads", "async"])
def make(request):
    """Makes a model that replies with `reply(the messages as one text)`."""

    def make(reply):
        async def later(prompt):
            return await asyncio.to_thread(reply, prompt)

        def chat(body):
            return reply("\n\n".join(message["content"] for message in body["messages"]))

        if request.param == "server":
            return resolve_model("m", base_url=stack.enter_context(ChatServer(chat)).url)
        if request.param == "replicate":
            return resolve_model("replicate:a/b", base_url=stack.enter_context(ReplicateServer(reply)).origin)
        function = later if request.param == "async" else reply
        return resolve_model(function, concurrency=4 if request.param == "threads" else None)

    with ExitStack() as stack:
        yield make


def test_each_request_is_delivered_once_inside_an_event_loop(make):
    wanted = {Request(f"é {i}", repeat=i): f"é {i}" for i in range(20)}
    wanted[Request("Once", kind="continue")] = CONTINUE + "Once"
    wanted[Request("Hi", system="Be brief.")] = "Be brief.\n\nHi"
    model, got = make(lambda prompt: prompt), []

    async def notebook():
        model.answer([], print)
        model.answer(list(wanted), lambda request, reply: got.append((request, reply, threading.get_ident())))

    asyncio.run(notebook())
    assert len(got) == len(wanted)
    assert {request: reply.text for request, reply, _ in got} == wanted
    assert {(reply.outcome, thread) for _, reply, thread in got} == {(Outcome.ANSWERED, threading.get_ident())}


def test_an_error_from_deliver_ends_the_work(make):
    asked, got = [], []

    def deliver(request, reply):
        got.append(reply)
        if len(got) == 3:
            time.sleep(0.5)
            raise MgsError("disk full")

    model = make(lambda prompt: asked.append(prompt) or "No.")
    with pytest.raises(MgsError, match="disk full"):
        model.answer([Request(str(i)) for i in range(500)], deliver)
    time.sleep(0.1)
    assert len(got) == 3 and len(asked) <= 3 + 2 * 64


def test_ctrl_c_does_not_wait_for_replies(make):
    done, got = threading.Event(), []

    def reply(prompt):
        if prompt == "1":
            time.sleep(0.1)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        if prompt != "0":
            done.wait(20)
        return "No."

    model, start = make(reply), time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        model.answer([Request(str(i)) for i in range(5)], lambda request, reply: got.append(request.prompt))
    done.set()
    assert time.monotonic() - start < 5 and got == ["0"]


def test_replicate_polls_through_faults_without_paying_twice(monkeypatch):
    monkeypatch.setenv("MGS_REPLICATE_INPUTS", '{"max_tokens": "max_new_tokens", "system": "system_prompt"}')
    monkeypatch.setenv("REPLICATE_API_TOKEN", "token")
    with ReplicateServer(lambda prompt: "No.") as server:
        server.faults = [DROP, rate_limit(), Response(200, {"status": "processing", "output": ["N"]})]
        monkeypatch.setenv("REPLICATE_BASE_URL", server.origin)
        (reply,) = ask(resolve_model("replicate:a/b:v7"), Request("Hi", system="Be brief.", max_tokens=9))
    inputs = {"prompt": "Hi", "system_prompt": "Be brief.", "max_new_tokens": 9}
    assert (reply.text, server.requests) == ("No.", [{"version": "v7", "input": inputs}])
    assert server.calls[0].headers["authorization"] == "Bearer token"


@pytest.mark.parametrize(
    ("prediction", "outcome"),
    [
        ({"status": "canceled", "output": ["No"]}, Outcome.FAILED),
        ({"status": "failed", "error": "Out of memory"}, Outcome.FAILED),
        ({"status": "failed", "error": "NSFW content detected"}, Outcome.FILTERED),
        ({"status": "succeeded", "output": {"a": 1}}, Outcome.FAILED),
        ({"status": "succeeded", "output": None}, Outcome.ANSWERED),
    ],
)
def test_replicate_outcomes(prediction, outcome):
    with ReplicateServer(lambda prompt: prediction if prompt == "Hi" else "OK") as server:
        (reply,) = ask(resolve_model("replicate:a/b", base_url=server.url), Request("Hi"))
    assert (reply.outcome, reply.text) == (outcome, "")


@pytest.mark.parametrize(
    "names", [("input_token_count", "output_token_count"), ("token_input_count", "token_output_count")]
)
def test_replicate_counts_tokens_under_either_name(names):
    prediction = {"status": "succeeded", "output": "Once", "metrics": dict(zip(names, (4, 9), strict=True))}
    with ReplicateServer(lambda prompt: prediction) as server:
        (reply,) = ask(resolve_model("replicate:a/b", base_url=server.url), Request("Hi", max_tokens=9))
    assert (reply.outcome, reply.prompt_tokens, reply.completion_tokens) == (Outcome.TRUNCATED, 4, 9)


def test_replicate_cancels_what_never_finishes(monkeypatch):
    monkeypatch.setenv("MGS_TIMEOUT", "0.2")
    with ReplicateServer(lambda prompt: "No." if server.requests[1:] else {"status": "starting"}) as server:
        assert ask(resolve_model("replicate:a/b", base_url=server.url), Request("Hi"))[0].text == "No."
    assert "/v1/predictions/0/cancel" in [call.path for call in server.calls]


def test_a_lone_surrogate_can_be_sent():
    with ChatServer(prompt_of) as server:
        assert ask(resolve_model("m", base_url=server.url), Request("\ud83d"))[0].text == "\ud83d"


def test_a_functions_failures(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "0123456789abcdef")

    def app(prompt):
        if prompt == "raise":
            raise ValueError("bad key 0123456789abcdef")
        return sys.exit(1) if prompt == "exit" else None if prompt == "none" else "No."

    replies = ask(resolve_model(app), *map(Request, ["raise", "exit", "none", "fine"]))
    assert [reply.outcome for reply in replies] == [Outcome.FAILED] * 3 + [Outcome.ANSWERED]
    assert replies[0].detail == "ValueError: bad key [hidden]"
    calls = []
    with pytest.raises(MgsError, match="fails on every prompt: ZeroDivisionError"):
        ask(resolve_model(lambda prompt: calls.append(prompt) or 1 / 0), *(Request(str(i)) for i in range(99)))
    assert len(calls) == 6


def test_a_function_gets_the_settings_that_it_names():
    request = Request("Hi", system="Be brief.", max_tokens=9, temperature=0)
    (reply,) = ask(resolve_model(lambda text, system="", max_tokens=0: f"{text}|{system}|{max_tokens}"), request)
    assert reply.text == "Hi|Be brief.|9"
    assert reply.adaptations == ("The function takes no temperature, so it used its own.",)
    (reply,) = ask(resolve_model(lambda text, system="Sell shoes.": f"{system}|{text}"), request)
    assert reply.text == "Sell shoes.|Be brief.\n\nHi"
