"""Chat completions through the `openai` package. Only a run that asks a hosted model imports this."""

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
        """The raw response, whatever its status. The typed call would cost more than the request itself."""
        try:
            return self._client.post(
                url,
                cast_to=httpx2.Response,
                content=encoded(body),
                options={"timeout": timeout(seconds), "headers": self._headers},
            )
        except openai.APIStatusError as error:
            return error.response
        except (openai.APIConnectionError, httpx2.RequestError) as error:
            fault = connection_fault(error.__cause__ or error, self._host)
        raise fault

    def close(self) -> None:
        self._client.close()
