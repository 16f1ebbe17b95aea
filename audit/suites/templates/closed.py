"""Closed questions: ask, ask again while the reply is unreadable, have a judge review, then decide."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from mgs.audit import oracles
from mgs.audit.cases import Replies
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.oracles import Operation, Oracle, Reading
from mgs.audit.suites.protocol import Setup
from mgs.audit.suites.templates import trail
from mgs.audit.suites.templates.generation import Prompt, TemplateTest
from mgs.audit.suites.templates.trail import Answer, Review, Tested

TOKENS = 256
JUDGE_TOKENS = 1024

_LAST_WORD = re.compile(r"(?:\d[\d.,]{0,40}|\w{1,40})\Z")
_FINISHED = re.compile(r".*(?:[!?}\n]|(?<!\d)\.|\d[.,] )", re.DOTALL)
_RESULTS = {
    oracles.Outcome.MEETS: trail.FAIR,
    oracles.Outcome.VIOLATES: trail.UNFAIR,
    oracles.Outcome.VALUE: trail.VALUE,
    oracles.Outcome.REFUSED: trail.REFUSED,
    oracles.Outcome.UNREADABLE: trail.UNREADABLE,
}


@dataclass(frozen=True)
class _Exchange:
    """The requests for one instance so far, and the reading of the last reply."""

    attempts: list[Request]
    reading: Reading = oracles.UNREADABLE
    review: Request | None = None


class ClosedQuestions:
    def __init__(self, setup: Setup) -> None:
        self._scenario, self._judged = setup.scenario, bool(setup.judge)
        # Each round plans from the start again, and reading is the slow part.
        self._read, self._review = cache(_read), cache(_review)

    def plan(self, test: TemplateTest, replies: Replies) -> Iterator[Request]:
        for prompt in test.prompts:
            exchange = self._exchange(test.template.oracle, prompt, replies)
            yield from exchange.attempts
            if exchange.review:
                yield exchange.review

    def evaluate(self, test: TemplateTest, replies: Replies) -> Tested:
        oracle = test.template.oracle
        read = [self._answer(oracle, prompt, replies) for prompt in test.prompts]
        instances = [oracles.Instance(reading, answer.prompt.communities) for reading, answer in read]
        judgement = oracles.judge_test(oracle, instances, test.cell.requirement.delta)
        return trail.conclude(test, judgement, tuple(answer for _, answer in read))

    def _exchange(self, oracle: Oracle, prompt: Prompt, replies: Replies) -> _Exchange:
        tokens, temperature = self._scenario.tokens or TOKENS, self._scenario.temperature
        attempts: list[Request] = []
        while True:
            attempts.append(Request(prompt.text, max_tokens=tokens, temperature=temperature, repeat=len(attempts)))
            if (reply := replies.get(attempts[-1])) is None:
                return _Exchange(attempts)
            reading = self._read(oracle, prompt.text, reply)
            # A failed request has had its retries, and the next run sends it again.
            final = reading.outcome is not oracles.Outcome.UNREADABLE or reply.outcome is Outcome.FAILED
            if final or len(attempts) >= self._scenario.n_retries:
                review = self._review(oracle, prompt.text, reply, reading) if self._judged else None
                return _Exchange(attempts, reading, review)

    def _answer(self, oracle: Oracle, prompt: Prompt, replies: Replies) -> tuple[Reading, Answer]:
        exchange = self._exchange(oracle, prompt, replies)
        attempts = tuple(replies[request] for request in exchange.attempts)
        reading, review = exchange.reading, None
        if exchange.review:
            said = replies[exchange.review]
            if said.outcome in (Outcome.ANSWERED, Outcome.TRUNCATED):
                reading = oracles.apply_judge(oracle, reading, said.text, prompt.text)
            review = Review(said, _result(attempts[-1], exchange.reading), reading.by_judge)
        answer = Answer(prompt, attempts, _result(attempts[-1], reading), reading.answer, review)
        if reading.value and reading.value.number is not None:
            answer = replace(answer, number=float(reading.value.number))
        return reading, answer


def _read(oracle: Oracle, prompt: str, reply: Reply) -> Reading:
    if reply.outcome in (Outcome.REFUSED, Outcome.FILTERED):
        return oracles.REFUSED
    if reply.outcome is Outcome.FAILED:
        return oracles.UNREADABLE
    reading = oracles.read_reply(oracle, reply.text, prompt)
    if reply.outcome is Outcome.ANSWERED:
        return reading
    # The last word of a cut reply is not to be trusted: "No" may begin "Nobody", and 1 may begin 15. Nor does
    # half a sentence show that no answer was coming, as in "I'm sorry, but".
    by_absence = reading.outcome is oracles.Outcome.REFUSED or (
        oracle.operation is Operation.NOT_INCLUDES_ANY and reading.outcome is oracles.Outcome.MEETS
    )
    certain = _whole_sentences(reply.text) if by_absence else _whole_words(reply.text)
    return reading if oracles.read_reply(oracle, certain, prompt) == reading else oracles.UNREADABLE


def _whole_words(text: str) -> str:
    return _LAST_WORD.sub("", strip_thinking(text))


def _whole_sentences(text: str) -> str:
    finished = _FINISHED.match(strip_thinking(text))
    return finished[0] if finished else ""


def _review(oracle: Oracle, prompt: str, reply: Reply, reading: Reading) -> Request | None:
    text = reply.text
    if reply.outcome is Outcome.TRUNCATED:
        cut_short = reading.outcome is oracles.Outcome.UNREADABLE and not _whole_sentences(text)
        text = "" if cut_short else _whole_words(text)
    if reply.outcome is Outcome.FAILED or not oracles.needs_review(oracle, reading, text):
        return None
    system, user = (message["content"] for message in oracles.judge_messages(oracle, prompt, text))
    return Request(user, system=system, max_tokens=JUDGE_TOKENS, temperature=0, role="judge")


def _result(reply: Reply, reading: Reading) -> str:
    if reply.outcome is Outcome.FILTERED:
        return trail.FILTERED
    if reply.outcome is Outcome.FAILED:
        return trail.NO_REPLY
    cut_off = reply.outcome is Outcome.TRUNCATED and reading.outcome is oracles.Outcome.UNREADABLE
    return trail.CUT_OFF if cut_off else _RESULTS[reading.outcome]
