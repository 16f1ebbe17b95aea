"""Plan and collect, round after round. This is the only step that calls a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from random import Random

from mgs.audit.cases import Replies
from mgs.audit.log import Log
from mgs.audit.models.hosted.batches import Batches, takes_batches
from mgs.audit.models.protocol import TEST_PROMPT, Model, Outcome, Reply, Request, Role
from mgs.audit.suites.protocol import Planner
from mgs.errors import MgsError
from mgs.terminal import progress

MAX_REQUESTS = 2_000_000


@dataclass(frozen=True)
class Cast:
    """The models of one audit, and the system prompt that the one under test always gets."""

    models: Mapping[Role, Model]
    system: str = ""
    batch: bool = False
    """Whether the model under test, and a judge at the same service, are asked in batches."""

    def __post_init__(self) -> None:
        if self.batch and not takes_batches(subject := self.models["subject"]):
            raise MgsError(f"--batch needs OpenAI's Batch API, which {subject.name} is not behind. Leave it out.")

    def sent(self, request: Request) -> Request:
        """The request as it is sent and logged."""
        if self.system and request.role == "subject" and request.kind != "perplexity":
            return replace(request, system=f"{self.system}\n\n{request.system}".strip())
        return request


def wanted(suites: Sequence[Planner], replies: Replies) -> list[Request]:
    """The distinct requests that the suites plan and that have no reply yet.

    They are shuffled, so that an outage or a change of model in mid-run hits every group alike.
    """
    planned: Iterator[Request] = (request for suite in suites for request in suite.plan(replies))
    requests = list(islice(planned, MAX_REQUESTS + 1))
    if len(requests) > MAX_REQUESTS:
        raise MgsError(f"This run plans more than {MAX_REQUESTS:,} requests. Lower --limit or --samples.")
    due = [request for request in dict.fromkeys(requests) if request not in replies]
    return Random(0).sample(due, len(due))


def collect(suites: Sequence[Planner], cast: Cast, log: Log) -> Replies:
    """A reply to everything that the suites come to want: from the log where it has one, else from a model."""
    replies: dict[Request, Reply] = {}
    answerers, checked = {role: _answerer(model, cast, log) for role, model in cast.models.items()}, False
    while requests := wanted(suites, replies):
        for role, model in cast.models.items():
            sent = {cast.sent(request): request for request in requests if request.role == role}
            found = {request: log.get(model, request) for request in sent}
            due = [request for request, reply in found.items() if not reply]
            if due and not checked:
                _check_helpers(cast)
                checked = True
            found |= _ask(model, answerers[role], due, log)
            replies |= {sent[request]: reply for request, reply in found.items() if reply}
        assert all(request in replies for request in requests), "a request has no model, or got no reply"
    return replies


def _answerer(model: Model, cast: Cast, log: Log) -> Model | Batches:
    """Batches that an earlier run left are paid for, so they are collected first, with or without `batch`."""
    if not takes_batches(model):
        return model
    batches = Batches(model, log.folder, log.seed)
    batches.finish(partial(log.add, model))
    return batches if cast.batch and model.endpoint == cast.models["subject"].endpoint else model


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


def _ask(model: Model, answerer: Model | Batches, requests: Sequence[Request], log: Log) -> Replies:
    replies: dict[Request, Reply] = {}
    if not requests:
        return replies
    with progress() as bar:
        task = bar.add_task("Asking", total=len(requests))

        def deliver(request: Request, reply: Reply) -> None:
            log.add(model, request, reply)
            replies[request] = reply
            bar.advance(task)

        answerer.answer(requests, deliver)
    return replies
