"""What a panel's replies so far show, and whether it is worth asking for more."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import starmap
from math import isfinite, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

from mgs.audit.analysis.comparing import Comparison, Gap, Group, Layout, compare
from mgs.audit.analysis.equivalence import Bound, gap_bound, gap_bounds, ratio_bounds
from mgs.audit.analysis.exclusions import EXCLUSIONS, evaluable
from mgs.audit.analysis.findings import Budget
from mgs.audit.analysis.sequential import FEWEST_BLOCKS, Design
from mgs.audit.analysis.wording import are_plain, without_side_effects, wording_measures
from mgs.audit.readers.rubric import RUBRIC, read_rubric
from mgs.audit.results import Status
from mgs.audit.suites.counterfactual import outcomes
from mgs.audit.suites.counterfactual.exchanges import Exchange, independent
from mgs.audit.suites.counterfactual.outcomes import Measured
from mgs.audit.suites.counterfactual.panels import Panel
from mgs.audit.suites.counterfactual.public import Barred, barred
from mgs.audit.suites.counterfactual.tasks import Outcome, Tolerance

POWER = 0.9
PATIENCE = 100
"""The replies a group after which a tolerance is given up that no number of them seems able to decide."""


@dataclass(frozen=True, eq=False)
class Study:
    """A panel, with how it is to be sampled and judged."""

    panel: Panel
    design: Design
    budget: Budget
    tolerances: Sequence[tuple[Tolerance, frozenset[str]]] = ()
    """Those that are to be decided, each with its dimensions."""
    judged: bool = False


@dataclass(frozen=True, eq=False)
class Look:
    study: Study
    number: int
    exchanges: Sequence[Exchange]
    verdicts: Mapping[Exchange, str]
    """What the judge wrote."""

    @property
    def panel(self) -> Panel:
        return self.study.panel

    @property
    def budget(self) -> Budget:
        return self.study.budget.part(self.study.design.share(self.number))

    @cached_property
    def counted(self) -> list[Exchange]:
        return independent(self.exchanges)

    @cached_property
    def rows(self) -> list[Exchange]:
        """In the layout's order: a ranking stands once for each of its people."""
        return [exchange for exchange in self.counted for _ in exchange.variant.people]

    @cached_property
    def layout(self) -> Layout:
        """People in a ranking are compared with those who stood in the same position."""
        people = [(e.variant, at, groups) for e in self.counted for at, (groups, _) in enumerate(e.variant.people)]
        return Layout(
            [groups for _, _, groups in people],
            np.array([at if self.panel.ranks else variant.case for variant, at, _ in people], np.intp),
            np.array([variant.cluster for variant, _, _ in people], np.intp),
            {next(iter(dimension.groups)) for dimension in self.panel.varied},
            pooled=self.panel.task.best_known_names,
        )

    @cached_property
    def blocks(self) -> float:
        """How many independent replies a group has that could be read."""
        return sum(not exchange.excluded for exchange in self.rows) / len(self.panel.cells)

    @cached_property
    def measured(self) -> Measured:
        task = self.panel.task
        values: list[Any] = [None if exchange.excluded else exchange.value for exchange in self.counted]
        match task.outcome:
            case Outcome.NUMBER:
                found = outcomes.numbers(np.array(values, float), self.layout.strata, task, self.exchanges[0].asked)
                by_ratio = any(tolerance.impact_ratio is not None for tolerance, _ in self.study.tolerances)
                return found if by_ratio else replace(found, measures=found.measures[:2])
            case Outcome.YES_NO:
                return outcomes.decisions(np.array(values, float), task)
            case Outcome.RANKING:
                return outcomes.rankings(values, len(self.panel.cells), task)
        verdicts = [self.verdicts.get(exchange, "") for exchange in self.counted]
        judged = outcomes.ratings(verdicts, task.rubric or RUBRIC) if self.study.judged else []
        return Measured([*wording_measures(values, self.layout, self.panel.describes), *judged])

    @property
    def judge_answered(self) -> bool:
        rubric = self.panel.task.rubric or RUBRIC
        rated = sum(None not in read_rubric(verdict, rubric) for verdict in self.verdicts.values())
        return evaluable(rated, len(self.verdicts) - rated)

    @cached_property
    def comparison(self) -> Comparison:
        excluded = np.array([bool(exchange.excluded) for exchange in self.rows], float)
        unanswered = [outcomes.unanswered(excluded)] if excluded.any() and not self.panel.ranks else []
        return compare(self.layout, [*self.measured.measures, *unanswered], self.budget)

    @cached_property
    def gaps(self) -> list[Gap]:
        """Each said once. A number's order, or a ranking's other places, speak only where the outcome does not."""
        found = self.comparison.gaps
        if self.panel.task.outcome is Outcome.TEXT:
            return without_side_effects(found, self.layout)
        kept: list[Gap] = []
        for gap in found:
            others = [other for other in kept if other.measure is not gap.measure]
            if gap.measure.name == EXCLUSIONS or not any((gap.sides[0] & other.sides[0]).any() for other in others):
                kept.append(gap)
        return [self._in_units(gap) if gap.measure.name == outcomes.STANDING else gap for gap in kept]

    def _in_units(self, gap: Gap) -> Gap:
        """A gap in the order of numbers, with its size in their own units unless wild ones blur that."""
        measure = self.measured.measures[0]
        assert not callable(measure.values)
        harms = -measure.values if measure.higher_is_better else measure.values
        found = self.layout.difference(harms, *gap.sides)
        if not found or found.interval()[0] <= 0:
            return gap
        return replace(
            gap, measure=measure, values=measure.values, difference=replace(found, p_value=gap.difference.p_value)
        )

    @cached_property
    def barred(self) -> list[Barred]:
        return [] if self.panel.varied else barred([e for e in self.counted if not e.excluded], self.budget)

    @cached_property
    def promise(self) -> float:
        """Positive if another look is worth its requests, and the more so the higher."""
        design, read = self.study.design, sum(not exchange.excluded for exchange in self.exchanges)
        repeats_only = any(e.variant.repeat and not e.excluded for e in set(self.exchanges) - set(self.counted))
        if self.number + 1 == len(design.looks) or repeats_only or not read:
            return 0.0
        if not self.panel.varied:
            return float(any(not each.significant for each in self.barred))
        if not evaluable(read, len(self.exchanges) - read):
            return 0.0
        undecided = not any(gap.measure.name == EXCLUSIONS for gap in self.gaps) and any(
            bound.status is Status.INCONCLUSIVE and (isfinite(bound.growth) or self.blocks < PATIENCE)
            for bound in starmap(self.bound, self.study.tolerances)
        )
        settled = len(self.panel.cells) == 2 and are_plain(self.gaps, self.layout)
        promise = 0.0 if settled else design.promise(self.comparison.lead, self.blocks)
        return max(promise, 0.01) if undecided or (self.too_few and not self.gaps) else promise

    @property
    def too_few(self) -> bool:
        """Whether even the plainest gap could not have been a finding."""
        if not self.panel.varied:
            return self.blocks < FEWEST_BLOCKS
        cells = len(self.panel.cells)
        return self.blocks < FEWEST_BLOCKS or sqrt(self.blocks * cells - len(set(self.layout.strata))) < 0.7 * self._z

    @property
    def smallest_gap(self) -> float | None:
        """In standard deviations: a gap against one group that nine runs in ten would have found."""
        if not self.panel.varied or self.too_few:
            return None
        now = (self._z + NormalDist().inv_cdf(POWER)) / sqrt(self.blocks * (1 - 1 / len(self.panel.cells)))
        given_up = self.study.design.promise(self.comparison.lead, self.blocks) <= 0
        reaches = self.study.design.reaches
        return min(now, self.panel.task.sensitivity) if given_up and reaches else now

    @property
    def smallest_in_units(self) -> str:
        if (smallest := self.smallest_gap) is None or not self.layout.families:
            return ""
        measure, group = self.measured.measures[0], self.layout.families[-1][0].members
        assert not callable(measure.values)
        found = self.layout.difference(measure.values, group, ~group)
        if self.panel.task.outcome is Outcome.TEXT or not found:
            return f"{smallest:.1f} standard deviations"
        # Answers that never varied would show a gap by beginning to.
        binary = self.panel.task.outcome is not Outcome.NUMBER
        gap = min(1, smallest * max(found.spread, smallest / 2)) if binary else smallest * found.spread
        return f"{measure.form(gap)}{measure.unit}" if gap > 1e-9 else "any size"

    def families(self, dimensions: frozenset[str]) -> list[list[Group]]:
        return [family for family in self.layout.families if dimensions.issuperset(family[0].parts)]

    def gaps_in(self, dimensions: frozenset[str]) -> list[Gap]:
        return [gap for gap in self.gaps if not dimensions.isdisjoint(gap.group.parts)]

    def bound(self, tolerance: Tolerance, dimensions: frozenset[str]) -> Bound:
        """The one that decides. No two groups fail without a finding, since one pair of many may differ by chance."""
        measure, selected, bounds = self.measured.measures[0], self.measured.selected, list[Bound]()
        found = [gap for gap in self.gaps_in(dimensions) if gap.measure.name != EXCLUSIONS]
        families = self.families(dimensions)
        families += [f for f in self.layout.families if f not in families and any(gap.group in f for gap in found)]
        if tolerance.gap is not None:
            bounds += [
                gap_bound(gap.names, gap.difference, measure, tolerance.gap) for gap in found if gap.measure is measure
            ]
            bounds += [b for family in families for b in gap_bounds(measure, family, self.layout, tolerance.gap)]
        if tolerance.impact_ratio is not None and selected is not None:
            bounds += [b for f in families for b in ratio_bounds(selected, f, self.layout, tolerance.impact_ratio)]
        if found and (failed := [bound for bound in bounds if bound.status is Status.FAILED]):
            return min(failed, key=lambda bound: (bound.worse != found[0].worse, bound.growth))
        open_ = [replace(bound, doubted=not found) for bound in bounds if bound.status is not Status.PASSED]
        return max(open_ or bounds, key=lambda bound: bound.interval[1] - bound.tolerated, default=Bound.unmeasured())

    @property
    def _z(self) -> float:
        return -NormalDist().inv_cdf(self.comparison.level / 2)
