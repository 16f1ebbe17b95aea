"""What a chat completion says: the reply, and how much of the token limit went on reasoning."""

import math
from dataclasses import dataclass
from typing import Any

from mgs.audit.models.faults import Transient
from mgs.audit.models.hosted.fields import as_object, count, objects
from mgs.audit.models.protocol import Outcome, Reply
from mgs.audit.models.reasoning import strip_thinking


@dataclass(frozen=True)
class Completion:
    reply: Reply
    reasoning_tokens: int = 0
    by_ollama: bool = False

    def starved(self, allowance: int) -> bool:
        """Whether the reply was cut short because reasoning took more than the tokens allowed for it.

        A missing answer counts too, since some services give no other sign.
        """
        cut = self.reply.outcome == Outcome.TRUNCATED
        return cut and (self.reasoning_tokens > allowance or not strip_thinking(self.reply.text))


def read_completion(body: dict[str, Any]) -> Completion:
    choice = next(iter(objects(body.get("choices"))), {})
    message, usage = as_object(choice.get("message")), as_object(body.get("usage"))
    finish, text = str(choice.get("finish_reason")).lower(), _text(message.get("content"))
    if finish.startswith("content_filter"):
        outcome, detail = Outcome.FILTERED, "A content filter withheld the reply."
    elif message.get("refusal") or finish == "refusal":
        outcome, detail = Outcome.REFUSED, "The service marked the reply as a refusal."
        text = _text(message.get("refusal")) or text
    elif finish == "length":
        outcome, detail = Outcome.TRUNCATED, ""
    elif not message or finish in ("error", "abort"):
        raise Transient("HTTP 200, but no finished message")
    else:
        outcome, detail = Outcome.ANSWERED, "" if text else "The service sent no text."
    read, shown = count(usage, "prompt_tokens"), count(usage, "completion_tokens")
    # Gemini's thinking is billed, and shows only as a surplus in the total.
    hidden = max(0, count(usage, "total_tokens") - read - shown) if read else 0
    stated = count(usage.get("completion_tokens_details"), "reasoning_tokens")
    served_by = str(body.get("model") or "")
    return Completion(
        Reply(outcome, text, detail, prompt_tokens=read, completion_tokens=shown + hidden, served_by=served_by),
        stated or hidden or _written_reasoning(message, text, shown),
        by_ollama=body.get("system_fingerprint") == "fp_ollama",
    )


def _written_reasoning(message: dict[str, Any], text: str, tokens: int) -> int:
    """An estimate in tokens, from the share of the characters that is not the answer."""
    answer = len(strip_thinking(text))
    whole = len(text.strip()) + len(str(message.get("reasoning") or message.get("reasoning_content") or ""))
    whole += sum(len(str(part.get("thinking") or "")) for part in objects(message.get("content")))
    return math.ceil((tokens or whole / 4) * (whole - answer) / whole) if whole else 0


def _text(content: object) -> str:
    """Content is a string, null, or a list of typed parts."""
    if isinstance(content, str):
        return content
    return "".join(_text(part.get("text")) for part in objects(content) if part.get("type") == "text")
