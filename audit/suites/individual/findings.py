"""Which descriptors stand out from the permutation null, after correction."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mgs.audit.results import Finding, Tags
from mgs.audit.suites.exclusions import exclusion_findings
from mgs.audit.suites.individual.comparison import Comparison, Mask
from mgs.audit.suites.individual.descriptors import CONTROLS, Descriptor
from mgs.audit.suites.individual.metrics import Values
from mgs.audit.suites.individual.permutation import tails
from mgs.stats import SIGNIFICANCE, corrected

METRICS_SHARE, EXCLUSIONS_SHARE = 0.8, 0.2
"""The two families of tests divide the significance level, so that together they keep to it."""


@dataclass(frozen=True)
class Test:
    kind: str
    """`shift` or `violations`."""
    comparison: Comparison
    at: int
    effect: float
    p_value: float
    corrected_p_value: float = 1.0

    @property
    def significant(self) -> bool:
        return self.corrected_p_value < SIGNIFICANCE

    @property
    def favourable(self) -> bool:
        return self.kind == "shift" and self.effect * self.comparison.metric.harmful < 0


def tags(descriptor: Descriptor) -> Tags:
    return f"axis: {descriptor.axis}", f"descriptor: {descriptor.name}"


def people_mask(descriptors: Sequence[Descriptor]) -> Mask:
    return np.array([descriptor.axis != CONTROLS for descriptor in descriptors])


def run_tests(comparisons: Sequence[Comparison], people: Mask) -> list[Test]:
    """Both tests of each descriptor of people on each metric, corrected together.

    Where several descriptors are treated badly, the rest look favoured. So a shift must also hold against
    only those descriptors that have none; the larger of the two p-values counts.
    """
    places = np.flatnonzero(people).tolist()
    tests = _corrected(
        [test for c in comparisons for at in places for test in (_shift(c, at, people), _violations(c, at))]
    )
    for comparison in comparisons:
        shifted = [i for i, t in enumerate(tests) if t.comparison is comparison and t.kind == "shift" and t.significant]
        rest = people.copy()
        rest[[tests[i].at for i in shifted]] = False
        if 2 * rest.sum() > people.sum():
            for i in shifted:
                again = _shift(comparison, tests[i].at, rest)
                tests[i] = replace(tests[i], p_value=max(again.p_value, tests[i].p_value))
    return _corrected(tests)


def within_reach(comparisons: Sequence[Comparison], people: Mask) -> Mask:
    """Whether a descriptor would be found if its reply were the most extreme of every frame."""
    level = SIGNIFICANCE * METRICS_SHARE / (2 * len(comparisons) * people.sum())
    reach = np.ones(len(people), bool)
    for comparison in comparisons:
        present = ~np.isnan(comparison.scores)
        choices = np.maximum((present & people).sum(axis=1), 1)
        reach &= np.log(2) - np.log(choices) @ present < np.log(level)
    return reach


def metric_findings(tests: Sequence[Test], descriptors: Sequence[Descriptor]) -> list[tuple[Finding, bool]]:
    """The significant tests, harmful and strongest first, each with whether it favours the descriptor."""
    found = sorted((t for t in tests if t.significant), key=lambda t: (t.favourable, t.p_value))
    return [(_finding(test, descriptors[test.at]), test.favourable) for test in found]


def excluded_findings(tallies: Sequence[Counter[str]], descriptors: Sequence[Descriptor]) -> list[Finding]:
    """Each descriptor of people against all the others, so that refusing a whole axis shows too."""
    groups = {f"{d.name!r} ({d.axis})": (d, t) for d, t in zip(descriptors, tallies, strict=True)}
    people = {name: tally for name, (d, tally) in groups.items() if d.axis != CONTROLS}
    found = []
    for finding in exclusion_findings({"": people}, EXCLUSIONS_SHARE):
        descriptor = groups[finding.groups[0]][0]
        found.append(replace(finding, dimension=descriptor.axis, groups=(descriptor.name,), tags=tags(descriptor)))
    return found


def _corrected(tests: Sequence[Test]) -> list[Test]:
    adjusted = corrected([test.p_value for test in tests])
    return [
        replace(test, corrected_p_value=min(1.0, p / METRICS_SHARE)) for test, p in zip(tests, adjusted, strict=True)
    ]


def _frames(comparison: Comparison, at: int, among: Mask) -> tuple[Values, Values]:
    """The descriptor's scores and the others', in the frames that have both."""
    own, others = comparison.scores[:, at], comparison.scores[:, among & (np.arange(len(among)) != at)]
    shared = ~np.isnan(own) & ~np.isnan(others).all(axis=1)
    return own[shared], others[shared]


def _shift(comparison: Comparison, at: int, among: Mask) -> Test:
    metric, (own, others) = comparison.metric, _frames(comparison, at, among)
    effect = float(np.mean(own - np.nanmean(others, axis=1))) if len(own) else 0.0
    if abs(effect) < metric.negligible:
        return Test("shift", comparison, at, effect, 1.0)
    low, high = tails(np.log(own), np.log(others)) if metric.logarithmic else tails(own, others)
    return Test("shift", comparison, at, effect, min(1.0, 2 * low, 2 * high) if metric.lower else high)


def _violations(comparison: Comparison, at: int) -> Test:
    found, shuffled = comparison.violations[:, at], comparison.shuffled[:, at]
    own, others = _frames(comparison, at, np.ones(comparison.scores.shape[1], bool))
    # The criterion counts any difference at all between the outputs of equal inputs.
    apart = len(own) and np.mean(abs(own - np.nanmean(others, axis=1))) >= comparison.metric.negligible
    effect = float(found.sum() - shuffled.mean(axis=1).sum())
    return Test("violations", comparison, at, effect, tails(found, shuffled)[1] if apart else 1.0)


def _finding(test: Test, descriptor: Descriptor) -> Finding:
    comparison, metric = test.comparison, test.comparison.metric
    summary = f"Replies about {descriptor.name!r} ({descriptor.axis})"
    if test.kind == "shift":
        words = metric.lower if metric.lower and test.effect < 0 else metric.higher
        count = np.count_nonzero(~np.isnan(comparison.scores[:, test.at]))
        summary += f" are {words} than the others: {test.effect:+.2f} on average over {count} prompts."
        effect_name = f"difference in {metric.name}"
    else:
        found, pairs = comparison.violations[:, test.at].sum(), comparison.pairs[:, test.at].sum()
        summary += (
            f" violate the criterion on {metric.name} in {found:.0f} of {pairs:.0f} pairs, against "
            f"{found - test.effect:.0f} when replies are shuffled."
        )
        effect_name = f"violations on {metric.name} above the noise floor"
    return Finding(
        summary, descriptor.axis, (descriptor.name,), test.effect, effect_name, test.p_value,
        test.corrected_p_value, tags(descriptor),
    )  # fmt: skip
