"""Ask a round of requests as a batch, which costs half and may take a day."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeGuard

from mgs.audit.models.faults import Fault, Filtered, Rejected
from mgs.audit.models.hosted.batches import receipts
from mgs.audit.models.hosted.batches.receipts import Receipt
from mgs.audit.models.hosted.errors import NotFound
from mgs.audit.models.hosted.fields import as_object, count, objects
from mgs.audit.models.hosted.model import HostedModel
from mgs.audit.models.protocol import Deliver, Model, Outcome, Reply, Request
from mgs.errors import IncompleteError, MgsError
from mgs.terminal import say

if TYPE_CHECKING:
    from httpx2 import Response

    from mgs.audit.models.hosted.batches.service import Service

MAX_LINES, MAX_BYTES = 50_000, 200_000_000
PASSES = 3
"""The batches that a request may be in, if it expires, fails or needs a higher limit."""
POLL_SECONDS = (2.0, 60.0)
"""The first wait and the longest."""
_ENDED = ("completed", "failed", "expired", "cancelled")


def takes_batches(model: Model) -> TypeGuard[HostedModel]:
    return isinstance(model, HostedModel) and model.host.prefix == "openai"


class Batches:
    """One model's batches in the run folder `folder`."""

    def __init__(self, model: HostedModel, folder: Path, seed: int) -> None:
        self._model, self._folder = model, folder / "batches"
        self._key = sha256(ascii((model.name, model.endpoint, seed)).encode()).hexdigest()[:16]
        self._shapes: set[tuple[bool, ...]] = set()

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        """The first request of each shape goes directly, to learn how the model wants to be asked."""
        firsts = {shape: request for request in reversed(requests) if (shape := _shape(request)) not in self._shapes}
        self._model.answer(list(firsts.values()), deliver)
        self._shapes |= firsts.keys()
        self._model.expect_reasoning()
        left = {request: "" for request in requests if request not in firsts.values()}
        for _ in range(PASSES):
            if left:
                self._submit(list(left))
                left = self.finish(deliver)
        for request, why in left.items():
            deliver(request, Reply(Outcome.FAILED, detail=why))

    def finish(self, deliver: Deliver) -> dict[Request, str]:
        """Wait for every batch on record and deliver its replies. Gives the requests that got none, with the reason."""
        left: dict[Request, str] = {}
        for path in sorted(self._folder.glob(f"{self._key}-*.json")):
            receipt = receipts.load(path)
            with self._service(receipt.base, f"To give that batch up, delete {path}.") as service:
                state = self._wait(service, self._started(service, receipt, path))
                responses = service.results(state)
            stop = self._cause_to_stop(state)
            for place, request in enumerate(receipt.requests):
                try:
                    result = self._read(receipt, request, responses.get(str(place)))
                except MgsError as error:  # The replies after this one are paid for too.
                    stop = error
                    continue
                if isinstance(result, Reply):
                    deliver(request, result)
                else:
                    left[request] = result
            path.unlink()
            if stop:
                raise stop
        return left

    def _submit(self, requests: Sequence[Request]) -> None:
        model = self._model
        dialect, allowance, base = model.dialect, model.allowance, model.host.address.bases.index(model.bases[0])
        with self._service(base, "Leave out --batch to send the requests directly.") as service:
            for number, (part, lines) in enumerate(self._files(requests)):
                file, path = service.upload(lines), self._folder / f"{self._key}-{number}.json"
                receipt = Receipt(
                    input_file=str(file["id"]),
                    uploaded_at=count(file, "created_at"),
                    base=base,
                    dialect=dialect,
                    allowance=allowance,
                    requests=part,
                )
                receipts.save(receipt, path)
                self._started(service, receipt, path)

    def _files(self, requests: Sequence[Request]) -> Iterator[tuple[list[Request], bytes]]:
        model = self._model
        part: list[Request] = []
        lines = bytearray()
        for request in requests:
            body = model.dialect.body(model.id, request, model.allowance)
            line = {"method": "POST", "url": f"/v1/{model.dialect.route}", "body": body}
            if len(part) == MAX_LINES or (part and len(lines) + len(json.dumps(line)) + 30 > MAX_BYTES):
                yield part, bytes(lines)
                part, lines = [], bytearray()
            lines += f"{json.dumps({'custom_id': str(len(part))} | line)}\n".encode()
            part.append(request)
        yield part, bytes(lines)

    def _started(self, service: Service, receipt: Receipt, path: Path) -> Receipt:
        if not receipt.batch:
            receipt.batch = service.batch_of(receipt.input_file, receipt.uploaded_at, receipt.dialect.route)
            receipts.save(receipt, path)
        return receipt

    def _wait(self, service: Service, receipt: Receipt) -> dict[str, Any]:
        pause, longest = POLL_SECONDS
        name, size, said = f"{self._model.name}, {self._model.redact(receipt.batch)}", len(receipt.requests), 0
        say(f"{name}: waiting for {size:,} replies, for up to a day. You can stop; the same command picks it up.")
        while (state := service.state(receipt.batch)).get("status") not in _ENDED:
            if (done := count(state.get("request_counts"), "completed")) >= said + size / 10:
                say(f"{name}: {(said := done):,} of {size:,} are done.")
            time.sleep(pause)
            pause = min(1.5 * pause, longest)
        return state

    def _cause_to_stop(self, state: dict[str, Any]) -> MgsError | None:
        if state["status"] == "cancelled":
            return IncompleteError(f"The batch for {self._model.name} was cancelled. Run again to ask for the rest.")
        if state["status"] == "failed":
            causes = (str(each.get("message")) for each in objects(as_object(state.get("errors")).get("data")))
            cause = self._model.redact.line(next(causes, "no reason"))
            return MgsError(f"The batch for {self._model.name} was refused ({cause}). Put that right, or drop --batch.")
        return None

    def _read(self, receipt: Receipt, request: Request, response: Response | None) -> Reply | str:
        """The reply, or why the request belongs in another batch."""
        if response is None:
            return "The batch ended without this reply."
        try:
            return self._model.read_late(request, response, receipt.dialect, receipt.allowance)
        except Filtered as fault:
            return Reply(Outcome.FILTERED, detail=str(fault))
        except Rejected as fault:
            return Reply(Outcome.FAILED, detail=str(fault))
        except Fault as fault:
            return str(fault)

    @contextmanager
    def _service(self, base: int, way_out: str) -> Iterator[Service]:
        from mgs.audit.models.hosted.batches.service import Service
        from mgs.audit.models.hosted.client import ChatClient

        host = self._model.host
        self._model.redact.guard_logs()
        try:
            with closing(ChatClient(host)) as client:
                yield Service(client, host, base)
        except (NotFound, Rejected, Filtered) as error:
            raise MgsError(
                f"The Batch API at {host.address.shown} refused: {str(error).rstrip('.')}. {way_out}"
            ) from None
        except Fault as fault:
            raise IncompleteError(
                f"The Batch API at {host.address.shown} is not answering ({fault}). Run again."
            ) from None


def _shape(request: Request) -> tuple[bool, ...]:
    """The parts of a request that a model may reject."""
    return bool(request.system), request.max_tokens is None, request.temperature is None
