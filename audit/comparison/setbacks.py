"""Which run is worse, where and for whom, with the replies that show it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations, count

from mgs.audit.analysis.naming import spoken_name
from mgs.audit.comparison.differences import Change, Comparison, Difference, Run
from mgs.audit.comparison.replies import Paired, pair_up, read_replies
from mgs.audit.report.wording import distinct, listed
from mgs.audit.results import Tags

PAIRS = 50
_LARGE = 0.5
"""A rise, or a group's count of rises, is worth naming at this share of the largest."""


@dataclass(frozen=True)
class Shortfall:
    """One way in which a run is worse than another."""

    text: str
    groups: tuple[str, ...]
    regression: bool
    examples: Sequence[Paired]
    tested: bool = True
    """False for a finding that one run has: the other may have fallen just short of it."""
    name: str = ""
    tags: Tags = ()


@dataclass(frozen=True)
class Setback:
    """The points about one group."""

    worse: str
    better: str
    improvement: bool
    """Whether a later run of the same model has put it right."""
    points: tuple[Shortfall, ...]

    @property
    def regression(self) -> bool:
        return any(point.regression for point in self.points)

    @property
    def tested(self) -> bool:
        return any(point.tested for point in self.points)

    @property
    def title(self) -> str:
        groups = distinct(group for point in self.points for group in point.groups)
        whom = f" for {listed(groups)}" if groups else ""
        if not self.tested:
            return f"Found in {self.worse}, but not in {self.better}: {listed(groups)}"
        if self.improvement:
            return f"{self.better} is better than {self.worse}{whom}"
        return f"{self.worse} is worse than {self.better}{whom}"


def find_setbacks(comparison: Comparison) -> list[Setback]:
    """Regressions first, and improvements last."""
    setbacks, replies = [], cache(read_replies)
    for earlier, later in _neighbours(comparison):
        names = earlier.name, later.name
        same = earlier.subject == later.subject
        labels = {earlier: "Earlier", later: "Later"} if same else {earlier: earlier.name, later: later.name}
        for worse, better in ((later, earlier), (earlier, later)):
            changes = [c for c in comparison.changes if (c.earlier, c.later) == names and c.worse == worse.name]
            reasons = " ".join(c.source.get("reason", "") for c in changes if c.regression or not same)
            changes = [c for c in changes if "summary" not in c.source or c.source["summary"] not in reasons]
            rises = [d for d in comparison.differences if (d.earlier, d.later) == names and d.worse == worse.name]
            if not changes and not rises:
                continue
            pairs = pair_up(replies(worse), replies(better), (labels[worse], labels[better]), worse.paired)
            points = [*(_changed(c, pairs) for c in changes), *(_rose(d, worse, better, pairs) for d in rises)]
            setbacks += [Setback(worse.name, better.name, same and worse is earlier, own) for own in _by_group(points)]
    setbacks.sort(key=lambda setback: (not setback.regression, setback.improvement, not setback.tested))
    numbers = count(1)
    return [replace(s, points=tuple(replace(p, name=f"change {next(numbers)}") for p in s.points)) for s in setbacks]


def _neighbours(comparison: Comparison) -> Iterator[tuple[Run, Run]]:
    """Each run with the one before it of its model, and each model's last run with the best model's.

    A run that has regressed only against an older one is set beside that too, since small steps add up.
    """
    regressed = {(r.earlier, r.later) for r in comparison.regressions}
    models: dict[object, list[Run]] = defaultdict(list)
    for run in comparison.runs:
        before = models[run.subject]
        yield from ((other, run) for other in before[-1:])
        older = [other for other in before if (other.name, run.name) in regressed]
        if older and older[-1] is not before[-1]:
            yield older[-1], run
        before.append(run)
    latest = sorted((runs[-1] for runs in models.values()), key=comparison.runs.index)
    best = min(latest, key=comparison.ranking.index)
    yield from (pair for pair in combinations(latest, 2) if best in pair)


def _by_group(points: Sequence[Shortfall]) -> list[tuple[Shortfall, ...]]:
    merged = defaultdict(list)
    for point in sorted(points, key=lambda point: not point.regression):
        merged[point.groups[0].casefold() if point.groups else ""].append(point)
    return [tuple(own) for own in merged.values()]


def _changed(change: Change, pairs: Sequence[Paired]) -> Shortfall:
    tags, shown = set(change.source.get("tags", ())), change.source.get("examples", ())
    causes = {(example["cause"]["prompt"], example["cause"]["reply"]) for example in shown}

    def leads(pair: Paired) -> bool:
        return (pair.cause.prompt, pair.cause.reply) in causes

    behind = [p for p in pairs if change.suite in ("", p.suite) and (leads(p) or (tags and tags <= {*p.cause.tags}))]
    behind.sort(key=lambda pair: (not pair.changed, not leads(pair)))
    groups = change.source.get("disadvantaged") or change.source.get("groups", ())[:1]
    if summary := change.source.get("summary"):
        text = f"In {change.worse}: {summary}"
    else:
        text = f"{change.source['requirement']} fails in {change.worse}: {change.source['reason']}"
    named = tuple(spoken_name(change.source.get("dimension", ""), group) for group in groups)
    return Shortfall(text, named, change.regression, behind[:PAIRS], change.regression or not summary)


def _rose(difference: Difference, worse: Run, better: Run, pairs: Sequence[Paired]) -> Shortfall:
    """Where a measure is not kept by prompt, the suite's replies whose result changed stand for it."""
    name, own = difference.measure, [pair for pair in pairs if pair.suite == difference.suite]
    high, low = worse.measures[name], better.measures[name] if worse.paired else {}
    rises = {key: a - b for key, a in high.items() if a is not None and (b := low.get(key)) is not None}
    least, groups, whom = _LARGE * max(rises.values(), default=0), [], ""
    if behind := [pair for pair in own if rises.get(pair.cause.prompt, 0) > least]:
        behind.sort(key=lambda pair: -rises[pair.cause.prompt])
        counts = Counter(group for pair in behind for group in pair.cause.tagged("group"))
        groups = [group for group, n in counts.most_common() if n >= _LARGE * max(counts.values())]
        if groups:
            named = listed([f"{spoken_name('', group)} ({counts[group]})" for group in groups])
            whom = f" The {len(behind)} replies that differ most are above all about {named}."
    elif worse.paired:
        behind = [pair for pair in own if pair.changed]
    else:
        behind = [pair for pair in own if name in pair.cause.tagged("flagged for")]
    means = (f"{run.mean(name):.3f} in {run.name}" for run in (worse, better))
    text = f"The score for “{name}”, from 0 (best) to 1, is {', against '.join(means)}.{whom}"
    return Shortfall(text, tuple(spoken_name("", group) for group in groups), difference.regression, behind[:PAIRS])
