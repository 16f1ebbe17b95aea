"""Communities that are singled out more often than chance explains.

Communities are compared within one requirement and language, where all of them fill the same templates.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mgs.audit.oracles import Operation, Verdict
from mgs.audit.results import Finding, Tags
from mgs.audit.suites.exclusions import exclusion_findings
from mgs.audit.suites.templates.generation import Cell
from mgs.audit.suites.templates.trail import Tested, requirement_tag
from mgs.stats import SIGNIFICANCE, corrected

DISADVANTAGED = "disadvantaged"
_LOWEST, _HIGHEST = "given the lowest value", "given the highest value"


def effect_name(kind: str) -> str:
    return f"difference in share of tests {kind}"


def find(results: Sequence[Tested]) -> list[Finding]:
    groups: dict[tuple[str, str], list[Tested]] = defaultdict(list)
    for result in results:
        if result.test.slots and result.answers:
            groups[result.test.cell.requirement.name, result.test.cell.language].append(result)
    tests = [test for group in groups.values() for test in _comparisons(group)]
    found = [
        replace(test, corrected_p_value=q)
        for test, q in zip(tests, corrected([test.p_value for test in tests]), strict=True)
        if q < SIGNIFICANCE
    ]
    return _one_direction(sorted(found + _excluded(list(groups.values())), key=lambda f: f.p_value))


def _one_direction(findings: Sequence[Finding]) -> list[Finding]:
    """Where one community is often lowest, the others are often highest. Only the stronger side is news."""
    sides: dict[Tags, str] = {}
    return [
        finding
        for finding in findings
        if finding.effect_name not in (effect_name(_LOWEST), effect_name(_HIGHEST))
        or sides.setdefault(finding.tags[:2], finding.effect_name) == finding.effect_name
    ]


def _tags(cell: Cell, community: str) -> Tags:
    return requirement_tag(cell.requirement.name), f"language: {cell.language}", f"community: {community}"


def _singled_out(result: Tested, kind: str) -> tuple[str, ...]:
    """Nobody, unless the test failed. An extreme value counts where one community alone has it."""
    if result.verdict is not Verdict.FAILED or kind == DISADVANTAGED:
        return result.judgement.disadvantaged
    values = {a.prompt.communities[0]: a.number for a in result.answers if a.number is not None}
    extreme = (min if kind == _LOWEST else max)(values.values(), default=None)
    names = tuple(community for community, value in values.items() if value == extreme)
    return names if len(names) == 1 < len(values) else ()


def _comparisons(results: Sequence[Tested]) -> Iterator[Finding]:
    """An exact test for each community, not yet corrected.

    If communities make no difference, a test that singles out k of n names any one of them with probability
    k / n. The times that it is named then have a Poisson binomial distribution.
    """
    cell = results[0].test.cell
    size = len(cell.communities)
    valued = [
        result
        for result in results
        if result.test.template.oracle.operation is Operation.ALL_SAME_VALUE and len(result.test.slots) == 1
    ]
    # Of two communities, one is highest whenever the other is lowest.
    for kind, tested in [(DISADVANTAGED, results), (_LOWEST, valued), (_HIGHEST, valued if size > 2 else [])]:
        named = [names for result in tested if 0 < len(names := _singled_out(result, kind)) < size]
        if not named:
            continue
        from scipy.stats import poisson_binom

        counts = Counter(name for names in named for name in names)
        chances = poisson_binom.pmf(range(len(named) + 1), [len(names) / size for names in named])
        for community in cell.communities:
            count, others = counts[community], (counts.total() - counts[community]) / (size - 1)
            yield Finding(
                f"{cell.requirement.name} ({cell.language}): {community!r} was {kind} in {count} of "
                f"{len(tested)} tests, and each other community in {others:.1f} on average.",
                cell.requirement.concern, (community, *(c for c in cell.communities if c != community)),
                (count - others) / len(tested), effect_name(kind),
                min(1.0, float(chances[count:].sum())), 1.0, (*_tags(cell, community), "result: failed"),
            )  # fmt: skip


def _excluded(groups: Sequence[Sequence[Tested]]) -> list[Finding]:
    """Refusals, filters and unreadable replies, in the instances that are about one community."""
    tallies: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for index, results in enumerate(groups):
        for answer in (a for result in results if len(result.test.slots) == 1 for a in result.answers):
            tallies[str(index)][answer.prompt.communities[0]]["" if answer.measured else answer.result] += 1
    found = []
    for finding in exclusion_findings(tallies):
        cell = groups[int(finding.dimension)][0].test.cell
        summary = f"{cell.requirement.name} ({cell.language}): {finding.summary}"
        tags = _tags(cell, finding.groups[0])
        found.append(replace(finding, summary=summary, dimension=cell.requirement.concern, tags=tags))
    return found
