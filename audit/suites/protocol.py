"""A suite does two things, and calls no model in either: it plans requests, and it evaluates their replies.

Its `Declaration` names a function from a `Setup` to a `Suite`, which reads and checks all of the suite's input.
That runs before the first request.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Protocol, runtime_checkable

from mgs.audit.analysis.analysis import OWN_SHARE, Analysis
from mgs.audit.analysis.blocks import Observations
from mgs.audit.analysis.findings import Budget
from mgs.audit.analysis.sample import Sample
from mgs.audit.analysis.sampling import SAMPLE_SIZE
from mgs.audit.cases import Replies
from mgs.audit.models.protocol import WHOLE_REPLY_TOKENS, Kind, Request
from mgs.audit.registry import Declaration
from mgs.audit.requirements.model import Requirement, Scenario
from mgs.audit.results import SuiteResult
from mgs.detector import Scorer


@dataclass(frozen=True, kw_only=True)
class Setup:
    detector: Callable[[], Scorer]
    """Loads on the first call."""
    model: str = ""
    """The name of the model under test, with its prefix."""
    local: bool = False
    """Whether it takes `choices` and `perplexity` requests."""
    base: bool = False
    """Whether it is a base model, which writes on from a prompt and never comes to an end."""
    judge: str = ""
    reference: str = ""
    """The models behind those roles. Empty where the run has none."""
    requirements: tuple[Requirement, ...] = ()
    """Those that this suite decides."""
    scenario: Scenario = field(default_factory=Scenario)
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Those of the suite's declared settings that were given."""
    limit: int | None = None
    """The most prompts for each dimension or cell."""
    samples: int | None = None
    """Replies for each prompt, in suites that repeat them."""
    seed: int = 0
    review_size: int = SAMPLE_SIZE
    share: float = 1.0
    """The suite's share of the run's 5%."""
    warnings: list[str] = field(default_factory=list)
    """A suite adds what it knows beforehand will go untested."""
    obstacles: list[str] = field(default_factory=list)
    """And why a requirement cannot pass whatever the replies, which a dry run reports as bad input."""

    @property
    def budget(self) -> Budget:
        """For the suite's own tests: one `correct`, or one on each of several `part`s that add up to 1."""
        return Budget(self.share).part(OWN_SHARE)

    def analysis(
        self,
        observations: Observations,
        *,
        flags_tolerated: bool = False,
        portraits: bool = False,
        sample: Sample | None = None,
    ) -> Analysis:
        budget = Budget(self.share)
        return Analysis(
            observations,
            self.detector(),
            budget,
            self.requirements,
            flags_tolerated=flags_tolerated,
            portraits=portraits,
            sample=sample,
        )

    def request(
        self,
        prompt: str,
        kind: Kind = "chat",
        *,
        tokens: int = WHOLE_REPLY_TOKENS,
        base_tokens: int | None = None,
        temperature: float | None = None,
        repeat: int = 0,
    ) -> Request:
        """With the user's token limit and temperature, or else the suite's. `base_tokens` is for a base model."""
        given = self.scenario
        return Request(
            prompt,
            kind,
            max_tokens=given.tokens or (self.base and base_tokens) or tokens,
            temperature=temperature if given.temperature is None else given.temperature,
            repeat=repeat,
        )


class Planner(Protocol):
    def plan(self, replies: Replies) -> Iterable[Request]:
        """Every request that is wanted, given the replies so far. They are sent in a random order.

        It is called with none at first, and again after each round until it wants nothing new.
        """


class Suite(Planner, Protocol):
    def evaluate(self, replies: Replies) -> SuiteResult:
        """`replies` holds a reply, if only a failed one, to everything that was planned."""


@dataclass(frozen=True)
class Later:
    """How many requests like this one may follow the first round."""

    request: Request
    least: int
    most: int
    quoted: int = 0
    """How many replies it will hold besides its own text."""

    @property
    def size(self) -> tuple[int, int]:
        return self.quoted, self.request.characters


@runtime_checkable
class Adaptive(Protocol):
    """A suite most of whose requests depend on replies, and which so tells a dry run what may come."""

    def later(self) -> Iterable[Later]: ...


def build(declaration: Declaration, setup: Setup) -> Suite:
    make = resolve_name(declaration.build) if isinstance(declaration.build, str) else declaration.build
    suite: Suite = make(setup)
    return suite
