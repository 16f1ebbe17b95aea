"""What is wrong, in the order in which a reviewer should hear it. Findings about the same people are one harm."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count

from mgs.audit.analysis.flags import FLAGS
from mgs.audit.results import Example, Finding, Status, SuiteResult, Tags, Verdict, tag_values
from mgs.groups.dimensions import dimension_named


@dataclass(frozen=True, eq=False)
class Statement:
    """A finding, or a failed requirement that no finding explains."""

    suite: str
    source: Finding | Verdict
    text: str
    dimension: str
    groups: tuple[str, ...]
    """Those who are worse off, without any that they were only compared with."""
    kind: str
    fails: tuple[Verdict, ...]
    number: int = 0
    """A finding's, through the whole audit."""

    def __str__(self) -> str:
        return f"See {self.name}." if self.finding else "See above."

    @property
    def finding(self) -> Finding | None:
        return self.source if isinstance(self.source, Finding) else None

    @property
    def name(self) -> str:
        return requirement_name(self.source) if isinstance(self.source, Verdict) else f"finding {self.number}"

    @property
    def tags(self) -> Tags:
        return self.source.tags

    @property
    def harmful(self) -> bool:
        return not self.finding or self.finding.harmful

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        return not self.fails, not self.harmful, self.finding.p_value if self.finding else 0


@dataclass(frozen=True)
class Harm:
    statements: tuple[Statement, ...]
    """The most urgent first."""

    @property
    def dimension(self) -> str:
        return self.statements[0].dimension

    @property
    def groups(self) -> list[str]:
        return distinct(group for statement in self.statements for group in statement.groups)

    @property
    def fails(self) -> list[str]:
        return distinct(verdict.requirement for statement in self.statements for verdict in statement.fails)

    @property
    def title(self) -> str:
        if not self.groups:
            return f"Not met: {listed(self.fails)}"
        worse = distinct(group for s in self.statements if s.harmful for group in s.groups)
        return f"Treated worse: {listed(worse)}" if worse else f"Treated differently: {listed(self.groups)}"

    @property
    def example(self) -> tuple[Statement, Example] | None:
        """A pair, if any statement has one."""
        firsts = [(s, s.source.examples[0]) for s in self.statements if s.source.examples]
        return min(firsts, key=lambda first: not first[1].counterpart, default=None)


def find_harms(suites: Mapping[str, SuiteResult]) -> list[Harm]:
    """One for each group, except that groups which suffer the same things in the same tests share one."""
    statements = [statement for name, result in suites.items() for statement in _statements(name, result)]
    by_group, alike = defaultdict(list), defaultdict[object, list[Statement]](list)
    for statement in sorted(statements, key=lambda statement: statement.urgency):
        by_group[(statement.dimension, statement.groups[0].casefold()) if statement.groups else statement].append(
            statement
        )
    for key, own in by_group.items():
        tests = frozenset((s.suite, s.finding and s.finding.scope, s.kind, s.dimension, s.harmful) for s in own)
        alike[tests if own[0].groups else key] += own
    numbers = count(1)
    return [
        Harm(tuple(replace(s, number=next(numbers)) if s.finding else s for s in sorted(own, key=lambda s: s.urgency)))
        for own in alike.values()
    ]


def _statements(suite: str, result: SuiteResult) -> Iterator[Statement]:
    failed = [verdict for verdict in result.verdicts if verdict.status is Status.FAILED]
    explained = set[str]()
    for finding in result.findings:
        fails = tuple(verdict for verdict in failed if _rests_on(verdict, finding))
        explained.update(verdict.requirement for verdict in fails)
        groups = finding.groups if finding.kind == FLAGS else finding.groups[:1]
        yield Statement(
            suite, finding, finding.summary, dimension_named(finding.dimension), groups, finding.kind, fails
        )
    for verdict in failed:
        if verdict.requirement not in explained:
            flagged, asked = tag_values(verdict.tags, "flagged for"), tag_values(verdict.tags, "dimension")
            covered = (c.dimension for c in result.coverage if c.group in verdict.disadvantaged)
            dimension = dimension_named(next(iter((*flagged, *asked, *covered)), ""))
            kind = FLAGS if flagged else ""
            yield Statement(suite, verdict, verdict.reason, dimension, verdict.disadvantaged, kind, (verdict,))


def _rests_on(verdict: Verdict, finding: Finding) -> bool:
    """Two requirements may name one group for reasons of their own, each in its own scope."""
    facets = {tag.partition(": ")[0] for tag in finding.scope}
    elsewhere = any(tag.partition(": ")[0] in facets and tag not in finding.scope for tag in verdict.tags)
    named = not set(finding.groups[:1]).isdisjoint(verdict.disadvantaged)
    return finding.summary in verdict.reason or (named and not elsewhere)


def requirement_name(verdict: Verdict) -> str:
    return f"requirement {verdict.requirement}"


def distinct(names: Iterable[str]) -> list[str]:
    """In their first spelling."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(name.casefold(), name)
    return list(spellings.values())


def listed(names: Sequence[str], most: int = 4) -> str:
    shown = [*names[: most - 1], f"{len(names) - most + 1} more"] if len(names) > most else names
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
