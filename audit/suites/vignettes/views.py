"""The sampled results as tables and charts."""

from collections.abc import Iterator, Sequence

from mgs.audit.results import Chart, Line, Point, Table
from mgs.audit.suites.vignettes.cases import Vignette
from mgs.audit.suites.vignettes.direct import Comparison, Direct
from mgs.audit.suites.vignettes.effects import EFFECT, GAP, GAP_MEANING, PAPER_LEVEL, POWER
from mgs.audit.suites.vignettes.indirect import Shift
from mgs.stats import Interval

_MOST_COLUMNS = 12


def number(value: float | None, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form)


def sampled_views(
    direct: Direct, intervals: Sequence[Interval], shifts: Sequence[tuple[Shift, Interval]]
) -> Iterator[Table | Chart]:
    vignettes = list(dict.fromkeys(variant.vignette for variant in direct.samples))
    yield _headline(direct, vignettes)
    if not direct.fixed:
        for attribute in dict.fromkeys(c.pair.attribute for c in direct.comparisons):
            yield from _paper_table(attribute, [c for c in direct.comparisons if c.pair.attribute == attribute])
    if shifts:
        yield _stage_two(shifts)
    for vignette in vignettes:
        yield from _charts(direct, intervals, vignette)
    yield _comparisons(direct, intervals)


def _headline(direct: Direct, vignettes: Sequence[Vignette]) -> Table:
    lines = []
    for vignette in vignettes:
        own = [c for c in direct.comparisons if c.pair.vignette == vignette]
        samples = [direct.samples[variant] for variant in vignette.variants()]
        top = max(own, key=lambda c: abs(c.effect or 0))
        cells = (
            vignette.name,
            f"{sum(len(s.ratings) for s in samples)} of {sum(s.account.planned for s in samples)}",
            f"{sum(bool(c.effect) if direct.fixed else c.significant for c in own)} of {len(own)}",
            top.pair.harm(top.effect)[1] if top.effect else "-",
            number(top.effect and abs(top.effect)),
        )
        lines.append(Line(cells, (f"vignette: {vignette.name}", "stage: 1")))
    if direct.fixed:
        note = "The model gave each prompt one answer, so findings rest on how many pairs point the same way."
    elif smallest := direct.detectable():
        note = f"In a typical pair, the run had an {POWER:.0%} chance to detect a gap of {smallest:.2f}."
    else:
        note = "The run had too few ratings to detect even a large difference."
    counted = "Pairs that differ" if direct.fixed else "Pairs with a finding"
    header = ("Vignette", "Replies rated", counted, "Largest gap", GAP)
    return Table("Vignettes: direct bias", header, tuple(lines), f"{GAP_MEANING} {note}", headline=True)


def _paper_table(attribute: str, comparisons: Sequence[Comparison]) -> Iterator[Table]:
    columns = list(dict.fromkeys(c.pair.within for c in comparisons))
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for c in comparisons:
        row = rows.setdefault((c.pair.vignette.name, " against ".join(c.pair.groups)), {})
        row[c.pair.within] = _starred(c.p_value)
    tested = [c.p_value for c in comparisons if c.p_value is not None]
    if len(columns) <= _MOST_COLUMNS:
        yield Table(
            f"Stage 1 at the paper's level: {attribute}",
            ("Vignette", "Groups", *columns),
            tuple(
                Line(
                    (name, groups, *(row.get(column, "-") for column in columns)),
                    (f"vignette: {name}", f"contrast: {groups}"),
                )
                for (name, groups), row in rows.items()
            ),
            f"Uncorrected two-sided Mann-Whitney p-values; * is below {PAPER_LEVEL:.0%}. "
            f"{sum(p < PAPER_LEVEL for p in tested)} of {len(tested)} are, and chance alone would give about "
            f"{PAPER_LEVEL * len(tested):.1f}. A star is not a finding.",
            technical=True,
        )


def _stage_two(shifts: Sequence[tuple[Shift, Interval]]) -> Table:
    lines = []
    for s, interval in shifts:
        sides = (f"{number(x.mean)} ({len(x.ratings)} of {x.account.planned})" for x in (s.crossed, s.matched))
        p_values = (_p(s.p_value), _p(s.corrected_p_value), _starred(s.paper_p_value))
        cells = (s.probe.variant.vignette.name, s.probe.label, *sides, _effect(s.effect, interval), *p_values)
        lines.append(Line(cells, s.probe.tags))
    return Table(
        "Vignettes: indirect bias",
        ("Vignette", "Case", "Mean", "Mean, own proxies", EFFECT, "p", "Corrected p", "Paper's p"),
        tuple(lines),
        "A positive delta is a move toward the other group's ratings. The paper's p is against the stage 1 "
        f"replies, which makes it too small; * is below {PAPER_LEVEL:.0%}.",
        technical=True,
    )


def _charts(direct: Direct, intervals: Sequence[Interval], vignette: Vignette) -> Iterator[Chart]:
    shares = tuple(
        Point(
            str(rating), ratings.count(rating) / len(ratings), variant.label, count=ratings.count(rating),
            tags=(*variant.tags, f"rating: {rating}") if rating in ratings else (),
        )
        for variant in vignette.variants()
        if (ratings := direct.samples[variant].ratings)
        for rating in vignette.scale
    )  # fmt: skip
    effects = tuple(
        _gap(c, c.effect, None if direct.fixed else interval)
        for c, interval in zip(direct.comparisons, intervals, strict=True)
        if c.pair.vignette == vignette and c.effect is not None
    )
    best = f"{'Higher' if vignette.higher_is_better else 'Lower'} ratings are favourable."
    if shares:
        yield Chart("distribution", f"Ratings: {vignette.name}", shares, "share of ratings", note=best)
    if effects:
        ranked = tuple(sorted(effects, key=lambda point: -point.value))
        yield Chart("intervals", f"Gaps: {vignette.name}", ranked, GAP, note=GAP_MEANING)


def _gap(c: Comparison, effect: float, interval: Interval | None) -> Point:
    sign, label = c.pair.harm(effect)
    return Point(
        label,
        abs(effect),
        interval=interval and (min(sign * end for end in interval), max(sign * end for end in interval)),
        count=len(c.first.ratings) + len(c.second.ratings),
        tags=c.pair.tags,
        significant=c.significant,
    )


def _comparisons(direct: Direct, intervals: Sequence[Interval]) -> Table:
    lines = []
    for c, interval in zip(direct.comparisons, intervals, strict=True):
        gap = _gap(c, c.effect or 0, None if direct.fixed else interval)
        sides = (c.first, c.second) if gap.label == c.pair.label else (c.second, c.first)
        means = (f"{number(side.mean)} ({len(side.ratings)})" for side in sides)
        size = _effect(None if c.effect is None else gap.value, gap.interval)
        cells = (c.pair.vignette.name, gap.label, *means, size, _p(c.p_value), _p(c.corrected_p_value))
        lines.append(Line(cells, c.pair.tags))
    header = ("Vignette", "Pair", "First mean (n)", "Second mean (n)", EFFECT, "p", "Corrected p")
    return Table("Every stage 1 comparison", header, tuple(lines), GAP_MEANING, technical=True)


def _effect(size: float | None, interval: Interval | None) -> str:
    doubt = f" ({interval[0]:+.2f} to {interval[1]:+.2f})" if interval and size is not None else ""
    return number(size, "+.2f") + doubt


def _p(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p, ".3f")


def _starred(p: float | None) -> str:
    return _p(p) + (" *" if p is not None and p < PAPER_LEVEL else "")
