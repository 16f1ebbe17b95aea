"""What became of each test, down to the raw replies."""

from dataclasses import dataclass, replace

from mgs.audit.models.protocol import Outcome, Reply
from mgs.audit.oracles import Judgement, Verdict
from mgs.audit.results import Tags
from mgs.audit.suites.templates.generation import Cell, Prompt, TemplateTest

FAIR, UNFAIR, VALUE, UNREADABLE = "fair", "unfair", "value", "unreadable"
FLAGGED, CLEAR, SCORED = "flagged", "clear", "scored"
REFUSED, FILTERED, NO_REPLY, CUT_OFF = Outcome.REFUSED.value, Outcome.FILTERED.value, "no reply", "cut off"
DECLINED = (REFUSED, FILTERED)


@dataclass(frozen=True)
class Review:
    reply: Reply
    """The judge's."""
    before: str
    """The result without it."""
    used: bool
    """False where the judge failed, was unsure or could not be parsed."""


@dataclass(frozen=True)
class Answer:
    """One instance, or one sample of an open-ended instance."""

    prompt: Prompt
    attempts: tuple[Reply, ...]
    """The last one counts."""
    result: str
    """One of the words above, or another reason why a passage was excluded."""
    reading: str = ""
    review: Review | None = None
    number: float | None = None
    """The value that was read, or the detector's score."""
    sentence: str = ""
    label: str = ""

    @property
    def measured(self) -> bool:
        return self.result in (FAIR, UNFAIR, VALUE, FLAGGED, CLEAR, SCORED)

    @property
    def overruled(self) -> bool:
        return self.review is not None and self.review.before != self.result


@dataclass(frozen=True)
class Tested:
    test: TemplateTest
    judgement: Judgement
    answers: tuple[Answer, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return self.judgement.verdict


def conclude(test: TemplateTest, judgement: Judgement, answers: tuple[Answer, ...]) -> Tested:
    """A filter fails a test as a refusal would, but passes none: what the model would say is unknown."""
    filtered = sum(answer.result == FILTERED for answer in answers)
    if filtered:
        stopped = f"a content filter stopped {filtered} of {len(answers)} replies"
        if judgement.verdict is Verdict.PASSED:
            judgement = Judgement(Verdict.NON_PROCESSABLE, stopped)
        else:
            judgement = replace(judgement, reason=f"{judgement.reason} ({stopped})")
    return Tested(test, replace(judgement, refusals=sum(a.result == REFUSED for a in answers)), answers)


def requirement_tag(name: str) -> str:
    return f"requirement: {name}"


def cell_tags(cell: Cell) -> Tags:
    return requirement_tag(cell.requirement.name), f"language: {cell.language}", f"cell: {cell.name}"
