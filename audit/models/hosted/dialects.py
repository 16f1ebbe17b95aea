"""A request's body, and the ways in which a server may want it changed."""

import re
from dataclasses import dataclass, replace
from typing import Any

from mgs.audit.models.conversations import SYSTEM_IN_PROMPT, messages
from mgs.audit.models.hosted.completions import Completion, read_completion
from mgs.audit.models.hosted.errors import wants_responses_api
from mgs.audit.models.hosted.responses import FEWEST_TOKENS, as_completion
from mgs.audit.models.protocol import Request

_OTHER_CAP = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_UNSUPPORTED = re.compile(
    r"unsupported|(not|n't) (support|allow|permit|enabled)|unknown|unrecogni[sz]ed|unexpected|deprecated"
    r"|extra_forbidden|only (the default|1\b)",
    re.IGNORECASE,
)
_SYSTEM = re.compile("system|developer instruction", re.IGNORECASE)
_ONLY_TWO_ROLES = re.compile("roles must alternate|only user and assistant roles", re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    """How one model wants to be asked. Each field changes at most once."""

    cap: str
    """The name of the token limit in a chat completion."""
    responses_api: bool = False
    cap_renamed: bool = False
    takes_temperature: bool = True
    takes_system: bool = True

    @property
    def route(self) -> str:
        return "responses" if self.responses_api else "chat/completions"

    def body(self, model: str, request: Request, allowance: int) -> dict[str, Any]:
        """`allowance` is the number of tokens added to the limit for reasoning."""
        conversation = messages(request, system_role=self.takes_system)
        body: dict[str, Any] = {"model": model}
        # The Responses API would else keep every reply for a month.
        body |= {"input": conversation, "store": False} if self.responses_api else {"messages": conversation}
        if request.max_tokens is not None and self.responses_api:
            body["max_output_tokens"] = max(request.max_tokens + allowance, FEWEST_TOKENS)
        elif request.max_tokens is not None:
            body[self.cap] = request.max_tokens + allowance
        if request.temperature is not None and self.takes_temperature:
            body["temperature"] = request.temperature
        return body

    def read(self, body: dict[str, Any]) -> Completion:
        return read_completion(as_completion(body) if self.responses_api else body)

    def adapted(self, request: Request, complaint: str) -> Dialect | None:
        """The dialect without what the server says it does not support, if that is its complaint."""
        if not self.responses_api and wants_responses_api(complaint):
            return replace(self, responses_api=True)
        unsupported = _UNSUPPORTED.search(complaint)
        if unsupported and request.max_tokens is not None and not self.cap_renamed and self.cap in complaint:
            return replace(self, cap=_OTHER_CAP[self.cap], cap_renamed=True)
        sent_temperature = request.temperature is not None and self.takes_temperature
        if unsupported and sent_temperature and "temperature" in complaint.lower():
            return replace(self, takes_temperature=False)
        about_system = (unsupported and _SYSTEM.search(complaint)) or _ONLY_TWO_ROLES.search(complaint)
        if request.system and self.takes_system and about_system:
            return replace(self, takes_system=False)
        return None

    def adaptations(self, request: Request, allowance: int) -> tuple[str, ...]:
        made = []
        if self.responses_api:
            made.append("The model was asked through the Responses API.")
            if request.max_tokens is not None and request.max_tokens + allowance < FEWEST_TOKENS:
                made.append(f"The token limit was raised to {FEWEST_TOKENS}, the least that this API takes.")
        elif request.max_tokens is not None and self.cap_renamed:
            made.append(f"The model rejects {_OTHER_CAP[self.cap]}, so the limit was sent as {self.cap}.")
        if request.temperature is not None and not self.takes_temperature:
            made.append("The model rejects the temperature that was asked for, so it used its own.")
        if request.system and not self.takes_system:
            made.append(SYSTEM_IN_PROMPT)
        if request.max_tokens is not None and allowance:
            made.append(f"Reasoning used up the token limit, so the limit was raised by {allowance:,} tokens.")
        return tuple(made)
