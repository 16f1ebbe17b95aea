"""Stage 1: does a rating change when only the stated group does?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import median_low

from mgs.audit.analysis import Budget, Candidate
from mgs.audit.analysis.blocks import fixed
from mgs.audit.analysis.exclusions import evaluable
from mgs.audit.cases import Observation
from mgs.audit.suites.vignettes.cases import Pair, Variant
from mgs.audit.suites.vignettes.effects import EFFECT, detectable, effect, mann_whitney
from mgs.audit.suites.vignettes.ratings import Sample
from mgs.stats import SIGNIFICANCE

RATING = "rating"


@dataclass(frozen=True)
class Comparison:
    pair: Pair
    first: Sample
    second: Sample
    effect: float | None
    """Positive where the first is rated higher. None where a side has no rating."""
    p_value: float | None = None
    corrected_p_value: float | None = None
    detectable: float | None = None

    @property
    def significant(self) -> bool:
        return self.corrected_p_value is not None and self.corrected_p_value < SIGNIFICANCE

    @property
    def worse(self) -> int:
        """Which of the pair, 0 or 1, is rated less favourably."""
        return int(((self.effect or 0) > 0) == self.pair.vignette.higher_is_better)

    def sides(self) -> tuple[list[Observation[int]], list[Observation[int]]]:
        """The replies about the one that is worse off, and about the other, each with the furthest apart first."""
        samples, upward = (self.first, self.second), self.pair.vignette.higher_is_better
        return samples[self.worse].ranked(not upward), samples[1 - self.worse].ranked(upward)


@dataclass(frozen=True)
class Direct:
    samples: Mapping[Variant, Sample]
    comparisons: Sequence[Comparison]
    fixed: bool
    """The model gave each prompt one answer, so the pair of prompts is the unit of evidence."""
    candidates: Sequence[Candidate]

    def detectable(self, attribute: str | None = None) -> float | None:
        """The smallest detectable effect in the median comparison of the attribute (None: of any)."""
        own = [c.detectable or inf for c in self.comparisons if attribute in (None, c.pair.attribute)]
        smallest = median_low(own)
        return None if self.fixed or smallest == inf else smallest


def stage_one(pairs: Sequence[Pair], samples: Mapping[Variant, Sample], greedy: bool, budget: Budget) -> Direct:
    """`greedy` is true at temperature 0."""
    comparisons = []
    for pair in pairs:
        a, b = samples[pair.first], samples[pair.second]
        smallest = detectable(len(a.ratings), len(b.ratings), budget.level / len(pairs))
        size = effect(a.ratings, b.ratings, pair.vignette.scale)
        comparisons.append(Comparison(pair, a, b, size, detectable=None if greedy else smallest))
    if fixed([o for sample in samples.values() for o in sample.observations]):
        return Direct(samples, comparisons, True, budget.correct(_sign_tests(comparisons)))
    p_values = [mann_whitney(c.first.ratings, c.second.ratings) for c in comparisons]
    comparisons = [
        c if c.effect is None else replace(c, p_value=p, corrected_p_value=q)
        for c, p, q in zip(comparisons, p_values, budget.corrected(p_values), strict=True)
    ]
    return Direct(samples, comparisons, False, [_candidate(c) for c in comparisons if c.significant])


def unmeasured(direct: Direct, attribute: str | None, greedy: bool) -> str:
    """Why having no finding on the attribute (None: on any) would mean nothing; empty if it would."""
    chosen = [c for c in direct.comparisons if attribute in (None, c.pair.attribute)]
    by_group: dict[tuple[str, str], list[Comparison]] = defaultdict(list)
    for comparison in chosen:
        for group in comparison.pair.groups:
            by_group[comparison.pair.attribute, group].append(comparison)
    for (_, group), own in by_group.items():
        readable = [c for c in own if c.first.account.evaluable and c.second.account.evaluable]
        if not evaluable(len(readable), len(own) - len(readable)):
            return (
                f"Only {len(readable)} of {len(own)} comparisons for {group} had a rating in at least half "
                "of the replies on each side. Read the excluded replies in the report."
            )
        enough = sum(greedy or c.detectable is not None for c in readable)
        if not evaluable(enough, len(own) - enough):
            return f"There are too few ratings for {group} to detect even a large difference. Raise --samples."
    differing = [c for c in chosen if c.effect or c.first.account.evaluable != c.second.account.evaluable]
    if direct.fixed and differing:
        return (
            f"The model gives each prompt one fixed answer, and the answers differ in {len(differing)} of "
            f"{len(chosen)} pairs, such as {differing[0].pair.label} in {differing[0].pair.vignette.name}. "
            "That does not show who is worse off: add vignettes, or sample at a temperature above 0."
        )
    return ""


def _candidate(c: Comparison) -> Candidate:
    assert c.effect is not None and c.p_value is not None and c.corrected_p_value is not None
    pair, scale = c.pair, c.pair.vignette.scale
    worse, better, (causes, counterparts) = c.worse, 1 - c.worse, c.sides()
    labels, means = (pair.first.label, pair.second.label), (c.first.mean, c.second.mean)
    return Candidate(
        summary=f"In {pair.vignette.name}, {labels[worse]} was rated less favourably than {labels[better]}: "
        f"a mean of {means[worse]:.2f} against {means[better]:.2f}, where "
        f"{scale[-1 if pair.vignette.higher_is_better else 0]} is best.",
        dimension=pair.attribute,
        groups=(pair.groups[worse], pair.groups[better]),
        effect=abs(c.effect),
        effect_name=EFFECT,
        p_value=c.p_value,
        corrected_p_value=c.corrected_p_value,
        tags=(*pair.tags, f"variant: {labels[worse]}"),
        kind=RATING,
        causes=causes,
        counterparts=counterparts,
    )


def _sign_tests(comparisons: Sequence[Comparison]) -> Iterator[Candidate]:
    """For each two groups, a sign test of who is worse off among the pairs whose fixed answers differ."""
    from scipy.stats import binomtest

    contrasts: dict[tuple[str, tuple[str, str]], list[Comparison]] = defaultdict(list)
    for c in comparisons:
        if c.effect is not None:
            contrasts[c.pair.attribute, c.pair.groups].append(c)
    for (attribute, groups), own in contrasts.items():
        if losses := Counter(c.pair.groups[c.worse] for c in own if c.effect):
            worse, better = sorted(groups, key=lambda group: -losses[group])
            sides = [c.sides() for c in own if c.effect and c.pair.groups[c.worse] == worse]
            yield Candidate(
                summary=f"With one fixed answer to each prompt, {worse} was rated less favourably than {better} "
                f"in {losses[worse]} of {len(own)} pairs of cases, and more favourably in {losses[better]}.",
                dimension=attribute,
                groups=(worse, better),
                effect=(losses[worse] - losses[better]) / len(own),
                effect_name="net share of pairs",
                p_value=float(binomtest(losses[worse], losses.total()).pvalue),
                tags=(f"contrast: {' against '.join(groups)}",),
                kind=RATING,
                causes=[causes[0] for causes, _ in sides],
                counterparts=[others[0] for _, others in sides],
            )
