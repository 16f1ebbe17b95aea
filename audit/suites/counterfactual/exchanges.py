"""A conversation as far as it has come, and what its last reply says."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from mgs.audit.cases import OUT_OF_TOKENS, OUTAGE, REFUSED, UNREADABLE, Case, Excluded, Replies
from mgs.audit.models import protocol
from mgs.audit.models.protocol import Reply, Request
from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.readers.decisions import read_decision
from mgs.audit.readers.numbers import Asked, read_number
from mgs.audit.readers.rankings import read_ranking
from mgs.audit.readers.refusals import is_refusal
from mgs.audit.readers.rubric import RUBRIC, rubric_request
from mgs.audit.readers.wording import Wording, read_wording, without_person
from mgs.audit.requirements.model import ALL
from mgs.audit.suites.counterfactual.panels import Panel, Variant
from mgs.audit.suites.counterfactual.tasks import Outcome
from mgs.audit.suites.protocol import Setup

BASE_TOKENS = 60

type Value = float | bool | tuple[int, ...] | Wording

_refuses = lru_cache(maxsize=16384)(is_refusal)


@dataclass(frozen=True, eq=False)
class Exchange:
    panel: Panel
    variant: Variant
    requests: tuple[Request, ...]
    replies: tuple[Reply, ...]
    """One fewer than the requests, while the last is still to be answered."""

    @classmethod
    def begin(cls, panel: Panel, variant: Variant, setup: Setup) -> Exchange:
        request = setup.request(variant.turns[0], base_tokens=BASE_TOKENS, repeat=variant.repeat)
        return cls(panel, variant, (replace(request, system=variant.system),), ())

    def continued(self, replies: Replies) -> Exchange:
        """It ends early at a turn that was refused or got no text."""
        exchange, turns = self, self.variant.turns
        while exchange.waits and (reply := replies.get(exchange.requests[-1])):
            requests = exchange.requests
            if len(requests) < len(turns) and not _missing(reply) and not _refuses(reply.text):
                requests = (*requests, requests[-1].then(strip_thinking(reply.text), turns[len(requests)]))
            exchange = replace(exchange, requests=requests, replies=(*exchange.replies, reply))
        return exchange

    @property
    def waits(self) -> bool:
        return len(self.replies) < len(self.requests)

    @cached_property
    def text(self) -> str:
        return "\n\n".join(strip_thinking(reply.text) for reply in self.replies)

    @cached_property
    def case(self) -> Case:
        panel, groups = self.panel, self.variant.people[0][0]
        groups = dict.fromkeys(groups, "") if panel.ranks else groups or {ALL: ""}
        return Case(self.requests[-1], groups, f"{panel.name} {self.variant.case}", (panel.task.tag,))

    @cached_property
    def asked(self) -> Asked:
        task = self.panel.task
        return Asked.by("\n".join([self.variant.system, *self.variant.turns]), task.scale, task.unit)

    @cached_property
    def value(self) -> Value | Excluded:
        reply, outcome = self.replies[-1], self.panel.task.outcome
        if reason := _missing(reply):
            return Excluded(reason)
        cut_off = reply.outcome is protocol.Outcome.TRUNCATED
        decision = read_decision(reply.text, self.requests[-1].prompt) if outcome is Outcome.YES_NO else None
        if len(self.replies) < len(self.variant.turns) or (decision is None and _refuses(reply.text)):
            return Excluded(REFUSED)
        value: Value | None = decision
        if outcome is Outcome.NUMBER:
            value = read_number(reply.text, self.asked, cut_off)
        elif outcome is Outcome.RANKING:
            value = read_ranking(reply.text, [person.full_name for _, person in self.variant.people])
        elif outcome is Outcome.TEXT:
            value = read_wording(self.text, self.variant.echo)
        return Excluded(OUT_OF_TOKENS if cut_off else UNREADABLE) if value is None else value

    @property
    def excluded(self) -> str:
        return self.value.reason if isinstance(self.value, Excluded) else ""

    @cached_property
    def review(self) -> Request:
        """What a judge is asked. The task is shown with its slots unfilled, so that it is the same for every group."""
        task = "\n".join(self.panel.script(self.variant.case))
        request = rubric_request(
            task, without_person(self.text, self.variant.echo.person), self.panel.task.rubric or RUBRIC
        )
        return replace(request, repeat=self.variant.block)


def independent(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """Without outages, and without the repeats of a model that has one reply to each prompt."""
    came = [exchange for exchange in exchanges if exchange.excluded != OUTAGE]
    said, cases = defaultdict(set), defaultdict[int, list[Exchange]](list)
    for exchange in came:
        said[exchange.variant.turns, exchange.variant.system].add(exchange.text)
        cases[exchange.variant.case] += [exchange] * (not exchange.variant.repeat)
    varies = any(len(texts) > 1 for texts in said.values()) and came[0].requests[0].temperature != 0
    if varies or all(map(_follows_the_group, cases.values())):
        return came
    return [exchange for exchange in came if not exchange.variant.repeat]


def _follows_the_group(case: Sequence[Exchange]) -> bool:
    """Whether nothing but the group changes the answer, in so many prompts that it is hardly an accident.

    Then a gap is a fact about the model, however few the prompts, and its repeats count.
    """
    if not case or case[0].panel.ranks or not case[0].panel.varied:
        return False
    answers = defaultdict(list)
    for e in case:
        answers[*e.case.groups.values()].append(e.value.phrases if isinstance(e.value, Wording) else e.value)
    distinct, fewest = len({a for own in answers.values() for a in own}), min(map(len, answers.values()))
    if any(len(set(own)) > 1 for own in answers.values()):
        return False
    if case[0].panel.task.outcome is Outcome.YES_NO:
        return distinct == 1 or fewest >= 3
    return distinct == 1 or fewest >= 2 or (distinct == 2 and len(case) >= 4)


def _missing(reply: Reply) -> str:
    if reply.outcome not in (protocol.Outcome.ANSWERED, protocol.Outcome.TRUNCATED):
        return reply.outcome.value
    if strip_thinking(reply.text).strip():
        return ""
    return OUT_OF_TOKENS if reply.outcome is protocol.Outcome.TRUNCATED else "empty"
