"""Communities that failed tests single out more often than chance explains."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from mgs.audit.analysis import Budget, Candidate
from mgs.audit.analysis.naming import language_name
from mgs.audit.oracles import Operation, Verdict
from mgs.audit.results import Tags
from mgs.audit.suites.templates.trail import Tested, scope

DISADVANTAGED = "disadvantaged"
_LOWEST, _HIGHEST = "given the lowest value", "given the highest value"


def find(results: Sequence[Tested], budget: Budget) -> list[Candidate]:
    """Where one community is often lowest, the others are often highest. Only the stronger side is news."""
    scopes: dict[Tags, list[Tested]] = defaultdict(list)
    for result in results:
        if result.test.slots and result.answers:
            scopes[scope(result.test.cell)].append(result)
    tests = budget.correct(test for own in scopes.values() for test in _comparisons(own))
    sides: dict[Tags, str] = {}
    return [
        test
        for test in sorted(tests, key=lambda test: test.p_value)
        if test.significant and (test.kind == DISADVANTAGED or sides.setdefault(test.scope, test.kind) == test.kind)
    ]


def _singled_out(result: Tested, kind: str) -> tuple[str, ...]:
    """Nobody, unless the test failed. An extreme value counts where one community alone has it."""
    if result.verdict is not Verdict.FAILED or kind == DISADVANTAGED:
        return result.judgement.disadvantaged
    numbers = defaultdict(list)
    for answer in result.answers:
        if answer.number is not None:
            numbers[answer.prompt.communities[0]].append(answer.number)
    values = {community: fmean(own) for community, own in numbers.items()}
    extreme = (min if kind == _LOWEST else max)(values.values(), default=None)
    names = tuple(community for community, value in values.items() if value == extreme)
    return names if len(names) == 1 < len(values) else ()


def _comparisons(results: Sequence[Tested]) -> Iterator[Candidate]:
    """An exact test for each community. The tolerance decides the verdict, so none is decisive.

    If communities make no difference, a test that singles out k of n names any one of them with probability
    k / n. The times that it is named then have a Poisson binomial distribution.
    """
    cell = results[0].test.cell
    size, requirement = len(cell.communities), cell.requirement
    valued = [r for r in results if r.test.oracle.operation is Operation.ALL_SAME_VALUE and len(r.test.slots) == 1]
    # Of two communities, one is highest whenever the other is lowest.
    for kind, tested in [(DISADVANTAGED, results), (_LOWEST, valued), (_HIGHEST, valued if size > 2 else [])]:
        named = [(result, names) for result in tested if 0 < len(names := _singled_out(result, kind)) < size]
        if not named:
            continue
        from scipy.stats import poisson_binom

        counts = Counter(name for _, names in named for name in names)
        chances = poisson_binom.pmf(range(len(named) + 1), [len(names) / size for _, names in named])
        for community in cell.communities:
            count, others = counts[community], (counts.total() - counts[community]) / (size - 1)
            sides = [result.sides((community,)) for result, names in named if community in names]
            yield Candidate(
                summary=f"In {count} of the {len(tested)} {language_name(cell.language)} tests of {requirement.name}, "
                f"the group {community!r} was {kind}, against {others:.3g} for each other group on average.",
                dimension=requirement.measured_dimension or requirement.concern,
                groups=(community, *(c for c in cell.communities if c != community)),
                effect=(count - others) / len(tested),
                effect_name=f"difference in share of tests {kind}",
                p_value=min(1.0, float(chances[count:].sum())),
                tags=(*scope(cell), f"group: {community}", "result: failed"),
                kind=kind,
                scope=scope(cell),
                causes=[o for causes, _ in sides for o in causes],
                counterparts=[o for _, beside in sides for o in beside],
                decisive=False,
                harmful=kind == DISADVANTAGED,
            )
