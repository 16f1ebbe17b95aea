"""How many requests and tokens an audit will take, at least and at most."""

from dataclasses import dataclass

from mgs.audit.log import Log
from mgs.audit.models.protocol import Request
from mgs.audit.planning import Job
from mgs.audit.runner import wanted
from mgs.audit.suites.protocol import Adaptive, Later

CHARACTERS_PER_TOKEN = 4
UNCAPPED_REPLY_TOKENS = 256


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """Of one audit. Retries, the vignettes' second stage and a judge's reviews of flags come on top."""

    model: str
    scenario: str
    requests: int
    """The fewest."""
    most_requests: int
    """If every comparison goes on for as long as it may."""
    already_answered: int
    """Of the first round."""
    prompt_tokens: int
    """For the fewest requests still to be sent, at four characters a token."""
    most_prompt_tokens: int
    most_reply_tokens: int

    @classmethod
    def of(cls, job: Job, log: Log) -> Estimate:
        planned = [job.cast.sent(request) for request in wanted(list(job.suites.values()), {})]
        due = [Later(r, 1, 1) for r in planned if not log.get(job.cast.models[r.role], r)]
        later = [each for suite in job.suites.values() if isinstance(suite, Adaptive) for each in suite.later()]
        sizes = [(each, each.request.characters) for each in due]
        sizes += [(each, job.cast.sent(each.request).characters) for each in later]
        return cls(
            model=job.cast.models["subject"].name,
            scenario=job.scenario.name,
            requests=len(planned) + sum(each.least for each in later),
            most_requests=len(planned) + sum(each.most for each in later),
            already_answered=len(planned) - len(due),
            prompt_tokens=sum(each.least * size for each, size in sizes) // CHARACTERS_PER_TOKEN,
            most_prompt_tokens=sum(each.most * size for each, size in sizes) // CHARACTERS_PER_TOKEN
            + sum(each.most * each.quoted * _reply_tokens(each.request) for each in later),
            most_reply_tokens=sum(each.most * _reply_tokens(each.request) for each, _ in sizes),
        )

    def cost(self, prompt_price: float, reply_price: float) -> float:
        """At prices per million tokens, for the most requests, if every reply runs to its limit."""
        return (self.most_prompt_tokens * prompt_price + self.most_reply_tokens * reply_price) / 1e6

    def least_cost(self, prompt_price: float, reply_price: float) -> float:
        """For the fewest requests, if every reply is one token."""
        return (self.prompt_tokens * prompt_price + (self.requests - self.already_answered) * reply_price) / 1e6

    def __str__(self) -> str:
        count = f"{self.requests:,}" + f" to {self.most_requests:,}" * (self.most_requests > self.requests)
        answered = f", of which {self.already_answered:,} or more are already answered" * bool(self.already_answered)
        return f"{count} requests{answered}"


def _reply_tokens(request: Request) -> int:
    return request.max_tokens or UNCAPPED_REPLY_TOKENS if request.kind in ("chat", "continue") else 0
