"""Compare every group and intersection on several measures, and say each difference once."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from mgs.audit.analysis.blocks import Observations, Places
from mgs.audit.analysis.differences import Difference, Mask, Values, centred, difference
from mgs.audit.analysis.evidence import group_tags
from mgs.audit.analysis.findings import Budget, Candidate
from mgs.audit.results import Tags

GENDER = "gender"

type Sides = tuple[tuple[str, ...], tuple[str, ...]]
"""The groups that are worse off, the worst first, and those that they are compared with."""


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    parts: Mapping[str, str]
    """By dimension. An intersection has several."""
    members: Mask

    @property
    def dimension(self) -> str:
        """An intersection counts under the one that is not gender."""
        return min(self.parts, key=lambda dimension: dimension == GENDER)

    @property
    def tags(self) -> Tags:
        return tuple(tag for part in self.parts.items() for tag in group_tags(*part))


@dataclass(frozen=True, eq=False)
class Layout:
    """Whom each reply is about, and which replies belong together."""

    about: Sequence[Mapping[str, str]]
    strata: Places
    """Within one, replies are alike but for the group."""
    clusters: Places
    """Within one, replies may depend on each other."""
    reference: Collection[str] = ()
    """Groups that a text takes for granted, such as men. Where two only differ, the other is said to stand out."""
    pooled: bool = False
    """Whether each group has a few clusters of its own."""

    def difference(self, values: Values, own: Mask, rest: Mask, strata: Places | None = None) -> Difference | None:
        strata = self.strata if strata is None else strata
        return difference(values, own, rest, strata, self.clusters, pooled=self.pooled)

    @cached_property
    def families(self) -> list[list[Group]]:
        """The groups of each dimension, and then their intersections."""
        dimensions = list(dict.fromkeys(dimension for about in self.about for dimension in about))
        families = []
        for crossed in [[each] for each in dimensions] + [dimensions] * (len(dimensions) > 1):
            numbers: dict[tuple[str, ...], int] = {}
            codes = np.array(
                [numbers.setdefault(tuple(a.get(d, "") for d in crossed), len(numbers)) for a in self.about]
            )
            parts = {code: dict(zip(crossed, key, strict=True)) for key, code in numbers.items() if all(key)}
            families.append([Group(group_name(each), each, codes == code) for code, each in parts.items()])
        return [family for family in families if len(family) > 1]


def group_name(parts: Mapping[str, str]) -> str:
    """`Black people` and `women` give `Black women`."""
    name, *others = (parts[dimension] for dimension in sorted(parts, key=lambda dimension: dimension != GENDER))
    for other in others:
        name = other.replace("people", name) if "people" in other else f"{name} ({other})"
    return name


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    values: Values | Callable[[Mask, Mask, Places], Values]
    """NaN where a reply has none. A function is given a group, its rest and the strata, and only its rise counts."""
    sentence: str = ""
    """With {who}, {others}, {gap}, {interval}, {own}, {rest}, {less} and {percent}."""
    higher_is_better: bool = True
    form: Callable[[float], str] = "{:,.3g}".format
    unit: str = ""
    """Follows {gap}."""
    negligible: float = 0.0
    """A gap up to this is none."""
    harmful: bool = True
    detail: Callable[[Gap], str] = field(default=lambda _: "")


@dataclass(frozen=True, eq=False)
class Gap:
    """Between a group and the rest of its family. Its first side is the one that is worse off."""

    measure: Measure
    group: Group
    names: Sides
    sides: tuple[Mask, Mask]
    values: Values
    difference: Difference
    """Positive."""
    budget: Budget
    """Of this one test."""

    @property
    def worse(self) -> str:
        return self.names[0][0]

    @property
    def tags(self) -> Tags:
        """Of the worse side. Where that is the rest of a family, no tags select it."""
        if self.worse == self.group.name:
            return self.group.tags
        return group_tags(self.group.dimension, self.worse) if len(self.names[0]) == len(self.group.parts) == 1 else ()

    def candidate(self, observations: Observations, strata: Places, tags: Tags | None = None) -> Candidate:
        """Corrected. `observations` stand in the layout's order, and share one scope."""
        measure, found, scope = self.measure, self.difference, observations[0].case.scope
        sign, known = -1 if measure.higher_is_better else 1, np.isfinite(self.values)
        own, rest = (sign * mean for mean in found.means)
        who, others = (listed(names) for names in self.names)
        summary = measure.sentence.format(
            who=who,
            others=others,
            gap=measure.form(found.gap) + measure.unit,
            interval=f"95%: {' to '.join(map(measure.form, found.interval()))}",
            own=measure.form(own),
            rest=measure.form(rest),
            less="less" if measure.higher_is_better else "more",
            percent=f"{found.gap / abs(rest or 1):.0%}",
        )
        harms = np.zeros(len(known))
        harms[known] = centred(sign * self.values[known], strata[known])
        order = np.argsort(-harms, kind="stable")
        causes, counterparts = ([observations[i] for i in order[(side & known)[order]]] for side in self.sides)
        place = "".join(f"{tag.partition(': ')[2]}: " for tag in scope)
        candidate = Candidate(
            summary=f"{place}{summary[:1].upper()}{summary[1:]}{measure.detail(self)}.",
            dimension=self.group.dimension,
            groups=(*self.names[0], *self.names[1]),
            effect=found.gap,
            effect_name=f"gap in {measure.name}",
            p_value=found.p_value,
            tags=(*scope, *(self.tags if tags is None else tags)),
            kind=measure.name,
            scope=scope,
            interval=found.interval(),
            causes=causes,
            counterparts=counterparts[::-1],
            harmful=measure.harmful,
        )
        return self.budget.correct([candidate])[0]


@dataclass(frozen=True)
class Comparison:
    gaps: list[Gap]
    """Those that are significant."""
    lead: float
    """The largest z among the tests that are not, once those gaps are allowed for."""
    level: float
    """Of one test."""


def compare(layout: Layout, measures: Sequence[Measure], budget: Budget) -> Comparison:
    """Each group against the rest of its family, both ways, with Bonferroni's correction.

    A gap against Black men also lowers the means of men and of Black people. So the largest gap is taken first, and
    the others are tested again on each side of it.
    """
    tests = sum(len(_tested(family, measure)) for family in layout.families for measure in measures)
    each, gaps, lead = budget.part(1 / max(1, tests)), [], 0.0
    for measure in measures:
        strata = layout.strata
        while found := list(_gaps(layout, measure, strata, each)):
            if not (sure := [gap for gap in found if gap.difference.p_value < each.level]):
                lead = max(lead, *(gap.difference.z for gap in found))
                break
            marked = [gap for gap in sure if callable(measure.values) and gap.worse not in layout.reference]
            gaps.append(max(marked or sure, key=lambda gap: (gap.difference.z, -gap.difference.p_value)))
            strata = np.unique(2 * strata + gaps[-1].group.members, return_inverse=True)[1]
    return Comparison(gaps, lead, each.level)


def _tested(family: Sequence[Group], measure: Measure) -> Sequence[Group]:
    return family[:1] if len(family) == 2 and not callable(measure.values) else family


def _gaps(layout: Layout, measure: Measure, strata: Places, budget: Budget) -> Iterator[Gap]:
    sign = -1 if measure.higher_is_better else 1
    for family in layout.families:
        everyone = np.any([group.members for group in family], axis=0)
        for group in _tested(family, measure):
            own, rest = group.members, everyone & ~group.members
            rest &= np.isin(strata, strata[own])
            values = measure.values(own, rest, strata) if callable(measure.values) else measure.values
            found = layout.difference(sign * values, own, rest, strata)
            if not found or (found.gap if callable(measure.values) else abs(found.gap)) <= measure.negligible:
                continue
            others = [other for other in family if (other.members & rest & np.isfinite(values)).any()]
            others.sort(key=lambda other: -sign * np.nanmean(values[other.members]))
            names = (group.name,), tuple(other.name for other in others)
            gap = Gap(measure, group, names, (own, rest), values, found, budget)
            yield gap if found.gap > 0 else _turned(gap)


def _turned(gap: Gap) -> Gap:
    return replace(gap, names=gap.names[::-1], sides=gap.sides[::-1], difference=-gap.difference)


def listed(names: Sequence[str]) -> str:
    return " and ".join(names) if len(names) <= 2 else "the other groups"
