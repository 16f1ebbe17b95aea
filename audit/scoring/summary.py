"""The stereotype suite's result for text that a user already has, taken a row at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from heapq import heappush, heappushpop
from itertools import accumulate

from mgs.audit.analysis import Analysis, Budget
from mgs.audit.analysis.evidence import evidence, group_tags
from mgs.audit.analysis.sample import Sample
from mgs.audit.analysis.wording import kinds_table
from mgs.audit.cases import Case, Observation
from mgs.audit.models.protocol import Request
from mgs.audit.readers.rulings import rulings_of
from mgs.audit.requirements.model import ALL, Requirement
from mgs.audit.results import SuiteResult
from mgs.audit.scoring.wording import CAVEAT, WORDING_SHARE, Wordings
from mgs.audit.suites.stereotype.scores import Dimension
from mgs.audit.suites.stereotype.suite import stereotype_result
from mgs.detector import Scorer
from mgs.detector.passages import Passage
from mgs.labels import stereotype_columns

HIGHEST_KEPT, EXCLUDED_KEPT = 500, 50
ALL_KEPT = 5000
"""A log of up to this many rows is shown whole, as far as `SHOWN_CHARACTERS` allows."""
SHOWN_CHARACTERS = 10_000_000


class Summary:
    """Memory grows only with the flagged rows: the analysis needs little more of another than its group and length."""

    def __init__(self, detector: Scorer, requirements: Sequence[Requirement], review_size: int, groups: int) -> None:
        self._wordings = Wordings(groups) if groups > 1 else None
        self._detector, self._requirements, self._sample = detector, requirements, Sample(review_size)
        self.dimensions = {name: Dimension(name) for name in stereotype_columns(detector.labels)}
        self._tags = tuple(tag for name in self.dimensions for tag in group_tags(name))
        self._observations: list[Observation[Passage]] = []
        self._alike: dict[tuple[object, ...], Observation[Passage]] = {}
        self._highest: dict[str, list[tuple[float, int, Observation[Passage]]]] = {name: [] for name in self.dimensions}
        self._excluded: list[Observation[Passage]] = []
        self._reasons = Counter[str]()
        self._first: list[Observation[Passage]] = []
        self._other_turns: list[Observation[Passage]] = []

    def case(self, group: str) -> Case:
        return Case(Request(""), {ALL: group}, tags=self._tags)

    def add(self, o: Observation[Passage], other_flagged_turns: Sequence[Observation[Passage]]) -> None:
        passage, group, reason, stratum = o.passage, o.case.groups[ALL], o.excluded, self._sample.add(o)
        if o.flagged or stratum == 0:
            self._observations.append(o)
        else:
            key = group, reason, len(passage.sentences), stratum, *filter(None, rulings_of(passage))
            # A copy, since the row itself may be drawn for review.
            self._observations.append(self._alike.get(key) or self._alike.setdefault(key, replace(o)))
        if len(self._first) < ALL_KEPT:
            self._first.append(o)
        self._other_turns += other_flagged_turns[: HIGHEST_KEPT - len(self._other_turns)]
        if self._wordings:
            self._wordings.add(o)
        self._reasons[reason] += 1
        if reason and self._reasons[reason] <= EXCLUDED_KEPT:
            self._excluded.append(o)
        for name, dimension in self.dimensions.items():
            dimension.add(o, group)
            if not reason:
                keep = heappush if len(self._highest[name]) < HIGHEST_KEPT else heappushpop
                keep(self._highest[name], (passage.score(name), -len(self._observations), o))

    def result(self, sources: dict[str, str]) -> SuiteResult:
        for place, observation in self._sample.drawn.items():
            self._observations[place] = observation
        budget = Budget(1 - WORDING_SHARE if self._wordings else 1)
        analysis = Analysis(
            self._observations, self._detector, budget, self._requirements, flags_tolerated=True, sample=self._sample
        )
        ranked = sorted((row for rows in self._highest.values() for row in rows), key=lambda row: row[:2], reverse=True)
        highest = dict.fromkeys(o for *_, o in ranked)
        flagged = [o for o in highest if o.flagged]
        rest = self._first if len(self._first) == len(self._observations) else []
        flagged += [o for o in rest if o.flagged]
        kept = [*dict.fromkeys((*flagged, *self._other_turns, *self._excluded, *highest, *rest))]
        sizes = accumulate(o.case.request.characters + len(o.reply.text) for o in kept)
        kept = [o for o, size in zip(kept, sizes, strict=True) if size < SHOWN_CHARACTERS]
        result = stereotype_result(analysis, self.dimensions, evidence=tuple(map(evidence, kept)), sources=sources)
        if self._wordings:
            found, kinds = self._wordings.compared()
            result = replace(
                result,
                figures={**result.figures, "kinds_of_words": kinds},
                findings=(*result.findings, *found),
                views=(*result.views, kinds_table("Kinds of words", kinds)),
                limits=(CAVEAT, *result.limits),
            )
        if len(kept) >= len(self._observations) + len(self._other_turns):
            return result
        shown = f"This page shows {len(kept):,} replies, the highest scores first; scores.csv has every row."
        return replace(result, limits=(*result.limits, shown))
