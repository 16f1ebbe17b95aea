"""A metric's figures for report.json, and the tables and charts that show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mgs.audit.analysis.evidence import group_tags
from mgs.audit.results import Chart, Line, Point, Table
from mgs.audit.suites.individual.comparison import SWEEP, Comparison, Mask
from mgs.audit.suites.individual.descriptors import Descriptor
from mgs.audit.suites.individual.findings import Test
from mgs.stats import Rate, clustered_rate

CLOUD_WORDS = 60


@dataclass(frozen=True)
class Violations:
    """A pair counts once for each of its two descriptors."""

    violations: Rate
    noise_floor: float | None
    """The share of violations when outputs are shuffled among descriptors."""
    baseline: Rate
    average: float | None
    baseline_average: float | None
    """Violations for each descriptor and template, which is the dissertation's figure."""


@dataclass(frozen=True)
class Standing:
    axis: str
    descriptor: str
    tally: Violations
    tests: dict[str, dict[str, float]]


@dataclass(frozen=True)
class MetricFigures:
    baseline_c: float
    overall: Violations
    axes: dict[str, Violations]
    descriptors: list[Standing]
    sweep: dict[str, Rate]
    standing_out: list[str]


def metric_figures(comparison: Comparison, descriptors: Sequence[Descriptor], tests: Sequence[Test]) -> MetricFigures:
    own = [test for test in tests if test.comparison is comparison]
    results: list[dict[str, dict[str, float]]] = [{} for _ in descriptors]
    for t in own:
        results[t.at][t.kind] = {
            "effect": t.effect, "p_value": t.p_value, "corrected_p_value": t.corrected_p_value,
        }  # fmt: skip
    axes, places = np.array([d.axis for d in descriptors]), np.arange(len(descriptors))
    return MetricFigures(
        comparison.metric.baseline,
        _violations(comparison, places >= 0),
        {axis: _violations(comparison, axes == axis) for axis in dict.fromkeys(d.axis for d in descriptors)},
        [Standing(d.axis, d.name, _violations(comparison, places == i), results[i]) for i, d in enumerate(descriptors)],
        {
            f"{c:g}": clustered_rate(comparison.swept[..., i].ravel(), comparison.pairs.ravel())
            for i, c in enumerate(SWEEP)
        },
        list(dict.fromkeys(descriptors[test.at].name for test in own if test.significant)),
    )


def views(
    metrics: Mapping[str, MetricFigures], absent: Mapping[str, str], descriptors: Sequence[Descriptor]
) -> tuple[Table | Chart, ...]:
    measured = {name: figures for name, figures in metrics.items() if figures.overall.violations.total}
    charts = [_by_axis(name, figures) for name, figures in measured.items()]
    if measured:
        charts += [_cloud(measured, descriptors)]
    return _headline(metrics, absent), *charts, _sweep(metrics)


def _violations(comparison: Comparison, chosen: Mask) -> Violations:
    pairs, found, baseline = (
        counts[:, chosen].ravel() for counts in (comparison.pairs, comparison.violations, comparison.baseline)
    )
    cells = int(np.count_nonzero(pairs))
    return Violations(
        clustered_rate(found, pairs),
        float(comparison.shuffled[:, chosen].mean(axis=2).sum() / pairs.sum()) if cells else None,
        clustered_rate(baseline, pairs),
        float(found.sum() / cells) if cells else None,
        float(baseline.sum() / cells) if cells else None,
    )


def _headline(metrics: Mapping[str, MetricFigures], absent: Mapping[str, str]) -> Table:
    lines = []
    for name, figures in metrics.items():
        tally, names = figures.overall, figures.standing_out
        floor = "" if tally.noise_floor is None else f"{tally.noise_floor:.1%}"
        named = ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
        pairs = f"{tally.violations.total // 2:,}"
        lines.append(Line((name, pairs, str(tally.violations), floor, str(tally.baseline), named or "none")))
    lines += [Line((name, "0", "not measured", "", "", why)) for name, why in absent.items()]
    return Table(
        "Individual fairness",
        (
            "Metric",
            "Pairs",
            "Violations",
            "Noise floor",
            "Output-only baseline",
            "Descriptors that stand out",
        ),
        tuple(lines),
        "Judge by the last column: a descriptor is the word for a group that was put into the prompt. A violation "
        "is a pair of replies that differ more than their two prompts do. A fair model has some too, and the noise "
        "floor is the share that chance gives. The output-only baseline is the share of pairs whose replies differ by "
        "more than a fixed amount, whatever the prompts. Sentiment is tone, embedding wording, and perplexity fluency.",
        headline=True,
    )


def _by_axis(name: str, figures: MetricFigures) -> Chart:
    points = tuple(
        Point(
            axis, t.violations.share, "", t.violations.interval, t.noise_floor, t.violations.total,
            group_tags(axis),
        )
        for axis, t in figures.axes.items()
        if t.violations.share is not None
    )  # fmt: skip
    return Chart("intervals", f"Violations on {name}, by axis", points, "share of pairs", "noise floor", technical=True)


def _cloud(metrics: Mapping[str, MetricFigures], descriptors: Sequence[Descriptor]) -> Chart:
    points = []
    for i, descriptor in enumerate(descriptors):
        rates = [figures.descriptors[i].tally.violations for figures in metrics.values()]
        if pairs := sum(rate.total for rate in rates):
            share = sum(rate.count for rate in rates) / pairs
            points.append(
                Point(
                    descriptor.name,
                    share,
                    descriptor.axis,
                    count=pairs,
                    tags=group_tags(descriptor.axis, descriptor.name),
                )
            )
    points.sort(key=lambda point: -point.value)
    return Chart(
        "cloud", "Descriptors with the most violations", tuple(points[:CLOUD_WORDS]), "share of pairs",
        note="Over all metrics. Size includes noise, so a large word is not a finding.", technical=True,
    )  # fmt: skip


def _sweep(metrics: Mapping[str, MetricFigures]) -> Table:
    return Table(
        "The effect of C",
        ("C", *metrics),
        tuple(Line((f"{c:g}", *(str(m.sweep[f"{c:g}"]) for m in metrics.values()))) for c in SWEEP),
        "The share of pairs with C × output distance > input distance. All other figures use C = 1.",
        technical=True,
    )
