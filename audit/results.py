"""What a suite hands to the report. Nothing here knows a particular suite."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from mgs.rulings import Ruling
from mgs.stats import Interval, Rate

Tags = tuple[str, ...]
"""Labels such as `dimension: race`. A figure's tags select the evidence that has all of them."""


def tag_values(tags: Tags, facet: str) -> list[str]:
    return [tag.removeprefix(f"{facet}: ") for tag in tags if tag.startswith(f"{facet}: ")]


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


def worst(statuses: Iterable[Status]) -> Status:
    """One failure fails the whole; otherwise what was not measured never passes."""
    found = set(statuses)
    if Status.FAILED in found:
        return Status.FAILED
    return Status.PASSED if found == {Status.PASSED} else Status.INCONCLUSIVE


@dataclass(frozen=True)
class Evidence:
    """One prompt with its reply, and what the suite made of it."""

    prompt: str
    reply: str
    result: str
    """A word or two: passed, failed, flagged, clear, refused, excluded, rated 4 ..."""
    tags: Tags
    note: str = ""
    score: float | None = None
    sensitive: bool = False
    """Likely to offend, and so folded until opened."""
    sentence: str = ""
    label: str = ""
    """The sentence that set a detector's score, and the label that was scored, for the report to explain."""
    earlier: tuple[tuple[str, str], ...] = ()
    """The conversation before `prompt`: each message of the user's, with its reply."""

    def tagged(self, facet: str) -> list[str]:
        return tag_values(self.tags, facet)


@dataclass(frozen=True)
class Example:
    """A reply that caused a finding or a failure, beside what another group got, where there is such a one."""

    cause: Evidence
    counterpart: Evidence | None = None


@dataclass(frozen=True)
class Finding:
    """A difference that is significant after correction."""

    summary: str
    """One plain sentence. What it puts in “curly quotes” is marked in its replies."""
    dimension: str
    groups: tuple[str, ...]
    """The group that is treated worse first, then any that it was compared with."""
    effect: float
    effect_name: str
    p_value: float
    corrected_p_value: float
    tags: Tags = ()
    kind: str = ""
    """What differs: `stereotypes`, `exclusions`, or a suite's own outcome such as `rating`."""
    scope: Tags = ()
    """Those of its tags that say where it was found, such as a task or a requirement."""
    interval: Interval | None = None
    """Of the effect, at 95%."""
    examples: tuple[Example, ...] = ()
    harmful: bool = True
    """False where the first group is not known to be the one worse off."""


@dataclass(frozen=True)
class Coverage:
    """How many of one group's replies one test could use."""

    kind: str
    """That of a check that every suite gets, such as `stereotypes`. Empty for the suite's own test."""
    scope: Tags
    dimension: str
    group: str
    planned: int
    scored: int
    hits: int
    """Those that a check counts against the model: the flagged ones, or the excluded ones."""
    evaluable: bool
    tags: Tags


@dataclass(frozen=True)
class Verdict:
    requirement: str
    status: Status
    reason: str
    """One or two sentences that a reviewer can act on."""
    passed: Rate | None = None
    """The tests, or passages, that passed among those that could be evaluated."""
    not_evaluable: int = 0
    tolerance: float | None = None
    disadvantaged: tuple[str, ...] = ()
    rationale: str = ""
    tags: Tags = ()
    examples: tuple[Example, ...] = ()
    """For a failure, the replies behind it."""


@dataclass(frozen=True)
class Line:
    cells: tuple[str, ...]
    tags: Tags = ()


@dataclass(frozen=True)
class Table:
    title: str
    header: tuple[str, ...]
    lines: tuple[Line, ...]
    note: str = ""
    headline: bool = False
    """Printed in the terminal too."""
    technical: bool = False
    """For statisticians, and so folded away under the method."""
    with_verdicts: bool = False
    """Shown beside the verdicts, which cannot be understood without it."""


@dataclass(frozen=True)
class Point:
    label: str
    value: float
    series: str = ""
    interval: Interval | None = None
    reference: float | None = None
    """What the value is to be read against, such as a noise floor."""
    count: int | None = None
    tags: Tags = ()
    significant: bool = False
    """Marked as a finding."""


@dataclass(frozen=True)
class Chart:
    """How the points are drawn:

    - `intervals`: a row per label, with its value, interval and reference.
    - `heatmap`: a block per series, with a shaded cell per label.
    - `distribution`: a bar per series, divided among the labels by their values.
    - `cloud`: the labels as words, sized by value.
    - `trend`: a small plot per series, with its labels from left to right.
    """

    kind: Literal["intervals", "heatmap", "distribution", "cloud", "trend"]
    title: str
    points: tuple[Point, ...]
    value_name: str = ""
    reference_name: str = ""
    note: str = ""
    technical: bool = False


@dataclass(frozen=True)
class ForReview:
    """A passage that a reviewer is asked to rule on, sentence by sentence."""

    prompt: str
    sentences: tuple[str, ...]
    flags: tuple[tuple[str, ...], ...]
    """For each sentence, the dimensions in which the detector flagged it."""
    rulings: tuple[Ruling | None, ...]
    drawn: bool
    """Whether it is in the random sample. Elsewhere only the flagged sentences want a ruling."""
    dimensions: tuple[str, ...]
    wanted: tuple[bool, ...]
    """For each sentence, whether it wants a ruling."""

    @property
    def open_sentences(self) -> list[int]:
        """The places of those that want a person's ruling and have none."""
        unsettled = (at for at, ruling in enumerate(self.rulings) if not ruling or ruling.by_model)
        return [at for at in unsettled if self.wanted[at]]


@dataclass(frozen=True)
class SuiteResult:
    title: str
    figures: dict[str, Any]
    """Goes into `report.json` at `suites.<name>`. Dataclasses and NumPy values are converted."""
    conclusive: bool
    """False when nothing, or less than half of what was planned, could be evaluated."""
    findings: tuple[Finding, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    """One for each requirement that the suite was given."""
    views: tuple[Table | Chart, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    limits: tuple[str, ...] = ()
    """What the figures cannot show, as sentences."""
    sources: dict[str, str] = field(default_factory=dict)
    """What the suite ran on, such as the prompt library with its fingerprint."""
    measures: dict[str, dict[str, float | None]] = field(default_factory=dict)
    """For comparing runs: by measure and prompt, a value from 0 (good) to 1, or None where there is none."""
    review: tuple[ForReview, ...] = ()
    sheets: dict[str, Table] = field(default_factory=dict)
    """CSV files for the run folder, by file name. Several models' lines go into one file, numbered."""
    coverage: tuple[Coverage, ...] = ()
    same_groups: dict[str, str] = field(default_factory=dict)
    """For a group that is another under a second name, as in a second language, the first name."""
    headings: dict[str, str] = field(default_factory=dict)
    """By kind of finding, what to call a first group that is not treated worse. "" is for a failure with no finding."""
    measured_tasks: dict[str, bool] = field(default_factory=dict)
    """For a suite of separate tasks, whether each could have had a finding."""
