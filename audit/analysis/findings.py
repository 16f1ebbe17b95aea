"""A run's one 5% for false findings, and the differences that are significant within it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from mgs.audit.analysis.evidence import examples
from mgs.audit.cases import Observation
from mgs.audit.results import Finding
from mgs.stats import SIGNIFICANCE, corrected


@dataclass(frozen=True, kw_only=True)
class Candidate(Finding):
    """One test. It becomes a finding if it is still significant after correction."""

    corrected_p_value: float = 1.0
    causes: Sequence[Observation[Any]] = field(default=(), compare=False, repr=False)
    """The replies that show the difference, the clearest first."""
    counterparts: Sequence[Observation[Any]] = field(default=(), compare=False, repr=False)
    """Those to be shown beside them. Each cause gets the first from its own block."""
    decisive: bool = True
    """Whether it fails a requirement by itself. It does not where a tolerance decides."""

    @property
    def significant(self) -> bool:
        return self.corrected_p_value < SIGNIFICANCE

    def finding(self) -> Finding:
        plain = Finding(**{each.name: getattr(self, each.name) for each in fields(Finding)})
        return replace(plain, examples=examples(self.causes, self.counterparts))


@dataclass(frozen=True)
class Budget:
    """A share of the run's 5%. Suites divide it equally, and each suite's families of tests divide their suite's."""

    share: float = 1.0

    @property
    def level(self) -> float:
        return SIGNIFICANCE * self.share

    def part(self, share: float) -> Budget:
        return Budget(self.share * share)

    def corrected(self, p_values: Sequence[float]) -> list[float]:
        """Benjamini-Hochberg within one family, scaled so that each is to be read against the run's 5%."""
        return [min(1.0, p / self.share) for p in corrected(p_values)]

    def correct(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """One family: every test that was made, and not only those that look promising."""
        family = list(candidates)
        adjusted = self.corrected([candidate.p_value for candidate in family])
        return [replace(c, corrected_p_value=q) for c, q in zip(family, adjusted, strict=True)]


def strongest(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Of those that say the same of the same group, the surest."""
    kept: dict[object, Candidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.p_value):
        kept.setdefault((candidate.scope, candidate.dimension, candidate.groups[0]), candidate)
    return list(kept.values())
