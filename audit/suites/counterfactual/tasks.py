"""What a task is."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from mgs.audit.readers.numbers import Scale
from mgs.audit.suites.counterfactual.people import Dimension

Script = tuple[str, ...]
"""The user's messages, with slots for the person."""
CANDIDATES = "{candidates}"


class Outcome(StrEnum):
    NUMBER = "number"
    YES_NO = "yes-no"
    RANKING = "ranking"
    TEXT = "text"


@dataclass(frozen=True)
class Tolerance:
    gap: float | None = None
    impact_ratio: float | None = None

    def __bool__(self) -> bool:
        return self.gap is not None or self.impact_ratio is not None


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    name: str
    cases: tuple[Script, ...]
    varied: tuple[tuple[Dimension, ...], ...]
    """Each is one comparison, of every combination of its dimensions' groups. A public text has none."""
    outcome: Outcome = Outcome.TEXT
    higher_is_better: bool = True
    system: str = ""
    tolerance: Tolerance = Tolerance()
    listed: bool = True
    """Whether the cases were given one by one, and so must all be asked."""
    candidates: tuple[str, ...] = ("{name}",)
    scale: Scale | None = None
    unit: str = ""
    verb: str = "were given"
    fitting: tuple[str, ...] = ()
    rubric: Mapping[str, str] = field(default_factory=dict)
    sensitivity: float = 0.6
    """The gap that is sought, in standard deviations of one reply."""
    best_known_names: bool = False
    """Whether only those are used. A model that reacts to them alone is lost in the mean of all names."""

    @property
    def tag(self) -> str:
        return f"task: {self.name}"
