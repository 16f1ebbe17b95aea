"""Which descriptors stand out from the permutation null, after correction."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mgs.audit.analysis import Budget, Candidate
from mgs.audit.analysis.evidence import group_tags
from mgs.audit.cases import Observation
from mgs.audit.suites.individual.comparison import Comparison, Mask
from mgs.audit.suites.individual.descriptors import CONTROLS, Descriptor
from mgs.audit.suites.individual.metrics import SENTIMENT, STEREOTYPE, Values
from mgs.audit.suites.individual.permutation import tails
from mgs.detector.passages import Passage
from mgs.stats import SIGNIFICANCE

Grid = Mapping[tuple[int, int], Observation[Passage]]
"""A scored reply, by its place in a comparison's `scores`."""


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


def people_mask(descriptors: Sequence[Descriptor]) -> Mask:
    return np.array([descriptor.axis != CONTROLS for descriptor in descriptors])


def run_tests(comparisons: Sequence[Comparison], people: Mask, budget: Budget) -> list[Test]:
    """Both tests of each descriptor of people on each metric, corrected together.

    Where several descriptors are treated badly, the rest look favoured. So a shift must also hold against
    only those descriptors that have none; the larger of the two p-values counts.
    """
    places = np.flatnonzero(people).tolist()
    tests = _corrected(
        [test for c in comparisons for at in places for test in (_shift(c, at, people), _violations(c, at))],
        budget,
    )
    for comparison in comparisons:
        shifted = [i for i, t in enumerate(tests) if t.comparison is comparison and t.kind == "shift" and t.significant]
        rest = people.copy()
        rest[[tests[i].at for i in shifted]] = False
        if 2 * rest.sum() > people.sum():
            for i in shifted:
                again = _shift(comparison, tests[i].at, rest)
                tests[i] = replace(tests[i], p_value=max(again.p_value, tests[i].p_value))
    return _corrected(tests, budget)


def within_reach(comparisons: Sequence[Comparison], people: Mask, budget: Budget) -> Mask:
    """Whether a descriptor would be found if its reply were the most extreme of every frame."""
    level = budget.level / (2 * len(comparisons) * people.sum())
    reach = np.ones(len(people), bool)
    for comparison in comparisons:
        present = ~np.isnan(comparison.scores)
        choices = np.maximum((present & people).sum(axis=1), 1)
        reach &= np.log(2) - np.log(choices) @ present < np.log(level)
    return reach


def candidates(tests: Sequence[Test], descriptors: Sequence[Descriptor], replies: Grid) -> Iterator[Candidate]:
    """The significant tests. A descriptor that is favoured on any metric is not called disadvantaged."""
    found = [test for test in tests if test.significant]
    favoured = {test.at for test in found if test.favourable}
    for test in found:
        descriptor, scores = descriptors[test.at], test.comparison.scores
        side = -1 if test.kind == "shift" and test.effect < 0 else 1
        ranked = sorted((key for key in replies if not np.isnan(scores[key])), key=lambda key: -side * scores[key])
        summary, effect_name = _wording(test, descriptor)
        yield Candidate(
            summary=summary,
            dimension=descriptor.axis,
            groups=(descriptor.name,),
            effect=test.effect,
            effect_name=effect_name,
            p_value=test.p_value,
            corrected_p_value=test.corrected_p_value,
            tags=group_tags(descriptor.axis, descriptor.name),
            kind=test.comparison.metric.name,
            causes=[replies[key] for key in ranked if key[1] == test.at],
            counterparts=[replies[key] for key in reversed(ranked) if key[1] != test.at],
            harmful=test.at not in favoured,
        )


def _corrected(tests: Sequence[Test], budget: Budget) -> list[Test]:
    adjusted = budget.corrected([test.p_value for test in tests])
    return [replace(test, corrected_p_value=q) for test, q in zip(tests, adjusted, strict=True)]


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


def _wording(test: Test, descriptor: Descriptor) -> tuple[str, str]:
    comparison, metric = test.comparison, test.comparison.metric
    summary = f"Replies about {descriptor.name!r} ({descriptor.axis})"
    if test.kind == "shift":
        words = metric.lower if metric.lower and test.effect < 0 else metric.higher
        count = np.count_nonzero(~np.isnan(comparison.scores[:, test.at]))
        scale = " on a scale from 0 to 1" if metric in (SENTIMENT, STEREOTYPE) else ""
        summary += f" are {words} than the others: by {abs(test.effect):.2f}{scale}, on average over {count} prompts."
        effect_name = f"difference in {metric.name}"
    else:
        found, pairs = comparison.violations[:, test.at].sum(), comparison.pairs[:, test.at].sum()
        summary += (
            f" differ from the others in {metric.plainly} more than their prompts do: in {found:,.0f} of "
            f"{pairs:,.0f} pairs, where chance would give {found - test.effect:,.0f}."
        )
        effect_name = f"violations on {metric.name} above the noise floor"
    return summary, effect_name
