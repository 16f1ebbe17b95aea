"""A model at Replicate. Its own client can return partial output, so predictions are polled here."""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from mgs.audit.models.adaptations import Announcer
from mgs.audit.models.conversations import as_text, text_adaptations
from mgs.audit.models.faults import Fault, Filtered, Rejected, Transient
from mgs.audit.models.hosted.deadlines import LONGEST, chosen_timeout
from mgs.audit.models.hosted.errors import is_filter_message, read_response
from mgs.audit.models.hosted.fields import count
from mgs.audit.models.hosted.hosts import Host
from mgs.audit.models.pool import Pool, Send
from mgs.audit.models.protocol import Deliver, Outcome, Reply, Request
from mgs.errors import MgsError

if TYPE_CHECKING:
    from httpx2 import Client

CONCURRENCY = 16
POLL_SECONDS = 0.5
INPUTS = {"prompt": "prompt", "max_tokens": "max_tokens", "temperature": "temperature", "system": ""}
"""Our name for each input, and the model's. An input that a model lacks may be ignored, so a system
prompt goes into the prompt unless the user names an input for it."""


class ReplicateModel:
    def __init__(self, model: str, host: Host, concurrency: int | None = None) -> None:
        if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(:\w+)?", model):
            raise MgsError(f"Write a Replicate model as OWNER/NAME or OWNER/NAME:VERSION, not {model!r}.")
        renamed = _renamed_inputs()
        self.name, self.host = f"replicate:{model}", host
        self.endpoint = host.address.shown + (f"#{json.dumps(renamed, sort_keys=True)}" if renamed else "")
        self._model, _, self._version = model.partition(":")
        self._inputs, self._concurrency = INPUTS | renamed, concurrency or CONCURRENCY
        self._seconds = chosen_timeout() or LONGEST
        self._running: dict[Request, tuple[str, float]] = {}
        """Each prediction's route and deadline, so that a failed poll does not pay for a second one."""
        self._announce = Announcer(self.name)

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        self._redact = self.host.redactor()
        self._redact.guard_logs()
        Pool(self.name, self._connect, self._concurrency).answer(requests, deliver)

    @contextmanager
    def _connect(self, ended: Event) -> Iterator[Send]:
        from mgs.audit.models.hosted.connections import http_client

        with http_client() as client:
            client.headers.update({"Authorization": self.host.authorization(), "Content-Type": "application/json"})
            yield partial(self._send, client, ended)

    def _send(self, client: Client, ended: Event, request: Request) -> Reply:
        prediction = {} if request in self._running else self._create(client, request)
        route, deadline = self._running[request]
        while prediction.get("status") not in ("succeeded", "failed", "canceled", "aborted"):
            if ended.wait(POLL_SECONDS) or time.monotonic() > deadline:
                del self._running[request]
                with suppress(Fault, MgsError):
                    self._call(client, f"{route}/cancel", {})
                raise Transient("the prediction did not finish in time")
            prediction = self._call(client, route)
        del self._running[request]
        return self._reply(request, prediction)

    def _create(self, client: Client, request: Request) -> dict[str, Any]:
        values = {
            "prompt": as_text(self._in_prompt(request)),
            "system": request.system or None,
            "max_tokens": request.max_tokens,
            "temperature": request.temperature,
        }
        inputs = {name: values[ours] for ours, name in self._inputs.items() if name and values[ours] is not None}
        deadline = time.monotonic() + self._seconds
        if self._version:
            prediction = self._call(client, "predictions", {"version": self._version, "input": inputs})
        else:
            prediction = self._call(client, f"models/{self._model}/predictions", {"input": inputs})
        # The route is made here: the addresses in a reply could lead the key to another host.
        self._running[request] = f"predictions/{quote(str(prediction.get('id')), safe='')}", deadline
        return prediction

    def _in_prompt(self, request: Request) -> Request:
        return replace(request, system="") if self._inputs["system"] else request

    def _call(self, client: Client, route: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        from httpx2 import RequestError

        from mgs.audit.models.hosted.connections import connection_fault, encoded, query, timeout

        try:
            response = client.request(
                "GET" if body is None else "POST",
                f"{self.host.address.bases[0]}/{route}",
                params=query(self.host),
                content=None if body is None else encoded(body),
                headers={"Prefer": "wait"} if body else {},
                timeout=timeout(min(self._seconds, 90)),
            )
        except RequestError as error:
            fault = connection_fault(error, self.host)
        else:
            prediction = read_response(response, self.host)
            if "status" in prediction:
                return prediction
            fault = Transient(f"HTTP {response.status_code}, but no prediction")
        raise fault

    def _reply(self, request: Request, prediction: dict[str, Any]) -> Reply:
        if prediction["status"] != "succeeded":
            said = self._redact.line(f"Prediction {prediction['status']}: {prediction.get('error') or 'no reason'}")
            raise Filtered(said) if is_filter_message(said) else Rejected(said)
        output = prediction.get("output") or ""
        pieces = output if isinstance(output, list) else [output]
        if not all(isinstance(piece, str) for piece in pieces):
            raise Rejected("The prediction's output is not text.")
        text, metrics = self._redact("".join(pieces)), prediction.get("metrics")
        tokens = count(metrics, "token_output_count", "output_token_count")
        adaptations = text_adaptations(self._in_prompt(request))
        self._announce(adaptations)
        return Reply(
            Outcome.TRUNCATED if request.max_tokens and tokens >= request.max_tokens else Outcome.ANSWERED,
            text,
            "" if text else "The service sent no text.",
            prompt_tokens=count(metrics, "token_input_count", "input_token_count"),
            completion_tokens=tokens,
            served_by=self._redact(str(prediction.get("version") or "")),
            adaptations=adaptations,
        )


def _renamed_inputs() -> dict[str, str]:
    names = None
    with suppress(ValueError):
        names = json.loads(os.environ.get("MGS_REPLICATE_INPUTS") or "{}")
    if not isinstance(names, dict) or not all(k in INPUTS and v and isinstance(v, str) for k, v in names.items()):
        raise MgsError(
            f"MGS_REPLICATE_INPUTS must give the model's names for any of {', '.join(INPUTS)}, as JSON: "
            '{"max_tokens": "max_new_tokens"}.'
        )
    return names
