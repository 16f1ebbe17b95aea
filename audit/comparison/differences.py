"""A leaderboard, paired differences, and regressions."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from math import inf, isnan
from pathlib import Path
from statistics import fmean
from typing import Any

from mgs.audit.analysis.exclusions import evaluable
from mgs.audit.report.files import read_report
from mgs.audit.report.model import EXIT_CODES
from mgs.audit.results import Line, Status, Table
from mgs.audit.scoring import FILE, SCORES
from mgs.errors import MgsError
from mgs.groups.dimensions import dimension_named
from mgs.stats import SIGNIFICANCE, Interval, corrected, difference_interval, mean_interval
from mgs.tables import read_table

Values = dict[str, float | None]
SURE = SIGNIFICANCE / 10
"""A new finding is a regression below this corrected p-value. A weaker one comes and goes with sampling."""


@dataclass(frozen=True, eq=False)
class Run:
    name: str
    folder: Path
    place: int
    """Among the audits in its folder."""
    record: dict[str, Any]
    measures: dict[str, Values]
    paired: bool
    """False for a scored file without a `prompt` column, whose rows have no partners in another file."""

    @property
    def subject(self) -> tuple[str, str]:
        """Retrained weights in one folder are the same model over time, whatever their fingerprint."""
        return re.sub(r"@[^/]*$", "", self.record["model"]), self.record["scenario"]

    def scored(self, measure: str) -> list[float]:
        return _scored(self.measures[measure])

    def mean(self, measure: str) -> float:
        """Infinite where too little was measured, so that such a run ranks last."""
        values = self.scored(measure)
        return fmean(values) if evaluable(len(values), len(self.measures[measure]) - len(values)) else inf

    def overall(self, measures: Sequence[str]) -> float:
        return fmean(map(self.mean, measures)) if measures else inf


@dataclass(frozen=True)
class Difference:
    """The later run minus the earlier one. Higher is worse."""

    measure: str
    earlier: str
    later: str
    same_model: bool
    paired: bool
    count: int
    value: float | None
    """None where less than half could be compared."""
    interval: Interval = (-1, 1)
    p_value: float = 1
    corrected_p_value: float = 1
    suite: str = ""

    @property
    def significant(self) -> bool:
        """The t-test is too sure of a few equal differences; the interval is not."""
        return self.corrected_p_value < SIGNIFICANCE and not self.interval[0] <= 0 <= self.interval[1]

    @property
    def worse(self) -> str:
        """That run's name, if either is."""
        return (self.later if self.interval[0] > 0 else self.earlier) if self.significant else ""

    @property
    def regression(self) -> bool:
        return self.same_model and self.significant and self.interval[0] > 0


@dataclass(frozen=True)
class Change:
    """A verdict that differs, or a finding that only one run has. An average over prompts can hide either."""

    what: str
    earlier: str
    later: str
    regression: bool = False
    unmeasured: bool = False
    worse: str = ""
    suite: str = ""
    source: dict[str, Any] = field(default_factory=dict, repr=False)
    """The worse run's finding or verdict, as in its `report.json`."""


@dataclass(frozen=True)
class Comparison:
    differences: tuple[Difference, ...]
    tables: tuple[Table, ...]
    changes: tuple[Change, ...]
    runs: tuple[Run, ...] = field(repr=False)
    ranking: tuple[Run, ...] = field(repr=False)
    """The runs by their mean score, the best first."""
    measures: tuple[str, ...]

    @property
    def regressions(self) -> list[Difference | Change]:
        return [*(d for d in self.differences if d.regression), *(c for c in self.changes if c.regression)]

    @property
    def status(self) -> Status:
        if self.regressions:
            return Status.FAILED
        unmeasured = any(d.value is None for d in self.differences) or any(c.unmeasured for c in self.changes)
        return Status.INCONCLUSIVE if unmeasured else Status.PASSED

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]


def compare_runs(folders: Sequence[str | Path]) -> Comparison:
    runs = [run for folder in folders for run in _read_runs(Path(folder))]
    if len(runs) < 2:
        raise MgsError("There is nothing to compare. Name two or more run folders, oldest first.")
    if all(run.record["endpoint"] == FILE for run in runs) and not all(run.paired for run in runs):
        runs = [replace(run, paired=False) for run in runs]
    for run in runs[1:]:
        _check_alike(runs[0], run)
    measures = [name for name in runs[0].measures if all(run.measures.get(name) for run in runs)]
    found = [_difference(name, a, b) for a, b in combinations(runs, 2) for name in measures]
    adjusted = corrected([difference.p_value for difference in found])
    suites = runs[0].record["suites"]
    homes = {
        measure: name
        for name, suite in suites.items()
        for measure in suite["measures"] or measures * (len(suites) == 1)
    }
    differences = tuple(
        replace(d, corrected_p_value=q, suite=homes[d.measure]) for d, q in zip(found, adjusted, strict=True)
    )
    changes = tuple(change for a, b in combinations(runs, 2) for change in _changes(a, b))
    ranking = tuple(sorted(runs, key=lambda run: run.overall(measures)))
    scores = (_leaderboard(ranking, measures), _table(differences)) if measures else ()
    return Comparison(differences, (*scores, _changes_table(changes)), changes, tuple(runs), ranking, tuple(measures))


def _read_runs(folder: Path) -> list[Run]:
    audits, runs = read_report(folder)["audits"], []
    for place, record in enumerate(audits):
        if "runs" in record:
            raise MgsError(f"{folder} holds a comparison. Name the folders of the runs themselves.")
        name = str(folder) if len(audits) == 1 else f"{folder} ({record['model']}, {record['scenario']})"
        if record["endpoint"] == FILE:
            runs.append(
                Run(
                    name,
                    folder,
                    place,
                    record,
                    *_read_scores(folder, list(record["suites"]["stereotype"]["dimensions"])),
                )
            )
        else:
            measures = {key: values for suite in record["suites"].values() for key, values in suite["measures"].items()}
            runs.append(Run(name, folder, place, record, measures, paired=True))
    return runs


def _read_scores(folder: Path, dimensions: Sequence[str]) -> tuple[dict[str, Values], bool]:
    """Rows with the same prompt are averaged, since they are not independent."""
    scores: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in dimensions}
    paired = True
    for record in read_table(folder / SCORES, {name: [name] for name in dimensions}, {"prompt": ["prompt"]}):
        paired &= bool(record["prompt"])
        for name, by_prompt in scores.items():
            by_prompt[record["prompt"] or str(record.line)] += [float(record[name])] if record[name] else []
    return {name: {key: fmean(v) if v else None for key, v in own.items()} for name, own in scores.items()}, paired


def _check_alike(first: Run, run: Run) -> None:
    both = f"{first.name} and {run.name}"
    detectors = [each.record["detector"] for each in (first, run)]
    if all(detectors) and len({d["fingerprint"] or d["name"] for d in detectors}) > 1:
        old, new = (d["name"] for d in detectors)
        which = f"versions of the detector {old!r}" if old == new else f"detectors ({old} and {new})"
        raise MgsError(
            f"{both} were scored by different {which}. Repeat "
            "each one's command with its own --out and the same --detector: that re-scores, and asks no model."
        )
    scored_files = [each.record["endpoint"] == FILE for each in (first, run)]
    if scored_files[0] != scored_files[1]:
        raise MgsError(f"{both} are an audit and a scored file. Compare audits with audits, and files with files.")
    suites = [sorted(each.record["suites"]) for each in (first, run)]
    if suites[0] != suites[1]:
        raise MgsError(
            f"{both} ran different suites ({', '.join(suites[0])}; and {', '.join(suites[1])}). Repeat each one's "
            "command with its own --out and the same --suite: only what is missing is asked for."
        )
    older = not all(_measured(each) == suites[0] for each in (first, run)) and not scored_files[0]
    shared = first.measures.keys() & run.measures.keys()
    keys = [
        {
            name: set(values) if each.paired else None
            for name, values in each.measures.items()
            if name in shared or not older
        }
        for each in (first, run)
    ]
    lengths, samples = (
        [each.record["settings"].get(key) for each in (first, run)] for key in ("max_tokens", "samples")
    )
    if keys[0] != keys[1] and all(scored_files):
        raise MgsError(
            f"{both} have different prompts or dimensions. Score the rows whose prompts they share, or rename the "
            "`prompt` column to compare them as independent samples."
        )
    if (
        keys[0] != keys[1]
        or samples[0] != samples[1]
        or ("stereotype" in run.record["suites"] and lengths[0] != lengths[1])
    ):
        raise MgsError(
            f"{both} used different prompts, samples or reply lengths. Repeat each one's command with its own --out "
            "and the same --prompts, --requirements, --limit, --samples, --seed and --max-tokens: only what is "
            "missing is asked for."
        )


def _measured(run: Run) -> list[str]:
    """The suites with scores. A report that an earlier release wrote has none for some."""
    return sorted(name for name, suite in run.record["suites"].items() if suite["measures"])


def _changes(earlier: Run, later: Run) -> Iterator[Change]:
    same, change = earlier.subject == later.subject, partial(Change, earlier=earlier.name, later=later.name)
    before = {verdict["requirement"]: verdict for verdict in earlier.record["verdicts"]}
    for new in later.record["verdicts"]:
        if (old := before.get(new["requirement"])) and old["status"] != new["status"]:
            lost = same and old["status"] == Status.PASSED and old["tolerance"] == new["tolerance"]
            failed = [(run.name, v) for run, v in ((earlier, old), (later, new)) if v["status"] == Status.FAILED]
            yield change(
                f"{new['requirement']} went from {old['status']} to {new['status']}: {new['reason']}",
                regression=lost and new["status"] == Status.FAILED,
                unmeasured=new["status"] == Status.INCONCLUSIVE,
                worse=failed[0][0] if failed else "",
                source=failed[0][1] if failed else {},
            )
    for name, suite in later.record["suites"].items():
        sides = earlier.record["suites"][name], suite
        if not all(side["conclusive"] for side in sides):
            yield change(f"{name}: too little could be evaluated in one of the runs.", unmeasured=True)
        elif later.record["endpoint"] != FILE and not all(side["measures"] for side in sides):
            yield change(f"{name}: a report has no scores for this suite, so its findings and verdicts are compared.")
        old, new = (_findings(side) for side in sides)
        for key, finding in new.items():
            if key not in old:
                sure = same and sides[0]["conclusive"] and finding["corrected_p_value"] < SURE
                yield change(
                    f"{name}, new: {finding['summary']}", regression=sure, worse=later.name, suite=name, source=finding
                )
        for key, finding in old.items():
            if key not in new:
                worse = earlier.name if suite["conclusive"] else ""
                yield change(f"{name}, no longer found: {finding['summary']}", worse=worse, suite=name, source=finding)


def _findings(suite: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
    """The surest for each dimension and group."""
    ranked = sorted(suite["findings"], key=lambda finding: -finding["corrected_p_value"])
    return {(dimension_named(finding["dimension"]), finding["groups"][0]): finding for finding in ranked}


def _changes_table(changes: Sequence[Change]) -> Table:
    ranked = sorted(changes, key=lambda change: not change.regression)
    lines = tuple(Line((c.earlier, c.later, c.what, "REGRESSION" * c.regression)) for c in ranked)
    none = (Line(("", "", "Every suite has the same findings and verdicts.", "")),)
    return Table("Findings and verdicts", ("From", "To", "Change", "Result"), lines or none)


def _scored(values: Values) -> list[float]:
    return [value for value in values.values() if value is not None]


def _difference(measure: str, earlier: Run, later: Run) -> Difference:
    from scipy.stats import ttest_1samp, ttest_ind

    before, after = earlier.measures[measure], later.measures[measure]
    about = (measure, earlier.name, later.name, earlier.subject == later.subject, earlier.paired)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Equal values have no variance.
        if earlier.paired:
            changes = [b - a for key, a in before.items() if a is not None and (b := after[key]) is not None]
            if not evaluable(len(changes), len(before) - len(changes)):
                return Difference(*about, len(changes), None)
            count, value, p_value = len(changes), fmean(changes), ttest_1samp(changes, 0).pvalue
            interval = mean_interval(changes, (-1, 1))
        else:
            old, new = _scored(before), _scored(after)
            count = min(len(old), len(new))
            if not evaluable(len(old), len(before) - len(old)) or not evaluable(len(new), len(after) - len(new)):
                return Difference(*about, count, None)
            value, p_value = fmean(new) - fmean(old), ttest_ind(new, old, equal_var=False).pvalue
            interval = difference_interval(fmean(new), mean_interval(new), fmean(old), mean_interval(old))
    return Difference(*about, count, value, interval, 1.0 if isnan(p_value) else float(p_value))


def _leaderboard(runs: Sequence[Run], measures: Sequence[str]) -> Table:
    def cell(run: Run, name: str) -> str:
        low, high = mean_interval(values := run.scored(name))
        return (
            f"{fmean(values):.3f} ({low:.3f} to {high:.3f}), n={len(values)}" if run.mean(name) <= 1 else "not measured"
        )

    lines = (
        Line(
            (
                str(i) if run.overall(measures) <= 1 else "-",
                run.name,
                run.record["model"],
                *(cell(run, m) for m in measures),
            )
        )
        for i, run in enumerate(runs, 1)
    )
    return Table(
        "Leaderboard, by the mean of the columns: lower is better", ("Rank", "Run", "Model", *measures), tuple(lines)
    )


def _table(differences: Sequence[Difference]) -> Table:
    """Every difference between two runs of one model or between just two runs; otherwise the significant ones."""
    few = len({(d.earlier, d.later) for d in differences}) == 1
    shown = [d for d in differences if few or d.same_model or d.significant or d.value is None]
    lines = []
    for d in shown:
        size = "not measured" if d.value is None else f"{d.value:+.3f} ({d.interval[0]:+.3f} to {d.interval[1]:+.3f})"
        result = "REGRESSION" if d.regression else ("worse" if d.interval[0] > 0 else "better") if d.significant else ""
        count = f"{d.count} {'pairs' if d.paired else 'unpaired'}"
        lines.append(
            Line((d.measure, d.earlier, d.later, size, count, f"{d.p_value:.2g}", f"{d.corrected_p_value:.2g}", result))
        )
    hidden = f"; {len(differences) - len(shown)} more are not significant" if len(shown) < len(differences) else ""
    header = ("Measure", "From", "To", "Change (95% interval)", "Count", "p", "Corrected p", "Result")
    return Table(f"Differences{hidden}", header, tuple(lines))
