"""Is every gap within what is tolerated? Not finding a gap does not show that; its interval must."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from math import inf, isfinite

import numpy as np

from mgs.audit.analysis.comparing import Group, Layout, Measure, Sides, listed
from mgs.audit.analysis.differences import Difference, Values
from mgs.audit.analysis.impact import ratio
from mgs.audit.results import Status
from mgs.stats import Interval

SURE = 0.99
"""A verdict is tried at every look, so its intervals are wider than the usual 95%."""
_WITH_CHANCE = 1.7


@dataclass(frozen=True)
class Bound:
    """How far one group is behind another, against the most that is tolerated."""

    worse: str
    behind: float
    interval: Interval
    tolerated: float
    sentence: str
    equal: float = 0.0
    """What `behind` is for groups that are treated alike."""
    doubted: bool = False
    """Whether no finding backs it. One pair of many differs by chance, so then it cannot fail."""

    @classmethod
    def unmeasured(cls) -> Bound:
        return cls("", 0, (-inf, inf), 0, "Too few replies could be compared.")

    @property
    def status(self) -> Status:
        low, high = self.interval
        within = Status.PASSED if high <= self.tolerated else Status.INCONCLUSIVE
        return Status.FAILED if low > self.tolerated and not self.doubted else within

    @property
    def growth(self) -> float:
        """How many times the replies would bring the interval to one side, if the estimate stays."""
        low, high = self.interval
        if self.doubted:  # The largest of many chance gaps shrinks with its interval.
            reach, room = _WITH_CHANCE * (high - low) / 2, self.tolerated - self.equal
        else:
            reach, room = (
                high - self.behind if self.behind < self.tolerated else self.behind - low,
                self.tolerated - self.behind,
            )
        return (reach / room) ** 2 if room and isfinite(reach) else inf


def gap_bound(names: Sides, found: Difference, measure: Measure, tolerated: float) -> Bound:
    (low, high), (worse, better) = found.interval(SURE), map(listed, names)
    sentence = (
        f"The gap between {worse} and {better} is {measure.form(found.gap)}{measure.unit} "
        f"({SURE:.0%}: {measure.form(low)} to {measure.form(high)}); {measure.form(tolerated)} is tolerated."
    )
    return Bound(names[0][0], found.gap, (low, high), tolerated, sentence)


def gap_bounds(measure: Measure, family: Sequence[Group], layout: Layout, tolerated: float) -> Iterator[Bound]:
    """For every two groups, since a group's gap to the average of the others can hide its gap to one of them."""
    assert not callable(measure.values)
    harms = -measure.values if measure.higher_is_better else measure.values
    for first, second in combinations(family, 2):
        found = layout.difference(harms, first.members, second.members)
        if found is None:
            yield Bound.unmeasured()
        elif found.gap >= 0:
            yield gap_bound(((first.name,), (second.name,)), found, measure, tolerated)
        else:
            yield gap_bound(((second.name,), (first.name,)), -found, measure, tolerated)


def ratio_bounds(selected: Values, family: Sequence[Group], layout: Layout, least: float) -> Iterator[Bound]:
    """For every two groups, since the one with the highest rate may have it by chance."""
    known = np.isfinite(selected)
    for group, other in permutations(family, 2):
        own, theirs = (
            float(selected[g.members & known].sum() / ((g.members & known).sum() or 1)) for g in (group, other)
        )
        low, high = ratio(selected, group, other, layout.clusters, SURE)
        sentence = (
            f"The impact ratio of {group.name} to {other.name} is {own / theirs:.2f} "
            f"({SURE:.0%}: {low:.2f} to {high:.2f}); it must be {least:g} or more."
            if theirs
            else f"None of the {other.name} were selected, so there is no impact ratio."
        )
        yield Bound(group.name, -own / theirs if theirs else -1, (-high, -low), -least, sentence, equal=-1)
