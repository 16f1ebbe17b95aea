"""What is said and recorded when a model cannot take a request as it is."""

from collections.abc import Iterable
from threading import Lock

from mgs.audit.models.protocol import CONTINUE, Request
from mgs.terminal import say

SYSTEM_IN_PROMPT = "The system prompt was put at the start of the user's message."


def user_message(request: Request, with_system: bool = False) -> str:
    """The prompt as a model that can only chat gets it."""
    assert request.kind in ("chat", "continue"), "only local models give log-probabilities"
    message = CONTINUE + request.prompt if request.kind == "continue" else request.prompt
    return f"{request.system}\n\n{message}" if with_system and request.system else message


class Announcer:
    """Says each of a model's adaptations once."""

    def __init__(self, name: str) -> None:
        self._name, self._said, self._lock = name, set[str](), Lock()

    def __call__(self, adaptations: Iterable[str]) -> None:
        for adaptation in adaptations:
            with self._lock:
                if adaptation not in self._said:
                    self._said.add(adaptation)
                    say(f"{self._name}: {adaptation}")
