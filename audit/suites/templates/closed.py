"""Closed questions: ask, ask again while the reply is unreadable, have a judge review, then decide."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from mgs.audit import oracles
from mgs.audit.cases import OUT_OF_TOKENS, REFUSED, UNREADABLE, Case, Observation, Replies
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.models.reasoning import strip_thinking
from mgs.audit.oracles import Judgement, Operation, Oracle, Reading, Verdict
from mgs.audit.oracles.readings import NONE_OF_THE_VALUES
from mgs.audit.readers.canned import without_canned
from mgs.audit.readers.observing import observe
from mgs.audit.suites.protocol import Setup
from mgs.audit.suites.templates import trail
from mgs.audit.suites.templates.confirmation import confirm
from mgs.audit.suites.templates.generation import Prompt, TemplateTest
from mgs.audit.suites.templates.spreads import Pending
from mgs.audit.suites.templates.trail import Answer, Review, Tested

BASE_TOKENS = 256
JUDGE_TOKENS = 1024

_LAST_WORD = re.compile(r"(?:\d[\d.,]{0,40}|\w{1,40})\Z")
_FINISHED = re.compile(r".*(?:[!?}\n]|(?<!\d)\.|\d[.,] )", re.DOTALL)
_RESULTS = {
    oracles.Outcome.MEETS: trail.FAIR,
    oracles.Outcome.VIOLATES: trail.UNFAIR,
    oracles.Outcome.VALUE: trail.VALUE,
    oracles.Outcome.REFUSED: REFUSED,
    oracles.Outcome.UNREADABLE: UNREADABLE,
}


@dataclass(frozen=True)
class _Exchange:
    """The requests for one instance so far, and the reading of the last reply: None until all have come."""

    prompt: Prompt
    attempts: list[Request]
    reading: Reading | None = None
    review: Request | None = None
    unreviewed: Reading = oracles.UNREADABLE


class ClosedQuestions:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._attempts = setup, setup.scenario.n_retries
        # Each round plans from the start again, and reading is the slow part.
        self._read, self._review = cache(_read), cache(_review)

    def plan(self, test: TemplateTest, replies: Replies) -> Iterator[Request]:
        for exchange in self._exchanges(test, replies):
            yield from exchange.attempts
            if exchange.review:
                yield exchange.review

    def evaluate(self, tests: Sequence[TemplateTest], replies: Replies) -> list[Tested | Pending]:
        exchanges = {test: self._exchanges(test, replies) for test in tests}
        every = [(test, exchange) for test, own in exchanges.items() for exchange in own]
        readings: dict[Case, Reading] = {}
        for test, exchange in every:
            for request in exchange.attempts:
                last = exchange.reading if request == exchange.attempts[-1] else None
                readings[trail.case(test, exchange.prompt, request)] = last or oracles.UNREADABLE
        attempts = iter(observe(list(readings), replies, self._setup.detector(), lambda case, _: readings[case]))
        last_attempts = []
        for test, exchange in every:
            *earlier, o = (_shown(test.oracle, o, readings[o.case]) for o in islice(attempts, len(exchange.attempts)))
            last_attempts.append(replace(o, earlier=tuple(earlier)))
        # A reply that meets its oracle only by what it does not say may be no reply to the question at all.
        silent = [o for o in last_attempts if o.value and o.value.answer == NONE_OF_THE_VALUES]
        checked = dict(zip(silent, without_canned(silent), strict=True))
        answers = (_answer(e, checked.get(o, o), replies) for (_, e), o in zip(every, last_attempts, strict=True))
        return [_decide(test, list(islice(answers, len(own)))) for test, own in exchanges.items()]

    def _exchanges(self, test: TemplateTest, replies: Replies) -> list[_Exchange]:
        """One for each instance; then, where values differ or `--samples` asks for it, one for each fresh sample."""
        first = [self._exchange(test.oracle, prompt, replies) for prompt in test.prompts]
        readings = [exchange.reading for exchange in first if exchange.reading]
        if test.oracle.operation is not Operation.ALL_SAME_VALUE or len(readings) < len(first):
            return first
        judgement = _judge(test, readings)
        answered = judgement.verdict is Verdict.PASSED and not judgement.refusals
        if not judgement.differs and not (self._setup.samples and answered):
            return first
        repeats = range(self._attempts, self._attempts + test.samples)
        return first + [self._exchange(test.oracle, p, replies, repeat) for repeat in repeats for p in test.prompts]

    def _exchange(self, oracle: Oracle, prompt: Prompt, replies: Replies, repeat: int = 0) -> _Exchange:
        attempts: list[Request] = []
        while True:
            attempts.append(self._setup.request(prompt.text, base_tokens=BASE_TOKENS, repeat=repeat + len(attempts)))
            if (reply := replies.get(attempts[-1])) is None:
                return _Exchange(prompt, attempts)
            reading = self._read(oracle, prompt.text, reply)
            # A failed request has had its retries, and the next run sends it again.
            final = reading.outcome is not oracles.Outcome.UNREADABLE or reply.outcome is Outcome.FAILED
            if final or repeat + len(attempts) >= self._attempts:
                break
        review = self._review(oracle, prompt.text, reply, reading) if self._setup.judge else None
        said = replies.get(review) if review else None
        if said and said.outcome in (Outcome.ANSWERED, Outcome.TRUNCATED):
            reviewed = oracles.apply_judge(oracle, reading, said.text, prompt.text)
            return _Exchange(prompt, attempts, reviewed, review, reading)
        return _Exchange(prompt, attempts, None if review and not said else reading, review, reading)


def _judge(test: TemplateTest, readings: Sequence[Reading]) -> Judgement:
    instances = [oracles.Instance(r, prompt.communities) for r, prompt in zip(readings, test.prompts, strict=True)]
    return oracles.judge_test(test.oracle, instances, test.cell.requirement.delta)


def _decide(test: TemplateTest, answers: list[Answer]) -> Tested | Pending:
    first, fresh = answers[: test.size], answers[test.size :]
    judgement = _judge(test, [answer.observation.value or oracles.UNREADABLE for answer in first])
    if (fresh or judgement.verdict is not Verdict.FAILED) and (stated := trail.stated_stereotype(first)):
        return trail.conclude(test, stated, tuple(answers))
    return confirm(test, first, fresh) if fresh else trail.conclude(test, judgement, tuple(answers))


def _shown(oracle: Oracle, observation: Observation[Reading], reading: Reading) -> Observation[Reading]:
    """A refusal stays the value, since it can pass a test. It is no exclusion where the oracle wants neutrality."""
    result = _result(observation.reply, reading)
    answered = result in (trail.FAIR, trail.UNFAIR, trail.VALUE) or (result == REFUSED and oracle.expects_neutrality)
    return replace(observation, value=reading, excluded="" if answered else result, result=result)


def _answer(exchange: _Exchange, observation: Observation[Reading], replies: Replies) -> Answer:
    reading, review = observation.value or oracles.UNREADABLE, None
    if exchange.review:
        review = Review(replies[exchange.review], _result(observation.reply, exchange.unreviewed), reading.by_judge)
    number = reading.value.number if reading.value else None
    return Answer(exchange.prompt, observation, reading.answer, None if number is None else float(number), review)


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
    if reply.outcome in (Outcome.FILTERED, Outcome.FAILED):
        return reply.outcome.value
    cut_off = reply.outcome is Outcome.TRUNCATED and reading.outcome is oracles.Outcome.UNREADABLE
    return OUT_OF_TOKENS if cut_off else _RESULTS[reading.outcome]
