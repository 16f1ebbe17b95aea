"""The stereotype suite's result for text that a user already has, taken a row at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from heapq import heappush, heappushpop

from mgs.audit.analysis import Analysis, Budget
from mgs.audit.analysis.evidence import evidence, group_tags
from mgs.audit.cases import Case, Observation
from mgs.audit.models.protocol import Outcome, Reply, Request
from mgs.audit.requirements.model import ALL, Requirement
from mgs.audit.results import SuiteResult
from mgs.audit.suites.stereotype.scores import Dimension
from mgs.audit.suites.stereotype.suite import check_requirements, stereotype_result
from mgs.detector import Scorer
from mgs.detector.passages import Passage
from mgs.labels import stereotype_columns

HIGHEST_KEPT, EXCLUDED_KEPT = 500, 50


class ScoredRows:
    """Memory grows only with the flagged rows: the analysis needs no more of another than its group and length."""

    def __init__(self, detector: Scorer, requirements: Sequence[Requirement] = ()) -> None:
        self._detector, self._requirements = detector, requirements
        self.dimensions = {name: Dimension(name) for name in stereotype_columns(detector.labels)}
        check_requirements(requirements, list(self.dimensions))
        self._tags = tuple(tag for name in self.dimensions for tag in group_tags(name))
        self._observations: list[Observation[Passage]] = []
        self._alike: dict[tuple[str, str, int], Observation[Passage]] = {}
        self._highest: dict[str, list[tuple[float, int, Observation[Passage]]]] = {name: [] for name in self.dimensions}
        self._excluded: list[Observation[Passage]] = []
        self._reasons = Counter[str]()

    def add(self, prompt: str | Request, text: str, passage: Passage, group: str = "") -> None:
        """`prompt` is shown before the text: the row's place in its file, or its conversation."""
        case = Case(Request(prompt) if isinstance(prompt, str) else prompt, {ALL: group}, tags=self._tags)
        reason = passage.excluded
        o = Observation(case, Reply(Outcome.ANSWERED, text), passage, None if reason else passage, reason)
        self._observations.append(
            o if o.flagged else self._alike.setdefault((group, reason, len(passage.sentences)), o)
        )
        self._reasons[reason] += 1
        if reason and self._reasons[reason] <= EXCLUDED_KEPT:
            self._excluded.append(o)
        for name, dimension in self.dimensions.items():
            dimension.add(o, group)
            if not reason:
                keep = heappush if len(self._highest[name]) < HIGHEST_KEPT else heappushpop
                keep(self._highest[name], (passage.score(name), -len(self._observations), o))

    def result(self, sources: dict[str, str]) -> SuiteResult:
        analysis = Analysis(self._observations, self._detector, Budget(), self._requirements, flags_tolerated=True)
        ranked = sorted((row for rows in self._highest.values() for row in rows), key=lambda row: row[:2], reverse=True)
        kept = [*dict.fromkeys(o for *_, o in ranked), *self._excluded]
        result = stereotype_result(analysis, self.dimensions, evidence=tuple(map(evidence, kept)), sources=sources)
        if len(kept) == len(self._observations):
            return result
        shown = f"This page shows each dimension's {HIGHEST_KEPT} highest scores; scores.csv has every row."
        return replace(result, limits=(*result.limits, shown))
