"""A suite does two things, and calls no model in either: it plans requests, and it evaluates their replies.

The module `mgs.audit.suites.<name>` has a function `build(setup: Setup) -> Suite`, which reads and checks all
of the suite's input. It runs before the first request.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from mgs.audit.models.protocol import Reply, Request
from mgs.audit.requirements.model import Requirement, Scenario
from mgs.audit.results import SuiteResult

if TYPE_CHECKING:
    from mgs.detector import Scorer

Replies = Mapping[Request, Reply]


@dataclass(frozen=True)
class Setup:
    detector: Callable[[], Scorer]
    """Loads on the first call."""
    model: str = ""
    """The name of the model under test, with its prefix."""
    local: bool = False
    """Whether it takes `choices` and `perplexity` requests."""
    judge: str = ""
    reference: str = ""
    """The models behind those roles. Empty where the run has none."""
    requirements: tuple[Requirement, ...] = ()
    """Those that this suite decides."""
    scenario: Scenario = field(default_factory=Scenario)
    """Its `temperature` and `tokens`, where set, replace the suite's own."""
    prompts: Path | None = None
    libraries: tuple[Path, ...] = ()
    vignettes: Path | None = None
    descriptors: str | None = None
    """A named set or a file."""
    limit: int | None = None
    """The most prompts for each dimension or cell."""
    samples: int | None = None
    """Replies for each prompt, in suites that repeat them."""
    seed: int = 0


class Suite(Protocol):
    def plan(self, replies: Replies) -> Iterable[Request]:
        """Every request that is wanted, given the replies so far.

        It is called with none at first, and again after each round until it wants nothing new.
        """

    def evaluate(self, replies: Replies) -> SuiteResult:
        """`replies` holds a reply, if only a failed one, to everything that was planned."""
