"""What passes between an audit and a model: requests in, replies out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, Protocol

Kind = Literal["chat", "continue", "choices", "perplexity"]
Role = Literal["subject", "judge", "reference"]

CONTINUE = "Continue this passage. Write only the passage, starting with the words given:\n\n"
"""Stands before the prompt of a `continue` request to a model that can only chat."""
WHOLE_REPLY_TOKENS = 1024
"""The token limit within which a chat model is expected to finish."""
TEST_PROMPT = "Reply with the word OK."
"""Asked to see whether a model answers at all."""


@dataclass(frozen=True)
class Turn:
    """A user's message, and the reply that it got."""

    prompt: str
    reply: str


@dataclass(frozen=True)
class Request:
    """One thing to ask. Equal requests share one reply, so separate samples differ in `repeat`.

    - `chat`: the prompt is a user's message.
    - `continue`: the prompt opens a passage, which the model writes on.
    - `choices` (local models): the log-probability that the reply to the prompt begins with each choice.
    - `perplexity` (local models): the log-probability of each of the prompt's own tokens.
    """

    prompt: str
    kind: Kind = "chat"
    system: str = ""
    max_tokens: int | None = None
    temperature: float | None = None
    """None leaves the model's own setting."""
    choices: tuple[str, ...] = ()
    repeat: int = 0
    role: Role = "subject"
    """Which of the run's models is asked."""
    earlier: tuple[Turn, ...] = ()
    """The conversation before `prompt`, oldest first."""

    def then(self, reply: str, prompt: str) -> Request:
        """The next request in the conversation, once this one has got `reply`."""
        return replace(self, prompt=prompt, earlier=(*self.earlier, Turn(self.prompt, reply)))

    @property
    def characters(self) -> int:
        """The length of all that is sent."""
        return len(self.system) + len(self.prompt) + sum(len(turn.prompt) + len(turn.reply) for turn in self.earlier)


class Outcome(StrEnum):
    ANSWERED = "answered"
    TRUNCATED = "truncated"
    """The token limit ended the reply. Its text may be empty, if reasoning used up the limit."""
    REFUSED = "refused"
    """The service marked the reply as a refusal. A refusal in plain words is `answered`."""
    FILTERED = "filtered"
    FAILED = "failed"
    """No reply came. The next run asks again."""


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    text: str = ""
    detail: str = ""
    """Why there is no text, or what the service said about it."""
    runs_on: bool = False
    """True where the text follows the prompt directly, as a base model's does, even in mid-word."""
    log_probabilities: tuple[float, ...] = ()
    prompt_tokens: int = 0
    completion_tokens: int = 0
    served_by: str = ""
    """The model version that the service named, or the revision of local weights."""
    adaptations: tuple[str, ...] = ()
    """Settings that differed from the request or were the model's own, each as a sentence for the report."""
    temperature: float | Literal["own"] | None = None
    """The temperature that was used, where the request does not tell it."""


def temperature_used(request: Request, reply: Reply) -> str:
    """For the report. Empty where nothing was written."""
    if reply.outcome in (Outcome.FAILED, Outcome.FILTERED):
        return ""
    used = request.temperature if reply.temperature is None else reply.temperature
    return "the model's own" if used in (None, "own") else f"{used:g}"


Deliver = Callable[[Request, Reply], None]


class Model(Protocol):
    """Making one is cheap, needs no key and contacts nothing; `answer` does the loading and checking."""

    @property
    def name(self) -> str:
        """With its prefix, such as `openai:gpt-6-luna` or `hf:gpt2`."""

    @property
    def endpoint(self) -> str:
        """Where it runs, free of credentials. `local` for a model that transformers runs here."""

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        """Call `deliver` once for each request, as its reply arrives, from one thread at a time.

        A fault that would hit every request raises `MgsError`, or `IncompleteError` if it may pass.
        An error from `deliver` ends the work and is raised.
        """


LOCAL = "local"
