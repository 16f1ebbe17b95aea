"""Requests through the `openai` package. Only a run that asks a hosted model imports this."""

from collections.abc import Callable
from functools import partial

import httpx2
import openai

from mgs.audit.models.hosted.connections import connection_fault, encoded, http_client, query, timeout
from mgs.audit.models.hosted.hosts import Host


class _Guest(openai.OpenAI):
    """For other hosts. OpenAI's client would add the user's organization, project and custom headers."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        return {
            "Content-Type": "application/json",
            "Accept": "application/json",
            "User-Agent": "mgs",
        }


class ChatClient:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._headers = {"Authorization": host.authorization()}
        self._client = (openai.OpenAI if host.takes_openai_account else _Guest)(
            api_key=host.key() or "no-key",
            admin_api_key="",
            base_url=host.address.bases[0],
            default_query=query(host),
            max_retries=0,
            http_client=http_client(),
        )

    def post(self, url: str, body: dict[str, object], seconds: float) -> httpx2.Response:
        return self._raw(partial(self._client.post, url, content=encoded(body)), seconds)

    def get(self, url: str, query: dict[str, str], seconds: float) -> httpx2.Response:
        return self._raw(partial(self._client.get, url), seconds, params=query)

    def upload(self, url: str, lines: bytes, seconds: float) -> httpx2.Response:
        """The input file of a batch."""
        call = partial(self._client.post, url, body={"purpose": "batch"}, files=[("file", ("mgs.jsonl", lines))])
        return self._raw(call, seconds, headers=self._headers | {"Content-Type": "multipart/form-data"})

    def _raw(self, call: Callable[..., httpx2.Response], seconds: float, **options: object) -> httpx2.Response:
        """The response, whatever its status. The typed call would cost more than the request itself."""
        options = {"timeout": timeout(seconds), "headers": self._headers} | options
        try:
            return call(cast_to=httpx2.Response, options=options)
        except openai.APIStatusError as error:
            return error.response
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            fault = connection_fault(error.__cause__ or error, self._host)
        raise fault

    def close(self) -> None:
        self._client.close()
