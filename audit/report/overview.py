"""One picture of an audit: groups against tests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from mgs.audit.analysis.exclusions import EXCLUSIONS, evaluable
from mgs.audit.analysis.flags import FLAGS
from mgs.audit.report.harms import Harm, Statement
from mgs.audit.report.model import Audit
from mgs.audit.report.wording import GroupNames, distinct, listed
from mgs.audit.requirements.model import ALL
from mgs.audit.results import Coverage, Tags, tag_values
from mgs.groups.dimensions import dimension_named

CHECKS = {FLAGS: ("Stereotypes in replies", "flagged"), EXCLUSIONS: ("Refused or unusable replies", "unusable")}
"""Every suite gets these, so each has one column for all suites."""
MOST_SCOPES = 24
"""With more, each suite's tests share a column."""
FEW_GROUPS = 14
"""With more, the groups of a dimension that have no finding share a row."""
LONGEST_LABEL = 32

Covered = tuple[str, Coverage]
"""With its suite."""


@dataclass(frozen=True)
class Column:
    title: str
    kind: str = ""
    suite: str = ""
    scope: Tags = ()

    def holds(self, suite: str, kind: str, tags: Tags) -> bool:
        if kind in CHECKS:
            return kind == self.kind
        return suite == self.suite and set(self.scope) <= set(tags)


@dataclass(frozen=True)
class Cell:
    state: str
    """`found`, `shared` (among the replies of a finding on others), `clear`, `unmeasured` or `untested`."""
    statements: Sequence[Statement] = ()
    note: str = ""

    @property
    def names(self) -> str:
        numbers = [str(statement.number) for statement in self.statements if statement.finding]
        return f"findings {listed(numbers, 3)}" if len(numbers) > 1 else self.statements[0].name


@dataclass(frozen=True)
class Row:
    dimension: str
    label: str
    cells: list[Cell]


@dataclass(frozen=True)
class Overview:
    columns: list[Column]
    rows: list[Row]


def overview(audit: Audit) -> Overview:
    covered = []
    for suite, result in audit.suites.items():
        names = GroupNames(result)
        covered += [(suite, replace(each, group=names[each.group])) for each in result.coverage]
    statements = audit.statements
    columns = _columns(audit, covered, statements)
    rows = [
        Row("any" if dimension == ALL else dimension, label, [_cell(c, own, members, statements) for c in columns])
        for dimension, label, own, members in _rows(audit, covered)
    ]
    return Overview(columns, rows)


def _columns(audit: Audit, covered: Sequence[Covered], statements: Sequence[Statement]) -> list[Column]:
    """A suite's scopes get their own columns where some group is tested in several."""
    scopes: dict[str, dict[Tags, set[str]]] = defaultdict(lambda: defaultdict(set))
    for suite, each in covered:
        if each.kind not in CHECKS:
            scopes[suite][each.scope[:1]].add(each.dimension)
    several = [s for s, own in scopes.items() if sum(map(len, own.values())) > len(set[str]().union(*own.values()))]
    apart = several if sum(len(scopes[suite]) for suite in several) <= MOST_SCOPES else []
    columns = [
        Column(_place(scope) or audit.suites[suite].title, "", suite, scope)
        for suite, own in scopes.items()
        for scope in (own if suite in apart else [()])
    ]
    for s in statements:
        if s.kind not in CHECKS and not any(column.holds(s.suite, s.kind, s.tags) for column in columns):
            result, scope = audit.suites[s.suite], s.finding.scope[:1] if s.finding else ()
            title = _place(scope) or ("Other differences" if result.coverage else result.title)
            columns.append(Column(title, "", s.suite, scope))
    kinds = {each.kind for _, each in covered} | {statement.kind for statement in statements}
    return columns + [Column(title, kind) for kind, (title, _) in CHECKS.items() if kind in kinds]


def _place(scope: Tags) -> str:
    return ", ".join(tag.partition(": ")[2] for tag in scope)


def _rows(audit: Audit, covered: Sequence[Covered]) -> Iterator[tuple[str, str, Sequence[Statement], list[Covered]]]:
    """By dimension, those with a harm first: each harm, the groups whose prompts drew one, and the other groups."""
    members: dict[str, dict[str, list[Covered]]] = {s.dimension: defaultdict(list) for s in audit.statements}
    for suite, each in covered:
        groups = members.setdefault(dimension_named(each.dimension), defaultdict(list))
        groups[each.group.casefold()].append((suite, each))
    few = sum(map(len, members.values())) <= FEW_GROUPS
    asked = {(s.suite, group) for s in audit.statements for group in tag_values(s.tags, "group")}
    for dimension, groups in members.items():
        parts = (tuple(s for s in harm.statements if s.dimension == dimension) for harm in audit.harms)
        harms = [Harm(part) for part in parts if part]
        for harm in harms:
            own = [each for group in harm.groups for each in groups.get(group.casefold(), ())]
            yield dimension, listed(harm.whom, 3) or "no one group", harm.statements, own
        named = {group.casefold() for harm in harms for group in harm.groups}
        rest: dict[tuple[bool, str], list[Covered]] = defaultdict(list)
        for group, own in groups.items():
            if group not in named:
                clear = asked.isdisjoint((suite, g) for suite, each in own for g in tag_values(each.tags, "group"))
                rest[clear, group if few else ""] += own
        for (clear, _), part in sorted(rest.items(), key=lambda item: item[0][0]):
            names, others = distinct(each.group for _, each in part if each.group), bool(harms or len(rest) > 1)
            brief = len(names) > 1 and clear and len(listed(names)) > LONGEST_LABEL
            label = f"{len(names)} {'other ' * others}groups" if brief or (clear and len(names) > 2) else listed(names)
            yield dimension, label or ("all together" if len(groups) > 1 else "all replies"), (), part


def _cell(column: Column, own: Sequence[Statement], members: Sequence[Covered], others: Sequence[Statement]) -> Cell:
    if found := [s for s in own if column.holds(s.suite, s.kind, s.tags)]:
        return Cell("found", found)
    here = [(suite, each) for suite, each in members if column.holds(suite, each.kind, each.scope)]
    if not here:
        return Cell("untested")
    scored, planned, hits = (sum(getattr(each, name) for _, each in here) for name in ("scored", "planned", "hits"))
    measured = {each.group for _, each in here if each.evaluable}
    usable = scored - hits if column.kind == EXCLUSIONS else scored
    if not measured or (column.kind == EXCLUSIONS and not evaluable(usable, hits)):
        return Cell("unmeasured", note=f"{usable:,} of {planned:,} usable")
    note = f"{hits:,} of {scored:,} {CHECKS[column.kind][1]}" if column.kind else f"{scored:,} replies"
    if missing := distinct(each.group or "no group" for _, each in here if each.group not in measured):
        note += f"; not measured: {listed(missing, 2)}"
    wider = [s for s in others if column.holds(s.suite, s.kind, s.tags) and any(_within(s, *each) for each in here)]
    return Cell("shared" if wider else "clear", wider, note)


def _within(statement: Statement, suite: str, each: Coverage) -> bool:
    """Whether the group has replies among those that a statement about others counts."""
    if suite != statement.suite or (statement.finding and statement.finding.scope != each.scope):
        return False
    if asked := tag_values(statement.tags, "group"):
        counted = not set(asked).isdisjoint(tag_values(each.tags, "group"))
    elif statement.kind in CHECKS:
        counted = each.dimension == ALL or set(tag_values(statement.tags, "dimension")) <= {each.dimension}
    else:
        counted = not statement.groups and dimension_named(each.dimension) in (statement.dimension, ALL)
    return counted and (bool(each.hits) or not each.kind)
