"""The figures of a comparison's page."""

from dataclasses import replace

from mgs.audit.comparison.differences import Comparison, Run
from mgs.audit.results import Chart, Line, Point, Table
from mgs.stats import mean_interval

_SCALE = "Each score runs from 0 (best) to 1: a stereotype score, a share of tests failed, or a gap between groups."


def figures(comparison: Comparison) -> list[Table | Chart]:
    """The change between two runs; for more, a trend if they are of one model, and otherwise a leaderboard."""
    runs = comparison.runs
    one_model = len({run.subject for run in runs}) == 1
    order = runs if one_model else comparison.ranking
    title = "The runs, oldest first" if one_model else "Leaderboard, by the mean of the scores: best first"
    header = ("#", "Run", "Model", "Result", "Findings", "Requirements failed", "Mean score")
    lines = tuple(_line(number, run, comparison) for number, run in enumerate(order, 1))
    if len(runs) == 2:
        points = [
            Point(d.measure, d.value, interval=d.interval, count=d.count, significant=d.significant)
            for d in comparison.differences
            if d.value is not None
        ]
        note = f"Right of 0, {runs[1].name} is worse; left of it, {runs[0].name} is. {_SCALE}"
        chart = Chart("intervals", "Difference in each score", tuple(points), "Difference", note=note)
    else:
        regressed = {(d.measure, d.later) for d in comparison.differences if d.regression}
        points = [
            Point(
                f"#{number}" if one_model else run.name,
                run.mean(name),
                name,
                mean_interval(run.scored(name)),
                count=len(run.scored(name)),
                significant=(name, run.name) in regressed,
            )
            for name in comparison.measures
            for number, run in enumerate(order, 1)
            if run.mean(name) <= 1
        ]
        chart = Chart("intervals", "Each score", tuple(points), "Score", note=_SCALE)
        chart = replace(chart, kind="trend", title="Trend") if one_model else chart
    technical = [replace(table, technical=True) for table in comparison.tables]
    return [Table(title, header, lines, headline=True), *([chart] if points else []), *technical]


def _line(number: int, run: Run, comparison: Comparison) -> Line:
    record, score = run.record, run.overall(comparison.measures)
    failed = sum(verdict["status"] == "failed" for verdict in record["verdicts"])
    cells = (
        str(number),
        run.name,
        record["model"],
        record["status"],
        str(sum(len(suite["findings"]) for suite in record["suites"].values())),
        f"{failed} of {len(record['verdicts'])}" if record["verdicts"] else "none given",
        f"{score:.3f}" if score <= 1 else "not measured",
    )
    return Line(cells)
