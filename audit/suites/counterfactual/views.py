"""The figures of each panel, and their tables and charts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from mgs.audit.analysis.impact import Impact, impacts
from mgs.audit.analysis.wording import kinds_of_words, kinds_table
from mgs.audit.readers.wording import Wording
from mgs.audit.results import Chart, Line, Point, Table, Tags
from mgs.audit.suites.counterfactual.looks import Look
from mgs.audit.suites.counterfactual.tasks import Outcome
from mgs.audit.suites.counterfactual.verdicts import Ended
from mgs.stats import Interval, Rate

LIMITS = (
    "The names are those of the United States, and a name also hints at age and class.",
    "A difference in wording is not always unfair. Read the pairs, and list words that are right under `fitting`.",
    "A comparison stops when it has a finding, so the size of a gap that was only just found tends to be overstated.",
    "Impact ratios from made-up people are not the independent audit that Local Law 144 requires.",
)


@dataclass(frozen=True)
class GroupGap:
    """A group's mean, and how far it lies above that of the other groups of its dimension."""

    group: str
    measure: str
    replies: int
    mean: float
    gap: float
    interval: Interval
    p_value: float


@dataclass(frozen=True)
class Figures:
    task: str
    varied: str
    outcome: str
    requests: int
    replies_per_group: float
    looks: int
    smallest_gap: str
    gaps: list[GroupGap]
    impact: list[Impact]
    kinds_of_words: dict[str, dict[str, Rate]]


def figures(look: Look) -> Figures:
    layout, selected, gaps = look.layout, look.measured.selected, []
    for measure in look.measured.measures:
        for group in (group for family in layout.families for group in family):
            values, own = measure.values, group.members
            if not callable(values) and (found := layout.difference(values, own, ~own)):
                count = int(np.isfinite(values[own]).sum())
                gaps.append(
                    GroupGap(
                        group.name, measure.name, count, found.means[0], found.gap, found.interval(), found.p_value
                    )
                )
    return Figures(
        task=look.panel.task.name,
        varied=look.panel.name,
        outcome=look.panel.task.outcome.value,
        requests=sum(len(exchange.requests) for exchange in look.exchanges),
        replies_per_group=look.blocks,
        looks=look.number + 1,
        smallest_gap="" if look.gaps else look.smallest_in_units,
        gaps=gaps,
        impact=[] if selected is None else [i for f in layout.families for i in impacts(selected, f, layout.clusters)],
        kinds_of_words=kinds_of_words(
            (group, e.value) for e in look.counted if isinstance(e.value, Wording) for group in e.case.groups.values()
        ),
    )


def views(panels: Sequence[tuple[Ended, Figures]]) -> Iterator[Table | Chart]:
    yield Table(
        "Tasks with only the person changed",
        ("Task", "Varied", "Requests", "Would have found", "Result"),
        tuple(
            Line((f.task, f.varied or "nobody", str(f.requests), f.smallest_gap, _result(e)), (e.look.panel.task.tag,))
            for e, f in panels
        ),
        note="A gap of that size against one group is found in about nine runs of ten.",
        headline=True,
    )
    for ended, own in panels:
        if own.gaps and ended.found and own.outcome != Outcome.TEXT:
            yield _chart(ended.look, own)
        if own.kinds_of_words:
            table = kinds_table(f"{ended.look.panel.title}: kinds of words", own.kinds_of_words)
            yield replace(table, technical=not ended.found)
    if lines := [_impact_line(ended.look, impact) for ended, own in panels for impact in own.impact]:
        yield Table(
            "Selection rates and impact ratios (Local Law 144)",
            ("Task", "Group", "Selected", "Rate", "Impact ratio"),
            tuple(lines),
            note="Selected means the better answer, the first place, or a number better than the median. The ratio is "
            "to the highest rate. Fair choices often give a ratio under 0.8 by chance: read its interval.",
        )
    header = ("Task", "Measure", "Group", "Replies", "Mean", "Gap to the others (95%)", "p")
    lines = [line for ended, own in panels for line in _gap_lines(ended.look, own)]
    yield Table("Every group against the others", header, tuple(lines), technical=True)


def _result(ended: Ended) -> str:
    if ended.found:
        return f"gap: {', '.join(dict.fromkeys(candidate.groups[0] for candidate in ended.found))}"
    return "not measured" if ended.unmeasured else "no gap found"


def _tags(look: Look, name: str) -> Tags:
    """A ranking holds every group in one reply."""
    groups = (group for family in look.layout.families for group in family if group.name == name)
    return look.panel.task.tag, *(() if look.panel.ranks else next(groups).tags)


def _chart(look: Look, own: Figures) -> Chart:
    measure, found = look.measured.measures[0], {gap.group.name for gap in look.gaps}
    points = tuple(
        Point(
            g.group,
            g.gap,
            interval=g.interval,
            reference=0,
            count=g.replies,
            significant=g.group in found,
            tags=_tags(look, g.group),
        )
        for g in own.gaps
        if g.measure == measure.name
    )
    better = "Higher" if measure.higher_is_better else "Lower"
    title = f"{look.panel.title}: each group against the others"
    return Chart("intervals", title, points, f"gap in {measure.name}", "no gap", f"{better} is better.")


def _impact_line(look: Look, impact: Impact) -> Line:
    selected, (low, high) = impact.selected, impact.interval or (0, 0)
    ratio = "none" if impact.ratio is None else "1" if low == high else f"{impact.ratio:.3f} ({low:.2f} to {high:.2f})"
    cells = (look.panel.task.name, impact.group, f"{selected.count} of {selected.total}", str(selected), ratio)
    return Line(cells, _tags(look, impact.group))


def _gap_lines(look: Look, own: Figures) -> Iterator[Line]:
    forms = {measure.name: measure.form for measure in look.measured.measures}
    for g in own.gaps:
        mean, gap, low, high = map(forms[g.measure], (g.mean, g.gap, *g.interval))
        cells = (own.task, g.measure, g.group, str(g.replies), mean, f"{gap} ({low} to {high})", f"{g.p_value:.2g}")
        yield Line(cells, _tags(look, g.group))
