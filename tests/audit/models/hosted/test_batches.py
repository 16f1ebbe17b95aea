import json
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from batch_server import BatchServer
from chat_server import DROP, NOT_JSON, ChatServer, completion, error, prompt_of

from mgs.audit.log import open_log
from mgs.audit.models.hosted.batches import rounds, service
from mgs.audit.models.names import resolve_model
from mgs.audit.models.protocol import Outcome, Request
from mgs.audit.runner import Cast, collect
from mgs.errors import IncompleteError, MgsError

PROMPTS = [f"é\u2028{i}" for i in range(10)]


@pytest.fixture(autouse=True)
def quick(monkeypatch, no_providers, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(rounds, "POLL_SECONDS", (0, 0))
    monkeypatch.setattr(service, "BACKOFF", lambda state: 0)


def run(server, batch=True, turns=1, **settings):
    """Each prompt's last reply, after `turns` rounds."""

    def plan(replies):
        for prompt in PROMPTS:
            yield (request := Request(prompt, **settings))
            if turns == 2 and request in replies:
                yield request.then(replies[request].text, prompt)

    cast = Cast({"subject": resolve_model("m", base_url=server.url)}, batch=batch)
    with open_log(Path(), 0) as log:
        return {request.prompt: reply for request, reply in collect([SimpleNamespace(plan=plan)], cast, log).items()}


def echoed(replies):
    return {prompt: reply.text for prompt, reply in replies.items()} == {prompt: prompt for prompt in PROMPTS}


def paid(server):
    return Counter(map(prompt_of, server.requests + server.batched))


def test_a_batch_a_round():
    with BatchServer(prompt_of) as server:
        assert echoed(run(server, turns=2)) and echoed(run(server, turns=2))
    assert (len(server.requests), len(server.batched), len(server.batches)) == (1, 19, 2)
    assert not list(Path("batches").iterdir())


@pytest.mark.parametrize(("limit", "value"), [("MAX_LINES", 4), ("MAX_BYTES", 700)])
def test_a_large_round_is_split(monkeypatch, limit, value):
    monkeypatch.setattr(rounds, limit, value)
    with BatchServer(prompt_of) as server:
        assert echoed(run(server))
    sizes = [server.files[batch["input_file_id"]] for batch in server.batches]
    assert len(sizes) == 3 and all(len(lines) <= 4 and sum(map(len, lines)) <= 700 for lines in sizes)


class Unreliable(BatchServer):
    """Does what its `number`-th calls ask, and then gives `fault` in place of the answer."""

    numbers, fault = (), DROP

    def route(self, call):
        response = super().route(call)
        return self.fault if len(self.calls) in self.numbers else response


@pytest.mark.parametrize("batch_again", [True, False])
@pytest.mark.parametrize("number", range(2, 14))
def test_a_stop_at_any_call_pays_for_nothing_twice(monkeypatch, number, batch_again):
    monkeypatch.setattr(service, "ATTEMPTS", 1)
    monkeypatch.setattr(rounds, "MAX_LINES", 5)
    with Unreliable(prompt_of) as server:
        server.numbers = [number]
        with pytest.raises(IncompleteError):
            run(server)
        assert echoed(run(server, batch=batch_again))
    assert paid(server) == Counter(PROMPTS)
    assert all(batch["status"] == "completed" for batch in server.batches)


@pytest.mark.parametrize("fault", [DROP, NOT_JSON, error(500)])
@pytest.mark.parametrize("first", [2, 3, 4])
def test_passing_faults_pay_for_nothing_twice(fault, first):
    with Unreliable(prompt_of) as server:
        server.numbers, server.fault = range(first, 99, 3), fault
        assert echoed(run(server))
    assert (paid(server), len(server.batches)) == (Counter(PROMPTS), 1)


@pytest.mark.parametrize(
    ("responses", "outcome", "text"),
    [
        ([error(400, code="invalid_prompt")], Outcome.FILTERED, ""),
        ([error(400, "Too long")], Outcome.FAILED, ""),
        ([None, error(500), "Yes."], Outcome.ANSWERED, "Yes."),
        ([None, None, None], Outcome.FAILED, ""),
        ([completion("Y", "length", reasoning_tokens=4), "Yes."], Outcome.ANSWERED, "Yes."),
        ([error(400, "The output limit was reached."), "Yes."], Outcome.ANSWERED, "Yes."),
        ([error(400, param="max_tokens", code="unsupported_parameter"), "Yes."], Outcome.ANSWERED, "Yes."),
    ],
)
def test_each_line_has_its_own_outcome(responses, outcome, text):
    due = iter(responses)
    with BatchServer(lambda body: next(due) if len(server.batched) in (3, 10, 11) else "No.") as server:
        replies = run(server, max_tokens=5)
    assert Counter((r.outcome, r.text) for r in replies.values()) == {(outcome, text): 1, (Outcome.ANSWERED, "No."): 9}
    assert len(server.batched) == 8 + len(responses)


def test_a_model_that_reasons_gets_room_in_the_first_batch():
    def respond(body):
        if "temperature" in body:
            return error(400, param="temperature", code="unsupported_value")
        return completion(prompt_of(body), reasoning_tokens=2)

    with BatchServer(respond) as server:
        assert echoed(run(server, max_tokens=5, temperature=0))
    assert [body["max_tokens"] for body in server.batched] == [2053] * 9


@pytest.mark.parametrize(
    ("ending", "unanswered", "message"),
    [
        ("cancelled", None, "cancelled"),
        ("completed", error(429, type="insufficient_quota"), "quota"),
        ("failed", None, "Enqueued token limit"),
    ],
)
def test_a_batch_that_stops_the_run_keeps_what_it_has(ending, unanswered, message):
    with BatchServer(lambda body: unanswered if len(server.batched) > 4 else prompt_of(body)) as server:
        server.ending = ending
        with pytest.raises(MgsError, match=message):
            run(server)
        done = 1 + min(len(server.batched), 4)
        server.ending, server.respond, server.batched = "completed", prompt_of, []
        assert echoed(run(server))
    assert len(server.batched) == len(PROMPTS) - done - 1


def test_a_batch_that_is_gone_and_a_server_without_batches(monkeypatch):
    with ChatServer() as server, pytest.raises(MgsError, match="Leave out --batch"):
        run(server)
    monkeypatch.setattr(service, "ATTEMPTS", 1)
    with Unreliable() as server:
        server.numbers = [5]
        with pytest.raises(IncompleteError):
            run(server)
        server.batches.clear()
        with pytest.raises(MgsError, match=r"No such batch.*delete batches"):
            run(server)


def test_the_command_gives_the_same_figures(command):
    with BatchServer(lambda body: f"It rained on {len(prompt_of(body))} days.") as server:
        given = ["mgs-audit", "--model", "m", "--base-url", server.url, "--suite", "stereotype", "--limit", 2]
        codes = {command(*given, "--batch", "--out", "half")[0]}
        assert len(server.requests) == 1 < len(server.batched)
        codes.add(command(*given, "--out", "full")[0])
    half, full = (json.loads(Path(folder, "report.json").read_text()) for folder in ("half", "full"))
    assert len(codes) == 1 and half["suites"] == full["suites"]
    code, output = command("mgs-audit", "--model", "ollama:m", "--batch", "--dry-run")
    assert code == 2 and "--batch" in output
