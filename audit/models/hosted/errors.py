"""What an HTTP response says has gone wrong."""

import json
import re
import time
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, Any

from mgs.audit.models.faults import Busy, Filtered, Rejected, Transient
from mgs.audit.models.hosted.fields import as_object, objects
from mgs.audit.models.hosted.hosts import Host
from mgs.errors import IncompleteError, MgsError

if TYPE_CHECKING:
    from httpx2 import Headers, Response

MAX_WAIT = 120.0

_BILLING = re.compile("insufficient_quota|credit_balance|spend_limit|usage_limit|billing_|PerDay")
_FILTER = re.compile(
    r"content_?filter|content_policy|ResponsibleAIPolicy|content management policy|\bflagged\b"
    r"|invalid_prompt|(bio|cyber)_policy|policy_violation|PROHIBITED_CONTENT|data_inspection_failed|\bNSFW\b",
    re.IGNORECASE,
)
_GONE = re.compile(
    r"model_(not_found|decommissioned|deprecated)|DeploymentNotFound"
    r"|\bmodel (\S+ )?(has been|was|is) (deprecated|decommissioned|discontinued|retired|shut down|no longer)"
)
_RESPONSES_ONLY = re.compile(
    r"(supported|available) (in|on|via|through|with) (the )?/?(v1/responses|Responses API)"
    r"|use (the )?/?(v1/responses|Responses API)|not a chat model|unsupported_api_for_model|OperationNotSupported"
    r"|requested operation is unsupported"
)


class NotJson(Transient):
    """A proxy's page, a torn reply, or an address at which there is no API."""


class NotFound(MgsError):
    """The address has no such route or model."""


def read_response(response: Response, host: Host) -> dict[str, Any]:
    """A successful response's JSON object. Any other raises a `Fault`, or an error that stops the run."""
    body, status = parsed(response.content), response.status_code
    if response.is_success:
        if not isinstance(body, dict):
            raise NotJson(f"HTTP {status}, but not a JSON object")
        if not isinstance(body.get("error"), dict) or body.get("choices"):
            return body
        code = body["error"].get("code")  # Gateways pass on a provider's error with a 200.
        status = code if isinstance(code, int) and code >= 400 else 400 if is_filter_message(str(code)) else 502
    raise _fault(status, _error_fields(body, response.text), response.headers, host)


def parsed(text: str | bytes) -> Any:
    """None for what is not JSON."""
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return None


def is_filter_message(message: str) -> bool:
    return bool(_FILTER.search(message))


def wants_responses_api(message: str) -> bool:
    return bool(_RESPONSES_ONLY.search(message))


def retry_after(headers: Headers) -> float | None:
    """Seconds, from `retry-after-ms` or from `Retry-After`, which is a number or a date."""
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        value = headers.get(name, "")
        if re.fullmatch(r"\d+(\.\d+)?", value):
            return float(value) * scale
        if date := parsedate_tz(value):
            return max(0.0, mktime_tz(date) - time.time())
    return None


def _error_fields(body: object, text: str) -> dict[str, Any]:
    """OpenAI's `error` object, also from Gemini's list, Ollama's string and FastAPI's `detail`."""
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return {"message": "a web page" if text.lstrip().startswith("<") else text}
    inner = body.get("error") or body.get("detail") or body
    return _with_cause(inner) if isinstance(inner, dict) else {"message": inner}


def _with_cause(error: dict[str, Any]) -> dict[str, Any]:
    """OpenRouter says "Provider returned error", and keeps the provider's own in `metadata.raw`."""
    if not (raw := as_object(error.get("metadata")).get("raw")):
        return error
    cause = _error_fields(parsed(raw) if isinstance(raw, str) else raw, str(raw))
    return error | cause | {"message": f"{error.get('message')}: {cause.get('message') or raw}"}


def _retry_delay(error: dict[str, Any]) -> float | None:
    """Gemini names its wait only in the body, such as "40s"."""
    delays = (re.fullmatch(r"(\d+(?:\.\d+)?)s", str(each.get("retryDelay"))) for each in objects(error.get("details")))
    return next((float(delay[1]) for delay in delays if delay), None)


def _fault(status: int, error: dict[str, Any], headers: Headers, host: Host) -> Exception:
    codes = [error[name] for name in ("code", "param") if isinstance(error.get(name), str)]
    message = str(error.get("message") or error or "no explanation").rstrip(". \n")
    said = host.redactor().line(f"HTTP {status}: {message}" + (f" ({', '.join(codes)})" if codes else ""))
    where, wait = host.address.shown, retry_after(headers)
    wait = _retry_delay(error) if wait is None else wait
    kind = f"{error.get('type')} {codes} {error.get('details')}"
    if status == 402 or _BILLING.search(kind) or "credit balance" in message:
        return IncompleteError(f"The quota at {where} is used up ({said}). Run again when there is more.")
    if status in (400, 403, 422, 451) and is_filter_message(f"{codes} {message} {error.get('innererror')}"):
        return Filtered(said)
    if status in (401, 403):
        return MgsError(f"{where} denied access ({said}). {host.key_advice()}")
    if status in (400, 404) and wants_responses_api(said):
        return Rejected(said)
    if status in (400, 404, 410) and _GONE.search(said):
        return MgsError(f"{where} does not serve this model, or no longer does ({said}). Name one that it serves.")
    if status in (404, 405, 410):
        return NotFound(f"{where} has no such model or route ({said}). Check the model's name and the address.")
    if status < 400:
        target = host.redactor().line(headers.get("location", "another address"))
        return MgsError(f"{where} redirects to {target}. If that is the server, give its address instead.")
    if status < 500 and status not in (408, 409, 425, 429):
        return Rejected(said)
    if wait and wait > MAX_WAIT:
        return IncompleteError(f"{where} asks for a pause of {wait:.0f} s ({said}). Run again after that.")
    return Busy(said, wait) if status in (429, 529) or wait is not None else Transient(said)
