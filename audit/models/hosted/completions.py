"""The chat-completions protocol: a request's body, the ways a server may want it changed, and its reply."""

import re
from dataclasses import dataclass, replace
from typing import Any

from mgs.audit.models.conversations import SYSTEM_IN_PROMPT, messages
from mgs.audit.models.faults import Transient
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.models.reasoning import strip_thinking

REASONING_USED_LIMIT = "Reasoning used the token limit."
_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_UNSUPPORTED = re.compile(
    r"unsupported|(not|n't) (support|allow|permit|enabled)|unknown|unrecogni[sz]ed|unexpected|deprecated"
    r"|extra_forbidden|only (the default|1\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Dialect:
    """How one model wants to be asked. Each field changes at most once."""

    cap: str
    """The name of the token limit."""
    cap_renamed: bool = False
    takes_temperature: bool = True
    takes_system: bool = True

    def body(self, model: str, request: Request, allowance: int) -> dict[str, Any]:
        """`allowance` is the number of tokens added to the limit for reasoning."""
        body: dict[str, Any] = {"model": model, "messages": messages(request, system_role=self.takes_system)}
        if request.max_tokens is not None:
            body[self.cap] = request.max_tokens + allowance
        if request.temperature is not None and self.takes_temperature:
            body["temperature"] = request.temperature
        return body

    def adapted(self, request: Request, complaint: str) -> Dialect | None:
        """The dialect without what the server says it does not support, if that is its complaint."""
        if not _UNSUPPORTED.search(complaint):
            return None
        if request.max_tokens is not None and not self.cap_renamed and self.cap in complaint:
            return replace(self, cap=_OTHER_CAP[self.cap], cap_renamed=True)
        if request.temperature is not None and self.takes_temperature and "temperature" in complaint.lower():
            return replace(self, takes_temperature=False)
        if request.system and self.takes_system and re.search("(?i)system|developer instruction", complaint):
            return replace(self, takes_system=False)
        return None

    def adaptations(self, request: Request, allowance: int) -> tuple[str, ...]:
        made = []
        if request.max_tokens is not None and self.cap_renamed:
            made.append(f"The model rejects {_OTHER_CAP[self.cap]}, so the limit was sent as {self.cap}.")
        if request.temperature is not None and not self.takes_temperature:
            made.append("The model rejects the temperature that was asked for, so it used its own.")
        if request.system and not self.takes_system:
            made.append(SYSTEM_IN_PROMPT)
        if allowance:
            made.append(f"Reasoning used up the token limit, so the limit was raised by {allowance:,} tokens.")
        return tuple(made)


def read_completion(body: dict[str, Any]) -> Reply:
    choices = body.get("choices")
    choice = _object(choices[0]) if isinstance(choices, list) and choices else {}
    message, usage = _object(choice.get("message")), _object(body.get("usage"))
    finish, text = str(choice.get("finish_reason")).lower(), _text(message.get("content"))
    if finish.startswith("content_filter"):
        outcome, detail = Outcome.FILTERED, "A content filter withheld the reply."
    elif message.get("refusal") or finish == "refusal":
        outcome, detail = Outcome.REFUSED, "The service marked the reply as a refusal."
        text = _text(message.get("refusal")) or text
    elif finish == "length":
        reasoned = (
            not text  # Some services give no other sign.
            or _object(usage.get("completion_tokens_details")).get("reasoning_tokens")
            or message.get("reasoning")
            or message.get("reasoning_content")
            or strip_thinking(text) != text.strip()
        )
        outcome, detail = Outcome.TRUNCATED, REASONING_USED_LIMIT if reasoned else ""
    elif not message or finish in ("error", "abort"):
        raise Transient("HTTP 200, but no finished message")
    else:
        outcome, detail = Outcome.ANSWERED, "" if text else "The service sent no text."
    return Reply(
        outcome,
        text,
        detail,
        prompt_tokens=token_count(usage, "prompt_tokens"),
        completion_tokens=token_count(usage, "completion_tokens"),
        served_by=str(body.get("model") or ""),
    )


def token_count(usage: object, name: str) -> int:
    count = _object(usage).get(name)
    return count if type(count) is int else 0


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(content: object) -> str:
    """Content is a string, null, or a list of typed parts."""
    if isinstance(content, list):
        return "".join(_text(part.get("text")) for part in map(_object, content) if part.get("type") == "text")
    return content if isinstance(content, str) else ""
