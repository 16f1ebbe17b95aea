"""The calls of OpenAI's Batch API."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from urllib.parse import quote

import httpx2
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from mgs.audit.models.faults import Transient
from mgs.audit.models.hosted.client import ChatClient
from mgs.audit.models.hosted.connections import encoded
from mgs.audit.models.hosted.deadlines import LONGEST, chosen_timeout
from mgs.audit.models.hosted.errors import parsed, read_response
from mgs.audit.models.hosted.fields import as_object, count, objects
from mgs.audit.models.hosted.hosts import Host

ATTEMPTS = 12
BACKOFF = wait_exponential(multiplier=2, max=60)


class Service:
    """Each call is tried again after a passing fault, for about seven minutes."""

    def __init__(self, client: ChatClient, host: Host, base: int) -> None:
        self._client, self._host, self._base = client, host, host.address.bases[base]
        self._seconds = chosen_timeout() or LONGEST

    def upload(self, lines: bytes) -> dict[str, Any]:
        return _retried(lambda: self._identified(self._client.upload(f"{self._base}/files", lines, self._seconds)))

    def batch_of(self, input_file: str, uploaded_at: int, route: str) -> str:
        """The id of the file's batch. It is made only if there is none, as an earlier attempt may have made it."""
        body: dict[str, object] = {"input_file_id": input_file, "endpoint": f"/v1/{route}", "completion_window": "24h"}

        def find_or_make() -> dict[str, Any]:
            found = next((each for each in self._since(uploaded_at) if each.get("input_file_id") == input_file), None)
            return found or self._identified(self._client.post(f"{self._base}/batches", body, self._seconds))

        return str(_retried(find_or_make)["id"])

    def state(self, batch: str) -> dict[str, Any]:
        return _retried(lambda: self._identified(self._get(f"batches/{quote(batch, safe='')}")))

    def results(self, state: dict[str, Any]) -> dict[str, httpx2.Response]:
        """By `custom_id`, the response that each request would have got alone."""
        files = filter(None, (state.get("error_file_id"), state.get("output_file_id")))
        lines = [line for file in files for line in _retried(partial(self._lines, str(file)))]
        return {str(line.get("custom_id")): _as_response(line) for line in lines}

    def _lines(self, file: str) -> list[dict[str, Any]]:
        response = self._get(f"files/{quote(file, safe='')}/content")
        if not response.is_success:
            read_response(response, self._host)
        lines = [as_object(parsed(line)) for line in response.content.splitlines() if line.strip()]
        if not all("custom_id" in line for line in lines):
            raise Transient("the file of replies is torn, or is something else")
        return lines

    def _since(self, time: int) -> Iterator[dict[str, Any]]:
        """The service lists batches newest first."""
        after: dict[str, str] = {}
        while True:
            page = read_response(self._get("batches", limit="100", **after), self._host)
            yield from (batches := objects(page.get("data")))
            if not (batches and page.get("has_more")) or count(batches[-1], "created_at") < time:
                return
            after = {"after": str(batches[-1].get("id"))}

    def _get(self, route: str, **query: str) -> httpx2.Response:
        return self._client.get(f"{self._base}/{route}", query, self._seconds)

    def _identified(self, response: httpx2.Response) -> dict[str, Any]:
        if not (body := read_response(response, self._host)).get("id"):
            raise Transient(f"HTTP {response.status_code}, but no id")
        return body


def _retried[T](call: Callable[[], T]) -> T:
    stop = stop_after_attempt(ATTEMPTS)
    return Retrying(retry=retry_if_exception_type(Transient), stop=stop, wait=BACKOFF, reraise=True)(call)


def _as_response(line: dict[str, Any]) -> httpx2.Response:
    """A line without a response, as when the batch expired first, is a passing fault."""
    response = as_object(line.get("response"))
    body = response.get("body") or {"error": line.get("error")}
    return httpx2.Response(count(response, "status_code") or 503, content=encoded(body))
