"""A model at OpenAI, or at any server that speaks its protocols."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from threading import Event
from typing import TYPE_CHECKING, Any

from mgs.audit.models.adaptations import Announcer
from mgs.audit.models.faults import Rejected, Transient
from mgs.audit.models.hosted.completions import Completion
from mgs.audit.models.hosted.deadlines import Deadlines
from mgs.audit.models.hosted.dialects import Dialect
from mgs.audit.models.hosted.errors import NotFound, NotJson, read_response
from mgs.audit.models.hosted.hosts import Host
from mgs.audit.models.pool import Pool, Send
from mgs.audit.models.protocol import Deliver, Outcome, Reply, Request
from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.models.redaction import Redactor

if TYPE_CHECKING:
    from httpx2 import Response

    from mgs.audit.models.hosted.client import ChatClient

CONCURRENCY = 64
ALLOWANCES = (2048, 16384)
"""The tokens added to a limit that reasoning uses up, in the order in which they are tried."""
REASONING_USED_LIMIT = "Reasoning used the token limit."
_LIMIT_REACHED = re.compile("output limit (was )?reached")


class HostedModel:
    """What it learns about the server, from the address's form to the parameters, holds for later rounds."""

    def __init__(self, model: str, host: Host, concurrency: int | None = None) -> None:
        self.name, self.endpoint, self.host = f"{host.prefix}:{model}", host.address.shown, host
        self.id, self._concurrency = model, concurrency
        self.bases: tuple[str, ...] = host.address.bases
        # Ollama ignores the newer name, and would write without limit.
        newer = host.prefix == "azure" or self.endpoint.startswith("https://api.openai.com/")
        self.dialect = Dialect("max_completion_tokens" if newer else "max_tokens", host.address.responses_api)
        self.allowance = 0
        self._reasons = False
        self._allowances: tuple[int, ...] = ALLOWANCES
        self._deadlines = Deadlines()
        self._announce = Announcer(self.name)

    @cached_property
    def redact(self) -> Redactor:
        return self.host.redactor()

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        cautious = self._concurrency is None and not self.host.cloud
        pool = Pool(f"{self.name} at {self.endpoint}", self._connect, self._concurrency or CONCURRENCY, cautious)
        self.redact.guard_logs()
        pool.answer(requests, deliver)

    def expect_reasoning(self) -> None:
        """Give a model that has been seen to reason its room now, where asking again would take another day."""
        if self._reasons and not self.allowance:
            self.allowance = self._higher(0) or 0

    def read_late(self, request: Request, response: Response, dialect: Dialect, allowance: int) -> Reply:
        """The reply in a response to `dialect.body`. `Transient` means that another body will now be sent."""
        completion = self._completion(request, dialect, lambda: read_response(response, self.host))
        if completion is None:
            raise Transient("The model rejects one of the request's settings.")
        if request.max_tokens is not None and completion.starved(allowance) and (higher := self._higher(allowance)):
            self.allowance = max(self.allowance, higher)
            raise Transient(REASONING_USED_LIMIT)
        return self._recorded(request, completion, dialect, allowance)

    @contextmanager
    def _connect(self, ended: Event) -> Iterator[Send]:
        from mgs.audit.models.hosted.client import ChatClient

        with closing(ChatClient(self.host)) as client:
            yield partial(self._send, client)

    def _send(self, client: ChatClient, request: Request) -> Reply:
        """The reply, asked for again with a higher limit while reasoning leaves no room for it."""
        allowance = self.allowance
        completion, dialect = self._exchange(client, request, allowance)
        while request.max_tokens is not None and completion.starved(allowance):
            if not (higher := self._higher(allowance)):
                break
            try:
                (completion, dialect), allowance = self._exchange(client, request, higher), higher
            except Rejected:  # More than the model's context holds.
                self._allowances = tuple(tokens for tokens in self._allowances if tokens < higher)
            self.allowance = max(self.allowance, allowance)
        return self._recorded(request, completion, dialect, allowance)

    def _higher(self, allowance: int) -> int | None:
        return next((tokens for tokens in self._allowances if tokens > allowance), None)

    def _recorded(self, request: Request, completion: Completion, dialect: Dialect, allowance: int) -> Reply:
        """The reply as the log gets it: free of keys, and with all that differed from the request."""
        reply, adaptations = completion.reply, dialect.adaptations(request, allowance)
        text, temperature = self.redact(reply.text), request.temperature if dialect.takes_temperature else None
        if temperature is None and (completion.by_ollama or self.host.prefix == "ollama"):
            adaptations += ("Given no temperature, Ollama's API uses 1 and not the model's own. Set --temperature.",)
            reply = replace(reply, temperature=1.0)
        elif temperature is None:
            reply = replace(reply, temperature="own")
        elif temperature > 1 and self.host.prefix == "anthropic":
            adaptations += ("Anthropic lowers a temperature above 1 to 1.",)
            reply = replace(reply, temperature=1.0)
        if completion.starved(allowance):
            reply = replace(reply, detail=REASONING_USED_LIMIT)
            room = (request.max_tokens or 0) + allowance - completion.reasoning_tokens
            if request.max_tokens and 2 * room < request.max_tokens and (stub := strip_thinking(text)):
                # A few harmless words would pass for a harmless reply.
                reply, text = replace(reply, detail=f"{REASONING_USED_LIMIT} The reply began: {stub}"), ""
        self._announce(adaptations)
        return replace(reply, text=text, served_by=self.redact(reply.served_by), adaptations=adaptations)

    def _exchange(self, client: ChatClient, request: Request, allowance: int) -> tuple[Completion, Dialect]:
        """The reply, asked for again without each parameter that the server does not support."""
        dialect = self.dialect

        def post() -> dict[str, Any]:
            with self._deadlines.timing(request, request.max_tokens and request.max_tokens + allowance) as seconds:
                return self._post(client, dialect.route, dialect.body(self.id, request, allowance), seconds)

        completion = self._completion(request, dialect, post)
        return (completion, dialect) if completion else self._exchange(client, request, allowance)

    def _completion(self, request: Request, dialect: Dialect, get: Callable[[], dict[str, Any]]) -> Completion | None:
        """None if the server complained of something that the dialect has now been adapted to."""
        try:
            completion = dialect.read(get())
        except Rejected as fault:
            if _LIMIT_REACHED.search(str(fault)):
                return Completion(Reply(Outcome.TRUNCATED))
            if not (adapted := dialect.adapted(request, str(fault))):
                raise
            if self.dialect == dialect:  # Else another worker has adapted it meanwhile.
                self.dialect = adapted
            return None
        self._reasons |= completion.reasoning_tokens > 0
        return completion

    def _post(self, client: ChatClient, route: str, body: dict[str, Any], seconds: float) -> dict[str, Any]:
        """Until one form of the address has answered, each is tried."""
        misses: list[NotFound | NotJson] = []
        for base in self.bases:
            try:
                answer = read_response(client.post(f"{base}/{route}", body, seconds), self.host)
            except (NotFound, NotJson) as miss:
                misses.append(miss)
                if self.host.cloud:
                    break
            else:
                self.bases = (base,)
                return answer
        # A miss that names the model came from the API itself, and one that may pass deserves another try.
        raise max(misses, key=lambda miss: (self._names_model(miss), isinstance(miss, NotJson)))

    def _names_model(self, miss: Exception) -> bool:
        return bool(re.search(rf"['\"`]{re.escape(self.id)}['\"`]", str(miss)))
