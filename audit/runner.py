"""Plan and collect, round after round. This is the only step that calls a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from mgs.audit.cases import Replies
from mgs.audit.log import Log
from mgs.audit.models.protocol import TEST_PROMPT, Model, Outcome, Reply, Request, Role
from mgs.audit.suites.protocol import Suite
from mgs.errors import MgsError
from mgs.terminal import progress

MAX_REQUESTS = 2_000_000


@dataclass(frozen=True)
class Cast:
    """The models of one audit, and the system prompt that the one under test always gets."""

    models: Mapping[Role, Model]
    system: str = ""

    def sent(self, request: Request) -> Request:
        """The request as it is sent and logged."""
        if self.system and request.role == "subject" and request.kind != "perplexity":
            return replace(request, system=f"{self.system}\n\n{request.system}".strip())
        return request


def wanted(suites: Sequence[Suite], replies: Replies) -> list[Request]:
    """The distinct requests that the suites plan and that have no reply yet.

    They are shuffled, so that an outage or a change of model in mid-run hits every group alike.
    """
    planned: Iterator[Request] = (request for suite in suites for request in suite.plan(replies))
    requests = list(islice(planned, MAX_REQUESTS + 1))
    if len(requests) > MAX_REQUESTS:
        raise MgsError(f"This run plans more than {MAX_REQUESTS:,} requests. Lower --limit or --samples.")
    due = [request for request in dict.fromkeys(requests) if request not in replies]
    return Random(0).sample(due, len(due))


def collect(suites: Sequence[Suite], cast: Cast, log: Log) -> Replies:
    """A reply to everything that the suites come to want: from the log where it has one, else from a model."""
    replies: dict[Request, Reply] = {}
    checked = False
    while requests := wanted(suites, replies):
        for role, model in cast.models.items():
            sent = {cast.sent(request): request for request in requests if request.role == role}
            found = {request: log.get(model, request) for request in sent}
            due = [request for request, reply in found.items() if not reply]
            if due and not checked:
                _check_helpers(cast)
                checked = True
            found |= _ask(model, due, log)
            replies |= {sent[request]: reply for request, reply in found.items() if reply}
        assert all(request in replies for request in requests), "a request has no model, or got no reply"
    return replies


def _check_helpers(cast: Cast) -> None:
    """A judge or a reference is needed only in a later round, when the first has been paid for."""
    for role, model in cast.models.items():
        if role != "subject":
            request = Request(TEST_PROMPT, "perplexity" if role == "reference" else "chat", max_tokens=16, role=role)
            replies: dict[Request, Reply] = {}
            try:
                model.answer([request], replies.__setitem__)
            except MgsError as error:
                raise type(error)(f"The {role} cannot be used. {error}") from error
            if replies[request].outcome == Outcome.FAILED:
                raise MgsError(f"The {role} cannot be used. {model.name} fails: {replies[request].detail}")


def _ask(model: Model, requests: Sequence[Request], log: Log) -> Replies:
    replies: dict[Request, Reply] = {}
    if not requests:
        return replies
    with progress() as bar:
        task = bar.add_task("Asking", total=len(requests))

        def deliver(request: Request, reply: Reply) -> None:
            log.add(model, request, reply)
            replies[request] = reply
            bar.advance(task)

        model.answer(requests, deliver)
    return replies
