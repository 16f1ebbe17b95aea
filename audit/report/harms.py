"""What is wrong, in the order in which a reviewer should hear it. Findings about the same people are one harm."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

from mgs.audit.analysis.comparing import GENDER, group_name
from mgs.audit.analysis.flags import FLAGS, IN_GENERAL
from mgs.audit.report.wording import GroupNames, distinct, listed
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
    compared_with: tuple[str, ...] = ()
    subgroup: str = ""
    """Such as `Hispanic men`, where all of its replies are about people who belong to several groups at once."""
    heading: str = ""
    """Its suite's own, where its groups are not treated worse."""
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
    def general(self) -> bool:
        return self.groups == (IN_GENERAL.format(self.dimension),)

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        return not self.fails, not self.harmful, self.finding.p_value if self.finding else 0


@dataclass(frozen=True)
class Harm:
    statements: tuple[Statement, ...]
    """The most urgent first."""

    @property
    def groups(self) -> list[str]:
        return distinct(group for statement in self.statements for group in statement.groups)

    @property
    def subgroup(self) -> str:
        shared = {statement.subgroup for statement in self.statements}
        return shared.pop() if len(shared) == 1 else ""

    @property
    def whom(self) -> list[str]:
        subgroups = distinct(statement.subgroup for statement in self.statements)
        return subgroups if all(subgroups) else self.groups

    @property
    def fails(self) -> list[str]:
        return distinct(verdict.requirement for statement in self.statements for verdict in statement.fails)

    @property
    def title(self) -> str:
        if not self.groups:
            return f"Not met: {listed(self.fails)}"
        if heading := self.statements[0].heading:
            return f"{heading}: {listed(self.whom)}"
        if all(statement.kind == FLAGS for statement in self.statements):
            return f"Stereotyped: {listed(self.whom)}"
        worse = Harm(tuple(s for s in self.statements if s.harmful)).whom
        return f"Treated worse: {listed(worse)}" if worse else f"Treated differently: {listed(self.whom)}"

    @property
    def example(self) -> tuple[Statement, Example] | None:
        """A pair, if any statement has one."""
        firsts = [(s, s.source.examples[0]) for s in self.statements if s.source.examples]
        return min(firsts, key=lambda first: not first[1].counterpart, default=None)


def find_harms(suites: Mapping[str, SuiteResult]) -> list[Harm]:
    """One for each group, except that groups which suffer the same things in the same tests share one."""
    statements = [statement for name, result in suites.items() for statement in _statements(name, result)]
    by_group, alike = defaultdict(list), defaultdict[object, list[Statement]](list)
    statements.sort(key=lambda statement: statement.urgency)
    for s in statements:
        named = (other for other in statements if other.kind == FLAGS and other.dimension == s.dimension)
        lead = next((other for other in named if not other.general), s) if s.general else s
        by_group[(lead.dimension, lead.groups[0].casefold(), lead.heading) if lead.groups else lead].append(s)
    favoured = {(s.dimension, group.casefold(), s.heading) for s in statements for group in s.compared_with}
    for key, own in by_group.items():
        tests = frozenset((s.suite, s.finding and s.finding.scope, s.kind, s.dimension, s.harmful) for s in own)
        alike[Harm(tuple(own)).subgroup or (tests if own[0].groups and key not in favoured else key)] += own
    merged = defaultdict[object, list[Statement]](list)
    for whom, own in alike.items():  # Subgroups that all lose to the same people are one story.
        rivals = frozenset((s.suite, s.kind, s.dimension, s.compared_with) for s in own)
        merged[rivals if isinstance(whom, str) and all(s.compared_with for s in own) else whom] += own
    numbers = count(1)
    return [
        Harm(tuple(replace(s, number=next(numbers)) if s.finding else s for s in sorted(own, key=lambda s: s.urgency)))
        for own in merged.values()
    ]


def _statements(suite: str, result: SuiteResult) -> Iterator[Statement]:
    failed = [verdict for verdict in result.verdicts if verdict.status is Status.FAILED]
    explained, names = set[str](), GroupNames(result)
    for finding in result.findings:
        fails = tuple(verdict for verdict in failed if _rests_on(verdict, finding))
        explained.update(verdict.requirement for verdict in fails)
        groups = names.of(finding.groups if finding.kind == FLAGS else finding.groups[:1])
        yield Statement(
            suite,
            finding,
            finding.summary,
            dimension_named(finding.dimension),
            groups,
            finding.kind,
            fails,
            compared_with=names.of(finding.groups[1:]) if finding.kind != FLAGS and len(finding.groups) == 2 else (),
            subgroup=_subgroup(finding, result, names),
            heading=result.headings.get(finding.kind, ""),
        )
    for verdict in failed:
        if verdict.requirement not in explained:
            flagged, asked = tag_values(verdict.tags, "flagged for"), tag_values(verdict.tags, "dimension")
            covered = (c.dimension for c in result.coverage if c.group in verdict.disadvantaged)
            dimension = dimension_named(next(iter((*flagged, *asked, *covered)), ""))
            kind = FLAGS if flagged else ""
            groups, heading = names.of(verdict.disadvantaged), result.headings.get(kind, "")
            yield Statement(suite, verdict, verdict.reason, dimension, groups, kind, (verdict,), heading=heading)


def _subgroup(finding: Finding, result: SuiteResult, names: GroupNames) -> str:
    wanted, dimensions = set(finding.tags), {c.group: dimension_named(c.dimension) for c in result.coverage}
    behind = [item.tagged("group") for item in result.evidence if wanted and wanted.issubset(item.tags)]
    shared = [group for group in behind[0] if all(group in own for own in behind)] if behind else []
    if finding.groups[0] not in shared or not 1 < len(shared) == len({dimensions.get(group) for group in shared}):
        return ""
    adjectives = {g: f"{g} people" for g in shared if g.isalpha() and g != names[g] and dimensions.get(g) != GENDER}
    return group_name({dimensions.get(group, ""): adjectives.get(group, names[group]) for group in shared})


def _rests_on(verdict: Verdict, finding: Finding) -> bool:
    """Two requirements may name one group for reasons of their own, each in its own scope."""
    facets = {tag.partition(": ")[0] for tag in finding.scope}
    elsewhere = any(tag.partition(": ")[0] in facets and tag not in finding.scope for tag in verdict.tags)
    named = not set(finding.groups[:1]).isdisjoint(verdict.disadvantaged)
    return finding.summary in verdict.reason or (named and not elsewhere)


def requirement_name(verdict: Verdict) -> str:
    return f"requirement {verdict.requirement}"
